#include <validates/impl/store/sqlite/version.hpp>

#include <catch2/catch.hpp>

namespace sqlite_version_test {

TEST_CASE("a SQLite that is too old is refused by name") {
  using validates::store::detail::sqlite::require_supported_version;
  CHECK_THROWS_WITH(require_supported_version(3'034'001),
                    "SqliteStore needs SQLite 3.35 or later, but this is SQLite 3.34.1");
  CHECK_NOTHROW(require_supported_version(3'035'000));
}

}  // namespace sqlite_version_test
