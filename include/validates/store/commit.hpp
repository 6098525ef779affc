#pragma once

#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace validates::store {

/// The store's own clock at the commit, for a timestamp column.
struct Now {
  std::chrono::microseconds plus{};
};

using Operand = std::variant<Value, Now>;

enum class Relation : std::uint8_t {
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal
};

/// `column relation operand`. Null equals null alone and has no order. Text orders by its bytes.
struct Condition {
  std::size_t column = 0;
  Relation relation = Relation::equal;
  Operand operand{};
};

struct Assignment {
  std::size_t column = 0;
  Operand operand{};
};

enum class Action : std::uint8_t {
  insert,  ///< the row must be absent; `assignments` give every column, the key's too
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
};

struct Violation {
  enum class Kind : std::uint8_t {
    row_exists,
    row_missing,
    condition,  ///< `which` counts in the step's `conditions`
    unique,     ///< `which` counts in the table's `indexes`
  };

  Kind kind = Kind::row_exists;
  std::size_t which = 0;

  bool operator==(const Violation&) const = default;
};

/// The first step that could not apply, with all its reasons in the order of `Violation::Kind`,
/// then of `which`. Unique indexes are judged unless the row is missing or a condition fails. An
/// insert is judged against every stored row, the one that has its key included.
struct Failure {
  std::size_t step = 0;
  std::vector<Violation> violations{};

  bool operator==(const Failure&) const = default;
};

/// The step that adds `row`.
inline Step insertion(const Table& table, const Row& row) {
  Step step{.action = Action::insert, .table = &table, .key = project(row, table.primary_key)};
  step.assignments.reserve(row.size());
  for (std::size_t column = 0; column < row.size(); ++column) {
    step.assignments.push_back({column, row[column]});
  }
  return step;
}

}  // namespace validates::store
