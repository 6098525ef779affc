#pragma once

#include <validates/core/error.hpp>

// These are the reasons, other than a failed rule, for which a write or a page is refused, or for
// which an audit reports a row. They are
// defined outside `write/` so that `json/` can use them without depending on that folder.
namespace validates::detail {

inline constexpr ErrorKind already_taken{"taken", "is already taken"};
inline constexpr ErrorKind illegal_transition{"illegal_transition", "cannot make this transition"};
inline constexpr ErrorKind illegal_start{"illegal_transition", "is not a starting state"};
inline constexpr ErrorKind stale_version{"stale_version", "was changed by someone else"};
inline constexpr ErrorKind stale_record{"stale_version", "the record was changed by someone else"};
inline constexpr ErrorKind not_found{"not_found", "the record was not found"};
inline constexpr ErrorKind record_erased{"not_found", "the record has been erased"};
inline constexpr ErrorKind key_changed{"read_only", "identifies the record and cannot be changed"};
inline constexpr ErrorKind immutable_changed{"read_only", "cannot be changed"};
inline constexpr ErrorKind broken_constraint{"constraint", "was refused by the database: %{name}"};
inline constexpr ErrorKind unstorable{"unstorable", "cannot be stored: it %{reason}"};
inline constexpr ErrorKind key_reused{"key_reused",
                                      "the idempotency key was already used for another request"};
inline constexpr ErrorKind invalid_key{"invalid_key", "the idempotency %{option} %{reason}"};
inline constexpr ErrorKind stale_fence{"stale_fence", "the lock has passed to another holder"};
inline constexpr ErrorKind contended{"contended", "too many other writes got there first"};
inline constexpr ErrorKind invalid_cursor{"invalid_cursor",
                                          "the cursor does not belong to this listing"};

inline constexpr ErrorKind parent_required{"required", "must exist"};
inline constexpr ErrorKind too_many_in_group{"too_many", "may have at most %{count}"};
inline constexpr ErrorKind too_many_in_table{"too_many", "at most %{count} records are allowed"};
inline constexpr ErrorKind too_few_in_group{"too_few", "must keep at least %{count}"};
inline constexpr ErrorKind too_few_in_table{"too_few", "at least %{count} records must remain"};
inline constexpr ErrorKind sum_too_large{"sum_too_large", "may add up to at most %{count}"};
inline constexpr ErrorKind sum_too_small{"sum_too_small", "must add up to at least %{count}"};
inline constexpr ErrorKind limit_below_count{"too_many", "is lower than the number of its records"};
inline constexpr ErrorKind limit_above_count{"too_few", "is higher than the number of its records"};
inline constexpr ErrorKind limit_below_sum{"sum_too_large", "is lower than its records add up to"};
inline constexpr ErrorKind limit_above_sum{"sum_too_small", "is higher than its records add up to"};
inline constexpr ErrorKind own_ancestor{"cyclic", "would form a cycle"};
inline constexpr ErrorKind overlaps_another{"overlaps", "overlaps another record"};

inline constexpr ErrorKind unreadable{"unreadable", "cannot be read: it %{reason}"};
inline constexpr ErrorKind needs_unreadable{"unreadable",
                                            "the record depends on one that cannot be read"};
inline constexpr ErrorKind not_normalized{"not_normalized", "is not normalised"};
inline constexpr ErrorKind wrong_count{"wrong_count", "should be %{count}"};

}  // namespace validates::detail
