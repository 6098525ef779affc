#pragma once

#include <validates/core/snapshot.hpp>
#include <validates/core/validate.hpp>

#include <optional>
#include <utility>

namespace validates {

template <class T>
class Validated;

/// A snapshot that passed its rules. Only validation makes one, so a function can demand it.
template <class T>
class Valid : public Snapshot<T> {
 public:
  constexpr operator const T&() const& { return this->get(); }
  /// It would dangle; `get()` gives a copy.
  operator const T&() const&& = delete;

 private:
  friend Validated<T>;
  constexpr explicit Valid(T value) : Snapshot<T>{std::move(value)} {}
};

namespace detail {

struct Certifier {
  /// `report` is the result of validating `object`.
  template <class T>
  static Validated<T> certify(T object, Report report) {
    return Validated<T>{std::move(object), std::move(report)};
  }
};

}  // namespace detail

/// A `Valid<T>`, or the report that says why there is none.
template <class T>
class [[nodiscard]] Validated {
 public:
  [[nodiscard]] bool ok() const { return value_.has_value(); }

  [[nodiscard]] const Report& report() const& { return report_; }
  Report report() && { return std::move(report_); }

  /// Throws `ValidationError` unless `ok()`.
  [[nodiscard]] const Valid<T>& value() const& {
    if (!value_) throw ValidationError{report_};
    return *value_;
  }
  [[nodiscard]] Valid<T> value() && {
    if (!value_) throw ValidationError{report_};
    return std::move(*value_);
  }

 private:
  friend detail::Certifier;

  Validated(T object, Report report) : report_{std::move(report)} {
    if (report_.ok()) value_.emplace(Valid<T>{std::move(object)});
  }

  Report report_;
  std::optional<Valid<T>> value_;
};

/// Takes an object or a snapshot, and validates the very copy that it hands back.
template <FixedString... Context, class T, class Inputs = detail::NoInputs>
Validated<detail::ModelIn<T>> validated(T object, const Inputs& inputs = {}) {
  Report report = validate<Context...>(object, inputs);
  if constexpr (std::is_same_v<T, detail::ModelIn<T>>) {
    return detail::Certifier::certify(std::move(object), std::move(report));
  } else {
    return detail::Certifier::certify(object.get(), std::move(report));
  }
}

}  // namespace validates
