#pragma once

#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store {

/// The store's own clock at the commit, for a timestamp column.
struct Now {
  std::chrono::microseconds plus{};
};

using Operand = std::variant<Value, Now>;

/// `column relation operand`. Null equals null alone and has no order. Text orders by its bytes.
struct Condition {
  std::size_t column = 0;
  Relation relation = Relation::equal;
  Operand operand{};
  /// The condition also holds where the column equals one of these.
  Row alternatives{};
};

struct Assignment {
  std::size_t column = 0;
  Operand operand{};
};

enum class Action : std::uint8_t {
  insert,  ///< the row must be absent; `assignments` give every column not generated
  update,  ///< the row must be there and meet `conditions`; `assignments` never touch the key
  erase,   ///< the row must be there and meet `conditions`
  check_present,  ///< likewise, but writes nothing
  check_absent,   ///< the row must be absent
};

/// One action on one row.
struct Step {
  Action action = Action::insert;
  const Table* table = nullptr;
  Row key{};
  std::vector<Condition> conditions{};
  std::vector<Assignment> assignments{};
};

/// All or nothing. Steps apply in order and each sees those before it, also on the same row.
struct Commit {
  std::vector<Step> steps{};
  /// For steps that rest on generated values. Once `steps` have applied, it gets the whole row of
  /// each insert into a table with generated columns, and its steps follow in the same commit. A
  /// store that starts over calls it again. Those steps generate nothing.
  std::function<std::vector<Step>(const std::vector<Row>& inserted)> finish{};
  /// The caller has read nothing, so an update may assign what a column already holds. It wants no
  /// reasons and has a slower way, so a store may return an empty `Failure` whenever that is
  /// cheaper.
  bool tentative = false;
};

struct Violation {
  enum class Kind : std::uint8_t {
    row_exists,
    row_missing,
    condition,  ///< `which` counts in the step's `conditions`
    unique,     ///< `which` counts in the table's `indexes`
    // What only a table that others made can say:
    other_unique,  ///< `text` names a unique index that the view lacks; `column` is its first
    constraint,    ///< `text` names any other constraint
    unfit,         ///< `column` cannot hold its value unchanged; `text` goes on from "it"
  };

  Kind kind = Kind::row_exists;
  std::size_t which = 0;
  std::optional<std::size_t> column{};
  std::string text{};

  bool operator==(const Violation&) const = default;
};

inline constexpr std::size_t at_commit = SIZE_MAX;

/// The first step that could not apply, with all its reasons in the order of `Violation::Kind`,
/// then of `which`. Unique indexes are judged unless the row is missing or a condition fails. An
/// insert is judged against every stored row, the one that has its key included.
struct Failure {
  /// `at_commit` where a deferred constraint refused the steps as a whole.
  std::size_t step = 0;
  std::vector<Violation> violations{};

  bool operator==(const Failure&) const = default;
};

/// The step that adds `row`. Its values in generated columns mean nothing, in `key` too.
inline Step insertion(const Table& table, Row row) {
  Step step{.action = Action::insert, .table = &table, .key = project(row, table.primary_key)};
  step.assignments.reserve(row.size());
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (!table.columns[column].generated)
      step.assignments.push_back({column, std::move(row[column])});
  }
  return step;
}

}  // namespace validates::store
