#pragma once

#include <validates/core/report.hpp>
#include <validates/i18n/locale_error.hpp>

#include <concepts>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace validates {
namespace detail {

struct MessageCatalog;

}  // namespace detail

/// A `Locale` holds the messages of one language, read from Rails locale files. It is immutable, so
/// threads can share it, and copies are cheap.
class Locale {
 public:
  /// Loads the files in order. Later files override earlier ones, key by key, and a region's
  /// files override its language's. Throws `LocaleError` if a file is missing or malformed, or
  /// holds an unrelated locale.
  [[nodiscard]] static Locale load(const std::vector<std::filesystem::path>& files);

  template <std::convertible_to<std::filesystem::path>... More>
  [[nodiscard]] static Locale load(const std::convertible_to<std::filesystem::path> auto& file,
                                   const More&... more) {
    return load(std::vector<std::filesystem::path>{file, more...});
  }

  /// Returns the narrowest top key of the files, such as "pt-BR".
  [[nodiscard]] std::string name() const;

  /// Returns the translated message, or the error's own message if the files have no translation.
  [[nodiscard]] std::string message(const Error& error) const;

  /// Returns the attribute's name and the message, joined as `errors.format` specifies. For an
  /// error on the whole object, returns only the message.
  [[nodiscard]] std::string full_message(const Error& error) const;

  [[nodiscard]] std::vector<std::string> full_messages(const Report& report) const;

 private:
  explicit Locale(std::shared_ptr<const detail::MessageCatalog> catalog);

  std::shared_ptr<const detail::MessageCatalog> catalog_;
};

}  // namespace validates
