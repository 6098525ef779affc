#pragma once

#include <validates/impl/store/case_folding.hpp>
#include <validates/impl/store/sql/index_conditions.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sql/table_binding.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace validates::store::detail {

/// Writes the subqueries that search a unique index for the other spellings of an entry's text.
///
/// The search is one recursive query. It extends a prefix by each alternative of the pattern's next
/// part, and keeps the prefixes that some stored text has. Each costs one seek, and the order of
/// the database's encoding does not matter.
class OtherSpellingQuery {
 public:
  /// `entry` has an SQL expression for each of the index's columns, and `pattern` is the
  /// placeholder for the result of `pattern_of`.
  OtherSpellingQuery(const TableBinding& binding, std::size_t which, Terms entry,
                     std::string pattern)
      : binding_{binding}, which_{which}, entry_{std::move(entry)}, pattern_{std::move(pattern)} {}

  /// Packs the text's pattern into one value, so that the statement is the same for every text. An
  /// A ends each alternative and a B each part, since a pattern has neither capital.
  static std::string pattern_of(const TableBinding& binding, std::string_view text) {
    std::string packed;
    for (const auto& part : spelling_pattern(text, binding.unencodable_letters->known())) {
      for (const std::string& alternative : part) packed.append(alternative).push_back('A');
      packed.push_back('B');
    }
    return packed;
  }

  /// Returns an expression for the least other spelling that a row has, which is null if none does.
  [[nodiscard]] std::string other() const {
    const std::string longer =
        folded(fmt::format("(p.prefix || substr(p.rest, 1, {} - 1))", end_at("'A'")));
    return folded(fmt::format(
        "(WITH RECURSIVE validates_prefixes(prefix, rest) AS (SELECT {empty}, CAST({pattern} AS "
        "text) "
        "UNION ALL SELECT CASE WHEN c.takes = 1 THEN {longer} ELSE p.prefix END, "
        "substr(p.rest, 1 + CASE WHEN c.takes = 1 THEN {part} ELSE {alternative} END) "
        "FROM validates_prefixes AS p, (SELECT 0 AS takes UNION ALL SELECT 1) AS c "
        "WHERE CASE WHEN p.rest = '' THEN 1 = 0 WHEN c.takes = 1 THEN {is_prefix} "
        "ELSE {alternative} + 1 < {part} END) "
        "SELECT min(p.prefix) FROM validates_prefixes AS p "
        "WHERE CASE WHEN p.rest = '' AND {whole} <> {own} THEN {is_stored} END)",
        fmt::arg("empty", folded("''")), fmt::arg("pattern", pattern_), fmt::arg("longer", longer),
        fmt::arg("part", end_at("'B'")), fmt::arg("alternative", end_at("'A'")),
        fmt::arg("is_prefix", conditions_.has_text_prefix(entry_with(longer))),
        fmt::arg("whole", binding_.dialect->folded_column("p.prefix", folding_)),
        fmt::arg("own", entry_.front()), fmt::arg("is_stored", is_stored(folded("p.prefix")))));
  }

  /// Returns an expression for the entry's own spelling if a row has that, and for `other` if not.
  [[nodiscard]] std::string own_or_other() const {
    return fmt::format("(CASE WHEN {} THEN {} ELSE {} END)", is_stored(entry_.front()),
                       entry_.front(), other());
  }

 private:
  [[nodiscard]] std::string folded(const std::string& text) const {
    const std::size_t column = binding_.table.indexes[which_].columns.front();
    return binding_.dialect->folded_operand(text, binding_.stored(column), folding_);
  }

  [[nodiscard]] std::string end_at(std::string_view mark) const {
    return fmt::format(fmt::runtime(binding_.dialect->position_in_text), mark, "p.rest");
  }

  [[nodiscard]] Terms entry_with(std::string text) const {
    Terms entry = entry_;
    entry.front() = std::move(text);
    return entry;
  }

  [[nodiscard]] std::string is_stored(std::string text) const {
    return fmt::format("(SELECT 1 FROM {} AS t{} LIMIT 1) IS NOT NULL", binding_.sql_name,
                       where_clause(conditions_.matching(entry_with(std::move(text)))));
  }

  const TableBinding& binding_;
  std::size_t which_;
  Terms entry_;
  std::string pattern_;
  Folding folding_ = binding_.folding_of(which_);
  IndexConditions conditions_{binding_, which_};
};

}  // namespace validates::store::detail
