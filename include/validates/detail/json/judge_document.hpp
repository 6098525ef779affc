#pragma once

#include <validates/core/valid.hpp>
#include <validates/detail/json/reader.hpp>
#include <validates/detail/json/screened_report.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/detail/rules/normalize_change.hpp>

#include <cstddef>
#include <utility>

// These functions take an object from having been read to being valid or refused.
namespace validates::detail {

template <class T>
void normalize_document([[maybe_unused]] const T* before, [[maybe_unused]] T& object) {
  if constexpr (has_normalizers<DocumentRules<T>>()) {
    if constexpr (Declares<T> && shape_of<T>() == Shape::object && is_deeply_copyable<T>()) {
      if (before != nullptr) return normalize_change(*before, object);
    }
    Normalizer{}.visit_value(object);
  }
}

/// True if a patch of a `T` is normalised or judged by comparing with the object that it changes.
template <class T>
concept PatchNeedsOriginal =
    UsesChanged<DocumentRules<T>> || declares_for_member(outline_if_any<T>(), "immutable") ||
    (has_normalizers<DocumentRules<T>>() && is_deeply_copyable<T>());

/// Normalises `object`, and runs the rules on the parts of it that `reader` has filled. The report
/// has the reader's errors followed by those of the rules. `before` is null unless a patch was
/// applied to it.
template <FixedString... Context, class T>
Validated<T> judge_document(const T* before, T& object, JsonReader& reader, std::size_t max_errors,
                            const auto& inputs) {
  using Rules = DocumentRules<T>;
  normalize_document(before, object);
  [[maybe_unused]] const bool is_fully_read = reader.unread.empty();
  ScreenedReport report{std::move(reader.report), std::move(reader.unread), max_errors};
  run_on_change<Rules, Contexts<Context...>>(before, object, report, inputs);
  if constexpr (Declares<T>) {
    if (before != nullptr && is_fully_read) check_immutable_members(*before, object, report);
  }
  return ValidatedFactory::certify(std::move(object), report.finish());
}

}  // namespace validates::detail
