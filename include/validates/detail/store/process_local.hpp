#pragma once

#include <validates/detail/store/operating_system.hpp>
#include <validates/store/store_error.hpp>

#include <memory>
#include <utility>

namespace validates::store::detail {

/// Destroys a value only in the process that owns it.
struct OwnerOnlyDeleter {
  int owner;
  void (*destroy)(void*);

  void operator()(void* value) const {
    if (owner == process_id()) destroy(value);
  }
};

/// Owns a `T` on the heap that only the process that created it may use.
///
/// A forked child inherits its parent's sockets, files and mutexes, but neither its threads nor its
/// file locks. In any other process, access therefore throws `StoreError`, and destruction leaks
/// the `T`, whose destructor could wait for a missing thread or end a session of the parent's.
template <class T>
class ProcessLocal {
 public:
  ProcessLocal() : ProcessLocal{std::in_place} {}

  template <class... Arguments>
  explicit ProcessLocal(std::in_place_t /*tag*/, Arguments&&... arguments)
      : value_{new T(std::forward<Arguments>(arguments)...),
               OwnerOnlyDeleter{process_id(), destroy}} {}

  /// True if another process created the value.
  [[nodiscard]] bool is_inherited() const noexcept {
    return value_.get_deleter().owner != process_id();
  }

  /// Returns the value, or null in another process. It serves destructors and other code that must
  /// not throw.
  [[nodiscard]] T* get_if_owned() const noexcept { return is_inherited() ? nullptr : get(); }

  void throw_if_inherited() const {
    if (!is_inherited()) return;
    throw StoreError{StoreError::Cause::other,
                     "a store, leases or a lock was inherited through fork and cannot be used; "
                     "each process must create its own"};
  }

  T& operator*() const {
    throw_if_inherited();
    return *get();
  }
  T* operator->() const { return &**this; }

 private:
  static void destroy(void* value) { delete static_cast<T*>(value); }

  [[nodiscard]] T* get() const noexcept { return static_cast<T*>(value_.get()); }

  // The pointer is untyped so that `T` may be incomplete where its owner is destroyed.
  std::unique_ptr<void, OwnerOnlyDeleter> value_;
};

}  // namespace validates::store::detail
