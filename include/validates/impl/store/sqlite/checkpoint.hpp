#pragma once

#include <validates/impl/store/pool.hpp>
#include <validates/impl/store/sqlite/connection.hpp>
#include <validates/store/store.hpp>

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>
#include <utility>

// SQLite's automatic checkpoints run beside writes, which has two faults. Under constant load they
// never catch up, so the WAL never starts again. And before 3.51.3, a write that starts the WAL
// again just as a checkpoint begins can corrupt the database. So the store copies the WAL only
// while it holds the write lock. SQLite's RESTART mode is no substitute, because it goes on without
// that lock when it cannot get it.
namespace validates::store::detail::sqlite {

/// A connection runs a checkpoint when it finds that the WAL has passed a multiple of this many
/// pages.
inline constexpr unsigned pages_between_checkpoints = 1000;

/// A checkpoint waits at most this long for its connections and its lock, since it delays the
/// answer to a write that has been applied.
inline constexpr std::chrono::milliseconds time_to_start_checkpoint{250};

inline bool needs_checkpoint(WalGrowth growth) {
  return growth.after / pages_between_checkpoints > growth.before / pages_between_checkpoints;
}

/// Returns how long to keep writers out, so that the reads which still use the WAL can end. The
/// time grows with the WAL, but is spent only when that has doubled, so one endless read costs
/// little.
inline std::chrono::milliseconds time_for_reads(WalGrowth growth) {
  using std::chrono::milliseconds;
  const unsigned size = std::bit_floor(growth.after / pages_between_checkpoints);
  if (size < 2 || size <= growth.before / pages_between_checkpoints) return {};
  return std::min<milliseconds>(size * milliseconds{5}, milliseconds{500});
}

/// Copies the WAL into the database, so that the next write can start it again. A connection cannot
/// do that inside a transaction, so `writer` holds the lock while `copier` works.
inline void checkpoint(Pool<Connection>::Loan writer, Connection& copier, WalGrowth growth,
                       Deadline deadline) {
  const WriteLock lock{std::move(writer)};
  const auto wait_for_reads = [&] {
    const Deadline::duration left = deadline - std::chrono::steady_clock::now();
    std::this_thread::sleep_for(std::min<Deadline::duration>(time_for_reads(growth), left / 4));
  };
  // Reads of older snapshots hold up the copy. Reads that began before its end hold up the restart.
  if (!copier.copy_wal()) {
    wait_for_reads();
    if (!copier.copy_wal()) return;
  }
  wait_for_reads();
}

}  // namespace validates::store::detail::sqlite
