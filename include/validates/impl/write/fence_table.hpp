#pragma once

#include <validates/detail/write/draft.hpp>
#include <validates/impl/write/tenant_names.hpp>
#include <validates/store/table.hpp>
#include <validates/write/fence.hpp>

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::detail {

inline const store::Table& fences_table() {
  using store::Type;
  static const store::Table table{.name = "validates_fences",
                                  .columns = {{"name", Type::text},
                                              {"issuer", Type::text},
                                              {"number", Type::integer},
                                              {"acquisition", Type::text}},
                                  .primary_key = {0}};
  return table;
}

/// Throws `std::invalid_argument` unless every store can hold the fence.
inline void check_fence(const Fence& fence) {
  for (const std::string* text : {&fence.name, &fence.issuer, &fence.acquisition}) {
    if (text->size() > store::max_key_bytes ||
        !store::why_unstorable(std::string_view{*text}).empty()) {
      throw std::invalid_argument{
          "a fence's texts must be UTF-8 without NUL, of at most 2,000 bytes"};
    }
  }
}

/// Returns the row that holds the fence for the store's current tenant.
inline store::Row fence_row(Store& store, const Fence& fence,
                            store::Deadline deadline = store::no_deadline) {
  check_fence(fence);
  store::Row offered{fence.name, fence.issuer, fence.number, fence.acquisition};
  offered.front() = Tenant{store, fences_table(), deadline}.qualify(fence.name);
  return offered;
}

/// Compares and raises the fence's row within the draft. Returns false if the fence is stale.
/// Until a tenant has a row of its own, it must keep up with the legacy row, which never changes.
inline bool raise_fence(Draft& draft, const Fence& fence) {
  constexpr std::size_t issuer = 1;
  constexpr std::size_t number = 2;
  const store::Row offered = fence_row(draft.store(), fence, draft.deadline());
  std::optional<store::Row> highest = draft.read(fences_table(), {offered.front()});
  if (!highest) {
    highest = read_legacy_row(draft.store(), fences_table(), fence.name, draft.deadline());
    if (highest) highest->front() = offered.front();
  }
  if (highest == offered) return true;
  const bool rises =
      !highest || ((*highest)[issuer] == offered[issuer] && (*highest)[number] < offered[number]);
  if (rises) draft.put(fences_table(), offered);
  return rises;
}

}  // namespace validates::detail
