#pragma once

#include <validates/core/codec.hpp>
#include <validates/core/report.hpp>
#include <validates/detail/core/free_form_json.hpp>
#include <validates/detail/core/plain_structs.hpp>
#include <validates/detail/core/type_concepts.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/value.hpp>

#include <cstddef>
#include <exception>
#include <string_view>
#include <type_traits>
#include <variant>

// These functions find a value that is too large for any column, before anything copies it.
namespace validates::detail {

/// Calls `visit` with each stored value that this one holds directly.
template <class T>
void for_each_part([[maybe_unused]] const T& value, [[maybe_unused]] const auto& visit) {
  if constexpr (Optional<T>) {
    if (value) visit(*value);
  } else if constexpr (Variant<T>) {
    if (!value.valueless_by_exception()) std::visit(visit, value);
  } else if constexpr (Reflected<T>) {
    for_each_member<T>([&]<class Name>(Name /*name*/, [[maybe_unused]] auto get) {
      if constexpr (!IsTransient<T, Name>) visit(get(value));
    });
  } else if constexpr (Map<T>) {
    for (const auto& entry : value) {
      visit(entry.first);
      visit(entry.second);
    }
  } else if constexpr (Container<T>) {
    for (const auto& item : value) visit(item);
  }
}

/// Returns the size of the text and bytes that the value holds, down to a depth. No column stores
/// the value in less.
template <class T>
std::size_t content_bytes(const T& value, [[maybe_unused]] int depth = 64) {
  std::size_t total = 0;
  [[maybe_unused]] const auto add = [&](const auto& part) {
    if (depth > 0) total += content_bytes(part, depth - 1);
  };
  if constexpr (HasCodec<T>) {
    try {
      if constexpr (!std::is_trivially_copyable_v<T>) add(Codec<T>::to_column(value));
    } catch (const std::exception&) {
      return 0;  // The rules have yet to see the value, so the codec may refuse it.
    }
  } else if constexpr (FreeFormJson<T>) {
    if (value.is_string()) add(value.template get_ref<const typename T::string_t&>());
    if (value.is_structured()) {
      for (const T& item : value) add(item);
    }
  } else if constexpr (Text<T>) {
    return as_text(value).size();
  } else if constexpr (ByteString<T>) {
    return value.size();
  } else {
    for_each_part(value, add);
  }
  return total;
}

template <class T>
bool is_oversized(const T& value) {
  if constexpr (CharPointer<T>) {
    return value != nullptr && is_oversized(std::string_view{value});
  } else {
    return content_bytes(value) > store::max_value_bytes;
  }
}

/// Reports each stored member that is too large, and returns whether there is one.
template <class T>
bool report_oversized(const T& record, const TableMapping& mapping, Report& report) {
  bool any = false;
  for_each_column<T>([&](std::string_view name, auto get) {
    if (!is_oversized(get(record))) return;
    mapping.report_unstorable(mapping.column_of(name), too_large, report);
    any = true;
  });
  return any;
}

template <class T>
bool has_oversized(const T& record) {
  bool any = false;
  for_each_column<T>([&](auto /*name*/, auto get) { any = any || is_oversized(get(record)); });
  return any;
}

}  // namespace validates::detail
