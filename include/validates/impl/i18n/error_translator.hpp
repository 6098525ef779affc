#pragma once

#include <validates/core/report.hpp>
#include <validates/impl/i18n/message_catalog.hpp>
#include <validates/impl/i18n/model_keys.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

/// Maps the name in each `%{name}` placeholder to the text that replaces it.
using PlaceholderValues = std::map<std::string, std::string, std::less<>>;

inline std::string interpolate_values(std::string_view pattern, const PlaceholderValues& values) {
  std::vector<Param> params;
  for (const auto& [name, text] : values) params.push_back({name, text});
  return interpolate(pattern, params);
}

inline bool can_interpolate(std::string_view pattern, const PlaceholderValues& values) {
  constexpr std::size_t none = std::string_view::npos;
  for (std::size_t open = pattern.find("%{"); open != none; open = pattern.find("%{", open + 2)) {
    const std::size_t close = pattern.find('}', open);
    if (close == none || !values.contains(pattern.substr(open + 2, close - open - 2))) return false;
  }
  // Ruby's formatted placeholders, such as %<count>d, are not supported.
  return pattern.find("%<") == none;
}

/// Fills in the placeholders of a translation, in which `%%` stands for a percent sign. Returns
/// nothing if a placeholder cannot be filled.
inline std::optional<std::string> interpolate_translation(std::string_view pattern,
                                                          const PlaceholderValues& values) {
  for (std::string text;; text += '%') {
    const std::string_view piece = pattern.substr(0, pattern.find("%%"));
    if (!can_interpolate(piece, values)) return std::nullopt;
    text += interpolate_values(piece, values);
    if (piece.size() == pattern.size()) return text;
    pattern.remove_prefix(piece.size() + 2);
  }
}

/// Translates one error into one locale's language. The catalog and the error must outlive the
/// translator.
class ErrorTranslator {
 public:
  ErrorTranslator(const MessageCatalog& catalog, const Error& error)
      : catalog_{catalog},
        error_{error},
        model_{keys_of_models(Internals::data(error))},
        path_{error.path_steps()},
        label_{catalog.label(model_, path_)} {}

  [[nodiscard]] std::string message() const { return translated().value_or(untranslated()); }

  [[nodiscard]] std::string full_message() const {
    if (label_.empty()) return message();
    const std::optional<std::string> translation = translated();
    const std::string text = translation.value_or(untranslated());
    const std::string* format = own_format();
    if (format == nullptr) format = catalog_.text("errors.format");
    std::optional<std::string> full;
    if (format && (translation || has_custom_message() || format_suits_english(*format)))
      full = interpolate_translation(*format, {{"attribute", label_}, {"message", text}});
    return full.value_or(fmt::format("{} {}", label_, text));
  }

 private:
  static ModelKeys keys_of_models(const ErrorData& error) {
    ModelKeys keys;
    add_model_keys(error.derived_model, keys);
    add_model_keys(error.model, keys);
    return keys;
  }

  [[nodiscard]] std::string_view last_member() const {
    std::string_view member = "base";
    for (const PathStep& step : path_) {
      if (step.kind == PathStep::Kind::member) member = step.text;
    }
    return member;
  }

  /// Returns the `format` of the attribute, or else that of the model, or null.
  [[nodiscard]] const std::string* own_format() const {
    for (const std::string& key : model_) {
      for (const std::string& rest :
           {fmt::format(".attributes.{}.format", last_member()), std::string{".format"}}) {
        if (const auto* format = catalog_.model_text("errors.models", {key}, rest)) return format;
      }
    }
    return nullptr;
  }

  /// Returns true if the rule's declaration or the caller chose the message.
  [[nodiscard]] bool has_custom_message() const {
    const ErrorData& data = Internals::data(error_);
    return data.reworded || (data.custom_text && data.custom_text->message != "is not valid");
  }

  /// Returns true if the locale's `errors.format` also works with an untranslated English message.
  /// Arabic's does not, because it leaves the attribute's name to the message. Japanese's does not,
  /// because it joins the two without a space.
  [[nodiscard]] bool format_suits_english(std::string_view format) const {
    return catalog_.locale == "en" || catalog_.locale.starts_with("en-") ||
           (format.find("%{attribute}") != std::string_view::npos &&
            format.find("%{attribute}%{message}") == std::string_view::npos);
  }

  /// Returns the keys to look up, in the order that Rails uses. Only a key that names a model or an
  /// attribute can override a custom message.
  [[nodiscard]] std::vector<std::string> keys() const {
    const std::string_view member = last_member();
    const std::string_view code = error_.code();
    std::vector<std::string> all;
    const auto add_to_scopes = [&](const std::string& key) {
      for (const std::string_view scope : rails_scopes)
        all.push_back(fmt::format("{}.errors.{}", scope, key));
    };
    for (const std::string& model : model_) {
      add_to_scopes(fmt::format("models.{}.attributes.{}.{}", model, member, code));
      add_to_scopes(fmt::format("models.{}.{}", model, code));
    }
    const char* const own_key = Internals::data(error_).kind.message_key;
    const std::string general = fmt::format("messages.{}", own_key != nullptr ? own_key : code);
    if (!has_custom_message()) add_to_scopes(general);
    all.push_back(fmt::format("errors.attributes.{}.{}", member, code));
    if (!has_custom_message()) all.push_back("errors." + general);
    return all;
  }

  [[nodiscard]] std::optional<std::string> translated() const {
    const PlaceholderValues values = rails_values();
    const std::optional<double> number = count();
    for (const std::string& key : keys()) {
      const std::string* pattern = catalog_.text(key, number);
      if (auto text = pattern ? interpolate_translation(*pattern, values) : std::nullopt)
        return text;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string untranslated() const {
    const std::string_view pattern = Internals::data(error_).kind.message;
    return pattern.empty() ? error_.message() : interpolate_values(pattern, param_values());
  }

  [[nodiscard]] PlaceholderValues param_values() const {
    PlaceholderValues values;
    for (const Param& param : error_.params())
      values.insert_or_assign(std::string{param.name}, display_text(param.value));
    return values;
  }

  /// Returns the error's parameters, together with the placeholders that Rails gives every message
  /// and the `count` that it gives a range.
  [[nodiscard]] PlaceholderValues rails_values() const {
    PlaceholderValues values = param_values();
    for (const Param& param : error_.params()) {
      if (param.name == "attribute" && param.value.kind == Scalar::Kind::member)
        values["attribute"] = catalog_.label(model_, Path::parse(param.value.text).steps());
    }
    if (values.contains("min") && values.contains("max"))
      values.emplace("count", fmt::format("{}..{}", values["min"], values["max"]));
    if (!label_.empty()) values.emplace("attribute", label_);
    if (!model_.empty()) {
      values.emplace("model", catalog_.model_name(model_));
      // An error on the whole object uses the model's name as its attribute.
      values.emplace("attribute", catalog_.model_name(model_));
    }
    return values;
  }

  [[nodiscard]] std::string display_text(const Scalar& value) const {
    if (value.kind != Scalar::Kind::member && value.kind != Scalar::Kind::input)
      return value.to_string();
    const std::string* name = catalog_.member_name(model_, value.text);
    return name ? *name : humanize(value.text);
  }

  /// Returns the error's `count` parameter, or nothing if it is absent or not a number.
  [[nodiscard]] std::optional<double> count() const {
    for (const auto& [name, value] : error_.params()) {
      if (name != "count") continue;
      if (value.kind == Scalar::Kind::real) return value.real;
      if (value.kind == Scalar::Kind::integer) return static_cast<double>(value.integer);
    }
    return std::nullopt;
  }

  const MessageCatalog& catalog_;
  const Error& error_;
  ModelKeys model_;
  std::vector<PathStep> path_;
  std::string label_;
};

}  // namespace validates::detail
