#pragma once

#include <validates/detail/rules/text_cleaning.hpp>
#include <validates/detail/rules/unicode_steps.hpp>
#include <validates/rules/change.hpp>
#include <validates/rules/field.hpp>
#include <validates/rules/nested.hpp>
#include <validates/rules/predicate.hpp>
#include <validates/rules/presence.hpp>
#include <validates/rules/rules_of.hpp>
#include <validates/rules/uniqueness.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace validates {
namespace detail {

template <FixedString Name, void (*Clean)(std::string&)>
struct TextStep {
  static constexpr std::string_view name = text_of<Name>;

  void operator()(std::string& text) const { Clean(text); }
};

struct NullIfBlank {
  static constexpr std::string_view name = "null_if_blank";

  template <Optional Value>
  constexpr void operator()(Value& value) const {
    if constexpr (Text<ContentOf<Value>>) {
      if (!std::is_constant_evaluated() && value) {
        const std::string_view text = as_text(*value);
        if (skip_while(is_trimmed_away, text, 0) < text.size()) return;
      }
    }
    if (is_blank(value)) value.reset();
  }
};

/// Holds for a container whose items, or whose mapped values, can be changed in place.
template <class T>
concept HasMutableElements =
    Container<T> && !std::ranges::enable_borrowed_range<T> && (Map<T> || requires(T& items) {
      { *std::ranges::begin(items) } -> std::same_as<ItemOf<T>&>;
    });

template <class T>
constexpr void for_each_mutable_element(T& items, const auto& use) {
  for (auto& item : items) {
    if constexpr (Map<T>) {
      use(item.second);
    } else {
      use(item);
    }
  }
}

template <class Step, class Value>
concept TakesTemporary = HasOneSignature<Step> && std::is_invocable_v<Step, Value>;

/// Returns whether the step can change a `Value`, its content if it is optional, or its elements.
template <class Step, class Value>
constexpr bool can_normalize() {
  if constexpr (requires(Value& value) { Step{}(value); }) {
    // A step that takes a copy or returns its result would do nothing.
    return std::is_void_v<std::invoke_result_t<Step, Value&>> && !TakesTemporary<Step, Value>;
  } else if constexpr (Optional<Value>) {
    return can_normalize<Step, ContentOf<Value>>();
  } else if constexpr (HasMutableElements<Value>) {
    return can_normalize<Step, ElementOf<Value>>();
  } else {
    return false;
  }
}

template <class Step, class Value>
constexpr void apply_step(Value& value) {
  if constexpr (requires { Step{}(value); }) {
    Step{}(value);
  } else if constexpr (Optional<Value>) {
    if (value) apply_step<Step>(*value);
  } else {
    for_each_mutable_element(value, [](auto& element) { apply_step<Step>(element); });
  }
}

template <class Step, class Value>
constexpr auto review_step() {
  if constexpr (!std::is_empty_v<Step> || !std::is_default_constructible_v<Step>) {
    static_assert(dependent_false<Step>,
                  "validates: a step that normalises cannot be a function or have a capture");
    return std::false_type{};
  } else {
    constexpr bool fits = can_normalize<Step, Value>();
    static_assert(fits,
                  "validates: a step that normalises must take a reference to this type, or to its "
                  "mutable items, and return nothing");
    return std::bool_constant<fits>{};
  }
}

template <class Step>
constexpr Param describe_step() {
  if constexpr (requires { Step::name; }) return {"step", Step::name};
  return {"step", "custom"};
}

template <class Members, class... Steps>
struct Normalized;

template <auto... Members, class... Steps>
struct Normalized<MemberList<Members...>, Steps...> : Precondition {
  template <class... Chosen>
  constexpr Normalized<MemberList<Members...>, Steps..., Chosen...> operator()(
      Chosen... /*steps*/) const {
    return {};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (sizeof...(Steps) == 0) {
      static_assert(dependent_false<Model>, "validates: normalized needs its steps in parentheses");
      return std::false_type{};
    } else if constexpr (ReviewColumns<Model, Members...>::value) {
      return std::bool_constant<(fits<TypeOf<Members>> && ...)>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "normalized", .params = params<At>, .identity = about_members};
  }

  template <class Value>
  static constexpr void apply(Value& value) {
    (apply_step<Steps>(value), ...);
  }

 private:
  template <class Value>
  static constexpr bool fits = (decltype(review_step<Steps, Value>())::value && ...);

  template <class At>
  static constexpr std::array params{Param{"member", describe_member<Members>()}...,
                                     describe_step<Steps>()...};
};

template <class Step>
struct Normalizing : Precondition {
  template <class Value, class Model>
  static constexpr auto review() {
    return review_step<Step, Model>();
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "normalizing", .identity = about_members};
  }
};

struct NormalizingBuilder {
  template <class Step>
  constexpr Normalizing<Step> operator()(Step /*step*/) const {
    return {};
  }
};

constexpr bool is_normalizer(const Description& rule) {
  return rule.identity == about_members && rule.name.starts_with("normaliz");
}

/// Returns whether the rules, or those of a model that they validate with `nested`, normalise.
template <class Rules>
constexpr bool has_normalizers() {
  if constexpr (Rules::has_nested) {
    return any_rule_including_nested(model_description<Rules>, is_normalizer);
  } else {
    return any_rule(model_description<Rules, false>, is_normalizer);
  }
}

/// Normalises a model and the models that it holds. One object is made for each level of nesting.
class Normalizer {
 public:
  template <class Value>
  constexpr void visit_value(Value& value) const {
    if constexpr (!ContainsModel<Value> || std::is_const_v<Value>) {
      return;
    } else if constexpr (Declares<Value>) {
      if constexpr (has_normalizers<RulesFor<Value>>()) {
        if (depth_ <= max_nesting_depth) Normalizer{*this, type_key<Value>}.visit_model(value);
      }
    } else if constexpr (requires { value.use_count(), *value; }) {
      visit_shared(value);
    } else if constexpr (Optional<Value> || SmartPointer<Value>) {
      if (value) visit_value(*value);
    } else if constexpr (Variant<Value>) {
      if (!value.valueless_by_exception()) visit([&](auto& held) { visit_value(held); }, value);
    } else if constexpr (HasMutableElements<Value>) {
      for_each_mutable_element(value, [&](auto& element) { visit_value(element); });
    }
  }

  constexpr Normalizer() = default;

 private:
  constexpr Normalizer(const Normalizer& outer, std::string_view type)
      : outer_{&outer}, type_{type}, depth_{outer.depth_ + 1} {}

  template <class Model>
  constexpr void visit_model(Model& model) const {
    using Rules = RulesFor<Model>;
    for_each_top_level_rule<Rules>([&](auto declared) { enter_nested(declared, model); });
    for_each_top_level_rule<Rules>([&](auto declared) { apply(declared, model); });
  }

  /// What others share is copied first. In a recursive model it is left alone instead, since the
  /// copying might never end.
  template <class Pointer>
  constexpr void visit_shared(Pointer& pointer) const {
    using Content = ContentOf<Pointer>;
    if (pointer.use_count() == 1) return visit_value(*pointer);
    if constexpr (std::is_copy_constructible_v<Content> && !std::is_polymorphic_v<Content>) {
      if (!pointer || is_inside(models_within<Content>())) return;
      auto* const copy = new Content(*pointer);  // NOLINT(*-owning-memory): the pointer takes it
      pointer.reset(copy);
      visit_value(*copy);
    }
  }

  template <class... Models>
  [[nodiscard]] constexpr bool is_inside(TypeList<Models...> models) const {
    return depth_ > 0 && (((type_ == type_key<Models>) || ...) || outer_->is_inside(models));
  }

  static constexpr void enter_nested(const Rule& /*other*/, auto& /*model*/) {}

  template <class... Rules>
  constexpr void enter_nested(const Group<Rules...>& /*wrapper*/, auto& model) const {
    (enter_nested(Rules{}, model), ...);
  }

  template <auto Member, FixedString Name, class... Rules, class Model>
  constexpr void enter_nested(const Field<Member, Name, Rules...>& /*field*/, Model& model) const {
    constexpr bool nests =
        any_rule(Field<Member, Name, Rules...>::template describe<Site<Model, Model, false>>(),
                 [](const Description& rule) { return rule.name == "nested"; });
    if constexpr (nests && std::is_member_object_pointer_v<decltype(Member)>)
      visit_value(model.*Member);
  }

  static constexpr void apply(const Rule& /*other*/, auto& /*model*/) {}

  template <auto... Members, class... Steps>
  static constexpr void apply(const Normalized<MemberList<Members...>, Steps...>& declared,
                              auto& model) {
    (declared.apply(model.*Members), ...);
  }

  template <class Step>
  static constexpr void apply(const Normalizing<Step>& /*declared*/, auto& model) {
    Step{}(model);
  }

  const Normalizer* outer_ = nullptr;
  std::string_view type_{};
  std::size_t depth_ = 0;
};

/// Applies the steps of a declaration to a value of `Member`, if it is a `normalized` of that
/// member.
template <auto Member>
constexpr void apply_if_listed(const Rule& /*other*/, auto& /*value*/) {}

template <auto Member, auto... Members, class... Steps>
constexpr void apply_if_listed(const Normalized<MemberList<Members...>, Steps...>& declared,
                               auto& value) {
  if constexpr ((same_member<Member, Members> || ...)) declared.apply(value);
}

}  // namespace detail

namespace is {

/// Cleans these members before a write or `parse_json` judges them. The steps follow in
/// parentheses, and run in order. Each changes its argument in place, and must be idempotent. A
/// step for text also applies to an optional's content, and to each element of a container.
template <auto Member, auto... More>
inline constexpr detail::Normalized<detail::MemberList<Member, More...>> normalized{};

/// `normalizing([](User& user) { ... })` declares a step that gets the whole model.
inline constexpr detail::NormalizingBuilder normalizing{};

/// Removes white space and invisible characters from both ends. An emoji sequence stays whole.
inline constexpr detail::TextStep<"trimmed", detail::trim> trimmed{};
/// Trims, and turns each inner run of white space into one space.
inline constexpr detail::TextStep<"squished", detail::squish> squished{};
/// Turns the capitals of every script into small letters. It needs utf8proc.
inline constexpr detail::Downcased downcased{};
/// Composes letters and their accents, as Unicode's Normalization Form C does. It needs utf8proc.
inline constexpr detail::Composed nfc{};
/// Empties an optional whose content is blank.
inline constexpr detail::NullIfBlank null_if_blank{};

}  // namespace is

/// Returns a copy of the object after its normalising steps, and those of its nested models.
template <class Model, class = detail::RulesFor<Model>>
[[nodiscard]] constexpr Model normalized(Model object) {
  detail::Normalizer{}.visit_value(object);
  return object;
}

}  // namespace validates
