#pragma once

#include <validates/detail/store/deadline.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/record.hpp>
#include <validates/store/store.hpp>
#include <validates/write/options.hpp>
#include <validates/write/outcome.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

namespace validates::detail {

/// The records of one `insert_all`, which the functions identify by their positions.
struct BulkInsert {
  std::string_view table;
  /// The records' receipts have this owner.
  std::string_view owner;
  std::size_t count = 0;
  std::size_t group_size = 0;
  const std::optional<Fence>& fence;
  store::Deadline deadline;
  std::function<WriteOptions(std::size_t)> options_of;
  std::function<Request(std::size_t, const WriteOptions&)> request_of;
  std::function<void(std::size_t, Attempt&)> stage;
  /// Gets the result of each record, in order.
  std::function<void(WriteResult)> deliver;
  /// May be empty.
  std::function<void(std::size_t done)> progress;
  std::optional<store::Value> tenant;
};

/// Gives the results that `run_write` would give one by one, from far fewer commits.
void run_bulk_insert(Store& store, const BulkInsert& bulk);

}  // namespace validates::detail
