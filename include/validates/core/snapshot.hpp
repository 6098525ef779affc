#pragma once

#include <type_traits>
#include <utility>

namespace validates {

/// An immutable copy of an object, as deep as its copy constructor.
template <class T>
class Snapshot {
 public:
  constexpr explicit Snapshot(T value) : value_(std::move(value)) {}

  [[nodiscard]] constexpr const T& get() const& { return value_; }
  [[nodiscard]] constexpr T get() const&& { return value_; }
  [[nodiscard]] constexpr const T& operator*() const& { return value_; }
  [[nodiscard]] constexpr T operator*() const&& { return value_; }
  constexpr const T* operator->() const { return &value_; }

 private:
  T value_;
};

namespace detail {

/// `std::lock_guard`, without the cost of <mutex> for models that never take a snapshot.
template <class Mutex>
class Holding {
 public:
  explicit Holding(Mutex& mutex) : mutex_{&mutex} { mutex_->lock(); }
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding() { mutex_->unlock(); }

 private:
  Mutex* mutex_;
};

template <class T>
void takes_snapshot(const Snapshot<T>&);

/// The object itself, or the one in a `Snapshot` or `Valid`.
template <class T>
constexpr const auto& model_in(const T& object) {
  if constexpr (requires { takes_snapshot(object); }) {
    return object.get();
  } else {
    return object;
  }
}

template <class T>
using ModelIn = std::remove_cvref_t<decltype(model_in(std::declval<const T&>()))>;

}  // namespace detail

/// Copies a shared object under the mutex that its writers hold.
template <class T, class Mutex>
[[nodiscard]] Snapshot<T> snapshot(const T& object, Mutex& mutex) {
  const detail::Holding<Mutex> held{mutex};
  return Snapshot<T>{object};
}

/// Copies an object that no other thread is writing.
template <class T>
[[nodiscard]] constexpr Snapshot<T> snapshot(T object) {
  return Snapshot<T>{std::move(object)};
}

}  // namespace validates
