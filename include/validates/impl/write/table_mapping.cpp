#include <validates/detail/core/decimal_text.hpp>
#include <validates/detail/rules/decimal.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/impl/store/case_folding.hpp>
#include <validates/impl/store/library_tables.hpp>
#include <validates/impl/store/position.hpp>
#include <validates/impl/store/schema_error.hpp>
#include <validates/impl/store/table_validation.hpp>
#include <validates/impl/write/erased_versions.hpp>
#include <validates/impl/write/null_parts.hpp>
#include <validates/impl/write/retry.hpp>
#include <validates/rules/change.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/contains.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace validates::detail {

std::shared_ptr<TableMapping> new_mapping(Store& store, const std::string& table,
                                          const Description& model) {
  auto mapping = std::make_shared<TableMapping>();
  mapping->store = &store;
  mapping->table.name = table;
  mapping->table.scans_by_key = false;
  mapping->model = &model;
  mapping->erased_version_hint =
      std::make_shared<std::atomic<std::int64_t>>(ErasedVersions::no_hint);
  return mapping;
}

void TableMapping::add_column(std::string_view member, store::Type type, bool nullable,
                              bool coded) {
  const std::size_t column = members.size();
  if (coded) coded_columns.push_back(column);
  members.push_back(member);
  table.columns.push_back({std::string{member}, type, nullable});
}

void TableMapping::set_primary_key(std::initializer_list<std::string_view> key_members) {
  table.primary_key.clear();
  for (const std::string_view member : key_members) table.primary_key.push_back(column_of(member));
}

void TableMapping::add_unique_index(std::initializer_list<std::string_view> index_members) {
  store::Index& index = table.indexes.emplace_back(store::Index{.unique = true});
  for (const std::string_view member : index_members) index.columns.push_back(column_of(member));
}

void TableMapping::add_null_parts(std::size_t whole) {
  const store::Index index = table.indexes[whole];
  for (std::vector<std::size_t>& nulls : sets_of_nullable_columns(table, index)) {
    // A null is blank too.
    if (index.skips_empty && nulls.front() == index.columns.front()) continue;
    store::Index part = null_part_of(index, nulls);
    if (part.unique) table.indexes.push_back(part);
    const std::size_t position =
        part.unique ? table.indexes.size() - 1 : add_plain_index(table, std::move(part));
    null_parts.push_back({whole, std::move(nulls), position});
  }
}

void TableMapping::apply_options(const RepositoryOptions& options) {
  check_policy(options.retry);
  retry = options.retry;
  first_version = options.first_version;
  table.schema = options.schema;
  owner = table_owner(table.schema, table.name);
  for (const auto& [member, chosen] : options.columns) {
    const std::size_t at = column_of(member);
    if (at == table.columns.size())
      throw_invalid_table(table, fmt::format("the model stores no member '{}'", member));
    if (chosen.generated && at == version)
      throw_invalid_table(table, "the version cannot be generated; set first_version");
    if (!chosen.name.empty()) table.columns[at].name = chosen.name;
    table.columns[at].generated = chosen.generated;
  }
  check_table(table);
  for (std::size_t column = 0; column < members.size(); ++column) {
    const std::optional<int> places = decimal_places(column);
    if (places && !store->traits().has_decimal_columns)
      table.columns[column].name += fmt::format("_scale{}", *places);
  }
  std::erase_if(write_only_columns,
                [&](std::size_t column) { return ranges::contains(table.primary_key, column); });
}

void TableMapping::throw_unreadable(std::string_view member, std::string_view reason) const {
  std::string name{member};
  if (const std::size_t at = column_of(member);
      at < members.size() && table.columns[at].name != member)
    name.append(" (column ").append(table.columns[at].name).append(")");
  throw store::detail::DataError{
      {StoreError::Cause::schema,
       fmt::format("a stored {} of {} does not fit the model: it {}", name, table.name, reason)}};
}

std::size_t TableMapping::column_of(std::string_view member) const {
  return store::detail::find_position(members,
                                      [&](std::string_view each) { return each == member; });
}

std::optional<int> TableMapping::decimal_places(std::size_t column) const {
  const std::optional<store::ColumnForm>& form = table.columns[column].form;
  if (!form || form->kind != store::ColumnForm::Kind::decimal) return std::nullopt;
  return static_cast<int>(form->scale);
}

std::chrono::microseconds TableMapping::time_unit(std::size_t column,
                                                  store::Deadline deadline) const {
  const std::vector<std::chrono::microseconds> units = store->traits_of(table, deadline).time_units;
  return units.empty() ? std::chrono::microseconds{1} : units[column];
}

Record TableMapping::to_record(store::Row row) const {
  spell_decimals(row);
  Record record;
  record.reserve(row.size());
  for (std::size_t column = 0; column < row.size(); ++column) {
    record.push_back({std::string{members[column]}, std::move(row[column])});
  }
  return record;
}

void TableMapping::spell_decimals(store::Row& row) const {
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::optional<int> places = decimal_places(column);
    if (places && !store::is_null(row[column]))
      row[column] =
          std::string{DecimalText::shortest(std::get<std::int64_t>(row[column]), *places).view()};
  }
}

store::Row TableMapping::to_row(const Record& record) const {
  store::Row row;
  row.reserve(record.size());
  for (const NamedValue& member : record) row.push_back(member.value);
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::optional<int> places = decimal_places(column);
    const auto* digits = std::get_if<std::string>(&record[column].value);
    if (places && digits != nullptr)
      Decimal{*digits}.to_units(*places, row[column].emplace<std::int64_t>());
  }
  return row;
}

void TableMapping::complete(std::span<WrittenRecord* const> records,
                            const store::Value* caller_tenant, store::Deadline deadline) const {
  if (records.empty()) return;
  const bool hides_rows =
      store->traits().may_hide_rows && store->traits_of(table, deadline).hides_rows;
  std::vector<WrittenRecord*> partial;
  std::vector<store::Row> keys;
  for (WrittenRecord* const record : records) {
    const auto is_known = [&](std::size_t column) {
      return find_member(record->members, members[column]) != nullptr;
    };
    if (!record->has_values || (!hides_rows && ranges::all_of(write_only_columns, is_known)))
      continue;
    record->has_values = false;
    if (!ranges::all_of(table.primary_key, is_known)) continue;
    partial.push_back(record);
    store::Row& key = keys.emplace_back();
    for (const std::size_t column : table.primary_key)
      key.push_back(*find_member(record->members, members[column]));
  }
  if (keys.empty()) return;
  std::vector<std::optional<store::Row>> rows = store->read_many(table, keys, deadline);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (!rows[at] || !TenantView{*this, caller_tenant, nullptr, deadline}.shows(*rows[at]))
      continue;
    Record stored = to_record(std::move(*rows[at]));
    if (hides_rows) {
      // The caller may never have been allowed to read the values that the receipt has.
      partial[at]->members = std::move(stored);
    } else {
      for (const std::size_t column : write_only_columns)
        partial[at]->members.push_back(std::move(stored[column]));
    }
    partial[at]->has_values = true;
  }
}

Request TableMapping::to_request(std::string_view operation, store::Row row) const {
  Request asked{
      .owner = owner, .operation = operation, .target = store::project(row, table.primary_key)};
  spell_decimals(row);
  asked.values.reserve(row.size());
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (column == version || table.columns[column].generated || ranges::contains(counts, column) ||
        ranges::contains(numbers, column))
      continue;
    asked.values.push_back({std::string{members[column]}, std::move(row[column])});
    if (ranges::contains(write_times, column)) asked.unlisted.push_back(members[column]);
  }
  return asked;
}

ErrorData& TableMapping::report_on(std::optional<std::size_t> column, const ErrorKind& kind,
                                   Report& report) const {
  return add_precondition_error(report, kind, *model,
                                column ? members[*column] : std::string_view{});
}

void TableMapping::report_unstorable(std::size_t column, std::string_view reason,
                                     Report& report) const {
  report_on(column, unstorable, report).add({"reason", reason});
}

void TableMapping::check_storable(const store::Row& row, Report& report) const {
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::string_view reason = store::why_unstorable(table.columns[column].type, row[column]);
    if (!reason.empty()) report_unstorable(column, reason, report);
  }
  check_key_sizes(row, report);
}

void TableMapping::check_key_sizes(const store::Row& row, Report& report) const {
  check_key_size(table.primary_key, row, report);
  for (const store::Index& index : table.indexes)
    check_key_size(std::span{index.columns}.subspan(index.by_digest ? 1 : 0), row, report);
}

bool TableMapping::could_be_stored(const std::vector<std::size_t>& columns,
                                   const store::Row& values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!store::why_unstorable(table.columns[columns[i]].type, values[i]).empty()) return false;
  }
  return true;
}

std::optional<store::Row> TableMapping::find_by_index(std::size_t index, store::Row values,
                                                      store::Deadline deadline) const {
  std::vector<IndexPart> parts = parts_with(*this, index, std::move(values));
  if (parts.empty()) return std::nullopt;
  std::vector<store::Row> rows =
      store->scan(table, {.index = parts[0].index, .prefix = std::move(parts[0].prefix)}, deadline);
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front());
}

void TableMapping::check_taken(const store::Row& row, bool is_new, Report& report) const {
  const store::Row key = store::project(row, table.primary_key);
  std::optional<store::Row> stored;
  if (!store::detail::has_null(key) && could_be_stored(table.primary_key, key))
    stored = store->read(table, key);
  std::vector<store::Violation> violations;
  if (is_new && stored) violations.push_back({store::Violation::Kind::row_exists});
  const store::Row before = stored && !is_new ? std::move(*stored) : store::Row{};
  std::vector<std::size_t> lookalikes = ascii_lookalikes(before, row);
  for (std::size_t which = 0; which < table.indexes.size(); ++which) {
    const store::Index& index = table.indexes[which];
    if (!index.unique || !store::detail::is_indexed(index, row)) continue;
    const auto rival = find_by_index(which, store::project(row, index.columns));
    if (!rival || (!is_new && store::project(*rival, table.primary_key) == key) ||
        !store::detail::blocks(index, *rival, before, row))
      continue;
    violations.push_back({store::Violation::Kind::unique, which});
    std::erase(lookalikes, which);
  }
  report_violations(violations, report);
  for (const std::size_t which : lookalikes) report_ascii_lookalike(which, report);
}

std::vector<std::size_t> TableMapping::ascii_lookalikes(const store::Row& before,
                                                        const store::Row& row) const {
  std::vector<std::size_t> found;
  for (std::size_t which = 0; which < table.indexes.size(); ++which) {
    if (!table.indexes[which].ignore_case) continue;
    const std::size_t column = table.indexes[which].columns.front();
    const auto* text = std::get_if<std::string>(&row[column]);
    if (text != nullptr && store::detail::only_folds_to_ascii(*text) &&
        (before.empty() || before[column] != row[column]))
      found.push_back(which);
  }
  return found;
}

void TableMapping::report_ascii_lookalike(std::size_t index, Report& report) const {
  report_unstorable(table.indexes[index].columns.front(),
                    "has a Kelvin sign or a long s in place of a plain K or s", report);
}

void TableMapping::report_violations(const std::vector<store::Violation>& violations,
                                     Report& report) const {
  using Kind = store::Violation::Kind;
  for (const auto& [kind, which, column, text] : violations) {
    if (kind == Kind::row_exists) report_on(table.primary_key[0], already_taken, report);
    if (kind == Kind::unique)
      report_on(whole_index(*this, which).columns[0], already_taken, report);
    if (kind == Kind::other_unique) report_on(column, already_taken, report).add({"name", text});
    if (kind == Kind::constraint) report_on(column, broken_constraint, report).add({"name", text});
    if (kind == Kind::unfit) report_unstorable(column.value(), text, report);
  }
}

void TableMapping::check_key_size(std::span<const std::size_t> columns, const store::Row& row,
                                  Report& report) const {
  if (!report.ok() || columns.empty()) return;
  std::size_t total = 0;
  std::size_t longest = columns[0];
  for (const std::size_t column : columns) {
    total += store::byte_size(row[column]);
    if (store::byte_size(row[column]) > store::byte_size(row[longest])) longest = column;
  }
  if (total > store::max_key_bytes)
    report_unstorable(longest, "makes a key longer than 2,000 bytes", report);
}

}  // namespace validates::detail
