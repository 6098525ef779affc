#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/call_refusable.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/rules/change.hpp>
#include <validates/rules/writing.hpp>

#include <utility>

namespace validates::detail {

template <class T>
void call_if_writing(const Rule& /*other*/, const TableAccess& /*table*/, const T* /*before*/,
                     const T* /*after*/) {}

template <class Function, class... Models, class T>
void call_if_writing(const Writing<Function, Models...>& /*declared*/, const TableAccess& table,
                     const T* before, const T* after) {
  if (table.attempt.refused()) return;
  const Function function{};
  Writer<Models...> writer{table};
  Report report = call_refusable(function, before, after, writer);
  if (!report.ok()) table.attempt.refuse(Status::invalid, std::move(report));
}

/// Calls the model's functions of `is::writing` in order, until the attempt is refused. The attempt
/// must be following up the write.
template <class T>
void call_writing_functions(const TableAccess& table, const T* before, const T* after) {
  for_each_top_level_rule<RulesFor<T>>(
      [&](const auto& declared) { call_if_writing(declared, table, before, after); });
}

}  // namespace validates::detail
