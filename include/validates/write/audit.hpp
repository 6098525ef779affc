#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/declared_keys.hpp>

#include <range/v3/range_fwd.hpp>

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace validates {

struct AuditOptions {
  /// This function is called about every 1,000 rows, with the number that have been judged.
  std::function<void(std::size_t done)> progress{};
};

/// A stored row that the declaration of its model would not admit.
template <class T>
struct AuditFinding {
  /// A part of the key that cannot be read has its default value.
  detail::KeyOf<T> key{};
  Report report{};
  /// This is the key as text, which names the row even if `key` cannot.
  std::string key_text{};
};

/// A finding in any of the tables of a `Repositories`.
struct TableFinding {
  std::string table{};
  /// The parts of a key are separated by commas.
  std::string key{};
  Report report{};
};

/// The findings of an audit, as a view that reads rows only as it needs them. Each iteration is a
/// new audit. It must not outlive the store.
template <class Finding>
class AuditRange : public ranges::view_base {
 public:
  /// Returns the next finding of one audit, or nothing at its end.
  using Next = std::function<std::optional<Finding>()>;

  /// An input iterator. A reference to a finding is valid until the next increment.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Finding;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(Next next) : state_{std::make_shared<State>(State{std::move(next)})} {}

    const Finding& operator*() const { return current().value(); }
    const Finding* operator->() const { return &**this; }

    Iterator& operator++() {
      state_->is_current = !current();
      return *this;
    }
    void operator++(int) { ++*this; }

    bool operator==(std::default_sentinel_t /*end*/) const { return !current(); }

   private:
    struct State {
      Next next;
      std::optional<Finding> finding{};
      bool is_current = false;
    };

    [[nodiscard]] const std::optional<Finding>& current() const {
      if (!state_->is_current && state_->next) state_->finding = state_->next();
      state_->is_current = true;
      return state_->finding;
    }

    std::shared_ptr<State> state_;
  };

  AuditRange() = default;
  explicit AuditRange(std::function<Next()> start) : start_{std::move(start)} {}

  [[nodiscard]] Iterator begin() const { return Iterator{start_ ? start_() : Next{}}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  std::function<Next()> start_;
};

}  // namespace validates
