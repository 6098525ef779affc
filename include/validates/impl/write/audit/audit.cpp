#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/write/audited_table.hpp>
#include <validates/detail/write/open_attempt.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/impl/write/audit/cross_row_audit.hpp>
#include <validates/impl/write/audit/duplicates.hpp>
#include <validates/impl/write/audit/findings.hpp>

#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/count_if.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {
namespace {

/// Audits one table, a page at a time.
class TableAudit {
 public:
  TableAudit(const AuditedTable& table, std::deque<RowFinding>& findings)
      : table_{table}, findings_{findings} {
    if (mapping_.relations) cross_row_.emplace(table);
  }

  [[nodiscard]] bool has_ended() const { return stage_ == Stage::ended; }

  /// Adds the findings of the next page, and returns the number of rows that it has newly judged.
  std::size_t step() {
    constexpr std::size_t rows_in_one_page = 1000;
    OpenAttempt::forbid(*mapping_.store, "audit", "run it outside the write");
    store::WalkPage page = mapping_.store->walk(mapping_.table, position_, rows_in_one_page);
    const bool is_first_walk = stage_ == Stage::rows;
    if (is_first_walk) {
      judge_rows(page);
      duplicates_.collect(page);
    } else {
      duplicates_.confirm(
          page, [&](const store::Row& key, std::size_t index) { add_duplicate(key, index); });
    }
    position_ = std::move(page.next);
    if (position_.empty())
      stage_ = is_first_walk && duplicates_.find_repeats() ? Stage::duplicates : Stage::ended;
    if (!is_first_walk) return 0;
    return static_cast<std::size_t>(
        ranges::count_if(page.rows, [&](const store::Row& row) { return !has_other_tenant(row); }));
  }

 private:
  enum class Stage : std::uint8_t { rows, duplicates, ended };

  void judge_rows(const store::WalkPage& page) {
    const std::vector<store::Row>& rows = page.rows;
    std::vector<Report> reports(rows.size());
    std::vector<const std::string*> stored_keys(rows.size());
    for (const store::UnreadableValue& value : page.unreadable) {
      report_unreadable(mapping_, value.column, value.reason, reports[value.row]);
      stored_keys[value.row] = &value.stored_key;
    }
    std::vector<bool> is_readable(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
      is_readable[at] = reports[at].ok() && !has_other_tenant(rows[at]) &&
                        judge_alone(table_, rows[at], reports[at]);
    }
    const std::vector<bool> is_suspect =
        cross_row_ ? cross_row_->find_suspects(rows, is_readable) : std::vector<bool>(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (is_suspect[at]) confirm(rows[at], reports[at]);
      if ((at > 0 && share_key(rows[at - 1], rows[at])) ||
          (at + 1 < rows.size() && share_key(rows[at], rows[at + 1])))
        mapping_.report_violations({{store::Violation::Kind::row_exists}}, reports[at]);
      if (!reports[at].ok()) add(rows[at], std::move(reports[at]), stored_keys[at]);
    }
  }

  /// Replaces the row's own errors by all that it has now.
  void confirm(const store::Row& row, Report& report) {
    if (std::optional<Report> confirmed = cross_row_.value().confirm(key_of(row))) {
      report = std::move(*confirmed);
    } else {
      mapping_.report_on(std::nullopt, contended, report);
    }
  }

  [[nodiscard]] store::Row key_of(const store::Row& row) const {
    return store::project(row, mapping_.table.primary_key);
  }

  [[nodiscard]] bool share_key(const store::Row& one, const store::Row& other) const {
    return ranges::all_of(mapping_.table.primary_key, [&](std::size_t column) {
      return one[column] == other[column] && !store::is_null(one[column]);
    });
  }

  [[nodiscard]] bool has_other_tenant(const store::Row& row) const {
    return table_.tenant && mapping_.tenant && row[*mapping_.tenant] != *table_.tenant;
  }

  /// A row whose owner cannot be read is shown to no tenant.
  [[nodiscard]] bool is_shown(const auto& read_row) const {
    return !table_.tenant || false_if_throws<store::detail::DataError>([&] {
      const std::optional<store::Row> row = read_row();
      return row && TenantView{mapping_, table_.tenant.get()}.shows(*row);
    });
  }

  /// `stored_key` is null unless the store has failed to read a part of the row.
  void add(const store::Row& row, Report report, const std::string* stored_key) {
    if (!is_shown([&] { return row; })) return;
    RowFinding& added =
        findings_.emplace_back(finding_for(mapping_, key_of(row), std::move(report)));
    if (stored_key != nullptr && store::detail::has_null(added.key)) added.key_text = *stored_key;
  }

  void add_duplicate(const store::Row& key, std::size_t index) {
    if (!is_shown([&] { return mapping_.store->read(mapping_.table, key); })) return;
    Report report;
    mapping_.report_violations({{store::Violation::Kind::unique, index}}, report);
    findings_.push_back(finding_for(mapping_, key, std::move(report)));
  }

  const AuditedTable& table_;
  const TableMapping& mapping_ = *table_.mapping;
  std::deque<RowFinding>& findings_;
  Stage stage_ = Stage::rows;
  store::Row position_;
  DuplicateSearch duplicates_{mapping_};
  std::optional<CrossRowAudit> cross_row_;
};

class Audit {
 public:
  Audit(std::vector<AuditedTable> tables, AuditOptions options)
      : tables_{std::move(tables)}, options_{std::move(options)} {}

  std::optional<RowFinding> next() {
    while (findings_.empty()) {
      if (!current_ || current_->has_ended()) {
        if (next_table_ == tables_.size()) return std::nullopt;
        current_.emplace(tables_[next_table_++], findings_);
      }
      done_ += current_->step();
      if (options_.progress) options_.progress(done_);
    }
    RowFinding first = std::move(findings_.front());
    findings_.pop_front();
    return first;
  }

 private:
  std::vector<AuditedTable> tables_;
  AuditOptions options_;
  std::size_t next_table_ = 0;
  std::size_t done_ = 0;
  std::deque<RowFinding> findings_;
  std::optional<TableAudit> current_;
};

}  // namespace

AuditRange<RowFinding>::Next start_audit(std::vector<AuditedTable> tables, AuditOptions options) {
  return [audit = std::make_shared<Audit>(std::move(tables), std::move(options))] {
    return audit->next();
  };
}

void report_unreadable(const TableMapping& mapping, std::size_t column, std::string_view reason,
                       Report& report) {
  mapping.report_on(column, unreadable, report).add({"reason", reason});
}

AuditRange<TableFinding> audit_tables(std::vector<AuditedTable> tables, AuditOptions options) {
  return AuditRange<TableFinding>{[tables = std::move(tables), options = std::move(options)] {
    return [next = start_audit(tables, options)]() -> std::optional<TableFinding> {
      std::optional<RowFinding> found = next();
      if (!found) return std::nullopt;
      return TableFinding{found->mapping->table.name, std::move(found->key_text),
                          std::move(found->report)};
    };
  }};
}

}  // namespace validates::detail
