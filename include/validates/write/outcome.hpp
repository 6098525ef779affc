#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/write/record.hpp>
#include <validates/store/value.hpp>
#include <validates/write/options.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {

enum class Status : std::uint8_t {
  applied,   ///< written by this call
  replayed,  ///< written by an earlier call with the same key
  invalid,   ///< refused by a rule
  conflict,  ///< refused by a precondition
};

constexpr std::string_view to_string(Status status) {
  constexpr std::string_view names[] = {"applied", "replayed", "invalid", "conflict"};
  return names[static_cast<std::size_t>(status)];
}

/// The write that stopped a batch.
struct RefusedWrite {
  /// The write's position among those of the batch, counted from 0.
  std::size_t position = 0;
  std::string table{};
  /// One of "insert", "update", "modify", "transition" or "erase".
  std::string operation{};
};

namespace detail {

/// Returns a report with one error, which is about the write as a whole.
inline Report report_of(const ErrorKind& kind) {
  Report report;
  report.add(Error{kind});
  return report;
}

/// The untyped outcome of a write or a batch.
struct WriteResult {
  Status status = Status::applied;
  Report report{};
  /// The record of each write. A refusal has none.
  std::vector<WrittenRecord> records{};
  std::optional<RefusedWrite> refused_write{};
  /// Set if the write came too early: this row is missing, or can yet reach the state that the
  /// write asked for.
  std::optional<RowId> awaited_row{};
};

/// The members that `Outcome` and `BatchOutcome` share.
class OutcomeBase {
 public:
  [[nodiscard]] Status status() const { return status_; }
  /// Returns true if the write is in the store, by this call or an earlier one.
  [[nodiscard]] bool ok() const {
    return status_ == Status::applied || status_ == Status::replayed;
  }
  [[nodiscard]] bool applied() const { return status_ == Status::applied; }

  [[nodiscard]] const Report& report() const& { return report_; }
  Report report() && { return std::move(report_); }

 protected:
  OutcomeBase(Status status, Report report) : status_{status}, report_{std::move(report)} {}

  void throw_if_refused() const {
    if (!ok()) throw ValidationError{report_};
  }

  void throw_unless_known(bool has_record) const {
    throw_if_refused();
    if (!has_record) throw ValidationError{report_of(record_erased)};
  }

 private:
  Status status_;
  Report report_;
};

}  // namespace detail

template <class T>
class Repository;

template <class T>
class [[nodiscard]] Outcome : public detail::OutcomeBase {
 public:
  /// Returns false for a refusal, and for a replay whose record has been erased.
  [[nodiscard]] bool has_record() const { return has_values_; }

  /// Returns the record as the write stored or erased it, without its transient members. Throws
  /// `ValidationError` unless `has_record()`.
  [[nodiscard]] const T& record() const& {
    throw_unless_known(has_values_);
    return *record_;
  }
  [[nodiscard]] T record() && {
    throw_unless_known(has_values_);
    return std::move(*record_);
  }

  /// Returns the record's primary key. Throws `ValidationError` unless `ok()`.
  [[nodiscard]] auto key() const {
    throw_if_refused();
    return Repository<T>::key_of(*record_);
  }

 private:
  friend Repository<T>;

  Outcome(Status status, Report report, std::optional<T> record, bool has_values)
      : OutcomeBase{status, std::move(report)},
        record_{std::move(record)},
        has_values_{has_values} {}

  std::optional<T> record_;

  /// Unless this is true, only the key of `record_` means anything.
  bool has_values_;
};

}  // namespace validates

template <>
struct fmt::formatter<validates::Status> : validates::detail::TextFormatter {
  static auto format(validates::Status status, auto& context) {
    return write(to_string(status), context);
  }
};
