#include <validates/detail/write/record.hpp>

#include <compare>
#include <string_view>

namespace validates::detail {

bool operator<(const RowId& left, const RowId& right) {
  if (const int order = left.table.compare(right.table); order != 0) return order < 0;
  if (const auto order = left.key <=> right.key; std::is_neq(order)) return std::is_lt(order);
  return left.schema < right.schema;
}

const store::Value* find_member(const Record& record, std::string_view name) {
  for (const NamedValue& member : record) {
    if (member.name == name) return &member.value;
  }
  return nullptr;
}

}  // namespace validates::detail
