#pragma once

#include <validates/detail/core/config.hpp>
#include <validates/store/commit.hpp>
#include <validates/store/store_error.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace validates {

class Store;
class StoreObserver;

namespace detail {
class CascadeRegistry;
}  // namespace detail

namespace store {

class CrossRowStore;

/// Selects consecutive entries of an index, which is ordered by its columns and then by the primary
/// key.
struct Range {
  /// This is a position in the table's `indexes`. If it is empty, the range runs over the primary
  /// key.
  std::optional<std::size_t> index{};
  /// The leading columns must equal these values. A null matches nothing.
  Row prefix{};
  /// `after` and `before` are exclusive bounds on the columns that follow the prefix. Each covers
  /// as many columns as it has values, and is compared as a tuple.
  Row after{};
  Row before{};
  std::size_t limit = 1;
};

/// Describes one way in which a stored table does not fit a caller's view of it.
struct Mismatch {
  std::string problem{};
  /// This SQL fixes the problem. It is empty if no such SQL is known.
  std::string mend{};
};

namespace detail {

class RowQueues;
struct ProcessRowQueues;
struct ChildTable;

/// Returns the queues of the store's busy rows. It returns null in a forked child, and if there
/// are none yet and `create` is false.
RowQueues* row_queues_of(Store& store, bool create);

/// Implements the default `Store::verify`.
std::vector<Mismatch> verify_by_reading(Store& store, const Table& table);

}  // namespace detail
}  // namespace store

/// The interface through which writes reach a database. Every call is safe from any thread, and
/// throws `StoreError` on a fault. The conformance suite in `validates/testing` defines the
/// behaviour.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  VALIDATES_INLINE virtual ~Store();

  /// Creates the table and its indexes unless the table exists. Several processes may call this at
  /// once. It throws if an existing table does not fit `table`, and never alters or drops anything.
  virtual void prepare(const store::Table& table) = 0;

  [[nodiscard]] virtual std::optional<store::Row> read(const store::Table& table,
                                                       const store::Row& key) = 0;

  [[nodiscard]] virtual std::vector<store::Row> scan(const store::Table& table,
                                                     const store::Range& range) = 0;

  /// Applies all the steps atomically and durably, or applies none and returns the reason.
  [[nodiscard]] virtual std::optional<store::Failure> commit(const store::Commit& commit) = 0;

  /// Reads the clock that `store::Now` refers to.
  [[nodiscard]] virtual Timestamp now() = 0;

  /// Returns the ways in which the stored table does not fit `table`, and changes nothing. The
  /// default implementation reads the table and each index, and reports only the first mismatch.
  [[nodiscard]] virtual std::vector<store::Mismatch> verify(const store::Table& table) {
    return store::detail::verify_by_reading(*this, table);
  }

  /// Returns the SQL that creates the table, including its `checks`. A store without SQL returns an
  /// empty string.
  [[nodiscard]] virtual std::string ddl(const store::Table& /*table*/) const { return {}; }

  /// Returns the interface that rules across rows need, or null if the store lacks it. The result
  /// lives as long as the store.
  [[nodiscard]] virtual store::CrossRowStore* cross_row() { return nullptr; }

  /// Makes `observer` hear of the writes, inboxes and locks that use this store. Null turns that
  /// off. The observer must outlive every call that has begun while it was set.
  void set_observer(StoreObserver* observer) { observer_ = observer; }
  [[nodiscard]] StoreObserver* observer() const { return observer_; }

 private:
  friend detail::CascadeRegistry;
  friend store::detail::RowQueues* store::detail::row_queues_of(Store& store, bool create);

  std::atomic<StoreObserver*> observer_ = nullptr;
  /// The store owns these. The first write that loses a race creates them.
  std::atomic<store::detail::ProcessRowQueues*> row_queues_ = nullptr;

  /// The store owns this list, which only grows.
  std::atomic<const store::detail::ChildTable*> child_tables_ = nullptr;
};

}  // namespace validates

#ifndef VALIDATES_COMPILED
#include <validates/detail/store/store.ipp>
#endif
