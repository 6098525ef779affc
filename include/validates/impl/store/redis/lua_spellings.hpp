#pragma once

#include <validates/impl/store/case_folding.hpp>

#include <string>

// An index that ignores case folds only A to Z in its entries. These Lua fragments search it for
// the other spellings of a text. The scripts hold the letters themselves, because a commit can
// index text that its client has not seen, as when it changes only a row's scope.
namespace validates::store::detail::redis {

/// Returns the Lua declaration of `SPELLINGS`, which has each set of equal letters between spaces.
/// It is a string, because Redis would build a table anew on every run.
inline std::string lua_letter_sets() {
  constexpr char32_t end_of_cased_planes = 0x20000;
  std::string lua = "local SPELLINGS = ' ";
  for (char32_t c = 'a'; c < end_of_cased_planes; ++c) {
    if (const auto& letters = spellings_of_letter(c); !letters.empty() && *letters.begin() == c) {
      for (const char32_t letter : letters) lua += to_utf8(letter);
      lua += ' ';
    }
  }
  return lua + "'\n";
}

/// Defines the functions that work on the spellings of a prefix, which is an index entry without
/// its primary key. They need `lua_letter_sets`.
inline constexpr const char* lua_spellings = R"lua(
local LETTER = '.[\128-\191]*'

-- Returns the letters that equal this one, in ascending order, or nil if there is no other.
local function equal_letters(letter)
  local at = letter ~= ' ' and SPELLINGS:find(letter, 1, true)
  if not at then return nil end
  while SPELLINGS:sub(at - 1, at - 1) ~= ' ' do at = at - 1 end
  return SPELLINGS:match('^[^ ]+', at)
end

-- Returns what precedes the prefix's first value, that value, and what follows it.
local function split_at_text(prefix)
  local first = prefix:find('\0:', 1, true) + 2
  local past = prefix:find('\0:', first, true) or #prefix
  return prefix:sub(1, first - 1), prefix:sub(first, past - 1), prefix:sub(past)
end

local function has_entry(entries_key, start) return count_entries(entries_key, start) > 0 end

-- Returns the spellings of the prefix that are stored, in ascending order. It goes letter by letter,
-- and drops a spelling as soon as no entry starts with it.
local function stored_spellings(entries_key, prefix)
  local head, text, tail = split_at_text(prefix)
  local starts, fixed = {head}, ''
  local function extend(letters)
    local longer = {}
    for _, start in ipairs(starts) do
      for letter in letters:gmatch(LETTER) do
        local spelling = start .. fixed .. letter
        if has_entry(entries_key, spelling) then longer[#longer + 1] = spelling end
      end
    end
    starts, fixed = longer, ''
  end
  for letter in text:gmatch(LETTER) do
    local letters = equal_letters(letter)
    if letters then extend(letters) else fixed = fixed .. letter end
    if not starts[1] then break end
  end
  local found = {}
  for _, start in ipairs(starts) do
    local spelling = start .. fixed .. tail
    if has_entry(entries_key, spelling) then found[#found + 1] = spelling end
  end
  return found
end

-- Returns the spelling that a lookup finds: the given one if it is stored, or else the first.
local function best_spelling(entries_key, prefix)
  return not has_entry(entries_key, prefix) and stored_spellings(entries_key, prefix)[1] or prefix
end

-- Returns the first of all the prefix's spellings, stored or not, which stands for them all.
local function folded(prefix)
  local head, text, tail = split_at_text(prefix)
  return head .. text:gsub(LETTER, function(letter)
    return (equal_letters(letter) or letter):match(LETTER)
  end) .. tail
end
)lua";

}  // namespace validates::store::detail::redis
