#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/write/erased_rows.hpp>
#include <validates/impl/write/receipt_format.hpp>
#include <validates/impl/write/retry.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

// These functions take the values of erased records out of the receipts that hold them.
namespace validates::detail {

/// Returns a page of links. A service that uses no keys may have no table of receipts.
inline std::vector<store::Row> scan_links(Store& store, const store::Range& range,
                                          store::Deadline deadline) {
  try {
    return store.scan(receipts_table(), range, deadline);
  } catch (const StoreError& error) {
    if (error.cause() != StoreError::Cause::schema) throw;
    return {};
  }
}

/// Returns the links of one table's records that have these hashes. It reads the links in order and
/// skips to the next wanted record after each page, so that neither many records without links nor
/// many links of other records cost many round trips.
inline std::vector<store::Row> links_of(Store& store, const std::string& table,
                                        const std::set<std::string>& hashes,
                                        store::Deadline deadline) {
  store::Range range{.index = 0,
                     .after = {link_owner(table, *hashes.begin(), before_links)},
                     .before = {link_owner(table, *hashes.rbegin(), after_links)},
                     .limit = 100};
  const std::vector<std::size_t> order =
      store::detail::sort_columns(receipts_table(), receipts_table().indexes[0]);
  std::vector<store::Row> links;
  while (true) {
    const std::vector<store::Row> page = scan_links(store, range, deadline);
    std::string hash;
    for (const store::Row& link : page) {
      hash = LinkOwner::parse(std::get<std::string>(link[ReceiptColumn::owner])).value().record;
      hash.pop_back();
      if (hashes.contains(hash)) links.push_back(link);
    }
    if (page.size() < range.limit) return links;
    const std::string& next = *hashes.lower_bound(hash);
    range.after = next == hash ? store::project(page.back(), order)
                               : store::Row{link_owner(table, next, before_links)};
  }
}

/// Adds the steps that erase these links of one table, and leave only the key in their receipts. A
/// receipt is replaced and not updated, so that no role needs the right to update receipts.
inline void add_scrubbing(Store& store, const std::string& table,
                          const std::vector<store::Row>& links, std::vector<store::Step>& steps,
                          store::Deadline deadline) {
  std::vector<store::Row> receipt_keys;
  std::set<std::string> link_keys;
  for (const store::Row& link : links) {
    steps.push_back(receipt_erasure(link));
    if (std::get<std::string>(link[ReceiptColumn::scope]) != link_with_receipt_key) continue;
    Unpacker packed{std::get<Bytes>(link[ReceiptColumn::result])};
    receipt_keys.push_back({table, packed.next(), packed.next()});
    link_keys.insert(std::get<std::string>(link[ReceiptColumn::key]));
  }
  if (receipt_keys.empty()) return;
  for (std::optional<store::Row>& receipt :
       store.read_many(receipts_table(), receipt_keys, deadline)) {
    if (!receipt) continue;
    ReceiptResult result = ReceiptResult::of(*receipt);
    // Plain SQL may have removed the link's own receipt, and its key may have been used again.
    if (link_keys.erase(result.link_id + " 0") == 0) continue;
    result.records.at(0).place = ValuesPlace::nowhere;
    steps.push_back(receipt_erasure(*receipt));
    (*receipt)[ReceiptColumn::result] = result.pack();
    steps.push_back(insertion(receipts_table(), std::move(*receipt)));
  }
}

/// Returns the steps after which no receipt holds more of these rows than their keys.
inline std::vector<store::Step> scrubbing_steps(Store& store, std::span<const ErasedRow> rows,
                                                store::Deadline deadline) {
  std::map<std::string, std::set<std::string>> hashes_by_table;
  for (const ErasedRow& row : rows)
    hashes_by_table[table_owner(row.table->schema, row.table->name)].insert(record_hash(row.key));
  std::vector<store::Step> steps;
  for (const auto& [table, hashes] : hashes_by_table)
    add_scrubbing(store, table, links_of(store, table, hashes, deadline), steps, deadline);
  return steps;
}

/// Scrubs the receipts of writes that came between an erase's search for links and its commit. An
/// erased row's version rules such a write out, but a row without one may have been written without
/// a change, and a cascade's rows are not guarded at all.
inline void scrub_late_receipts(Store& store, std::vector<ErasedRow> rows,
                                store::Deadline deadline) {
  std::erase_if(rows, [](const ErasedRow& row) { return row.mapping && row.version; });
  if (scrubbing_steps(store, rows, deadline).empty()) return;
  retry_or_throw(store, "the receipts of erased records", [&](RowTurns& /*turns*/) {
    const store::Commit commit{scrubbing_steps(store, rows, deadline)};
    // The receipts were read first, so none can be of a new record unless that is found here.
    const std::size_t inserted_again = std::erase_if(rows, [&](const ErasedRow& row) {
      return store.read(*row.table, row.key, deadline).has_value();
    });
    return inserted_again == 0 && (commit.steps.empty() || !store.commit(commit, deadline));
  });
}

}  // namespace validates::detail
