#pragma once

#include <validates/detail/core/compiler.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/write/cross_row/counters.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/detail/write/write_path.hpp>
#include <validates/impl/store/schema_error.hpp>
#include <validates/impl/write/audit/orphans.hpp>
#include <validates/impl/write/cross_row/group_moves.hpp>
#include <validates/impl/write/retry.hpp>
#include <validates/impl/write/row_turns.hpp>

#include <range/v3/algorithm/all_of.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace validates::detail {

/// Judges rows by their model's rules across rows, in two stages. The first reads in bulk and from
/// many moments, so it only finds suspects. The second judges a suspect anew, and counts only if
/// nothing that it has read has changed meanwhile.
class CrossRowAudit {
 public:
  explicit CrossRowAudit(const AuditedTable& table) : table_{table} {}

  /// Returns a flag for each row that needs `confirm`. Those that are not `is_readable` get none.
  std::vector<bool> find_suspects(const std::vector<store::Row>& rows,
                                  const std::vector<bool>& is_readable) {
    broken_groups_.clear();
    confirmed_groups_.clear();
    std::vector<bool> is_suspect(rows.size());
    orphans_.flag(rows, is_suspect);
    if (table_.judge_related || belongs_to_tenants(mapping_)) {
      // This attempt lasts for a whole page, so it must not keep writers of a busy row waiting.
      RowTurns turns{store_};
      turns.stay_out_of_queues();
      run_dry(store_, turns, [&](Attempt& attempt) {
        if (table_.judge_related) read_parents_ahead(attempt.draft(), rows);
        for (std::size_t at = 0; at < rows.size(); ++at)
          is_suspect[at] = is_readable[at] && (is_suspect[at] || seems_wrong(attempt, rows[at]));
      });
    }
    for (std::size_t at = 0; at < rows.size(); ++at)
      is_suspect[at] = is_suspect[at] && is_readable[at];
    return is_suspect;
  }

  /// Returns all the errors of the row as it is now. A row that has gone has none. Returns nothing
  /// if writes got in the way of every attempt.
  std::optional<Report> confirm(const store::Row& key) {
    RowTurns turns{store_};
    Report report;
    int rounds = 0;
    const auto try_once = [&] {
      bool is_current = false;
      report = {};
      newly_broken_.clear();
      run_dry(store_, turns,
              [&](Attempt& attempt) { is_current = judge_anew(attempt, key, report); });
      // A group is judged between two reads of its limit, which may have risen and fallen again.
      rounds = is_current ? rounds + 1 : 0;
      return report.ok() || rounds >= (newly_broken_.empty() ? 1 : 3);
    };
    const auto wait = [&](std::chrono::microseconds pause) {
      if (rounds > 0) return;
      turns.note_lost_race(mapping_.table, key);
      turns.wait_to_retry(pause);
    };
    if (!retry(RetryPolicy{}, try_once, wait)) return std::nullopt;
    confirmed_groups_.merge(newly_broken_);
    return report;
  }

 private:
  [[nodiscard]] TableAccess access_in(Attempt& attempt) const {
    return {attempt, mapping_, table_.tenant.get()};
  }

  /// A parent that cannot be read is left to the rows that need it.
  void read_parents_ahead(Draft& draft, const std::vector<store::Row>& rows) const {
    for (const ParentLink& link : mapping_.relations->parents) {
      const store::Table& parents = link.parent ? link.parent->table : mapping_.table;
      std::set<store::Row> distinct;
      for (const store::Row& row : rows) {
        if (auto key = link.parent_key(row)) distinct.insert(std::move(*key));
      }
      const std::vector<store::Row> keys(distinct.begin(), distinct.end());
      false_if_throws<store::detail::DataError>([&] {
        const std::vector<std::optional<store::Row>> found = store_.read_many(parents, keys);
        for (std::size_t at = 0; at < keys.size(); ++at) {
          if (found[at]) draft.note_listed(parents, keys[at], *found[at]);
        }
        return true;
      });
    }
  }

  bool seems_wrong(Attempt& attempt, const store::Row& row) {
    return !false_if_throws<store::detail::DataError>([&] {
      Report report;
      judge(access_in(attempt), row, report,
            [&](const store::GroupLimit& limit, Digest id) { return seems_met(limit, id); });
      return report.ok() && counts_seem_right(row);
    });
  }

  /// Returns whether the reads show one moment.
  bool judge_anew(Attempt& attempt, const store::Row& key, Report& report) try {
    const TableAccess table = access_in(attempt);
    attempt.draft().wait_for_turn(mapping_.table, key);
    const std::optional<store::Row> row = table.read(key);
    if (!row || !judge_alone(table_, *row, report)) return true;
    judge(table, *row, report,
          [&](const store::GroupLimit& limit, Digest id) { return is_met_now(limit, id); });
    const store::Row right = mapping_.counts.empty() ? *row : recounted(table, *row);
    for (const std::size_t column : mapping_.counts) {
      if (count_in((*row)[column]) != count_in(right[column]))
        mapping_.report_on(column, wrong_count, report).add({"count", count_in(right[column])});
    }
    return report.ok() ||
           (attempt.draft().reads_are_still_current() && store_.read(mapping_.table, key) == row);
  } catch (const store::detail::DataError&) {
    mapping_.report_on(std::nullopt, needs_unreadable, report);
    return true;
  }

  /// `meets` gets a limit, and a digest that stands for it.
  void judge(const TableAccess& table, const store::Row& row, Report& report,
             const auto& meets) const {
    const RelatedWrite as_new{table, nullptr, &row};
    as_new.report_missing_parents(report);
    const auto judge_groups = [&](const LimitSource& limit_of) {
      const std::vector<GroupDefinition>& groups = mapping_.relations->groups;
      for (std::size_t at = 0; at < groups.size(); ++at) {
        const auto declared =
            takes_part(mapping_.table, groups[at], &row) ? limit_of(at, row) : std::nullopt;
        if (!declared) continue;
        const store::GroupLimit limit = limit_for(mapping_.table, groups[at], row, declared->value);
        if (!meets(limit, digest_of(identity_of(limit), at)))
          report_broken({&mapping_, &groups[at], {}, *declared}, report);
      }
    };
    if (table_.judge_related) table_.judge_related({table, &row, &row}, judge_groups, report);
    as_new.report_cycles(report);
  }

  static store::Row identity_of(const store::GroupLimit& limit) {
    store::Row values = limit.scope;
    values.emplace_back(limit.limit);
    if (limit.overlap) values.insert(values.end(), {limit.overlap->from, limit.overlap->to});
    return values;
  }

  bool seems_met(const store::GroupLimit& limit, Digest id) {
    if (met_groups_.contains(id)) return true;
    if (broken_groups_.contains(id) || !store_.meets(limit)) {
      broken_groups_.insert(id);
      return false;
    }
    met_groups_.add(id);
    return true;
  }

  bool is_met_now(const store::GroupLimit& limit, Digest id) {
    if (confirmed_groups_.contains(id)) return false;
    if (store_.meets(limit)) return true;
    newly_broken_.insert(id);
    return false;
  }

  /// Pages through the children, so that it needs no memory for them.
  [[nodiscard]] bool counts_seem_right(const store::Row& parent) const {
    if (mapping_.counts.empty()) return true;
    const store::Row key = store::project(parent, mapping_.table.primary_key);
    std::vector<std::int64_t> counts(parent.size());
    for (const ChildLink& children : mapping_.relations->children) {
      if (children.link->counters.empty()) continue;
      store::ListQuery query{.table = &children.child->table,
                             .index = children.link->index,
                             .prefix = children.link->children_of(key).spellings.front(),
                             .limit = children_in_one_page};
      const auto count = [&](const store::Row& child) {
        for (const Counter& counter : children.link->counters)
          counts[counter.column] += counter.filters.admit(child) ? 1 : 0;
      };
      while (!(query.after = store_.list(query, count).next).empty()) {
      }
    }
    return ranges::all_of(mapping_.counts, [&](std::size_t column) {
      return counts[column] == count_in(parent[column]);
    });
  }

  static constexpr std::size_t children_in_one_page = 1000;

  const AuditedTable& table_;
  const TableMapping& mapping_ = *table_.mapping;
  Store& store_ = *mapping_.store;
  OrphanScreen orphans_{mapping_};
  DigestCache met_groups_;
  /// These two hold for one page. They spare each further row of a large group another query.
  std::set<Digest> broken_groups_;
  std::set<Digest> confirmed_groups_;
  /// The current round of `confirm` has found these groups past their limits.
  std::set<Digest> newly_broken_;
};

}  // namespace validates::detail
