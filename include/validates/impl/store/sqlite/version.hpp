#pragma once

#include <validates/store/store_error.hpp>

#include <fmt/format.h>

namespace validates::store::detail::sqlite {

/// Throws unless this result of `sqlite3_libversion_number` is of a version that has RETURNING.
inline void require_supported_version(int number) {
  constexpr int oldest_supported = 3'035'000;
  if (number >= oldest_supported) return;
  throw StoreError{
      StoreError::Cause::other,
      fmt::format("SqliteStore needs SQLite 3.35 or later, but this is SQLite {}.{}.{}",
                  number / 1'000'000, number / 1000 % 1000, number % 1000)};
}

}  // namespace validates::store::detail::sqlite
