#pragma once

#include <validates/core/valid.hpp>
#include <validates/detail/json/reader.hpp>
#include <validates/detail/json/screened_report.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/detail/rules/normalize_change.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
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
Report judge_document(const T* before, T& object, JsonReader& reader, std::size_t max_errors,
                      const auto& inputs) {
  using Rules = DocumentRules<T>;
  normalize_document(before, object);
  [[maybe_unused]] const bool is_fully_read = reader.unread.empty();
  ScreenedReport report{std::move(reader.report), std::move(reader.unread), max_errors};
  run_on_change<Rules, Contexts<Context...>>(before, object, report, inputs);
  if constexpr (Declares<T>) {
    if (before != nullptr && is_fully_read) check_immutable_members(*before, object, report);
  }
  return report.finish();
}

/// Fills a new object from a document, and judges it.
template <FixedString... Context, class T>
Report read_document(ParsedDocument document, T& object, const JsonOptions& options,
                     const auto& inputs) {
  if (!document.report.ok()) return std::move(document.report);
  JsonReader reader{options, {.creates = Contexts<Context...>::has("create")}};
  reader.read(document.root(), object, ReadMode::replace);
  return judge_document<Context...>(static_cast<const T*>(nullptr), object, reader,
                                    options.max_errors, inputs);
}

/// Applies a document to an object as a merge patch of the `Allowed` members, and judges the
/// result.
template <auto... Allowed, class T>
Report apply_document(ParsedDocument document, T& object, const JsonOptions& options,
                      const auto& inputs) {
  if (!document.report.ok()) return std::move(document.report);
  std::optional<T> before;
  if constexpr (PatchNeedsOriginal<T>) before.emplace(object);
  constexpr std::string_view allowed[] = {name_of<Allowed>...};
  JsonReader reader{options, {.allowed = allowed}};
  reader.read(document.root(), object, ReadMode::merge);
  return judge_document(before ? &std::as_const(*before) : nullptr, object, reader,
                        options.max_errors, inputs);
}

}  // namespace validates::detail
