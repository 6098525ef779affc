#pragma once

#include <validates/impl/i18n/translations.hpp>

#include <fmt/core.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <cstddef>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

inline constexpr const char* misplaced_no_break_space =
    "a no-break space stands where YAML needs a plain one";

/// Reads one YAML document as Ruby does: symbols and merge keys are supported, and a repeated key
/// replaces the earlier one. The reader works from the parser's events, so that it can stop as soon
/// as a limit is exceeded.
class YamlReader final : YAML::EventHandler {
 public:
  static constexpr std::size_t max_depth = 32;
  /// The next two limits count every copy that anchors and aliases make.
  static constexpr std::size_t max_entries = 100'000;
  static constexpr std::size_t max_text_mib = 8;

  /// Parses the text. Throws `YAML::Exception` if it is malformed or exceeds a limit.
  static Translations read(const std::string& text) {
    // yaml-cpp overlooks an unclosed quote if the input ends with a line break.
    std::istringstream stream{text + (text.ends_with('\n') ? "#" : "\n#")};
    YAML::Parser parser{stream};
    YamlReader reader;
    while (parser.HandleNextDocument(reader)) {
    }
    return std::move(reader.document_).value_or(Translations{});
  }

 private:
  using Kind = Translations::Kind;

  /// Describes a map or list whose end has not been read yet.
  struct OpenContainer {
    Translations entry{};
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Translations> key{};
  };

  [[noreturn]] void refuse(const std::string& cause) const {
    throw YAML::ParserException{mark_, cause};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    mark_ = mark;
    if (document_) refuse("a second YAML document starts here; a locale file holds one");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(start(mark, Kind::nothing), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool plain = tag == "?";
    mark_ = mark;
    if (plain && has_misplaced_no_break_space(value)) refuse(misplaced_no_break_space);
    const bool symbol = plain && value.size() > 1 && value.starts_with(':');
    finish(symbol ? start(mark, Kind::link, symbol_name(value)) : start(mark, Kind::text, value),
           anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    mark_ = mark;
    const auto anchored = anchors_.find(anchor);
    if (anchored == anchors_.end()) refuse("this alias stands inside its own anchor");
    count_against_limits(anchored->second, open_.size());
    finish(anchored->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(mark, Kind::list), anchor});
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(mark, Kind::keys), anchor});
  }
  void OnMapEnd() override { close(); }

  /// Returns true if a no-break space is used as indentation or after a key's colon. YAML then
  /// reads the key as part of some other text.
  static bool has_misplaced_no_break_space(std::string_view text) {
    constexpr std::string_view no_break_space = "\xC2\xA0";
    const std::string_view key = text.substr(0, text.find(':'));
    return text.starts_with(no_break_space) ||
           (key.size() < text.size() && text.substr(key.size() + 1).starts_with(no_break_space) &&
            key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos);
  }

  /// Returns the name of a Ruby symbol, which is written `:name` or `:"name"`.
  static std::string symbol_name(const std::string& symbol) {
    const bool quoted = symbol.size() > 2 && (symbol[1] == '"' || symbol[1] == '\'');
    return quoted ? symbol.substr(2, symbol.size() - 3) : symbol.substr(1);
  }

  Translations start(const YAML::Mark& mark, Kind kind, std::string text = {}) {
    mark_ = mark;
    Translations entry{.kind = kind, .line = mark.line + 1, .text = std::move(text)};
    count_against_limits(entry, open_.size());
    return entry;
  }

  void close() {
    OpenContainer closed = std::move(open_.back());
    open_.pop_back();
    finish(std::move(closed.entry), closed.anchor);
  }

  void finish(Translations entry, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_against_limits(entry, open_.size());
      anchors_[anchor] = entry;
    }
    if (open_.empty()) {
      document_ = std::move(entry);
      return;
    }
    OpenContainer& parent = open_.back();
    if (parent.entry.kind == Kind::list) {
      // A message is never a list, so a list matters only as the operand of a merge key. A merge
      // needs only the keys of the list's maps, and the first map to define a key wins.
      parent.entry.children.merge(entry.children);
    } else if (parent.key) {
      assign(parent.entry, *std::exchange(parent.key, std::nullopt), std::move(entry));
    } else if (entry.kind == Kind::keys || entry.kind == Kind::list) {
      refuse("a key must be text; put a message that starts with a bracket in quotes");
    } else {
      parent.key = std::move(entry);
    }
  }

  void assign(Translations& map, const Translations& key, Translations value) const {
    if (key.text != "<<") {
      value.line = key.line;
      map.children[key.text] = std::move(value);
    } else if (value.kind == Kind::keys || value.kind == Kind::list) {
      for (auto& [name, entry] : value.children) map.children[name] = std::move(entry);
    } else {
      refuse("<< merges a map or a list of maps, and this is neither");
    }
  }

  void count_against_limits(const Translations& entry, std::size_t depth) {
    text_bytes_ += entry.text.size();
    if (depth > max_depth) refuse(fmt::format("keys are nested more than {} deep", max_depth));
    if (++entries_ > max_entries)
      refuse(fmt::format("more than {} keys and values, with aliases expanded", max_entries));
    if (text_bytes_ > max_text_mib << 20U)
      refuse(fmt::format("more than {} MiB of text, with aliases expanded", max_text_mib));
    for (const auto& [key, child] : entry.children) {
      text_bytes_ += key.size();
      count_against_limits(child, depth + 1);
    }
  }

  std::optional<Translations> document_;
  std::vector<OpenContainer> open_;
  std::map<YAML::anchor_t, Translations> anchors_;
  YAML::Mark mark_;
  std::size_t entries_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace validates::detail
