#pragma once

#include <validates/impl/store/library_tables.hpp>
#include <validates/impl/store/position.hpp>
#include <validates/impl/store/postgres/connection.hpp>
#include <validates/impl/store/postgres/read_batch.hpp>
#include <validates/impl/store/sql/binding_cache.hpp>
#include <validates/impl/store/sql/reads.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/move.hpp>
#include <range/v3/iterator/insert_iterators.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail::postgres {

/// Keeps apart the receipts of tenants whose search paths lead to different tables of one name, but
/// to the same table of receipts.
///
/// The tenant in the schema of that table stores its receipts under the owner that it is given. Any
/// other tenant adds its schema to the owner. A receipt of the first format that has a plain owner
/// and no mark could be any tenant's, so it replays for all of them.
class TenantReceipts {
 public:
  TenantReceipts(Connection& session, BindingCache& bindings)
      : session_{session}, bindings_{bindings} {}

  /// Holds the lookups for one receipt.
  struct Lookup {
    ReadBatch::Ticket own{};
    ReadBatch::Ticket legacy{};
  };

  /// Returns the key under which this tenant stores a new receipt.
  [[nodiscard]] Row stored_key(Row key) const {
    if (std::optional<Value> owner = tenant_owner(key[Column::owner]))
      key[Column::owner] = std::move(*owner);
    return key;
  }

  [[nodiscard]] Lookup look_up(ReadBatch& reads, const Row& key) const {
    const Row own = stored_key(key);
    return {reads.by_key(table(), own),
            own == key ? ReadBatch::Ticket{} : reads.by_key(table(), key)};
  }

  /// Returns the receipt that a lookup has found.
  [[nodiscard]] static std::optional<Row> found(const ReadBatch& reads, const Lookup& lookup) {
    std::optional<Row> row = reads.row(lookup.own);
    return row ? row : if_of_any_tenant(reads.row(lookup.legacy));
  }

  /// Lists the tenant's own receipts, and once there are none, those that name no tenant. This
  /// serves pruning, which erases each page before it asks for the next.
  [[nodiscard]] std::vector<Row> scan(Range range) const {
    for (Row* bound : {&range.after, &range.before}) {
      if (range.prefix.empty() && !bound->empty()) *bound = stored_key(std::move(*bound));
    }
    const std::optional<Value> owner =
        range.prefix.size() == 1 ? tenant_owner(range.prefix.front()) : std::nullopt;
    if (!owner) return scan_stored(range);
    Range own = range;
    own.prefix.front() = Value{*owner};
    std::vector<Row> rows = scan_stored(own);
    while (rows.empty()) {
      rows = scan_stored(range);
      if (rows.empty()) break;
      range.after.clear();
      range.after.push_back(rows.back()[Column::created_at]);
      ranges::move(project(rows.back(), table().primary_key), ranges::back_inserter(range.after));
      for (Row& row : std::exchange(rows, {})) {
        if (is_of_any_tenant(row)) rows.push_back(std::move(row));
      }
    }
    return rows;
  }

  /// Gives each new receipt its tenant's owner. A receipt that is already stored without a tenant
  /// keeps its key, so that the insert is refused.
  [[nodiscard]] std::vector<Step> with_tenant_owners(std::vector<Step> steps) const {
    ReadBatch reads{session_, bindings_};
    std::vector<std::pair<Step*, ReadBatch::Ticket>> of_other_tenants;
    for (Step& step : steps) {
      if (step.action != Action::insert || !validates::detail::is_receipts_table(*step.table))
        continue;
      if (!tenant_owner(step.key[Column::owner])) continue;
      const bool is_link = validates::detail::is_link_key(step.key);
      of_other_tenants.emplace_back(
          &step, is_link ? ReadBatch::Ticket{} : reads.by_key(table(), step.key));
    }
    reads.run();
    for (const auto& [step, legacy] : of_other_tenants) {
      if (if_of_any_tenant(reads.row(legacy))) continue;
      step->key = stored_key(std::move(step->key));
      assigned_value(*step, Column::owner) = Value{step->key[Column::owner]};
    }
    return steps;
  }

 private:
  using Column = validates::detail::ReceiptColumn;
  using LinkOwner = validates::detail::LinkOwner;

  static const Table& table() { return validates::detail::receipts_table(); }

  /// A result starts with a tag and a number in LEB128. In the first format, a needless zero at the
  /// end of that number marks a receipt of the tenant in the table's own schema.
  static bool is_of_any_tenant(const Row& receipt) {
    if (std::get<std::int64_t>(receipt[Column::format]) >= validates::detail::linked_receipt_format)
      return false;
    const auto& result = std::get<Bytes>(receipt[Column::result]);
    std::size_t last = 1;
    while (last < result.size() && result[last] >= std::byte{0x80}) ++last;
    return last == 1 || last >= result.size() || result[last] != std::byte{0};
  }

  /// Returns the owner qualified by its tenant's schema. Returns nothing for the tenant in the
  /// receipts' own schema, and for an owner that names a schema already.
  [[nodiscard]] std::optional<Value> tenant_owner(const Value& given) const {
    using validates::detail::table_owner_prefix;
    const auto& owner = std::get<std::string>(given);
    if (std::optional<LinkOwner> link = LinkOwner::parse(owner)) {
      const std::optional<Value> table_owner = tenant_owner(link->table);
      if (!table_owner) return std::nullopt;
      link->table = std::get<std::string>(*table_owner);
      return link->text();
    }
    const auto receipts = bindings_.for_reading(session_, table());
    const std::string& receipts_schema = receipts->stored().schema;
    if (owner == validates::detail::batch_owner) {
      const std::string& schemas = receipts->stored().earlier_schemas;
      if (schemas.empty()) return std::nullopt;
      return fmt::format("{} {}", owner, schemas);
    }
    if (!owner.starts_with(table_owner_prefix)) return std::nullopt;
    const std::string name = owner.substr(table_owner_prefix.size());
    const std::string schema = bindings_.schema_of(session_, name);
    if (schema.empty() || schema == receipts_schema) return std::nullopt;
    return validates::detail::table_owner(schema, name);
  }

  static Value& assigned_value(Step& step, std::size_t column) {
    const std::size_t at = find_position(
        step.assignments, [&](const Assignment& each) { return each.column == column; });
    return std::get<Value>(step.assignments.at(at).operand);
  }

  [[nodiscard]] static std::optional<Row> if_of_any_tenant(std::optional<Row> row) {
    return row && is_of_any_tenant(*row) ? std::move(row) : std::nullopt;
  }

  [[nodiscard]] std::vector<Row> scan_stored(const Range& range) const {
    return scan_rows(session_, bindings_, table(), range);
  }

  Connection& session_;
  BindingCache& bindings_;
};

}  // namespace validates::store::detail::postgres
