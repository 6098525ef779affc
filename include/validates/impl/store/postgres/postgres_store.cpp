#include <validates/impl/store/postgres/adapter.hpp>
#include <validates/impl/store/postgres/dialect.hpp>
#include <validates/impl/store/sql/ddl.hpp>
#include <validates/store/postgres.hpp>

#include <memory>
#include <string>

namespace validates {

PostgresStore::PostgresStore(const std::string& conninfo, const PostgresOptions& options)
    : ForwardingStore{std::make_unique<store::detail::postgres::Adapter>(
          conninfo, options.timeout, options.pool_size, options.prepare_statements)} {}

PostgresStore::PostgresStore(PGconn* connection)
    : ForwardingStore{std::make_unique<store::detail::postgres::Adapter>(
          connection, PostgresOptions{}.timeout)} {}

}  // namespace validates
