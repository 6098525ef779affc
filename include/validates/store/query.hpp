#pragma once

#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace validates::store {

/// Selects consecutive entries of an index, which is ordered by its columns and then by the primary
/// key.
struct Range {
  /// This is a position in the table's `indexes`. If it is empty, the range runs over the primary
  /// key.
  std::optional<std::size_t> index{};
  /// The leading columns must equal these values. A null matches nothing.
  Row prefix{};
  /// `after` and `before` are exclusive bounds on the columns that follow the prefix. Each covers
  /// as many columns as it has values, and is compared as a tuple.
  Row after{};
  Row before{};
  std::size_t limit = 1;
};

/// Selects one page of an index. The index is ordered by its columns and then by the primary key,
/// as the store itself compares their values.
struct ListQuery {
  const Table* table = nullptr;
  std::size_t index = 0;
  /// The leading columns must equal these values, none of which is null. For a unique index, there
  /// is a value for each of its columns.
  Row prefix{};
  /// Unless this is empty, the page starts after this position, in the page's own direction. A
  /// client has held the position, so it may be any values at all.
  Row after{};
  bool descending = false;
  /// The page has at most this many rows. The limit is at least 1.
  std::size_t limit = 1;
  bool wants_version = false;
};

struct ListResult {
  /// False if `after` cannot be a position in the listing. No row has then been visited.
  bool position_is_valid = true;
  /// If further rows follow the page, this is the position of its last row. The store chooses the
  /// values of a position, which must stay usable after that row has gone.
  Row next{};
  /// If the query wants a version, these values differ between any two runs of it that differ in
  /// their rows or in whether further rows follow. The store chooses the values.
  Row version{};
};

/// Gets one row of a listing, and may move from its values.
using RowVisitor = std::function<void(Row&)>;

/// Requires that a query, which has no `after`, still gives the same version.
struct ListGuard {
  ListQuery query{};
  Row version{};
};

/// Describes a stored value that is not of its column's type. Its row has a null in its place.
struct UnreadableValue {
  /// This is a position in the page's `rows`.
  std::size_t row = 0;
  std::size_t column = 0;
  /// The reason completes a sentence that starts with "it".
  std::string reason{};
  /// This is the row's primary key as the store spells it.
  std::string stored_key{};
};

/// Holds one step of a walk through all the rows of a table.
struct WalkPage {
  /// If no index keeps the primary key unique, rows that share a key are next to each other.
  std::vector<Row> rows{};
  /// These are in the order of their rows.
  std::vector<UnreadableValue> unreadable{};
  /// The walk goes on from here, even if this page has no rows. It is empty at the end.
  Row next{};
  /// These are the positions of the unique indexes under which the stored table may hold
  /// duplicates, other than the spellings of a text.
  std::vector<std::size_t> unenforced_indexes{};
};

struct SqlParameter {
  Type type = Type::text;
  Value value{};
};

}  // namespace validates::store
