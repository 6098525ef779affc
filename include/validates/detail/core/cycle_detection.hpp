#pragma once

#include <validates/core/path.hpp>

#include <cstddef>
#include <set>
#include <string_view>

namespace validates::detail {

/// Records the shared objects of a recursive model that one validation has entered. Validating a
/// graph then takes time proportional to its size, not to its number of paths. The first 64 objects
/// need no allocation.
class Visited {
 public:
  /// A visit counts only within the current pass. Rules whose errors do not count run in a separate
  /// pass, so that the objects they visit are checked again by the rules whose errors do count.
  std::size_t current_pass = 0;
  std::size_t pass_count = 0;

  // NOLINTNEXTLINE: `inline_entries_` is left uninitialised, since most validations never use it.
  constexpr Visited() {}
  Visited(const Visited&) = delete;
  Visited& operator=(const Visited&) = delete;
  constexpr ~Visited() {
    if (size_ > inline_capacity) delete overflow_;
  }

  /// Records a visit, and returns true if it is the object's first in the current pass. `type` must
  /// have static storage.
  constexpr bool first_visit(const void* object, const std::string_view& type) {
    for (std::size_t i = 0; i < size_ && i < inline_capacity; ++i) {
      if (inline_entries_[i].object == object && inline_entries_[i].pass == current_pass &&
          *inline_entries_[i].type == type)
        return false;
    }
    if (size_ >= inline_capacity) return add_to_overflow({object, &type, current_pass});
    inline_entries_[size_++] = {object, &type, current_pass};
    return true;
  }

 private:
  struct Entry {
    const void* object;
    const std::string_view* type;
    std::size_t pass;

    bool operator<(const Entry& other) const {
      if (object != other.object) return std::less<>{}(object, other.object);
      return pass != other.pass ? pass < other.pass : *type < *other.type;
    }
  };
  static constexpr std::size_t inline_capacity = 64;

  bool add_to_overflow(const Entry& entry) {
    if (size_ == inline_capacity) {
      overflow_ = new std::set<Entry>;
      ++size_;
    }
    return overflow_->insert(entry).second;
  }

  // The count stops at `inline_capacity + 1`, which means that `overflow_` has been allocated.
  std::size_t size_ = 0;
  Entry inline_entries_[inline_capacity];
  // A raw pointer keeps the class usable at compile time.
  std::set<Entry>* overflow_ = nullptr;
};

/// A model that is being validated, linked to the model that contains it. The types of the
/// enclosing models and places are erased, so a model can contain itself without endless template
/// instantiation.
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
