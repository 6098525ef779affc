#include <validates/impl/testing/conformance/case_folding.hpp>
#include <validates/testing/store_conformance.hpp>

#include <validates/impl/testing/conformance/commits.hpp>
#include <validates/impl/testing/conformance/cross_row.hpp>
#include <validates/impl/testing/conformance/fixture.hpp>
#include <validates/impl/testing/conformance/indexes.hpp>
#include <validates/impl/testing/conformance/listings.hpp>
#include <validates/impl/testing/conformance/races.hpp>
#include <validates/impl/testing/conformance/tables.hpp>
#include <validates/impl/testing/conformance/values.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <exception>
#include <random>
#include <stdexcept>
#include <string>

namespace validates {

namespace store::detail::conformance {

struct Contract {
  const char* name;
  void (*check)(Fixture&);
};

inline constexpr Contract contracts[] = {
    {"preparing again changes nothing", preparing_again_changes_nothing},
    {"a table must be prepared", a_table_must_be_prepared},
    {"columns match by name", columns_match_by_name},
    {"a table that differs is refused", a_table_that_differs_is_refused},
    {"a view cannot break what it does not see", a_view_cannot_break_what_it_does_not_see},
    {"a missing unique index blocks only writes", a_missing_unique_index_blocks_only_writes},
    {"a walk meets every row", a_walk_meets_every_row},
    {"a generated key counts up", a_generated_key_counts_up_and_reaches_later_steps},
    {"names are only names", names_are_only_names},
    {"impossible names are refused", impossible_names_are_refused},
    {"values come back unchanged", values_come_back_unchanged},
    {"any value can filter an index", any_value_can_filter_an_index},
    {"long values are kept whole", long_values_are_kept_whole},
    {"the parts of a key stay apart", the_parts_of_a_key_stay_apart},
    {"each action needs its row or its absence", each_action_needs_its_row_or_its_absence},
    {"every failed condition is named", every_failed_condition_is_named},
    {"a condition can have alternatives", a_condition_can_have_alternatives},
    {"a blind update keeps its conditions", a_blind_update_keeps_its_conditions},
    {"steps see those before them", steps_see_those_before_them},
    {"a commit is all or nothing", a_commit_is_all_or_nothing},
    {"the clock is read once a commit", the_clock_is_read_once_a_commit},
    {"every violated index is named", every_violated_index_is_named},
    {"nulls are in no index", nulls_are_in_no_index},
    {"filters keep rows out of an index", filters_keep_rows_out_of_an_index},
    {"an index can skip empty texts", an_index_can_skip_empty_texts},
    {"an index by digest takes long texts", an_index_by_digest_takes_long_texts},
    {"an index without columns holds one row", an_index_without_columns_holds_one_row},
    {"ignore_case orders the first column", ignore_case_orders_the_first_column},
    {"ignore_case uses simple case folding", ignore_case_uses_simple_case_folding},
    {"every new entry is compared in all spellings", every_new_entry_is_compared_in_all_spellings},
    {"a guard covers all spellings", a_guard_covers_all_spellings},
    {"a long text is compared in all spellings", a_long_text_is_compared_in_all_spellings},
    {"scans are ordered and bounded", scans_are_ordered_and_bounded},
    {"paging meets each row once", paging_meets_each_row_once},
    {"one racer gets a unique value", one_racer_gets_a_unique_value},
    {"no update is lost or seen in part", no_update_is_lost_or_seen_in_part},
    {"checks prevent write skew", checks_prevent_write_skew},
    {"a child needs its parent", a_child_needs_its_parent},
    {"a reference must be held", a_reference_must_be_held},
    {"an erase cascades", an_erase_cascades},
    {"an erase nullifies", an_erase_nullifies},
    {"an erase nullifies only nullable columns", an_erase_nullifies_only_nullable_columns},
    {"limits judge the final state", limits_judge_the_final_state},
    {"sums are exact", sums_are_exact},
    {"intervals are half-open", intervals_are_half_open},
    {"intervals can include their ends", intervals_can_include_their_ends},
    {"racers cannot exceed a limit", racers_cannot_exceed_a_limit},
    {"an insert can take the next key", an_insert_can_take_the_next_key},
    {"listings page in both directions", listings_page_in_both_directions},
    {"many reads agree with single ones", many_reads_agree_with_single_ones},
    {"a position is checked", a_position_is_checked},
    {"a guard notices every change", a_guard_notices_every_change},
    {"racers cannot skew listings", racers_cannot_skew_listings},
};

inline constexpr std::size_t max_prefix_bytes = 32;

std::string random_prefix() {
  std::random_device random;
  return fmt::format("conformance_{:08x}{:08x}_", random(), random());
}

}  // namespace store::detail::conformance

namespace testing {

std::string conformance_failures(Store& store_under_test, const std::string& table_prefix) {
  using namespace store::detail::conformance;
  if (table_prefix.size() > max_prefix_bytes) {
    throw std::invalid_argument{"the conformance suite's table prefix is longer than 32 bytes"};
  }
  std::string failures;
  int number = 0;
  for (const auto& [name, check] : contracts) {
    Fixture fixture{store_under_test, name, fmt::format("{}{}_", table_prefix, ++number), failures};
    try {
      check(fixture);
    } catch (const std::exception& error) {
      failures += fmt::format("{}: threw: {}\n", name, error.what());
    }
  }
  return failures;
}

}  // namespace testing

}  // namespace validates
