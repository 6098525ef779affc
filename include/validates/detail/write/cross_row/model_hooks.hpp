#pragma once

#include <validates/detail/write/cross_row/related_rules.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/cross_row/writing_functions.hpp>
#include <validates/detail/write/row_conversion.hpp>

#include <cstddef>
#include <optional>

namespace validates::detail {

/// Returns the functions by which the untyped layers run a model's own code.
template <class T>
ModelHooks hooks_of() {
  constexpr const Description& model = shallow_description_of<T>;
  ModelHooks hooks;
  if constexpr (leads_to(model, true, true)) {
    hooks.judge_erase = [](const TableAccess& table, const store::Row& before) {
      return run_reading_rules<Erasing, T>({table, &before, nullptr}, nullptr,
                                           from_row<T>(before, table.mapping), NoInputs{});
    };
  }
  if constexpr (declares_across_rows(model, "nullify") && reads_on_update(model)) {
    hooks.judge_nullify = [](const TableAccess& table, const store::Row& before,
                             const store::Row& after) {
      const T stored = from_row<T>(before, table.mapping);
      return run_reading_rules<Contexts<"update">>({table, &before, &after}, &stored,
                                                   from_row<T>(after, table.mapping), NoInputs{});
    };
  }
  if constexpr (declares_across_rows(model, "writing")) {
    hooks.call_writing = [](const TableAccess& table, const store::Row& before,
                            const store::Row* after) {
      const T stored = from_row<T>(before, table.mapping);
      const T changed = after != nullptr ? from_row<T>(*after, table.mapping) : T{};
      call_writing_functions(table, &stored, after != nullptr ? &changed : nullptr);
    };
  }
  if constexpr (any_rule(model, is_group_rule) && declares_across_rows(model, "child_of")) {
    hooks.limit_under = [](const TableAccess& table, std::size_t group, const store::Row* child,
                           const store::Row& parent) {
      const T record = child != nullptr ? from_row<T>(*child, table.mapping) : T{};
      return limits_of<ByParent>({table, child, child}, &record, record, NoInputs{}, &parent)(group,
                                                                                              {});
    };
  }
  return hooks;
}

}  // namespace validates::detail
