#pragma once

#include <validates/core/description.hpp>
#include <validates/core/report.hpp>
#include <validates/detail/write/record.hpp>
#include <validates/store/column_form.hpp>
#include <validates/store/store.hpp>
#include <validates/write/backoff.hpp>
#include <validates/write/table_options.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

class ModelSet;
struct Relations;

/// An index of a store has no rows with a null. Where a rule or a listing needs those rows, each
/// set of columns that can be null gets an index of its own, on the other columns.
struct NullPart {
  /// This is the position of the index whose rows have no null.
  std::size_t whole = 0;
  /// The part holds the rows that have a null in exactly these of that index's columns.
  std::vector<std::size_t> nulls{};
  std::size_t index = 0;
};

/// How one repository's model corresponds to its table. This is all that the untyped layers know
/// about a model. `map_model` builds it.
struct TableMapping {
  Store* store = nullptr;
  store::Table table{};
  /// The owner of the repository's receipts.
  std::string owner{};
  const Description* model = nullptr;
  /// The name of the member in each column.
  std::vector<std::string_view> members{};
  /// The columns whose members go through a `Codec`, or are stored as JSON.
  std::vector<std::size_t> coded_columns{};
  /// The columns of `created_at` and `updated_at`.
  std::vector<std::size_t> write_times{};
  /// The columns that hold a write-only member, and are no part of the key. No receipt has them.
  std::vector<std::size_t> write_only_columns{};
  std::vector<NullPart> null_parts{};

  /// The column of the `lock_version`, if the model has one.
  std::optional<std::size_t> version{};
  /// The column of the `is::tenant`, if the model has one.
  std::optional<std::size_t> tenant{};
  /// The columns in which the library counts children.
  std::vector<std::size_t> counts{};
  /// The columns of `is::numbered`.
  std::vector<std::size_t> numbers{};
  std::int64_t first_version = 1;
  RetryPolicy retry{};

  /// The table's highest erased version as a write last saw it. See `ErasedVersions`.
  std::shared_ptr<std::atomic<std::int64_t>> erased_version_hint{};
  /// Null unless the model has rules across rows.
  std::shared_ptr<Relations> relations{};
  /// The models of the `Repositories` that owns this mapping. It is null for a lone repository.
  const ModelSet* set = nullptr;
  /// True for a parent's table that was given by its name, and not by its repository.
  bool given_by_name = false;

  void add_column(std::string_view member, store::Type type, bool nullable, bool coded);
  void set_primary_key(std::initializer_list<std::string_view> key_members);
  void add_unique_index(std::initializer_list<std::string_view> index_members);

  /// Adds the parts of an index, unless it has too many nullable columns.
  void add_null_parts(std::size_t whole);

  /// Completes the mapping. Throws `std::invalid_argument` for bad options or names.
  void apply_options(const RepositoryOptions& options);

  /// Returns the number of columns if the member is not stored.
  [[nodiscard]] std::size_t column_of(std::string_view member) const;

  /// Returns nothing unless the column holds a `FixedDecimal`.
  [[nodiscard]] std::optional<int> decimal_places(std::size_t column) const;

  /// Returns the precision of a timestamp column, as far as the store knows.
  [[nodiscard]] std::chrono::microseconds time_unit(
      std::size_t column, store::Deadline deadline = store::no_deadline) const;

  /// In a record or a request, a decimal is text without trailing zeros. A receipt so keeps its
  /// meaning when a member's decimal places change.
  [[nodiscard]] Record to_record(store::Row row) const;

  /// Does the reverse of `to_record`.
  [[nodiscard]] store::Row to_row(const Record& record) const;

  /// Gives each record from a receipt the members that it lacks, from the stored row. A record
  /// is left without values if its row has gone, or is no longer that of `caller_tenant`. If the
  /// store hides rows, all values come from there.
  void complete(std::span<WrittenRecord* const> records, const store::Value* caller_tenant,
                store::Deadline deadline = store::no_deadline) const;

  /// Returns the request to write this row. The values that the library or the store assigns are no
  /// part of it.
  [[nodiscard]] Request to_request(std::string_view operation, store::Row row) const;

  /// Adds an error on the column's member, or with no column on the record as a whole.
  ErrorData& report_on(std::optional<std::size_t> column, const ErrorKind& kind,
                       Report& report) const;

  void report_unstorable(std::size_t column, std::string_view reason, Report& report) const;

  /// Turns a store's reasons for refusing a row into errors.
  void report_violations(const std::vector<store::Violation>& violations, Report& report) const;

  /// Throws `StoreError` for a stored value that its member cannot hold.
  [[noreturn]] void throw_unreadable(std::string_view member, std::string_view reason) const;

  /// Reports each value that not every store could give back unchanged.
  void check_storable(const store::Row& row, Report& report) const;

  /// Reports a key or an index entry that is too long, unless the report has errors already.
  void check_key_sizes(const store::Row& row, Report& report) const;

  /// Reports what a store would call taken right now. A row being updated is no rival of itself.
  /// It also reports the rest of the `ascii_lookalikes`.
  void check_taken(const store::Row& row, bool is_new, Report& report) const;

  /// Returns the indexes with `ignore_case` to which a write gives a text that is not ASCII but
  /// folds to it. Such a text is never stored, because writes of ASCII text do not look for it.
  /// `before` is empty for an insert.
  [[nodiscard]] std::vector<std::size_t> ascii_lookalikes(const store::Row& before,
                                                          const store::Row& row) const;

  void report_ascii_lookalike(std::size_t index, Report& report) const;

  /// Returns false for values that no stored row can have in these columns. No store should be
  /// asked for such values.
  [[nodiscard]] bool could_be_stored(const std::vector<std::size_t>& columns,
                                     const store::Row& values) const;

  /// Returns the stored row that has these values in a unique index, or in one of its null parts.
  [[nodiscard]] std::optional<store::Row> find_by_index(
      std::size_t index, store::Row values, store::Deadline deadline = store::no_deadline) const;

 private:
  void spell_decimals(store::Row& row) const;
  void check_key_size(std::span<const std::size_t> columns, const store::Row& row,
                      Report& report) const;
};

/// Returns a mapping that has no columns yet.
std::shared_ptr<TableMapping> new_mapping(Store& store, const std::string& table,
                                          const Description& model);

}  // namespace validates::detail
