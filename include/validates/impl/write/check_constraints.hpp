#pragma once

#include <validates/core/description.hpp>
#include <validates/detail/rules/decimal.hpp>
#include <validates/detail/rules/review/flaws.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/table.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <range/v3/algorithm/contains.hpp>

namespace validates::detail {

/// Turns the rules of one column into CHECK constraints, where SQL gives exactly the same verdicts.
class ColumnChecks {
 public:
  ColumnChecks(TableMapping& mapping, std::size_t column) : mapping_{mapping}, column_{column} {}

  void add(const Description& rule) {
    using enum store::Relation;
    using enum store::Check::Measure;
    const std::string_view name = rule.name;
    const std::span<const Param> bounds = rule.params;
    if (name == "greater_than") add_comparison(value, greater, bounds);
    if (name == "greater_than_or_equal_to" || name == "between")
      add_comparison(value, greater_or_equal, bounds.first(1));
    if (name == "less_than") add_comparison(value, less, bounds);
    if (name == "less_than_or_equal_to" || name == "between")
      add_comparison(value, less_or_equal, bounds.last(1));
    if (name == "equals" || name == "inclusion") add_comparison(value, equal, bounds);
    if (name == "other_than" || name == "exclusion") {
      for (const Param& bound : bounds) add_comparison(value, not_equal, {&bound, 1});
    }
    if (name == "min_length" || name == "length")
      add_comparison(length, greater_or_equal, bounds.first(1));
    if (name == "max_length" || name == "length")
      add_comparison(length, less_or_equal, bounds.last(1));
    if (name == "exact_length") add_comparison(length, equal, bounds);
    if (name == "acceptance") add_check(value, equal, std::int64_t{1});
    if (name == "odd" || name == "even")
      add_check(parity, name == "odd" ? not_equal : equal, std::int64_t{0});
    if (name == "presence") add_presence();
  }

 private:
  using Measure = store::Check::Measure;

  [[nodiscard]] const store::Column& column() const { return mapping_.table.columns[column_]; }

  void add_check(Measure measure, store::Relation relation, store::Value bound) {
    mapping_.table.checks.push_back({column_, measure, relation, {std::move(bound)}});
  }

  void add_presence() {
    if (column().nullable) add_check(Measure::value, store::Relation::not_equal, store::Null{});
    if (column().type == store::Type::text)
      add_check(Measure::trimmed, store::Relation::not_equal, std::string{});
    if (column().type == store::Type::bytes)
      add_check(Measure::length, store::Relation::greater, std::int64_t{0});
  }

  void add_comparison(Measure measure, store::Relation relation, std::span<const Param> bounds) {
    store::Check check{column_, measure, relation};
    for (const Param& bound : bounds) {
      const std::optional<int> places = mapping_.decimal_places(column_);
      std::optional<store::Value> exact =
          places
              ? count_units(*places, bound.value)
              : convert_exactly(measure == Measure::length ? store::Type::integer : column().type,
                                bound.value);
      if (!exact) return;
      check.values.push_back(std::move(*exact));
    }
    mapping_.table.checks.push_back(std::move(check));
  }

  /// Returns none if the bound has too many places or is out of range, or is no constant.
  static std::optional<store::Value> count_units(int places, const Scalar& bound) {
    if (bound.kind != Scalar::Kind::integer && bound.kind != Scalar::Kind::real)
      return std::nullopt;
    const std::string digits = bound.to_string();
    std::int64_t units = 0;
    if (Decimal{digits}.to_units(places, units) != nullptr) return std::nullopt;
    return units;
  }

  /// Returns none if the column's type would round the bound, or the bound is no constant.
  static std::optional<store::Value> convert_exactly(store::Type type, const Scalar& bound) {
    using Kind = Scalar::Kind;
    using store::Type;
    constexpr std::int64_t exact_in_a_double = std::int64_t{1} << 53U;
    const bool whole = bound.kind == Kind::integer || bound.kind == Kind::enumerator ||
                       bound.kind == Kind::boolean;
    std::optional<store::Value> value;
    if (whole && (type == Type::integer || type == Type::boolean)) value = bound.integer;
    if (whole && type == Type::real && bound.integer >= -exact_in_a_double &&
        bound.integer <= exact_in_a_double) {
      value = static_cast<double>(bound.integer);
    }
    if (bound.kind == Kind::real && type == Type::real) value = bound.real;
    if (bound.kind == Kind::text && type == Type::text) value = std::string{bound.text};
    if (bound.kind == Kind::date && type == Type::date) value = bound.integer;
    if (bound.kind == Kind::date && type == Type::timestamp) value = bound.integer * 86'400'000'000;
    return value && store::why_unstorable(type, *value).empty() ? value : std::nullopt;
  }

  TableMapping& mapping_;
  std::size_t column_;
};

/// Returns the table with a check for each unconditional rule that SQL can state. A member with a
/// `Codec` or stored as JSON gets none, since its rules judge another value than the stored one.
inline store::Table table_with_checks(TableMapping mapping) {
  RuleList fields;
  flatten(mapping.model->rules, fields);
  for (const Description* field : fields) {
    const std::size_t column = mapping.column_of(field->param("member").text);
    if (field->name != "field" || column == mapping.members.size() ||
        ranges::contains(mapping.coded_columns, column))
      continue;
    RuleList rules;
    flatten(field->rules, rules);
    for (const Description* rule : rules) ColumnChecks{mapping, column}.add(*rule);
  }
  return std::move(mapping.table);
}

}  // namespace validates::detail
