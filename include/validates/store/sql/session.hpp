#pragma once

#include <validates/store/sql/catalogue.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail {

/// Where SQL databases differ.
struct Dialect {
  std::string (*column_type)(const Table&, std::size_t column){};
  /// Of a value that is not null. An index's filter cannot take parameters.
  std::string (*literal)(Type, const Value&){};
  /// Text by the numbers of its characters, which all lie below U+10000.
  std::string (*escaped)(std::string_view){};
  /// Whether the column is of a type that serves for this one.
  bool (*keeps)(const StoredColumn&, Type){};
  /// Why such a column would change or refuse this value, after "it"; empty if it would not.
  std::string (*why_unfit)(const StoredColumn&, const Value&){};
  /// Follows a column in a result.
  std::string_view (*read_as)(Type){};
  /// Ends a SELECT whose rows must not change until the transaction ends.
  std::string_view row_lock{};
  /// Follows a generated column in PRIMARY KEY.
  std::string_view counted_key{};
  /// Follows text to compare it by its bytes.
  std::string_view by_bytes{};
  /// Follows a real to rule out NaN, where a column can hold one.
  std::string_view is_a_number{};
  /// CREATE INDEX qualifies the index's name, and not the table's.
  bool schema_on_index = false;
  bool names_have_case = false;
  bool alters_columns = false;
};

struct Parameter {
  Type type;
  Value value;
};

/// Placeholders are `$1`, `$2`, ... in order of appearance.
struct Statement {
  std::string text{};
  std::vector<Parameter> parameters{};
};

/// A constraint's answer to a write.
struct Refusal {
  bool unique = false;
  std::string constraint{};
  /// Where the database names one.
  std::string column{};
};

inline Refusal skipped_row() { return {.constraint = "a trigger or policy that skips the row"}; }

struct Written {
  /// The transaction carries on without the write.
  std::optional<Refusal> refusal{};
  std::optional<Row> returned{};
};

/// One connection to an SQL database, used by one thread at a time. Faults throw `StoreError`.
class Session {
 public:
  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// The statement's result has the columns of `shape`.
  [[nodiscard]] virtual std::vector<Row> select(const Statement& statement, const Table& shape) = 0;

  /// Of one row. What it returns has the columns of `shape`.
  [[nodiscard]] virtual Written write(const Statement& statement, const Table& shape) = 0;

  virtual void execute(const Statement& statement) = 0;

  /// None if there is no such table.
  [[nodiscard]] virtual std::optional<StoredTable> inspect(const Table& table) = 0;

  [[nodiscard]] virtual Timestamp now() = 0;
};

/// A row of the catalogue.
using Texts = std::vector<std::string>;

/// Runs a query that takes texts and gives `width` columns of text. Null reads as empty.
inline std::vector<Texts> select_texts(Session& session, std::string query, const Texts& arguments,
                                       std::size_t width) {
  Statement statement{std::move(query)};
  for (const std::string& argument : arguments)
    statement.parameters.push_back({Type::text, argument});
  const Table shape{"catalogue", std::vector<Column>(width, {"text", Type::text, true})};
  std::vector<Texts> rows;
  for (const Row& row : session.select(statement, shape)) {
    Texts& texts = rows.emplace_back();
    for (const Value& value : row)
      texts.push_back(is_null(value) ? "" : std::get<std::string>(value));
  }
  return rows;
}

}  // namespace validates::store::detail
