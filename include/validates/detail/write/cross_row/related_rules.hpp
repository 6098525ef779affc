#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/rules/review/cross_row_flaws.hpp>
#include <validates/detail/write/cross_row/derive_relations.hpp>
#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/rules/child_of.hpp>
#include <validates/rules/condition.hpp>
#include <validates/rules/context.hpp>
#include <validates/rules/groups.hpp>
#include <validates/rules/reading.hpp>
#include <validates/rules/rules_of.hpp>
#include <validates/rules/wording.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

// The typed part of judging one write of a model that has rules across rows.
namespace validates::detail {

/// An erase is judged in this context. It has no inputs.
using Erasing = Contexts<"erase">;

/// An update of a parent is judged in this context by the limits that it sets. It has no inputs for
/// them.
struct ByParent : Contexts<"update"> {};

template <class Active>
concept HasNoInputs = std::is_same_v<Active, Erasing> || std::is_same_v<Active, ByParent>;

template <class Parent>
Parent parent_from_row(const TableMapping& child, std::size_t link, const store::Row& row) {
  const auto& mapping = child.relations->parents[link].parent;
  return from_row<Parent>(row, mapping ? *mapping : child);
}

/// Runs the rules inside each `child_of` of a record.
template <class Active, class T, class Inputs, class Sink>
struct ParentRules {
  const RelatedWrite& write;
  /// This is null unless the write is an update.
  const T* before;
  const T& record;
  const Inputs& inputs;
  Sink& report;
  std::size_t link = 0;
  bool lacks_parent = false;

  void visit(const Rule& /*other*/) {}

  template <class Parent, class Members, class... Rules>
  void visit(const ChildOf<Parent, Members, Rules...>& /*declared*/) {
    using Declared = ChildOf<Parent, Members, Rules...>;
    if constexpr (Declared::has_rules && is_sought<Declared>())
      run_with_parent<Parent>(typename Declared::ParentRules{});
    ++link;
  }

 private:
  template <class Declared>
  static constexpr bool is_sought() {
    if constexpr (IsReadingPass<Active>)
      return leads_to(description_at<Declared, Site<T, T, false>>, true, Active::seeks_erase);
    return true;
  }

  template <class Parent, class... Rules>
  void run_with_parent(TypeList<Rules...> /*rules*/) {
    const TableMapping& mapping = write.access.mapping;
    const store::Row& row = write.after != nullptr ? *write.after : *write.before;
    if (const std::optional<store::Row> found = write.read_parent(link, row)) {
      const auto parent = parent_from_row<Parent>(mapping, link, *found);
      run_on_change<Declaration<T, RulesFor<T>::has_nested, Rules...>, Active>(
          before, record, report, InputsWithParent<Parent, Inputs>{parent, inputs});
    } else {
      lacks_parent = lacks_parent || mapping.relations->parents[link].parent_key(row);
    }
  }
};

/// Returns false if a parent that some rules need is missing.
template <class Active, class T, class Inputs, class Sink>
bool run_parent_rules(const RelatedWrite& write, const T* before, const T& record,
                      const Inputs& inputs, Sink& report) {
  ParentRules<Active, T, Inputs, Sink> rules{write, before, record, inputs, report};
  for_each_top_level_rule<RulesFor<T>>([&](auto declared) { rules.visit(declared); });
  return !rules.lacks_parent;
}

/// Runs the rules inside `is::reading`, and returns their report.
template <class Active, class T, class Inputs>
Report run_reading_rules([[maybe_unused]] const RelatedWrite& write,
                         [[maybe_unused]] const T* before, [[maybe_unused]] const T& record,
                         [[maybe_unused]] const Inputs& inputs) {
  using Pass = ReadingPass<Active, true, std::is_same_v<Active, Erasing>>;
  if constexpr (leads_to(shallow_description_of<T>, true, Pass::seeks_erase)) {
    ReadingReport report{write.access};
    run_on_change<RulesFor<T>, Pass>(before, record, report, inputs);
    run_parent_rules<Pass>(write, before, record, inputs, report);
    return std::move(static_cast<Report&>(report));
  } else {
    return {};
  }
}

/// True if an update cannot be judged without the stored row or a parent's.
template <class T>
inline constexpr bool needs_stored_row =
    needs_repositories(shallow_description_of<T>) ||
    any_rule(shallow_description_of<T>, [](const Description& rule) {
      for (const Description& inner : rule.rules) {
        if (is_across_rows(rule, "child_of") && !is_option_of_child_of(inner)) return true;
      }
      return is_group_rule(rule);
    });

/// Counts the rules on groups in a rule that is declared on `Model`.
template <class R, class Model>
inline constexpr std::size_t group_count = [] {
  std::size_t count = 0;
  any_rule(describe_rule<R, Site<Model, Model, false>>(), [&](const Description& rule) {
    count += is_group_rule(rule) ? 1U : 0U;
    return false;
  });
  return count;
}();

template <class Inputs, auto Member>
constexpr bool provides(Input<Member> which) {
  if constexpr (has_parent<Inputs>) {
    return provides<std::remove_cvref_t<decltype(Inputs::parent)>>(which);
  } else {
    return std::is_base_of_v<OwnerOf<Member>, Inputs>;
  }
}

/// Finds the limit of one rule on a group, by following the declaration down to that rule and
/// evaluating what wraps it.
struct LimitFinder {
  using Found = std::optional<DeclaredLimit>;

  const RelatedWrite& write;
  /// This is the written row as it is or was in the group. It decides which parent counts.
  const store::Row& row;
  /// This counts the rules on groups that still come before the wanted one.
  std::size_t skipped;
  /// If this is set, it is the row's parent, which then is not read.
  const store::Row* given_parent = nullptr;
  std::size_t link = 0;

  template <class... Rules>
  Found among(boost::hana::basic_tuple<Rules...>* /*list*/, const auto& scope) {
    return among<Rules...>(scope);
  }

 private:
  template <class... Rules>
  Found among(const auto& scope) {
    Found found;
    static_cast<void>((enter<Rules>(scope, found) || ...));
    return found;
  }

  /// Returns whether the wanted rule is in `R`.
  template <class R>
  bool enter(const auto& scope, Found& found) {
    using Model = std::remove_cvref_t<decltype(scope.model())>;
    if constexpr (group_count<R, Model> > 0) {
      if (skipped < group_count<R, Model>) {
        found = in(R{}, scope);
        return true;
      }
      skipped -= group_count<R, Model>;
    }
    if constexpr (std::is_base_of_v<Precondition, R> || requires { typename R::Included; }) {
      any_rule(descriptions<Site<Model, Model, false>, R>[0], [this](const Description& rule) {
        link += rule.identity == spans_rows && rule.name == "child_of" ? 1U : 0U;
        return false;
      });
    }
    return false;
  }

  template <class Base, FixedString RuleSet>
  Found in(RulesOf<Base, RuleSet> /*rule*/, const auto& scope) {
    return among(static_cast<typename RulesFor<Base, RuleSet>::List*>(nullptr),
                 scope.template as_base_model<Base>(scope.model()));
  }

  template <class Parent, class Members, class... Rules>
  Found in(ChildOf<Parent, Members, Rules...> /*rule*/, const auto& scope) {
    const std::optional<store::Row> found =
        given_parent != nullptr ? *given_parent : write.read_parent(link, row);
    if (!found) return std::nullopt;
    const auto parent = parent_from_row<Parent>(write.access.mapping, link, *found);
    using Own = std::remove_cvref_t<decltype(*scope.given_inputs)>;
    const InputsWithParent<Parent, Own> inputs{parent, *scope.given_inputs};
    return among<Rules...>(scope.with_inputs(inputs));
  }

  /// A condition that needs the write's inputs cannot spare a write that has none.
  template <bool Wanted, class Test, class... Rules, class AnyScope>
  Found in(Conditional<Wanted, Test, Rules...> /*rule*/, const AnyScope& scope) {
    constexpr bool can_test = requires { Test{}(scope.model(), scope.given_inputs->parent); };
    if constexpr (can_test || !HasNoInputs<typename AnyScope::Active>) {
      if (call_predicate<Test>(scope.model(), scope) != Wanted) return std::nullopt;
    }
    return among<Rules...>(scope);
  }

  template <bool Wanted, FixedString... Names, class... Rules, class AnyScope>
  Found in(InContext<Wanted, Contexts<Names...>, Rules...> /*rule*/, const AnyScope& scope) {
    if constexpr ((AnyScope::Active::has(text_of<Names>) || ...) == Wanted) {
      return among<Rules...>(scope);
    } else {
      return std::nullopt;
    }
  }

  template <bool Message, FixedString Replacement, class... Rules>
  Found in(Reworded<Message, Replacement, Rules...> /*rule*/, const auto& scope) {
    Found found = among<Rules...>(scope);
    if (found) (Message ? found->message : found->code) = text_of<Replacement>;
    return found;
  }

  template <auto Member, class... Rules>
  Found in(ReportedOn<Member, Rules...> /*rule*/, const auto& scope) {
    Found found = among<Rules...>(scope);
    if (found) found->reported_on = name_of<Member>;
    return found;
  }

  template <auto Start, auto End, class Scope, class... Filters>
  static Found in(GroupRule<RowOverlap<Start, End>, Scope, Filters...> /*rule*/,
                  const auto& /*scope*/) {
    return DeclaredLimit{1};
  }

  template <bool AtMost, Bound Limit, class Scope, class... Filters>
  static Found in(GroupRule<RowCount<AtMost, Limit>, Scope, Filters...> /*rule*/,
                  const auto& scope) {
    return read_limit<Limit>(scope);
  }

  template <bool AtMost, auto Amount, Bound Limit, class Scope, class... Filters>
  static Found in(GroupRule<RowSum<AtMost, Amount, Limit>, Scope, Filters...> /*rule*/,
                  const auto& scope) {
    return read_limit<Limit, Unwrapped<TypeOf<Amount>>>(scope);
  }

  template <Bound Limit, class Amount = int, class AnyScope>
  static Found read_limit(const AnyScope& scope) {
    if constexpr (Limit.input && HasNoInputs<typename AnyScope::Active>) {
      if constexpr (!provides<std::remove_cvref_t<decltype(*scope.given_inputs)>>(Limit.value)) {
        throw std::invalid_argument{
            "an erase takes no inputs, so it cannot be judged by a limit that is an input"};
      } else {
        return available_limit<Limit, Amount>(scope);
      }
    } else {
      return available_limit<Limit, Amount>(scope);
    }
  }

  template <Bound Limit, class Amount, class AnyScope>
  static Found available_limit(const AnyScope& scope) {
    Found found = as_limit<Amount>(read_bound<Limit, Amount>(scope));
    if constexpr (Limit.input) {
      if (found) found->input_name = name_of_input(Limit.value);
    }
    if constexpr (Limit.input && !may_show_input<Limit, AnyScope>()) {
      if (found) found->secret_name = name_of_input(Limit.value);
    }
    return found;
  }

  /// Returns the limit in the units of the amount. One beyond 64 bits becomes the nearest within.
  template <class Amount, class Value>
  static Found as_limit(const Value& value) {
    if constexpr (Nullable<Value>) {
      return value ? as_limit<Amount>(content_of(value)) : std::nullopt;
    } else if constexpr (AnyFixedDecimal<Amount>) {
      constexpr auto lowest = Amount::from_units(std::numeric_limits<std::int64_t>::min());
      constexpr auto highest = Amount::from_units(std::numeric_limits<std::int64_t>::max());
      if (value < lowest || value > highest)
        return DeclaredLimit{(value < 0 ? lowest : highest).units};
      return DeclaredLimit{Amount{value}.units};
    } else {
      constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
      return DeclaredLimit{std::cmp_greater(+value, largest) ? largest
                                                             : static_cast<std::int64_t>(value)};
    }
  }
};

/// Returns the source of the limits for a write of `record`. All the arguments must outlive it.
template <class Active, class T, class Inputs>
LimitSource limits_of(const RelatedWrite& write, const T* before, const T& record,
                      const Inputs& inputs, const store::Row* given_parent = nullptr) {
  return [&, before, given_parent](std::size_t group, const store::Row& row) {
    const Scope<PassFail, Active, T, Inputs, ChangedModelPlace<FlatModelPlace, T>> scope{
        nullptr, &record, &inputs, {{}, before, &record}};
    return LimitFinder{write, row, group, given_parent}.among(
        static_cast<typename RulesFor<T>::List*>(nullptr), scope);
  };
}

}  // namespace validates::detail
