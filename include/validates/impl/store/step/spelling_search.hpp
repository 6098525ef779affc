#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/case_folding.hpp>
#include <validates/store/step_store.hpp>

#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail {

/// Returns the first row that has this entry of a unique index in any spelling, or no row. The
/// search extends only the prefixes that some stored text has, so it never tries all spellings.
inline std::vector<Row> find_any_spelling(Rows& rows, const Table& table, std::size_t which,
                                          Row entry) {
  const SpellingPattern parts = spelling_pattern(std::get<std::string>(entry.front()));
  std::string last_seen;
  const auto is_stored_prefix = [&](const std::string& prefix) {
    if (last_seen.starts_with(prefix)) return true;
    for (const Row& next : rows.scan(table, {.index = which, .after = {prefix}}, false))
      last_seen = ascii_lower(std::get<std::string>(next[table.indexes[which].columns.front()]));
    return last_seen.starts_with(prefix);
  };
  // Each candidate is a prefix and its number of parts. The least one is last.
  std::vector<std::pair<std::string, std::size_t>> candidates(1);
  while (!candidates.empty()) {
    const auto [prefix, length] = std::move(candidates.back());
    candidates.pop_back();
    if (length == parts.size()) {
      entry.front() = prefix;
      std::vector<Row> found = rows.scan(table, {.index = which, .prefix = entry}, false);
      if (!found.empty()) return found;
    } else if (is_stored_prefix(prefix)) {
      for (auto part = parts[length].rbegin(); part != parts[length].rend(); ++part)
        candidates.emplace_back(prefix + *part, length + 1);
    }
  }
  return {};
}

}  // namespace validates::store::detail
