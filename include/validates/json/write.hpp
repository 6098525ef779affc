#pragma once

#include <validates/core/snapshot.hpp>
#include <validates/detail/json/writer.hpp>
#include <validates/detail/rules/review/unlisted_members.hpp>

#include <string>
#include <utility>

namespace validates {
/// Returns a record, or a container of records, as JSON text without the transient and write-only
/// members. Throws if JSON cannot hold a value, such as NaN, text that is not UTF-8 or an enum
/// value without a name.
template <class T>
[[nodiscard]] std::string to_json(const T& record) {
  detail::require_whole_structs<detail::StoredMembers, detail::ModelIn<T>>();
  detail::JsonWriter<false> writer;
  writer.text.reserve(256);
  writer.write(detail::unwrap_snapshot(record));
  return std::move(writer.text);
}

}  // namespace validates
