#pragma once

#include <validates/impl/i18n/translations.hpp>

#include <unicode/upluralrules.h>
#include <unicode/ures.h>

#include <array>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::detail {

/// Chooses the plural form for a count: `one`, `few`, `other` and so on. Threads can share an
/// instance.
class PluralRules {
 public:
  explicit PluralRules(std::string_view locale) {
    const std::string language{locale.substr(0, locale.find_first_of("-_"))};
    // Rails uses the English rule for a language that has no rule. It does so for Portuguese too,
    // whereas ICU's Portuguese rule puts 0 in `one`.
    const bool as_english = language == "pt" || !icu_knows(language);
    UErrorCode status = U_ZERO_ERROR;
    rules_.reset(uplrules_open(as_english ? "en" : language.c_str(), &status), uplrules_close);
    if (status > U_ZERO_ERROR)
      throw std::runtime_error{std::string{"ICU has no plural rules: "} + u_errorName(status)};
  }

  /// Returns the entry's text, or its plural form for `count`. Returns null if the entry has
  /// neither.
  [[nodiscard]] const std::string* text_of(const Translations* entry,
                                           std::optional<double> count) const {
    if (entry && entry->kind == Translations::Kind::keys) {
      const Translations* form = count ? form_for(*entry, *count) : nullptr;
      entry = form ? form : entry->child("other");
    }
    return entry && entry->kind == Translations::Kind::text ? &entry->text : nullptr;
  }

 private:
  /// Returns true if ICU has plural rules for the language. `uplrules_open` does not distinguish an
  /// unknown language from a language with a single form.
  static bool icu_knows(const std::string& language) {
    using Bundle = std::unique_ptr<UResourceBundle, decltype(&ures_close)>;
    UErrorCode status = U_ZERO_ERROR;
    const Bundle plurals{ures_openDirect(nullptr, "plurals", &status), ures_close};
    const Bundle known{ures_getByKey(plurals.get(), "locales", nullptr, &status), ures_close};
    const Bundle rules{ures_getByKey(known.get(), language.c_str(), nullptr, &status), ures_close};
    return status <= U_ZERO_ERROR;
  }

  [[nodiscard]] const Translations* form_for(const Translations& forms, double count) const {
    if (count == 0 && forms.child("zero")) return forms.child("zero");
    if (count == 0 && forms.child("0")) return forms.child("0");
    if (count == 1 && forms.child("1")) return forms.child("1");

    const std::string category = category_of(count);
    // ICU puts the Latvian 10 to 20 in `zero`, but in Rails that form is for 0 alone.
    const Translations* form = category == "zero" ? nullptr : forms.child(category);
    // Icelandic puts 21 in `one`, but a form that spells out "1 letter" would be wrong for 21.
    const bool hard_codes_one = form != nullptr && category == "one" && count > 1 &&
                                forms.child("other") != nullptr &&
                                form->text.find("%{count}") == std::string::npos;
    return hard_codes_one ? nullptr : form;
  }

  [[nodiscard]] std::string category_of(double count) const {
    std::array<UChar, 8> keyword{};
    UErrorCode status = U_ZERO_ERROR;
    const int length =
        uplrules_select(rules_.get(), count, keyword.data(), keyword.size(), &status);
    return status > U_ZERO_ERROR ? "other" : std::string(keyword.data(), keyword.data() + length);
  }

  std::shared_ptr<UPluralRules> rules_;
};

}  // namespace validates::detail
