#pragma once

#include <validates/detail/core/utf8.hpp>
#include <validates/i18n/locale_error.hpp>
#include <validates/impl/i18n/translations.hpp>
#include <validates/impl/i18n/yaml_reader.hpp>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace validates::detail {

inline constexpr std::size_t max_locale_file_mib = 2;

struct LocaleFile {
  std::string locale{};
  Translations translations{};
};

/// Returns true if `broad` is the locale `narrow` or the start of it, as "de" is of "de-AT".
inline bool falls_back_to(std::string_view narrow, std::string_view broad) {
  return narrow == broad ||
         (narrow.starts_with(broad) && narrow.substr(broad.size()).find_first_of("-_") == 0);
}

inline std::string read_locale_text(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  if (error) throw LocaleError{file, 0, "cannot be read: " + error.message()};
  if (size > max_locale_file_mib << 20U)
    throw LocaleError{file, 0, fmt::format("is larger than {} MiB", max_locale_file_mib)};

  std::string text(size, '\0');
  if (!std::ifstream{file, std::ios::binary}.read(text.data(), std::ssize(text)))
    throw LocaleError{file, 0, "cannot be read"};
  return text;
}

/// Names a common mistake in the line that the YAML parser would describe only vaguely. Returns an
/// empty text if the line shows none.
inline std::string_view likely_mistake(std::string_view line) {
  if (line.starts_with('\t')) return "YAML is indented with spaces, and this is a tab";
  if (line.starts_with("```")) return "a Markdown code fence is not YAML; remove it";
  const std::size_t colon = line.find(':');
  if (colon != std::string_view::npos && line.substr(colon).starts_with(":\xC2\xA0"))
    return misplaced_no_break_space;
  return {};
}

inline Translations read_yaml(const std::filesystem::path& file) {
  const std::string text = read_locale_text(file);
  std::istringstream lines{text};
  int last_line = 0;
  std::string_view mistake;
  int mistake_line = 0;
  for (std::string line; std::getline(lines, line);) {
    ++last_line;
    if (mistake.empty()) {
      mistake = likely_mistake(line);
      mistake_line = last_line;
    }
    if (!is_utf8(line) || line.find('\0') != std::string::npos)
      throw LocaleError{file, last_line, "this is not UTF-8; save the file as UTF-8"};
    if (line.find('\r') < line.find_last_not_of('\r') && line.find_last_not_of('\r') < line.size())
      throw LocaleError{file, last_line, "a line ends with CR alone; use LF or CRLF"};
  }
  try {
    return YamlReader::read(text);
  } catch (const YAML::Exception& error) {
    if (!mistake.empty() && mistake_line <= error.mark.line + 1)
      throw LocaleError{file, mistake_line, std::string{mistake}};
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      throw LocaleError{file, last_line, "the file ends inside a quote that was never closed"};
    throw LocaleError{file, error.mark.line < last_line ? error.mark.line + 1 : last_line,
                      error.msg};
  }
}

/// Reads a Rails locale file. The file must have a single top key, which is the locale's name, with
/// every translation below that key.
inline LocaleFile read_locale_file(const std::filesystem::path& file) {
  using Kind = Translations::Kind;
  Translations document = read_yaml(file);
  if (document.kind != Kind::keys || document.children.empty() || document.child("errors") ||
      document.child("activemodel") || document.child("activerecord")) {
    throw LocaleError{file, 1, "the top key must be the locale's name, such as \"en:\""};
  }
  auto& [locale, translations] = *document.children.begin();
  if (document.children.size() > 1) {
    const auto& [other, more] = *document.children.rbegin();
    throw LocaleError{
        file, more.line > translations.line ? more.line : translations.line,
        fmt::format("both {} and {} are top keys; a file holds one locale", locale, other)};
  }
  if (translations.kind != Kind::keys && translations.kind != Kind::nothing)
    throw LocaleError{file, translations.line, fmt::format("expected keys below {}", locale)};
  return {locale, std::move(translations)};
}

}  // namespace validates::detail
