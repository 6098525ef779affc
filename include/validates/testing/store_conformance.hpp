#pragma once

#include <validates/store/store.hpp>

#include <string>

namespace validates {
namespace store::detail::conformance {

/// Returns a table prefix that is very unlikely to be in use.
std::string random_prefix();

}  // namespace store::detail::conformance

namespace testing {

/// Runs the suite that defines how a store must behave, and returns a line for each contract that
/// `store_under_test` breaks. It works with Catch2 or any other test framework:
///
///     CHECK(validates::testing::conformance_failures(store) == "");
///
/// The suite uses threads, and leaves behind tables whose names start with `table_prefix`. The
/// prefix must be unused and at most 32 bytes long. The suite touches no other table.
[[nodiscard]] std::string conformance_failures(
    Store& store_under_test,
    const std::string& table_prefix = store::detail::conformance::random_prefix());

}  // namespace testing
}  // namespace validates
