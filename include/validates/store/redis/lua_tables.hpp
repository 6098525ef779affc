#pragma once

namespace validates::store::detail::redis {

/// The first part of the store's script: its arguments, the stored layout, and reads. Redis keeps
/// what a script wrote before an error, so every operation refuses before it writes.
inline constexpr const char* lua_tables = R"lua(
local FORMAT = 1
local operations = {}

local refusal
local function refuse(kind, view, problem, ...)
  refusal = {kind, string.format("table '%s': " .. problem, view.name, ...)}
  error('refused')
end

-- Arguments, in the order in which Request writes them.

local taken = 0
local function word()
  taken = taken + 1
  return ARGV[taken]
end
local function number() return tonumber(word()) end
local function flag() return word() == '1' end
local function value() return flag() and word() or nil end
local function list(item)
  local items = {}
  for at = 1, number() do items[at] = item() end
  return items
end

local function column() return {name = word(), type = word(), nullable = flag()} end
local function filter() return {column = word(), equals = value()} end
local function index()
  return {columns = list(word), unique = flag(), ignore_case = flag(), filters = list(filter)}
end
local function view()
  return {name = word(), first_key = number(), columns = list(column), key = list(word),
          indexes = list(index)}
end

-- Keys and index entries. Parts order as their values do, and none starts with \255.

local function part(text) return ':' .. text:gsub('%z', '\0\255') .. '\0' end

local function joined(values)
  local parts = {}
  for at, text in ipairs(values) do parts[at] = part(text) end
  return table.concat(parts)
end

local function without_parts(entry, count)
  local start = 1
  for _ = 1, count do start = entry:find('\0:', start, true) + 1 end
  return entry:sub(start)
end

-- Definitions

local function same(left, right)
  if type(left) ~= 'table' or type(right) ~= 'table' then return left == right end
  for key, item in pairs(left) do
    if not same(item, right[key]) then return false end
  end
  for key in pairs(right) do
    if left[key] == nil then return false end
  end
  return true
end

local function quoted(names) return "'" .. table.concat(names, "', '") .. "'" end

local function by_name(columns)
  local named = {}
  for _, each in ipairs(columns) do named[each.name] = each end
  return named
end

-- The view's table, with no definition if there is none yet. Its views in one call share it.
local opened = {}
local function stored_table(seen)
  local at = seen.first_key
  if opened[at] then return opened[at] end
  local stored = {about = KEYS[at], rows = KEYS[at + 1], entries = KEYS[at + 2]}
  for name, wanted in pairs{about = 'hash', rows = 'hash', entries = 'zset'} do
    local found = redis.call('TYPE', stored[name]).ok
    if found ~= wanted and found ~= 'none' then
      refuse('schema', seen, 'the key %s holds a %s', stored[name], found)
    end
  end
  local format, definition = unpack(redis.call('HMGET', stored.about, 'format', 'definition'))
  if format and tonumber(format) ~= FORMAT then
    refuse('schema', seen, 'it is stored in format %s, and this version reads %d', format, FORMAT)
  end
  stored.definition = definition and cmsgpack.unpack(definition)
  opened[at] = stored
  return stored
end

local function check_columns(seen, definition)
  local columns = by_name(definition.columns)
  for _, wanted in ipairs(seen.columns) do
    local name, found = wanted.name, columns[wanted.name]
    if not found then refuse('schema', seen, "column '%s' does not exist", name) end
    if found.type ~= wanted.type then
      refuse('schema', seen, "column '%s' is %s, not %s", name, found.type, wanted.type)
    end
    if found.nullable ~= wanted.nullable then
      refuse('schema', seen, "column '%s' is %snullable", name, found.nullable and '' or 'not ')
    end
  end
  if not same(seen.key, definition.key) then
    refuse('schema', seen, 'the primary key is %s, not %s', quoted(definition.key),
           quoted(seen.key))
  end
end

local function index_number(seen, wanted, definition)
  for at, found in ipairs(definition.indexes) do
    if same(found, wanted) then return at end
  end
  refuse('schema', seen, 'the %sindex on %s does not exist', wanted.unique and 'unique ' or '',
         quoted(wanted.columns))
end

-- Refuses a view that its table cannot serve. Gives it the table, and its indexes' numbers there.
local function matched(seen)
  seen.stored = stored_table(seen)
  local definition = seen.stored.definition
  if not definition then refuse('schema', seen, 'no such table') end
  check_columns(seen, definition)
  seen.numbers = {}
  for at, wanted in ipairs(seen.indexes) do
    seen.numbers[at] = index_number(seen, wanted, definition)
  end
  return seen
end

function operations.prepare()
  local seen = view()
  local stored = stored_table(seen)
  local changed = not stored.definition
  if changed then
    stored.definition = {columns = seen.columns, key = seen.key, indexes = seen.indexes}
  end
  local known = by_name(stored.definition.columns)
  for _, wanted in ipairs(seen.columns) do
    if wanted.nullable and not known[wanted.name] then
      table.insert(stored.definition.columns, wanted)
      changed = true
    end
  end
  matched(seen)
  if changed then
    redis.call('HSET', stored.about, 'format', FORMAT,
               'definition', cmsgpack.pack(stored.definition))
  end
  return {'ok'}
end

-- Reads

local function stored_row(stored, key)
  local packed = redis.call('HGET', stored.rows, key)
  return packed and cmsgpack.unpack(packed)
end

local function add_row(reply, seen, row)
  for _, each in ipairs(seen.columns) do reply[#reply + 1] = row[each.name] or false end
end

function operations.read()
  local seen, reply = matched(view()), {'ok'}
  local row = stored_row(seen.stored, joined(list(word)))
  if row then add_row(reply, seen, row) end
  return reply
end

function operations.scan()
  local seen, reply = matched(view()), {'ok'}
  local which = number()
  local start = part(tostring(seen.numbers[which] or 0)) .. joined(list(word))
  local after, before, limit = joined(list(word)), joined(list(word)), word()
  local first = '[' .. start .. (after == '' and '' or after .. '\255')
  local last = '(' .. start .. (before == '' and '\255' or before)
  local width = 1 + (which == 0 and 0 or #seen.indexes[which].columns)
  local entries = redis.call('ZRANGEBYLEX', seen.stored.entries, first, last, 'LIMIT', 0, limit)
  for _, entry in ipairs(entries) do
    local row = stored_row(seen.stored, without_parts(entry, width))
    if not row then refuse('corrupt', seen, 'an index names a row that is gone') end
    add_row(reply, seen, row)
  end
  return reply
end

function operations.now() return {'ok', redis.call('TIME')} end

-- The counter is read back, since the reply of HINCRBY is rounded on its way into Lua.
function operations.next_keys()
  local reply = operations.now()
  for _, seen in ipairs(list(function() return matched(view()) end)) do
    redis.call('HINCRBY', seen.stored.about, 'counter', 1)
    table.insert(reply, redis.call('HGET', seen.stored.about, 'counter'))
  end
  return reply
end
)lua";

}  // namespace validates::store::detail::redis
