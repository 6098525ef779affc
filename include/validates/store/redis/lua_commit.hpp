#pragma once

namespace validates::store::detail::redis {

/// The second part of the store's script: what `Transaction` is to other stores. Steps change a
/// draft of each table, and the drafts are written once every step has applied.
inline constexpr const char* lua_commit = R"lua(
-- The enumerators of Action, Relation and Violation::Kind.
local INSERT, UPDATE, ERASE, CHECK_ABSENT = 0, 1, 2, 4
local EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER = 0, 1, 2, 3, 4
local ROW_EXISTS, ROW_MISSING, CONDITION, UNIQUE, OTHER_UNIQUE = 0, 1, 2, 3, 4

-- Values. Lua's own order and case follow the server's locale.

local function precedes(left, right)
  local at = 1
  while at <= #left and left:sub(at, at + 63) == right:sub(at, at + 63) do at = at + 64 end
  while at <= #left and left:byte(at) == right:byte(at) do at = at + 1 end
  return at <= #right and (at > #left or left:byte(at) < right:byte(at))
end

local function ascii_lower(text)
  return (text:gsub('[A-Z]', function(letter) return string.char(letter:byte() + 32) end))
end

local function holds(left, relation, right)
  if relation == EQUAL then return left == right end
  if relation == NOT_EQUAL then return left ~= right end
  if not left or not right then return false end
  if left == right then return relation ~= LESS and relation ~= GREATER end
  return precedes(left, right) == (relation == LESS or relation == LESS_OR_EQUAL)
end

-- Adds in halves of 32 bits, since the sum can pass 2^53.
local YEAR_1, YEAR_10000 = '7f23400100d44000', '8384440ccc736000'
local clock
local function from_now(seen, offset)
  if not clock then
    local time = redis.call('TIME')
    clock = time[1] * 1000000 + time[2]
  end
  local low = tonumber(offset:sub(9), 16) + clock
  local high = tonumber(offset:sub(1, 8), 16) + math.floor(low / 2^32)
  local time = string.format('%08x%08x', high, low % 2^32)
  if precedes(time, YEAR_1) or not precedes(time, YEAR_10000) then
    refuse('invalid', seen, "a time counted from the store's clock is outside the years 1 to 9999")
  end
  return time
end

local function evaluate(seen, operand)
  return operand.from_now and from_now(seen, operand.value) or operand.value
end

-- Drafts. In each of their maps, false stands for what the commit has removed.

local drafts = {}
local function draft_of(stored)
  drafts[stored] = drafts[stored] or {rows = {}, holders = {}, entries = {}}
  return drafts[stored]
end

local function current_row(stored, key)
  local row = draft_of(stored).rows[key]
  if row == nil then return stored_row(stored, key) end
  return row
end

-- The key of the row that has this head in a unique index.
local function holder(stored, head)
  local key = draft_of(stored).holders[head]
  if key ~= nil then return key end
  local found = redis.call('ZRANGEBYLEX', stored.entries, '[' .. head, '(' .. head .. '\255')
  return found[1] and found[1]:sub(#head + 1)
end

-- What the row's entry in an index has before the row's key; nil if it has no entry.
local function head_of(row, number, definition)
  if not row then return nil end
  for _, each in ipairs(definition.filters) do
    if row[each.column] ~= each.equals then return nil end
  end
  local values = {tostring(number)}
  for at, name in ipairs(definition.columns) do
    if not row[name] then return nil end
    values[at + 1] = at == 1 and definition.ignore_case and ascii_lower(row[name]) or row[name]
  end
  return joined(values)
end

local function replace(stored, key, old, new)
  local draft = draft_of(stored)
  draft.rows[key] = new
  if not old or not new then draft.entries[part('0') .. key] = new and true end
  for at, definition in ipairs(stored.definition.indexes) do
    local before, after = head_of(old, at, definition), head_of(new, at, definition)
    if before ~= after then
      if before then draft.holders[before], draft.entries[before .. key] = false, false end
      if after then draft.holders[after], draft.entries[after .. key] = key, true end
    end
  end
end

-- Steps. Each function returns violations, as pairs of a kind and a position.

local function assigned(step, old)
  local row = {}
  for name, text in pairs(old) do row[name] = text end
  for _, each in ipairs(step.assignments) do
    row[each.column] = evaluate(step.seen, each.operand)
  end
  for _, each in ipairs(step.seen.stored.definition.columns) do
    if not each.nullable and not row[each.name] then
      refuse('schema', step.seen, "column '%s' needs a value", each.name)
    end
  end
  return row
end

-- Drafts the row unless it collides. An insert has no old row, so even its key's holder is a rival.
local function put(seen, key, old, new)
  local stored, taken_in, violations = seen.stored, {}, {}
  if not old and current_row(stored, key) then violations[1] = {ROW_EXISTS, 0} end
  for at, definition in ipairs(stored.definition.indexes) do
    local head = definition.unique and head_of(new, at, definition)
    if head and head ~= head_of(old, at, definition) and holder(stored, head) then
      taken_in[at] = true
    end
  end
  for which, at in ipairs(seen.numbers) do
    if taken_in[at] then table.insert(violations, {UNIQUE, which - 1}) end
  end
  if #violations > 0 then return violations end
  if next(taken_in) then return {{OTHER_UNIQUE, 0}} end
  replace(stored, key, old, new)
  return {}
end

local function insert(step)
  local row, key = assigned(step, {}), {}
  for at, name in ipairs(step.seen.key) do key[at] = row[name] end
  return put(step.seen, joined(key), false, row)
end

local function apply(step)
  if step.action == INSERT then return insert(step) end
  local seen, key = step.seen, joined(step.key)
  local row = current_row(seen.stored, key)
  if step.action == CHECK_ABSENT then return row and {{ROW_EXISTS, 0}} or {} end
  if not row then return {{ROW_MISSING, 0}} end
  local failed = {}
  for which, each in ipairs(step.conditions) do
    if not holds(row[each.column], each.relation, evaluate(seen, each.operand)) then
      table.insert(failed, {CONDITION, which - 1})
    end
  end
  if #failed > 0 then return failed end
  if step.action == UPDATE then return put(seen, key, row, assigned(step, row)) end
  if step.action == ERASE then replace(seen.stored, key, row, false) end
  return {}
end

-- A full server refuses a script only at its first write, and only if that one adds. So additions
-- come first, and a commit that only erases can still make room.
local function planned_writes()
  local additions, removals = {}, {}
  for stored, draft in pairs(drafts) do
    for key, row in pairs(draft.rows) do
      if row then table.insert(additions, {'HSET', stored.rows, key, cmsgpack.pack(row)})
      else table.insert(removals, {'HDEL', stored.rows, key}) end
    end
    for entry, present in pairs(draft.entries) do
      if present then table.insert(additions, {'ZADD', stored.entries, '0', entry})
      else table.insert(removals, {'ZREM', stored.entries, entry}) end
    end
  end
  for _, write in ipairs(removals) do table.insert(additions, write) end
  return additions
end

local function operand() return {from_now = flag(), value = value()} end
local function condition() return {column = word(), relation = number(), operand = operand()} end
local function assignment() return {column = word(), operand = operand()} end

function operations.commit()
  local views = list(view)
  for at = 1, number() do
    local seen = views[number()]
    local violations = apply{seen = seen.stored and seen or matched(seen), action = number(),
                             key = list(word), conditions = list(condition),
                             assignments = list(assignment)}
    if #violations > 0 then return {'failed', at - 1, violations} end
  end
  local writes = planned_writes()
  for _, write in ipairs(writes) do
    if not redis.acl_check_cmd(unpack(write)) then
      return redis.error_reply('NOPERM this user may not run ' .. write[1] .. ' on ' .. write[2])
    end
  end
  for _, write in ipairs(writes) do redis.call(unpack(write)) end
  return {'ok'}
end

local finished, result = pcall(operations[word()])
if finished or refusal then return refusal or result end
return type(result) == 'table' and result or redis.error_reply(result)
)lua";

}  // namespace validates::store::detail::redis
