#include <validates/detail/write/open_attempt.hpp>
#include <validates/detail/write/own_sql.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

std::vector<store::Row> select_rows(const TenantView& view, std::string_view sql,
                                    std::span<const store::SqlParameter> parameters) {
  const TableMapping& mapping = view.mapping;
  OpenAttempt::forbid(*mapping.store, "find_by_sql", "use the list of a transact's batch");
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const std::string_view reason =
        store::why_unstorable(parameters[at].type, parameters[at].value);
    if (!reason.empty())
      throw std::invalid_argument{fmt::format("the query's parameter ${} {}", at + 1, reason)};
  }
  std::vector<store::Row> rows = mapping.store->select(mapping.table, std::string{sql}, parameters);
  std::erase_if(rows, [&](const store::Row& row) { return !view.shows(row); });
  return rows;
}

}  // namespace validates::detail
