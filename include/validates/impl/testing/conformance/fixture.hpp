#pragma once

#include <validates/store/store.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::conformance {

using Kind = Violation::Kind;
using Rows = std::vector<Row>;
using Steps = std::vector<Step>;
using SourceLocation = std::source_location;

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

inline Value bytes(std::initializer_list<unsigned char> octets) {
  Bytes result;
  for (const unsigned char octet : octets) result.push_back(std::byte{octet});
  return result;
}

inline Step updating(const Table& table, Row key, std::vector<Assignment> assignments,
                     std::vector<Condition> conditions = {}) {
  return {Action::update, &table, std::move(key), std::move(conditions), std::move(assignments)};
}

inline Step erasing(const Table& table, Row key, std::vector<Condition> conditions = {}) {
  return {Action::erase, &table, std::move(key), std::move(conditions)};
}

inline Step present(const Table& table, Row key, std::vector<Condition> conditions = {}) {
  return {Action::check_present, &table, std::move(key), std::move(conditions)};
}

inline Step absent(const Table& table, Row key) {
  return {Action::check_absent, &table, std::move(key)};
}

inline std::string describe_result(const std::optional<Failure>& failure) {
  if (!failure) return "success";
  std::string text = fmt::format("step {} failing with", failure->step);
  for (const Violation& violation : failure->violations) {
    constexpr const char* names[] = {"row_exists",   "row_missing", "condition", "unique",
                                     "other_unique", "constraint",  "unfit"};
    text +=
        fmt::format(" {}({})", names[static_cast<std::size_t>(violation.kind)], violation.which);
  }
  return text;
}

/// Gives the check of one contract its store, its tables and its assertions. An assertion that
/// fails adds a line to `failures`.
class Fixture {
 public:
  Fixture(Store& store_under_test, std::string name, std::string table_prefix,
          std::string& failures)
      : store{store_under_test},
        name_{std::move(name)},
        table_prefix_{std::move(table_prefix)},
        failures_{failures} {}

  /// Returns `table` with a prefix on its name that no other contract's check uses.
  [[nodiscard]] Table with_prefix(Table table) const {
    table.name.insert(0, table_prefix_);
    return table;
  }

  /// Prepares `table` in the store under a prefixed name, inserts `rows`, and returns the prefixed
  /// table.
  Table create_table(Table table, const Rows& rows = {},
                     SourceLocation where = SourceLocation::current()) {
    table = with_prefix(std::move(table));
    store.prepare(table);
    Steps steps;
    for (const Row& row : rows) steps.push_back(insertion(table, row));
    expect_success(std::move(steps), where);
    return table;
  }

  void expect(bool holds, std::string_view claim,
              SourceLocation where = SourceLocation::current()) {
    if (holds) return;
    failures_ +=
        fmt::format("{}: expected {} ({}:{})\n", name_, claim, where.file_name(), where.line());
  }

  void expect_success(Steps steps, SourceLocation where = SourceLocation::current()) {
    expect_result(std::move(steps), std::nullopt, where);
  }

  /// Commits the steps, and expects the last one to fail with exactly these violations.
  void expect_failure(Steps steps, std::vector<Violation> violations,
                      SourceLocation where = SourceLocation::current()) {
    const std::size_t last = steps.size() - 1;
    expect_result(std::move(steps), Failure{last, std::move(violations)}, where);
  }

  void expect_result(Steps steps, const std::optional<Failure>& wanted,
                     SourceLocation where = SourceLocation::current()) {
    const std::optional<Failure> got = store.commit({std::move(steps)});
    expect(got == wanted, fmt::format("{}, not {}", describe_result(wanted), describe_result(got)),
           where);
  }

  void expect_rows(const Table& table, const Rows& rows,
                   SourceLocation where = SourceLocation::current()) {
    expect(store.scan(table, {.limit = unlimited}) == rows, "other rows in the table", where);
  }

  /// Expects a scan of `range` to return rows whose first column holds `ids`, in that order.
  void expect_scan(const Table& table, const Range& range, const Row& ids,
                   SourceLocation where = SourceLocation::current()) {
    Row found;
    for (const Row& row : store.scan(table, range)) found.push_back(row.at(0));
    expect(found == ids, "other rows from the scan", where);
  }

  /// Expects `call` to throw a `StoreError` whose cause is the schema and whose message mentions
  /// `name`.
  void expect_schema_error(std::string_view name, const std::function<void()>& call,
                           SourceLocation where = SourceLocation::current()) {
    try {
      call();
      expect(false, "a StoreError", where);
    } catch (const StoreError& error) {
      expect(error.cause() == StoreError::Cause::schema && !error.outcome_unknown() &&
                 std::string_view{error.what()}.find(name) != std::string_view::npos,
             fmt::format("a schema error about '{}', not: {}", name, error.what()), where);
    }
  }

  Store& store;

 private:
  std::string name_;
  std::string table_prefix_;
  std::string& failures_;
};

}  // namespace validates::store::detail::conformance
