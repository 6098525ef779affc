#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/value.hpp>
#include <validates/write/audit.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The untyped part of an audit.
namespace validates::detail {

/// Gets the source of the limits for one record.
using GroupJudge = std::function<void(const LimitSource&)>;

/// One table of an audit, with the code of its model.
struct AuditedTable {
  std::shared_ptr<const TableMapping> mapping{};
  /// Unless this is null, the rows of other tenants do not exist.
  std::shared_ptr<const store::Value> tenant{};

  /// Reports what is wrong with a row by itself. Returns false if it cannot be read as a record.
  std::function<bool(const store::Row&, Report&)> judge_record{};

  /// Runs the rules that need a parent or read other rows, and then calls the `GroupJudge`. It is
  /// null if the model has neither such rules nor groups.
  std::function<void(const RelatedWrite&, const GroupJudge&, Report&)> judge_related{};
};

struct RowFinding {
  const TableMapping* mapping = nullptr;
  /// A part that cannot be read is null.
  store::Row key{};
  std::string key_text{};
  Report report{};
};

/// Starts an audit of the tables, one after the other.
AuditRange<RowFinding>::Next start_audit(std::vector<AuditedTable> tables, AuditOptions options);

void report_unreadable(const TableMapping& mapping, std::size_t column, std::string_view reason,
                       Report& report);

AuditRange<TableFinding> audit_tables(std::vector<AuditedTable> tables, AuditOptions options);

}  // namespace validates::detail
