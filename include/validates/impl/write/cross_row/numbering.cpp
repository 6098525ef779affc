#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/numbering.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/impl/write/fence_table.hpp>
#include <validates/impl/write/null_parts.hpp>
#include <validates/impl/write/receipt_format.hpp>
#include <validates/impl/write/tenant_names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace validates::detail {
namespace {

constexpr std::size_t highest_number_column = 2;

/// Returns the key of the row that holds the highest number of this row's scope.
store::Row key_of_highest(const TableAccess& table, const Numbering& numbering,
                          const store::Row& row) {
  const TableMapping& mapping = table.mapping;
  store::Row identity = store::project(row, numbering.scope);
  identity.insert(identity.end(),
                  {Tenant{*mapping.store, fences_table(), table.attempt.draft().deadline()}.name(),
                   mapping.table.schema, mapping.table.columns[numbering.column].name});
  return {fmt::format("validates: numbers of {} {}", mapping.table.name, record_hash(identity))};
}

std::int64_t highest_given(Draft& draft, const store::Row& key) {
  draft.wait_for_turn(fences_table(), key);
  const std::optional<store::Row> row = draft.read(fences_table(), key);
  return row ? std::get<std::int64_t>((*row)[highest_number_column]) : 0;
}

/// This read needs no guard. The library's writers all change the row of the highest number, and
/// the unique index refuses a number that another program takes meanwhile.
std::int64_t highest_stored(const TableAccess& table, const Numbering& numbering,
                            const store::Row& row) {
  const TableMapping& mapping = table.mapping;
  std::int64_t highest = 0;
  for (IndexPart& part :
       parts_with(mapping, numbering.index, store::project(row, numbering.scope))) {
    if (part.starts_with_null) continue;
    static_cast<void>(mapping.store->list(
        {.table = &mapping.table,
         .index = part.index,
         .prefix = std::move(part.prefix),
         .descending = true},
        [&](const store::Row& last) { highest = std::get<std::int64_t>(last[numbering.column]); },
        table.attempt.draft().deadline()));
  }
  return highest;
}

}  // namespace

std::optional<std::int64_t> next_number(const TableAccess& table, const Numbering& numbering,
                                        const store::Row& row) {
  Draft& draft = table.attempt.draft();
  table.attempt.note_other_read();
  const store::Row key = key_of_highest(table, numbering, row);
  const std::int64_t highest =
      std::max(highest_given(draft, key), highest_stored(table, numbering, row));
  return highest < INT64_MAX ? std::optional{highest + 1} : std::nullopt;
}

void use_up_numbers(const TableAccess& table, const store::Row& row) {
  Draft& draft = table.attempt.draft();
  for (const Numbering& numbering : table.mapping.relations->numberings) {
    const auto* const number = std::get_if<std::int64_t>(&row[numbering.column]);
    const store::Row key = key_of_highest(table, numbering, row);
    if (number != nullptr && *number > highest_given(draft, key))
      draft.put(fences_table(), {key.front(), "numbers", *number, std::string{}});
  }
}

}  // namespace validates::detail
