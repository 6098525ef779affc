#include <validates/i18n/locale.hpp>

#include <validates/impl/i18n/error_translator.hpp>
#include <validates/impl/i18n/locale_file.hpp>
#include <validates/impl/i18n/message_catalog.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace validates {

Locale::Locale(std::shared_ptr<const detail::MessageCatalog> catalog)
    : catalog_{std::move(catalog)} {}

Locale Locale::load(const std::vector<std::filesystem::path>& files) {
  if (files.empty()) throw std::invalid_argument{"a locale needs at least one file"};
  std::vector<detail::LocaleFile> read;
  std::size_t narrowest = 0;
  for (const std::filesystem::path& file : files) {
    const detail::LocaleFile& next = read.emplace_back(detail::read_locale_file(file));
    const std::string& so_far = read[narrowest].locale;
    if (detail::falls_back_to(so_far, next.locale)) continue;
    if (!detail::falls_back_to(next.locale, so_far)) {
      throw LocaleError{file, next.translations.line,
                        fmt::format("holds the locale {}, but {} holds {}", next.locale,
                                    files[narrowest].string(), so_far)};
    }
    narrowest = read.size() - 1;
  }
  detail::LocaleFile all{read[narrowest].locale};
  for (std::size_t size = 0; size <= all.locale.size(); ++size) {
    for (detail::LocaleFile& file : read) {
      if (file.locale.size() == size) all.translations.override_with(std::move(file.translations));
    }
  }
  return Locale{std::make_shared<const detail::MessageCatalog>(detail::MessageCatalog{
      all.locale, std::move(all.translations), detail::PluralRules{all.locale}})};
}

std::string Locale::name() const { return catalog_->locale; }

std::string Locale::message(const Error& error) const {
  return detail::ErrorTranslator{*catalog_, error}.message();
}

std::string Locale::full_message(const Error& error) const {
  return detail::ErrorTranslator{*catalog_, error}.full_message();
}

std::vector<std::string> Locale::full_messages(const Report& report) const {
  std::vector<std::string> messages;
  messages.reserve(report.size());
  for (const Error& error : report) messages.push_back(full_message(error));
  return messages;
}

}  // namespace validates
