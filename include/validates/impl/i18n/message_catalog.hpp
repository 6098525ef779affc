#pragma once

#include <validates/detail/core/message_text.hpp>
#include <validates/impl/i18n/model_keys.hpp>
#include <validates/impl/i18n/plural_rules.hpp>
#include <validates/impl/i18n/translations.hpp>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace validates::detail {

/// A locale file may list a model's translations under either of these keys.
inline constexpr std::array<std::string_view, 2> rails_scopes{"activemodel", "activerecord"};

/// Holds a locale's texts, and its names for models and their members.
struct MessageCatalog {
  std::string locale;
  Translations translations;
  PluralRules plurals;

  /// Returns the text at a dotted key in its plural form for `count`, or null if there is none.
  [[nodiscard]] const std::string* text(std::string_view key,
                                        std::optional<double> count = 1) const {
    return plurals.text_of(translations.find(key), count);
  }

  /// Returns the first text at `SCOPE.section.MODEL` followed by `rest`, or null if there is none.
  [[nodiscard]] const std::string* model_text(std::string_view section, const ModelKeys& model,
                                              std::string_view rest = "") const {
    for (const std::string& key : model) {
      for (const std::string_view scope : rails_scopes) {
        if (const auto* found = text(fmt::format("{}.{}.{}{}", scope, section, key, rest)))
          return found;
      }
    }
    return nullptr;
  }

  /// `model` must not be empty.
  [[nodiscard]] std::string model_name(const ModelKeys& model) const {
    if (const auto* name = model_text("models", model)) return *name;
    return capitalized(humanize(model.front().substr(model.front().rfind('/') + 1)));
  }

  /// Returns the member's translated name, or null if it has none. An empty `model` means that the
  /// model is not known.
  [[nodiscard]] const std::string* member_name(const ModelKeys& model,
                                               std::string_view member) const {
    if (const auto* name = model_text("attributes", model, fmt::format(".{}", member))) return name;
    if (const auto* name = text(fmt::format("attributes.{}", member))) return name;
    return model.empty() ? unambiguous_name(member, "") : nullptr;
  }

  /// Returns the translated label for a path. `model` is the model that owns the path's last
  /// member. An error does not record which models own the other members.
  [[nodiscard]] std::string label(const ModelKeys& model, std::span<const PathStep> path) const {
    // This collects the members before the last one, in the form "/floors/rooms".
    std::string owners;
    const std::string* last = nullptr;
    for (const PathStep& step : path) {
      if (step.kind != PathStep::Kind::member) continue;
      if (last) owners.append("/").append(*last);
      last = &step.text;
    }
    if (const auto* whole = owners.empty() ? nullptr : unambiguous_name(*last, owners))
      return *whole;

    return label_of(path, [&](const std::string& member) {
      if (const auto* name = member_name(&member == last ? model : ModelKeys{}, member))
        return *name;
      return &member == &path.front().text ? capitalized(humanize(member)) : humanize(member);
    });
  }

 private:
  /// Looks up `member` under every model key that ends in `owners`, such as `house/rooms`. Returns
  /// the translated name, or null if there is none or the keys give different names.
  [[nodiscard]] const std::string* unambiguous_name(std::string_view member,
                                                    std::string_view owners) const {
    const std::string* agreed = nullptr;
    for (const std::string_view scope : rails_scopes) {
      const Translations* models = translations.find(fmt::format("{}.attributes", scope));
      if (!models) continue;
      for (const auto& [model, members] : models->children) {
        const std::string* name = plurals.text_of(members.child(member), 1);
        if (name == nullptr || !fmt::format("/{}", model).ends_with(owners)) continue;
        if (agreed && *agreed != *name) return nullptr;
        agreed = name;
      }
    }
    return agreed;
  }
};

}  // namespace validates::detail
