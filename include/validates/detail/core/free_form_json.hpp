#pragma once

namespace validates::detail {

/// Holds for nlohmann's JSON values, which look like containers of themselves. The concept needs
/// none of that library's headers.
template <class T>
concept FreeFormJson = requires(const T& value) {
  typename T::json_pointer;
  value.is_discarded();
};

}  // namespace validates::detail
