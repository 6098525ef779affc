#pragma once

#include <validates/store/schema_error.hpp>
#include <validates/store/sql/catalogue.hpp>
#include <validates/store/sql/ddl.hpp>
#include <validates/store/sql/expressions.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail {

/// How a caller's view of a table matches the one in the database.
class Fit {
 public:
  Table table;
  const Dialect* dialect;
  std::vector<Mismatch> mismatches;
  /// Those that forbid reading, and those that forbid writing: a write that no index guards would
  /// lose the guarantee without a sound.
  std::vector<Mismatch> against_reads;
  std::vector<Mismatch> against_writes;

  /// The commonest texts, which `Fits` spells once.
  std::string select_by_key;
  std::string insert_target;
  std::string insert_row;

  Fit(Table view, const Dialect& sql, std::optional<StoredTable> found)
      : table{std::move(view)}, dialect{&sql} {
    if (!found) {
      note(Harm::reads, "no such table", listed(table_ddl(table, sql, false), ";\n"));
      return;
    }
    stored_ = std::move(*found);
    for (std::size_t column = 0; column < table.columns.size(); ++column) match_column(column);
    for (const StoredColumn& column : stored_.columns) match_unmapped(column);
    match_primary_key();
    for (const Index& index : table.indexes) match_index(index);
  }

  [[nodiscard]] const StoredTable& stored() const { return stored_; }

  [[nodiscard]] const StoredColumn& stored(std::size_t column) const {
    return stored_.columns[positions_[column]];
  }

  [[nodiscard]] Folding folding_of(std::size_t index) const {
    if (!table.indexes[index].ignore_case) return Folding::none;
    for (const IndexTerm& term :
         backing_[index] ? stored_.indexes[*backing_[index]].terms : std::vector<IndexTerm>{}) {
      if (term.folding != Folding::none &&
          position_of(term.column) == table.indexes[index].columns[0])
        return term.folding;
    }
    return Folding::lower;
  }

  /// Why the database would not keep this value in this column; empty if it would.
  [[nodiscard]] std::string why_unfit(std::size_t column, const Value& value) const {
    return is_null(value) ? "" : dialect->why_unfit(stored(column), value);
  }

  /// False where no row can have these values in these columns.
  [[nodiscard]] bool could_hold(const std::vector<std::size_t>& columns, const Row& values) const {
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (!why_unfit(columns[at], values[at]).empty()) return false;
    }
    return true;
  }

  /// A database's refusal in the view's terms.
  [[nodiscard]] Violation violation_for(const Refusal& refusal) const {
    using enum Violation::Kind;
    if (!refusal.unique)
      return {
          .kind = constraint, .column = position_of(refusal.column), .text = refusal.constraint};
    const auto index =
        std::ranges::find(stored_.indexes, refusal.constraint, &StoredIndex::told_as);
    if (index == stored_.indexes.end()) return {.kind = other_unique, .text = refusal.constraint};
    const auto backed =
        std::ranges::find(backing_, static_cast<std::size_t>(index - stored_.indexes.begin()));
    if (backed != backing_.end())
      return {unique, static_cast<std::size_t>(backed - backing_.begin())};
    if (index->primary && !has_generated(table)) return {row_exists};
    Violation violation{.kind = other_unique, .text = index->name};
    for (const IndexTerm& term : index->terms) {
      if (!violation.column) violation.column = position_of(term.column);
    }
    return violation;
  }

 private:
  enum class Harm : std::uint8_t { some_rows, writes, reads };

  void note(Harm harm, std::string_view problem, const std::string& mend = {}) {
    mismatches.push_back(
        {fmt::format("table '{}': {}", table.name, problem), mend.empty() ? "" : mend + ";"});
    if (harm >= Harm::writes) against_writes.push_back(mismatches.back());
    if (harm == Harm::reads) against_reads.push_back(mismatches.back());
  }

  [[nodiscard]] bool same_name(const std::string& one, const std::string& other) const {
    return dialect->names_have_case ? one == other : ascii_lower(one) == ascii_lower(other);
  }

  [[nodiscard]] std::optional<std::size_t> position_of(const std::string& name) const {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      if (same_name(table.columns[column].name, name)) return column;
    }
    return std::nullopt;
  }

  /// Empty where the database cannot alter a column in place.
  [[nodiscard]] std::string altering(const std::string& column, std::string_view change) const {
    if (!dialect->alters_columns) return {};
    return fmt::format("ALTER TABLE {} ALTER COLUMN {} {}", table_name(table), identifier(column),
                       change);
  }

  void match_column(std::size_t at) {
    const Column& column = table.columns[at];
    const auto stored = std::ranges::find_if(stored_.columns, [&](const StoredColumn& each) {
      return same_name(each.name, column.name);
    });
    positions_.push_back(static_cast<std::size_t>(stored - stored_.columns.begin()));
    const std::string type = dialect->column_type(table, at);
    const auto about = [&](std::string_view problem) {
      return fmt::format("column '{}' {}", column.name, problem);
    };
    if (stored == stored_.columns.end()) {
      note(Harm::reads, about("does not exist"), add_column(table, at, *dialect));
      return;
    }
    if (!dialect->keeps(*stored, column.type)) {
      note(
          Harm::reads,
          about(fmt::format("is {}, but the model has {}", stored->declared, name_of(column.type))),
          altering(column.name, fmt::format("TYPE {} USING {}{}", type, identifier(column.name),
                                            dialect->read_as(column.type))));
    }
    const bool in_key = std::ranges::count(table.primary_key, at) > 0;
    if (stored->nullable != column.nullable && !in_key) {
      note(Harm::some_rows,
           about(column.nullable ? "is not nullable, but the member is optional"
                                 : "is nullable, but the member is not optional"),
           altering(column.name, column.nullable ? "DROP NOT NULL" : "SET NOT NULL"));
    }
    if (column.generated && !stored->has_default && !column.nullable) {
      note(Harm::some_rows, about("is mapped as generated, but has no default"));
    }
  }

  void match_unmapped(const StoredColumn& column) {
    if (column.nullable || column.has_default || position_of(column.name)) return;
    note(Harm::some_rows,
         fmt::format("column '{}' needs a value, but the model has no member for it", column.name),
         altering(column.name, "DROP NOT NULL"));
  }

  void match_primary_key() {
    const Index key{.columns = table.primary_key, .unique = true};
    if (std::ranges::any_of(stored_.indexes,
                            [&](const StoredIndex& index) { return enforces(index, key); }))
      return;
    note(Harm::writes,
         fmt::format("neither the primary key nor a unique index is on {}",
                     column_names(table, key.columns)),
         create_index(table, key, *dialect));
  }

  void match_index(const Index& index) {
    std::optional<std::size_t>& best = backing_.emplace_back();
    if (!index.unique) return;
    for (std::size_t at = 0; at < stored_.indexes.size(); ++at) {
      const StoredIndex& candidate = stored_.indexes[at];
      if (enforces(candidate, index) &&
          (!best || candidate.terms.size() > stored_.indexes[*best].terms.size()))
        best = at;
    }
    if (best) return;
    note(Harm::writes,
         fmt::format("no unique index is behind the uniqueness of {}",
                     column_names(table, index.columns)),
         create_index(table, index, *dialect));
  }

  /// A stricter index does too: one on fewer columns, on more rows, or that also ignores case.
  [[nodiscard]] bool enforces(const StoredIndex& stored, const Index& index) const {
    // Our own names say what the index is, whatever the session's settings do to its printed form.
    if (stored.name == index_name(table, index, index_definition(table, index, *dialect)))
      return true;
    const auto is_indexed_column = [&](const std::string& name) {
      return std::ranges::count(index.columns, position_of(name)) > 0;
    };
    const auto within_rule = [&](const IndexTerm& term) {
      const bool must_fold = index.ignore_case && position_of(term.column) == index.columns[0];
      return is_indexed_column(term.column) && (!must_fold || term.folding != Folding::none);
    };
    const auto implied = [&](const Conjunct& condition) {
      if (condition.kind == Conjunct::Kind::not_null) return is_indexed_column(condition.column);
      return std::ranges::any_of(index.filters, [&](const Filter& filter) {
        if (position_of(condition.column) != filter.column) return false;
        if (condition.kind == Conjunct::Kind::null) return is_null(filter.equals);
        return spells(condition.literal, table.columns[filter.column].type, filter.equals,
                      *dialect);
      });
    };
    return std::ranges::all_of(stored.terms, within_rule) &&
           std::ranges::all_of(conjuncts_of(stored.predicate), implied);
  }

  StoredTable stored_;
  std::vector<std::size_t> positions_;               // of the view's columns among the stored ones
  std::vector<std::optional<std::size_t>> backing_;  // of the view's indexes among the stored ones
};

inline void throw_if_any(const std::vector<Mismatch>& mismatches) {
  Terms lines;
  for (const auto& [problem, mend] : mismatches)
    lines.push_back(mend.empty() ? problem : fmt::format("{}; mend it with: {}", problem, mend));
  if (!lines.empty()) throw StoreError{StoreError::Cause::schema, listed(lines, "\n")};
}

}  // namespace validates::store::detail
