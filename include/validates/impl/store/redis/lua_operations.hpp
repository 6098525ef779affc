#pragma once

// Each of these Lua fragments defines the function `operation`, which `script_for` makes into a
// whole script.
namespace validates::store::detail::redis {

/// Creates a table, or adds a view's further nullable columns to it. The argument is the digest of
/// the view's definition.
inline constexpr const char* lua_prepare = R"lua(
-- Returns the definition with the view's further nullable columns added.
local function widened(definition)
  local indexes, columns, key, ordered = decode(definition)
  local _, wanted_columns = decode(ARGV[2])
  local known, count = {}, #columns
  for _, each in ipairs(columns) do known[each.name] = true end
  for _, wanted in ipairs(wanted_columns) do
    if wanted.nullable and not known[wanted.name] then table.insert(columns, wanted) end
  end
  if #columns > count then return in_views_encoding(cmsgpack.pack(indexes, columns, key, ordered)) end
  check_view(1, definition)
  return definition
end

local function operation()
  check_key_types()
  local old = stored_definition(1)
  save_definition(old and widened(old) or ARGV[2])
  return {'ok'}
end
)lua";

/// Reads rows. The arguments are the names of the columns, and then the rows' keys. For each key,
/// the reply has a 1 and the row's values, or a 0.
inline constexpr const char* lua_read = R"lua(
local function operation()
  check_view(1, stored_definition(1))
  local names, reply = decode(ARGV[3]), {'ok'}
  for at = 4, #ARGV do
    local packed = call('HGET', KEYS[2], ARGV[at])
    reply[#reply + 1] = packed and 1 or 0
    if packed then
      local row = decode(packed)
      for _, name in ipairs(names) do reply[#reply + 1] = row[name] or false end
    end
  end
  return reply
end
)lua";

/// Defines the function that reads a range of an index. It takes a list that `pack_range` has made,
/// and appends the values of each row to `values`. It needs `lua_spellings` only for a range for
/// which `finds_any_spelling` is true.
inline constexpr const char* lua_read_range = R"lua(
local function read_range(view_number, numbers, range, values)
  local names, which, width, prefix, after, before, limit, descending, any_spelling = unpack(range)
  local start = ':' .. stored_index(view_number, numbers, which) .. '\0' .. prefix
  if any_spelling then start = best_spelling(KEYS[3 * view_number], start) end
  local from = '[' .. start .. (after == '' and '' or after .. '\255')
  local to = '(' .. start .. (before == '' and '\255' or before)
  local command = 'ZRANGEBYLEX'
  if descending then command, from, to = 'ZREVRANGEBYLEX', to, from end
  for _, entry in ipairs(call(command, KEYS[3 * view_number], from, to, 'LIMIT', 0, limit)) do
    local packed = call('HGET', KEYS[3 * view_number - 1], skip_key_parts(entry, 1 + width))
    if not packed then refuse('corrupt', view_number, 'an index names a row that is gone') end
    local row = decode(packed)
    for _, name in ipairs(names) do values[#values + 1] = row[name] or false end
  end
  return values
end
)lua";

/// Reads the range that is its argument.
inline constexpr const char* lua_scan = R"lua(
local function operation()
  return read_range(1, check_view(1, stored_definition(1)), decode(ARGV[3]), {'ok'})
end
)lua";

/// Reads one page of a walk. The arguments are the names of the columns, a count, a cursor and the
/// run id that came with it. The reply has the next cursor and run id, and a flag for each of the
/// view's indexes that says whether it exists. Then comes each row's key, and its values.
inline constexpr const char* lua_walk = R"lua(
local function operation()
  local numbers, names = check_view(1, stored_definition(1)), decode(ARGV[3])
  local run_id = server_run_id()
  if ARGV[5] ~= '0' and ARGV[6] ~= run_id then return {'restarted'} end
  local cursor, page = unpack(call('HSCAN', KEYS[2], ARGV[5], 'COUNT', ARGV[4]))
  local reply = {'ok', cursor, run_id}
  for which = 1, #decode(ARGV[2]) do
    reply[#reply + 1] = numbers and numbers[which] == 0 and 0 or 1
  end
  for at = 1, #page, 2 do
    local is_packed, row = pcall(decode, page[at + 1])
    if not is_packed or type(row) ~= 'table' then row = {} end
    reply[#reply + 1] = page[at]
    for _, name in ipairs(names) do reply[#reply + 1] = row[name] or false end
  end
  return reply
end
)lua";

/// Returns the number and the columns of each unique index on the view's columns that the view
/// lacks.
inline constexpr const char* lua_undeclared_indexes = R"lua(
local function operation()
  local definition = stored_definition(1)
  local numbers, declared, viewed, reply = check_view(1, definition), {}, {}, {'ok'}
  -- Until the view has all its unique indexes, an earlier one is all that lets any model write.
  if not numbers or numbers.lacks_unique then return reply end
  local _, columns = decode(ARGV[2])
  for _, each in ipairs(columns) do viewed[each.name] = true end
  for _, number in ipairs(numbers) do declared[number] = true end
  for number, index in ipairs((decode(definition))) do
    local is_reported = index.unique and not declared[number]
    for _, name in ipairs(index.columns) do is_reported = is_reported and viewed[name] end
    if is_reported then reply[#reply + 1] = {number, quoted(index.columns)} end
  end
  return reply
end
)lua";

/// Returns the server's time, followed by a newly generated key for each view number among the
/// arguments.
inline constexpr const char* lua_generate = R"lua(
local function operation()
  for view_number = 1, #KEYS / 3 do check_view(view_number, stored_definition(view_number)) end
  local reply = {'ok', call('TIME')}
  for at = FIRST_ARGUMENT, #ARGV do
    -- The counter is read back, since the reply of HINCRBY is rounded on its way into Lua.
    local metadata = KEYS[3 * ARGV[at] - 2]
    call('HINCRBY', metadata, 'counter', 1)
    reply[#reply + 1] = call('HGET', metadata, 'counter')
  end
  return reply
end
)lua";

}  // namespace validates::store::detail::redis
