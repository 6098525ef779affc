#pragma once

#include <validates/core/validator.hpp>

#include <string_view>
#include <type_traits>

namespace validates::detail {

/// Returns whether the model declares the member write-only or transient.
constexpr bool keeps_from_responses(const Description& model, std::string_view member) {
  return any_rule_outside_fields(model, [&](const Description& rule) {
    if (rule.name != "json_write_only" && rule.name != "transient") return false;
    for (const Param& param : rule.params) {
      if (param.value.text == member) return true;
    }
    return false;
  });
}

template <class Class, auto Member>
constexpr bool declares_secret() {
  if constexpr (requires {
                  requires std::is_base_of_v<OwnerOf<Member>, Class>;
                  requires Declares<Class>;
                }) {
    return keeps_from_responses(model_description<RulesFor<Class>, false>, name_of<Member>);
  } else {
    return false;
  }
}

/// Returns true if no client may see this member of a `Holder`, which is a model or the run-time
/// inputs. Both the holder and the base class that has the member can say so.
template <class Holder, auto Member>
constexpr bool is_secret() {
  if constexpr (has_parent<Holder>) {
    return is_secret<std::remove_cvref_t<decltype(Holder::parent)>, Member>() ||
           is_secret<std::remove_cvref_t<decltype(Holder::own)>, Member>();
  } else {
    return declares_secret<Holder, Member>() || declares_secret<OwnerOf<Member>, Member>();
  }
}

}  // namespace validates::detail
