#pragma once

#include <validates/core/path.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace validates::detail {

/// The shared objects of a recursive model that one validation has entered, so that a graph costs
/// its size and not its number of paths. The first 64 need no allocation.
class Visited {
 public:
  /// Visits count within one pass: what a trial run saw must be seen again when it matters.
  std::size_t pass = 0;
  std::size_t passes = 0;

  constexpr Visited() {}  // NOLINT: leaves `few_` unwritten, since most validations never use it

  constexpr bool first_visit(const void* object, const std::string_view* type) {
    const Entry entry{object, type, pass};
    for (std::size_t i = 0; i < size_ && i < few; ++i) {
      if (few_[i] == entry) return false;
    }
    if (size_ >= few) return add_to_many(entry);
    few_[size_++] = entry;
    return true;
  }

 private:
  struct Entry {
    const void* object;
    const std::string_view* type;
    std::size_t pass;

    constexpr bool operator==(const Entry& other) const {
      return object == other.object && pass == other.pass && *type == *other.type;
    }
  };
  static constexpr std::size_t few = 64;

  // Open addressing, because <unordered_set> would slow the build of every model.
  Entry& slot_for(const Entry& entry) {
    const std::uint64_t hash =
        (reinterpret_cast<std::uintptr_t>(entry.object) + entry.pass) * 0x9E3779B97F4A7C15U;
    std::size_t slot = (hash >> 32U) % many_.size();
    while (many_[slot].type != nullptr && !(many_[slot] == entry)) slot = (slot + 1) % many_.size();
    return many_[slot];
  }

  bool add_to_many(const Entry& entry) {
    if (size_ * 2 > many_.size()) {
      std::vector<Entry> old(size_ * 8);
      old.swap(many_);
      for (const Entry& kept : old) {
        if (kept.type != nullptr) slot_for(kept) = kept;
      }
    }
    Entry& slot = slot_for(entry);
    if (slot.type != nullptr) return false;
    slot = entry;
    ++size_;
    return true;
  }

  std::size_t size_ = 0;
  Entry few_[few];
  std::vector<Entry> many_;
};

/// A model under validation, linked to those that hold it. It hides the types of the way there,
/// which is what lets a model contain itself.
struct Ancestor {
  const void* object = nullptr;
  const std::string_view* type = nullptr;
  Visited* visited = nullptr;
  std::size_t depth = 0;
  const Ancestor* parent = nullptr;
  const void* place = nullptr;
  void (*write_place)(const void* place, Path& path) = nullptr;
};

}  // namespace validates::detail
