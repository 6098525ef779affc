#pragma once

#include <utility>

namespace validates::detail {

/// Holds an optional value on the heap. Copying a `Box` copies the value. Errors keep their rarely
/// used parts in boxes, which keeps an error small and keeps the code for those parts out of every
/// model's file.
template <class T>
class Box {
 public:
  Box() = default;
  explicit Box(T value) : value_{new T(std::move(value))} {}
  Box(const Box& other) : value_{other ? new T(*other.value_) : nullptr} {}
  Box(Box&& other) noexcept : value_{std::exchange(other.value_, nullptr)} {}

  Box& operator=(Box other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }

  ~Box() {
    if (value_ != nullptr) destroy(value_);
  }

  /// Inserts a new value at the front of a list whose values are linked by `next`, and returns it.
  T& push(Box T::* next) {
    T* const front = new T{};
    (front->*next).value_ = std::exchange(value_, front);
    return *front;
  }

  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] const T* get() const { return value_; }
  const T* operator->() const { return value_; }

 private:
  static void destroy(T* value) { delete value; }

  T* value_ = nullptr;
};

}  // namespace validates::detail
