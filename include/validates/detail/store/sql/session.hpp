#pragma once

#include <validates/detail/core/compiler.hpp>
#include <validates/detail/store/sql/catalogue.hpp>
#include <validates/store/column_form.hpp>
#include <validates/store/cross_row.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail {

/// Describes a search for the spelling in which a table stores one time. See
/// `Dialect::stored_spelling`.
struct SpellingSearch {
  /// The search gives this SQL table name the alias `s`.
  std::string table{};
  /// The column's name is qualified by the alias.
  std::string column{};
  /// This placeholder stands for the wanted time.
  std::string wanted{};
  Type type = Type::timestamp;
  /// These conditions select a contiguous run of the index, in which the column is in order.
  std::vector<std::string> leading{};
  /// These conditions apply to the remaining columns.
  std::vector<std::string> trailing{};
  /// True if the column has spellings that no seek in an index finds.
  bool scans_table = false;
};

/// Says how to read and write a column whose type is not that of the model's values.
struct Conversion {
  /// This expression gives the model's value, where `{0}` is the column.
  std::string_view read = "{0}";
  /// This expression is assigned to the column, where `{0}` is the parameter and `{1}` is the
  /// column's declared type. In both expressions, `{2}` is `scale` and `{3}` is a literal that
  /// names the column.
  std::string_view write = "{0}";
  std::int64_t scale = 0;
  /// Turns a value that is not null into its parameter. Returns false if the column would not give
  /// it back unchanged. Without this function, the value is its own parameter.
  bool (*to_parameter)(const StoredColumn&, std::int64_t scale, Value&) = nullptr;
  /// Unless this is empty, only the server knows whether the column gives a text back unchanged.
  /// This query tells, where the text is its parameter.
  std::string check{};
  /// Unless this is 0, a text needs no check if it has no run of this many digits.
  std::size_t unsafe_digits = 0;
};

/// Holds the functions and SQL fragments in which databases differ.
struct Dialect {
  std::string (*column_type)(const Table&, std::size_t column){};
  /// Returns the SQL literal for a value that is not null. An index's filter needs literals,
  /// because it cannot take parameters.
  std::string (*literal)(Type, const Value&){};
  /// Returns an expression for the length of a text or bytes column, as a check measures it.
  std::string (*length_of)(const std::string& column, Type){};
  /// Returns an expression that is empty exactly if the column's text is blank.
  std::string (*unless_blank)(const std::string& column){};
  /// Returns whether the stored column's type can hold values of the model's type.
  bool (*column_type_is_compatible)(const StoredColumn&, Type){};
  /// Returns the conversion that lets the stored column hold values of this type and form, if it
  /// needs one and has one. Nothing else can hold a decimal.
  std::optional<Conversion> (*conversion_for)(const StoredColumn&, Type,
                                              const std::optional<ColumnForm>&){};
  /// Returns why a compatible column would change or refuse this value, or an empty text if it
  /// would not. The reason is worded to follow "it".
  std::string (*why_unfit)(const StoredColumn&, const Value&){};
  /// Returns the expression by which a SELECT reads a column.
  std::string (*read_as)(const std::string& column, const StoredColumn&, Type){};
  /// Returns a timestamp column's precision in microseconds. The column stores only whole multiples
  /// of it.
  std::int64_t (*time_unit)(const StoredColumn&){};
  /// Returns a subquery for the stored spelling of the wanted time, or for a stored value that
  /// cannot be read and so might be that time. It is null unless the database can spell one time in
  /// several ways.
  std::string (*stored_spelling)(const SpellingSearch&){};
  /// Returns the condition that a column might hold the wanted time. It is set together with
  /// `stored_spelling`.
  std::string (*may_be_time)(const std::string& column, const std::string& wanted){};
  /// Returns an expression for a timestamp column's value in microseconds, which fails for a value
  /// that cannot be read. It is set together with `stored_spelling`.
  std::string (*parsed_time)(const std::string& column){};
  /// Returns whether reading the column as this type can lose something by which the database
  /// orders it. A position in a listing then holds the column's text.
  bool (*position_needs_text)(const StoredColumn&, Type){};
  /// This expression changes whenever the row `t` does. If it is empty, the row's values serve.
  std::string_view row_version{};
  /// This clause ends a SELECT whose rows will be written later in the transaction.
  std::string_view write_lock{};
  /// This clause ends a SELECT whose rows must not change until the transaction ends.
  std::string_view read_lock{};
  /// This text follows a generated column in PRIMARY KEY.
  std::string_view auto_increment{};
  /// This text follows a text expression so that it compares by its bytes.
  std::string_view bytewise_collation{};
  /// This comparison follows a real expression to rule out NaN. It is empty if no column can hold
  /// NaN.
  std::string_view not_nan_test{};
  /// This text precedes VALUES in an insert that gives a value to a generated key.
  std::string_view overriding_generated{};
  /// True if the library's own column for a decimal holds its units, and not the number itself.
  bool stores_decimal_units = false;
  /// True if ALTER TABLE can add a foreign key. Otherwise the key is part of CREATE TABLE.
  bool adds_foreign_keys = false;
  /// False if comparing tuples cannot seek an index as far as an integer primary key.
  bool seeks_key_in_tuple = true;
  /// True if CREATE INDEX takes the schema on the index's name instead of the table's.
  bool schema_on_index = false;
  bool case_sensitive_names = false;
  /// The library's own indexes use this folding, which folds A to Z in every build of the database.
  Folding folding = Folding::lower;
};

struct Parameter {
  Type type;
  Value value;
};

/// Holds SQL text and its parameters. Placeholders are `$1`, `$2`, and so on.
struct Statement {
  std::string text{};
  std::vector<Parameter> parameters{};
  /// False for a text that is unlikely to be run again.
  bool worth_preparing = true;
  /// True if column defaults must be computed in UTC, whatever the session's time zone.
  bool needs_utc = false;
  /// True if no index gives the query's order, so the planner must be free to sort.
  bool needs_sorting = false;
  /// True if the statement contains PostgreSQL's check of table versions.
  bool checks_versions = false;

  [[VALIDATES_NOINLINE]] void add_parameter(Type type, const Value& value) {
    parameters.push_back({type, value});
  }
};

/// Describes a write that a constraint refused.
struct Refusal {
  bool unique = false;
  std::string constraint{};
  /// The column is empty unless the database names one.
  std::string column{};
  /// The constraint's schema is empty unless the database names it.
  std::string schema{};
  /// If a foreign key refused, this is the referring table where the database names it.
  std::string referring_table{};
};

inline Refusal skipped_row() { return {.constraint = "a trigger or policy that skips the row"}; }

/// Holds the outcome of a statement that writes one row.
struct WriteResult {
  /// If a refusal is set, the write had no effect and the transaction can continue.
  std::optional<Refusal> refusal{};
  std::optional<Row> returned{};
};

/// A session is one connection to an SQL database, used by one thread at a time. Faults throw
/// `StoreError`.
class Session {
 public:
  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// Runs a query whose result has the columns of `shape`.
  [[nodiscard]] virtual std::vector<Row> select(const Statement& statement, const Table& shape) = 0;

  /// Does what `select` does, and hands the rows to `visit` one by one.
  virtual void select_each(const Statement& statement, const Table& shape,
                           const RowVisitor& visit) = 0;

  /// Runs a statement that writes one row. If it returns the row, that has the columns of `shape`.
  [[nodiscard]] virtual WriteResult write(const Statement& statement, const Table& shape) = 0;

  /// Runs a DELETE of the row that `row` selects. That is a FROM and a WHERE clause, in which the
  /// table is `t`.
  [[nodiscard]] virtual WriteResult erase(const Table& table, const Statement& row) {
    return write({"DELETE" + row.text, row.parameters}, table);
  }

  virtual void execute(const Statement& statement) = 0;

  /// Reads the table's catalogue, or returns nothing if there is no such table.
  [[nodiscard]] virtual std::optional<StoredTable> inspect(const Table& table) = 0;

  /// Returns whether the table's schema has an index of this name, or another object that shares
  /// the namespace of indexes.
  [[nodiscard]] virtual bool is_name_taken(const Table& table, const std::string& name) = 0;

  /// Announces that the next statements depend on this `StoredTable::version` of the table. Returns
  /// false if the table has changed since. A session that cannot tell at once returns true, and
  /// makes those statements fail instead.
  [[nodiscard]] virtual bool rely_on(const Table& table, const StoredTable& stored) = 0;

  /// Returns whether the database's encoding can represent the text.
  [[nodiscard]] virtual bool can_encode(const std::string& /*text*/) { return true; }

  /// Runs the `check` of a conversion. The answer is also false if the server refuses the text.
  [[nodiscard]] virtual bool passes_check(const std::string& /*query*/,
                                          const std::string& /*text*/) {
    return true;
  }

  /// True if a date or timestamp column has spellings that no seek in an index finds.
  [[nodiscard]] virtual bool has_irregular_times(const Table& /*table*/, std::size_t /*column*/) {
    return false;
  }

  /// Returns why an index that folds the column in this way may admit a duplicate, or an empty text
  /// if it is safe.
  [[nodiscard]] virtual std::string why_folding_is_unsafe(const Table& table,
                                                          const StoredColumn& column,
                                                          Folding folding) = 0;

  [[nodiscard]] virtual Timestamp now() = 0;
};

/// Holds one row of a catalogue query's result.
using Texts = std::vector<std::string>;

using TextArguments = std::initializer_list<std::string_view>;

inline Statement with_text_parameters(std::string_view query, TextArguments arguments) {
  Statement statement{std::string{query}};
  for (const std::string_view argument : arguments)
    statement.add_parameter(Type::text, std::string{argument});
  return statement;
}

/// Returns the shape of a result that has one column. Errors use the two names.
inline Table one_column(std::string_view table, std::string_view column, Type type,
                        bool nullable = false) {
  Table shape{std::string{table}};
  shape.columns.push_back({std::string{column}, type, nullable});
  return shape;
}

/// Runs a query that gives at least one row, and returns its first value.
inline Value select_value(Session& session, const Statement& query, const Table& shape) {
  return std::move(session.select(query, shape).at(0).at(0));
}

/// Runs a query that takes texts and gives `width` columns of text. Null reads as empty.
inline std::vector<Texts> select_texts(Session& session, std::string_view query,
                                       TextArguments arguments, std::size_t width) {
  Table shape{"catalogue"};
  while (shape.columns.size() < width) shape.columns.push_back({"text", Type::text, true});
  std::vector<Texts> rows;
  for (Row& row : session.select(with_text_parameters(query, arguments), shape)) {
    Texts& texts = rows.emplace_back();
    for (Value& value : row)
      texts.push_back(is_null(value) ? "" : std::get<std::string>(std::move(value)));
  }
  return rows;
}

}  // namespace validates::store::detail
