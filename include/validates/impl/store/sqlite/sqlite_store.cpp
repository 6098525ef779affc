#include <validates/impl/store/sql/ddl.hpp>
#include <validates/impl/store/sqlite/adapter.hpp>
#include <validates/impl/store/sqlite/dialect.hpp>
#include <validates/store/sqlite.hpp>

#include <memory>
#include <string>

namespace validates {

SqliteStore::SqliteStore(const std::filesystem::path& path, const SqliteOptions& options)
    : ForwardingStore{std::make_unique<store::detail::sqlite::Adapter>(
          path, options.timeout, options.synchronous == SqliteOptions::Synchronous::full)} {}

SqliteStore::SqliteStore(sqlite3* connection)
    : ForwardingStore{
          std::make_unique<store::detail::sqlite::Adapter>(connection, SqliteOptions{}.timeout)} {}

}  // namespace validates
