#pragma once

#include <validates/store/column_form.hpp>
#include <validates/store/commit.hpp>
#include <validates/store/store.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

// This is the optional part of the store interface, which rules across rows and listings need.
// It also lets a store keep deadlines and save round trips.
namespace validates::store {

/// Says what erasing a parent does to the rows that refer to it.
enum class OnErase : std::uint8_t { refuse, cascade, nullify };

/// Describes a foreign key. A row with a null in any of `columns` refers to nothing.
struct Reference {
  /// This is the same object to which the steps that write the child's rows point. It has an index
  /// on exactly `columns`, without filters.
  const Table* child = nullptr;
  std::vector<std::size_t> columns{};
  /// This view of the parent's table has only the columns of its primary key, in the key's order.
  Table parent{};
  OnErase on_erase = OnErase::refuse;
};

using References = std::span<const Reference* const>;

/// Selects the rows whose half-open interval shares a point with the one from `from` to `to`. A
/// null at either end is unbounded. An interval whose end is not after its start overlaps nothing.
struct Overlap {
  std::size_t start_column = 0;
  std::size_t end_column = 0;
  Value from{};
  Value to{};
  /// If the end column is nullable, this index holds the group's rows that have no end.
  std::optional<std::size_t> open_ended_index{};
};

/// Sets a limit on the number of rows in one group, or on the sum of one of their columns.
struct GroupLimit {
  const Table* table = nullptr;
  /// The group's rows pass this index's filters, and have the values of `scope` in its leading
  /// columns. With `overlap`, the next column of the index is the interval's end.
  std::size_t index = 0;
  Row scope{};
  /// A row that passes any of these filters is not in the group.
  std::vector<Filter> excluded{};
  /// Unless this is empty, the row with this primary key is not in the group.
  Row excluded_key{};
  std::optional<Overlap> overlap{};
  /// This integer column is summed, with null as zero. Without one, the rows are counted.
  std::optional<std::size_t> summed{};
  /// This is added to the count or the sum. The result is exact, even beyond 64 bits.
  std::int64_t extra = 0;
  /// True if the result may be at most `limit`, and false if it must be at least `limit`.
  bool at_most = true;
  std::int64_t limit = 0;
};

/// Selects one page of an index. The index is ordered by its columns and then by the primary key,
/// as the store itself compares their values.
struct ListQuery {
  const Table* table = nullptr;
  std::size_t index = 0;
  /// The leading columns must equal these values, none of which is null. For a unique index, there
  /// is a value for each of its columns.
  Row prefix{};
  /// Unless this is empty, the page starts after this position, in the page's own direction. A
  /// client has held the position, so it may be any values at all.
  Row after{};
  bool descending = false;
  /// The page has at most this many rows. The limit is at least 1.
  std::size_t limit = 1;
  bool wants_version = false;
};

struct ListResult {
  /// False if `after` cannot be a position in the listing. No row has then been visited.
  bool position_is_valid = true;
  /// If further rows follow the page, this is the position of its last row. The store chooses the
  /// values of a position, which must stay usable after that row has gone.
  Row next{};
  /// If the query wants a version, these values differ between any two runs of it that differ in
  /// their rows or in whether further rows follow. The store chooses the values.
  Row version{};
};

/// Gets one row of a listing, and may move from its values.
using RowVisitor = std::function<void(Row&)>;

/// Requires that a query, which has no `after`, still gives the same version.
struct ListGuard {
  ListQuery query{};
  Row version{};
};

/// Holds what a commit must respect besides the conditions of its steps.
struct CrossRowRules {
  /// The commit throws `StoreError` unless the store holds these references.
  std::vector<const Reference*> references{};
  /// These must hold once the commit's `steps` have applied. No other commit that has a limit on
  /// the same scope may come between that check and the end of this commit.
  std::vector<GroupLimit> limits{};
  /// These must all hold at one moment before any step applies. From then until the end of this
  /// commit, no other commit that has guards may change those listings. If a guard does not hold,
  /// the failure's step is `at_commit` and its violation is a `condition`.
  std::vector<ListGuard> guards{};

  // A store may ignore the hints below, which only save round trips.

  /// Unless this is empty, it is the key of the receipt that the commit or its `finish` inserts.
  /// If that receipt exists, the store may return it in place of any other failure.
  Row receipt_key{};
  /// True if a step that seems to miss its row or its conditions may be reported as failing its
  /// first condition, without making sure. The caller has already lost races, and never gives this
  /// hint twice in a row.
  bool may_assume_lost_race = false;
};

/// Adds details to a `Failure`. Where one of them is set, the only violation is a `constraint`.
struct CrossRowFailure : Failure {
  /// These positions in the rules' `references` name each parent that the step's row lacks. A
  /// missing parent comes before the violation of a key or a unique index.
  std::vector<std::size_t> missing_parents{};
  /// If the step is an erase that children refused, this is their table's name where it is known.
  std::string children_table{};
  /// These are positions in the rules' `limits`, in ascending order. The step is `at_commit`.
  std::vector<std::size_t> broken_limits{};
  /// If this is set, it is the row that has the rules' `receipt_key`, and no other member counts.
  std::optional<Row> receipt{};
};

/// A store offers this interface through `Store::cross_row`. Once it holds a reference, it enforces
/// that reference in every commit, including those of `Store::commit`. Every call is safe from any
/// thread. The conformance suite in `validates/testing` defines the behaviour.
class CrossRowStore {
 public:
  CrossRowStore() = default;
  CrossRowStore(const CrossRowStore&) = delete;
  CrossRowStore& operator=(const CrossRowStore&) = delete;
  virtual ~CrossRowStore() = default;

  /// Does what `Store::prepare` does, and makes the store hold the references whose child is
  /// `table`. If two tables refer to each other, the first is prepared before its parent exists. A
  /// store may leave that reference unfinished, since the list for the second table repeats it.
  virtual void prepare(const Table& table, References references) = 0;

  /// Does what `Store::verify` does, and also reports missing references and plain indexes.
  [[nodiscard]] virtual std::vector<Mismatch> verify(const Table& table, References references) = 0;

  /// Does what `Store::ddl` does, with the foreign keys.
  [[nodiscard]] virtual std::string ddl(const Table& /*table*/, References /*references*/) const {
    return {};
  }

  /// Does what `Store::commit` does, under the rules. An insert may assign a generated key that it
  /// got from `next_key`.
  [[nodiscard]] virtual std::optional<CrossRowFailure> commit(const Commit& commit,
                                                              const CrossRowRules& rules) = 0;

  /// Returns whether the stored rows meet the limit right now. It locks and writes nothing.
  [[nodiscard]] virtual bool meets(const GroupLimit& limit) = 0;

  /// Visits the rows of one page in order. All of them are from one moment.
  [[nodiscard]] virtual ListResult list(const ListQuery& query, const RowVisitor& visit) = 0;

  /// Returns a value for the table's generated key that the store will not generate for another
  /// row. A store that cannot set one aside returns the value that it would generate after
  /// `skipped` others, and the caller starts over if another insert takes that value first.
  [[nodiscard]] virtual std::int64_t next_key(const Table& table, std::size_t skipped) = 0;

  /// Returns whether the store may generate the key of an erased row again.
  [[nodiscard]] virtual bool reuses_keys(const Table& /*table*/) { return false; }

  /// Lets the store record the forms in the caller's view of a table, in any way that it will
  /// recognise in later calls. It may only add to `checks`. Returns false if it has no use for
  /// them.
  [[nodiscard]] virtual bool record_forms(Table& /*table*/,
                                          std::span<const ColumnForm> /*forms*/) const {
    return false;
  }

  /// Names the tenant that this store acts for, among those that share one of the library's tables.
  /// On PostgreSQL the name lists the schemas that precede the table's in the search path. It is
  /// empty for the tenant that owns the table, and on a store without tenants.
  [[nodiscard]] virtual std::string tenant_of(const Table& /*library_table*/) { return {}; }

  /// True if `tenant_of`, or the table that a name leads to, can differ from call to call.
  [[nodiscard]] virtual bool can_change_tenant() const { return false; }

  /// Returns the precision of a timestamp column.
  [[nodiscard]] virtual std::chrono::microseconds time_unit(const Table& /*table*/,
                                                            std::size_t /*column*/) {
    return std::chrono::microseconds{1};
  }

  /// Returns what `Store::read` gives for each key, in fewer round trips. The rows need not be from
  /// one moment. A store that has no quicker way returns an empty list.
  [[nodiscard]] virtual std::vector<std::optional<Row>> read_many(const Table& /*table*/,
                                                                  std::span<const Row> /*keys*/) {
    return {};
  }

  /// Makes the calling thread's later calls of this store time out by `deadline` at the latest, and
  /// returns the deadline that they had. The greatest time point stands for none. A store that
  /// ignores this keeps to its own timeouts.
  [[nodiscard]] virtual std::chrono::steady_clock::time_point limit_calls(
      std::chrono::steady_clock::time_point /*deadline*/) {
    return std::chrono::steady_clock::time_point::max();
  }
};

}  // namespace validates::store
