#pragma once

#include <validates/detail/core/reflection.hpp>
#include <validates/impl/i18n/snake_case.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

/// The keys under which a locale file may list a model, the most specific first.
using ModelKeys = std::vector<std::string>;

/// Appends the keys of the type that has this `type_key`. For `app::billing::Invoice<int>` they are
/// "app/billing/invoice", "billing/invoice" and "invoice".
inline void add_model_keys(std::string_view type, ModelKeys& keys) {
  if (type.empty()) return;
  const std::string_view name = last_identifier(type);
  const auto before = [&](std::string_view part) {
    return type.substr(0, static_cast<std::size_t>(part.data() - type.data()));
  };
  std::string_view outer = before(name);
  const auto first = static_cast<std::ptrdiff_t>(keys.size());
  keys.push_back(snake_cased(name));
  // An anonymous namespace, a function or a template's arguments end the search.
  while (outer.ends_with("::") && is_identifier_byte(outer[outer.size() - 3])) {
    const std::string_view scope = last_identifier(outer);
    keys.insert(keys.begin() + first,
                snake_cased(scope) + "/" + keys[static_cast<std::size_t>(first)]);
    outer = before(scope);
  }
}

}  // namespace validates::detail
