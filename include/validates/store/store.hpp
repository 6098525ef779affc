#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/store_error.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace validates {
namespace store {

/// A run of an index, in the order of its columns and then of the primary key.
struct Range {
  /// Counts in the table's `indexes`; none for the primary key.
  std::optional<std::size_t> index{};
  /// The values of the leading columns. A null matches nothing.
  Row prefix{};
  /// Exclusive bounds on as many of the next columns as they have values, compared as tuples.
  Row after{};
  Row before{};
  std::size_t limit = 1;
};

/// One way in which a stored table cannot serve as a view of it.
struct Mismatch {
  std::string problem{};
  /// The SQL that mends it, where there is such.
  std::string mend{};
};

namespace detail {

/// One that a row of the table could have.
inline Row any_key(const Table& table) {
  Row key;
  for (const std::size_t column : table.primary_key) {
    switch (table.columns[column].type) {
      case Type::text: key.emplace_back(std::string{}); break;
      case Type::bytes: key.emplace_back(Bytes{}); break;
      case Type::real: key.emplace_back(0.0); break;
      default: key.emplace_back(0);
    }
  }
  return key;
}

}  // namespace detail
}  // namespace store

/// The seam between writes and a database. Every call is safe from any thread, and throws
/// `StoreError` on a fault. The conformance suite in `validates/testing` defines the behaviour.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// Creates the table and its indexes unless the table exists; safe from several processes at
  /// once. Throws if an existing one cannot serve as `table`. Never alters or drops.
  virtual void prepare(const store::Table& table) = 0;

  [[nodiscard]] virtual std::optional<store::Row> read(const store::Table& table,
                                                       const store::Row& key) = 0;

  [[nodiscard]] virtual std::vector<store::Row> scan(const store::Table& table,
                                                     const store::Range& range) = 0;

  /// Applies every step atomically and durably, or none, and then says why.
  [[nodiscard]] virtual std::optional<store::Failure> commit(const store::Commit& commit) = 0;

  /// The clock that `store::Now` refers to.
  [[nodiscard]] virtual Timestamp now() = 0;

  /// Changes nothing. This default finds the first mismatch that a read runs into.
  [[nodiscard]] virtual std::vector<store::Mismatch> verify(const store::Table& table) {
    try {
      if (table.scans_by_key) {
        static_cast<void>(scan(table, {}));
      } else {
        static_cast<void>(read(table, store::detail::any_key(table)));
      }
      for (std::size_t index = 0; index < table.indexes.size(); ++index)
        static_cast<void>(scan(table, {.index = index}));
    } catch (const StoreError& error) {
      if (error.cause() != StoreError::Cause::schema) throw;
      return {{error.what()}};
    }
    return {};
  }

  /// The SQL that creates the table, with its `checks`. Empty for a store without SQL.
  [[nodiscard]] virtual std::string ddl(const store::Table& /*table*/) const { return {}; }
};

}  // namespace validates
