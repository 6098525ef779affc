#pragma once

#include <cstdint>

namespace validates::store {

/// Says what the integers or the texts of a column stand for, so that a store can keep them in a
/// type of its own. Rows hold the same values whether or not the store does.
struct ColumnForm {
  enum class Kind : std::uint8_t {
    /// The integer counts the last of `scale` decimal places.
    decimal,
    /// The integer counts ticks of `scale` nanoseconds.
    duration,
    /// The text is JSON. A store may give it back in another spelling.
    json,
  };

  /// For JSON that is always an array, this is the type of its items.
  enum class Items : std::uint8_t {
    no_array,
    other,
    boolean,
    integer,
    real,
    /// The items have only the digits of a `float`.
    short_real,
    decimal,
    text,
    date,
    timestamp,
  };

  Kind kind = Kind::decimal;
  std::int64_t scale = 0;
  Items items = Items::no_array;

  bool operator==(const ColumnForm&) const = default;
};

}  // namespace validates::store
