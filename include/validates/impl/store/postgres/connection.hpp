#pragma once

#include <validates/impl/store/case_folding.hpp>
#include <validates/impl/store/postgres/cascades.hpp>
#include <validates/impl/store/postgres/catalogue.hpp>
#include <validates/impl/store/postgres/dialect.hpp>
#include <validates/impl/store/postgres/row_security.hpp>
#include <validates/impl/store/postgres/text_locks.hpp>
#include <validates/impl/store/postgres/transactions.hpp>
#include <validates/impl/store/postgres/value_check.hpp>
#include <validates/impl/store/sql/session.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/all_of.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Implements `Session` on one PostgreSQL connection.
class Connection final : public Session, public Transactions {
 public:
  using Transactions::Transactions;

  [[nodiscard]] const Dialect& dialect() const override { return postgres::dialect; }

  [[nodiscard]] std::vector<Row> select(const Statement& statement, const Table& shape) override {
    return query(statement).rows(shape);
  }

  void select_each(const Statement& statement, const Table& shape,
                   const RowVisitor& visit) override {
    const Result result = query(statement);
    Row row;
    for (int at = 0, count = result.row_count(); at < count; ++at) {
      result.read_row(at, shape, row);
      visit(row);
    }
  }

  [[nodiscard]] WriteResult write(const Statement& statement, const Table& shape) override {
    std::vector<Statement> statements;
    append_statement(statements, "SAVEPOINT validates_step");
    const std::size_t at = append_write(statements, statement);
    append_statement(statements, "RELEASE validates_step");
    const std::vector<Result> results = exchange(statements);
    if (results.back().failed()) {
      Refusal refusal = refusal_from(results.back());
      run(savepoint_rollback("validates_step"));
      return {.refusal = std::move(refusal)};
    }
    const Result& result = results[at];
    if (result.tag() == "UPDATE 0" || result.tag() == "DELETE 0" || result.tag() == "INSERT 0 0") {
      return {.refusal = skipped_row()};
    }
    std::vector<Row> rows = result.rows(shape);
    return {.returned = rows.empty() ? std::nullopt : std::optional{std::move(rows.front())}};
  }

  [[nodiscard]] WriteResult erase(const Table& table, const Statement& row,
                                  std::string_view returning) override {
    WriteResult written = Session::erase(table, row, returning);
    if (!written.refusal || written.refusal->referring_table.empty()) return written;
    const Cascades cascades{*this, table, row};
    if (cascades.erases_from(written.refusal->referring_table))
      written = write(cascades.erase_all(returning), table);
    if (written.refusal) cascades.require_grant_on(written.refusal->referring_table);
    return written;
  }

  [[nodiscard]] std::optional<StoredTable> inspect(const Table& table) override {
    return parse_table(run_and_undo(catalogue_queries(table)));
  }

  [[nodiscard]] bool is_name_taken(const Table& table, const std::string& name) override {
    return !query_text(
                with_text_parameters("SELECT to_regclass($1)", {qualified(table.schema, name)}))
                .empty();
  }

  [[nodiscard]] bool can_encode(const std::string& text) override {
    const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
    const std::string_view encoding = setting("server_encoding");
    if (!why_unstorable(text).empty()) return false;
    if (encoding == "UTF8" || encoding == "SQL_ASCII" || ranges::all_of(text, is_ascii))
      return true;
    const auto bytes = std::as_bytes(std::span{text});
    return is_true(value_check("SELECT convert_from($1, 'UTF8') IS NOT NULL", Type::bytes,
                               Bytes(bytes.begin(), bytes.end())));
  }

  [[nodiscard]] bool passes_check(const std::string& query, const std::string& text) override {
    return is_true(value_check(query, Type::text, text));
  }

  /// Reports a collation that folds I to a dotless i, as Turkish and Azerbaijani do.
  [[nodiscard]] std::string why_folding_is_unsafe(const Table& /*table*/,
                                                  const StoredColumn& column,
                                                  Folding folding) override {
    if (folding == Folding::lower_ascii || (folding == Folding::lower && column.locale.empty()))
      return "";
    const std::string locale = folding == Folding::by_type ? "\"default\"" : column.locale;
    if (query_text({fmt::format("SELECT lower('I' COLLATE {})", locale)}) == "i") return "";
    return fmt::format("folds case by the collation {}, in which I and i differ", locale);
  }

  /// Asks the server, since the name of a collation does not say how it folds.
  [[nodiscard]] bool folds_beyond_ascii(const StoredColumn& column, Folding folding) override {
    if (!Session::folds_beyond_ascii(column, folding)) return false;
    const std::string locale = folding == Folding::by_type ? "\"default\"" : column.locale;
    for (const char* capital : {"\xC3\x89", "\xD0\x94", "\xCE\xA3"}) {
      if (can_encode(capital)) {
        return query_text(with_text_parameters(
                   fmt::format("SELECT lower($1::text COLLATE {}) <> $1::text", locale),
                   {capital})) == "t";
      }
    }
    // An encoding without the Latin, Cyrillic and Greek capitals leaves nothing to search for.
    return true;
  }

  /// Returns whether queries can seek in an index that folds only A to Z, in the order of bytes.
  [[nodiscard]] bool can_search_spellings(const TableBinding& binding, std::size_t which) {
    const StoredColumn& column = binding.stored(binding.table.indexes[which].columns.front());
    const Folding folding = binding.folding_of(which);
    if (folding == Folding::by_type && column.compares_as_text) return false;
    if (folding == Folding::lower_ascii || column.locale.empty()) return true;
    if (!orders_by_bytes_.contains(column.locale)) {
      const bool answer =
          query_text({fmt::format("SELECT 'B' < 'a' COLLATE {}", column.locale)}) == "t";
      orders_by_bytes_[column.locale] = answer;
    }
    return orders_by_bytes_[column.locale];
  }

  void lock_folded_text(const TableBinding& binding, std::size_t which, const Row& entry) override {
    require_complete_search(binding, which, entry);
    TextLocks locks;
    locks.add(binding, binding.table.indexes[which].columns.front(),
              simple_fold(std::get<std::string>(entry.front())));
    std::vector<Statement> statements;
    locks.append_to(statements);
    run(statements);
  }

  /// Reads the server's clock. SQL's `now()` would give the start of the transaction instead.
  [[nodiscard]] Timestamp now() override {
    const Result result = run_alone_and_undo({"SELECT timestamptz_send(clock_timestamp())"});
    const std::vector<Row> rows = result.rows(one_column("clock", "now", Type::timestamp));
    return Timestamp{std::chrono::microseconds{std::get<std::int64_t>(rows.at(0)[0])}};
  }

  void execute(const Statement& statement) override { run({&statement, 1}); }

  [[nodiscard]] bool rely_on(const Table& table, const StoredTable& stored) override {
    require_version(table, stored);
    return true;
  }

 private:
  /// Throws if the search for the entry's other spellings could miss one.
  void require_complete_search(const TableBinding& binding, std::size_t which, const Row& entry) {
    constexpr std::string_view purpose = "ignore case beyond A to Z";
    const Index& index = binding.table.indexes[which];
    if (!can_search_spellings(binding, which)) {
      throw schema_error(
          binding.table, binding.table.columns[index.columns.front()],
          "has an index that folds only A to Z and cannot be searched for other spellings; replace "
          "it by one on lower(column COLLATE \"C\")");
    }
    if (const std::optional<std::string> level = snapshot_isolation()) {
      throw isolation_error(
          StoreError::Cause::other, *level,
          fmt::format("cannot {} in table '{}'; use READ COMMITTED", purpose, binding.table.name));
    }
    std::map<std::size_t, Value> scope;
    for (std::size_t at = 1; at < entry.size(); ++at) scope[index.columns[at]] = entry[at];
    require_all_rows(*this, binding, index, std::move(scope), purpose);
  }

  Result query(const Statement& statement) {
    std::vector<Statement> queries;
    queries.push_back(statement);
    return std::move(query_all(std::move(queries), Rows::any).front());
  }

  /// Runs the statements of a `value_check`.
  bool is_true(std::vector<Statement> check) {
    return run_and_undo(std::move(check)).back().text(0, 0) == "t";
  }

  /// The keys are the names of collations.
  std::map<std::string, bool> orders_by_bytes_;
};

}  // namespace validates::store::detail::postgres
