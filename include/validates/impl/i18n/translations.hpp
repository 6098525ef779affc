#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace validates::detail {

/// Holds what a locale file has below one key: a text, a link to another key, further keys, a list,
/// or nothing.
struct Translations {
  enum class Kind { nothing, text, link, keys, list };

  Kind kind = Kind::nothing;
  int line = 0;
  /// For a text, this is the text itself. For a link, it is the dotted key that the link refers to.
  std::string text{};
  std::map<std::string, Translations, std::less<>> children{};

  [[nodiscard]] const Translations* child(std::string_view key) const {
    const auto found = children.find(key);
    return found == children.end() || found->second.kind == Kind::nothing ? nullptr
                                                                          : &found->second;
  }

  /// Returns the entry at a dotted key such as `errors.messages.blank`, following links. Returns
  /// null if there is no such entry, or if the links form a cycle.
  [[nodiscard]] const Translations* find(std::string_view dotted, int links_left = 8) const {
    const Translations* entry = this;
    for (bool more = true; more && entry;) {
      const std::size_t dot = dotted.find('.');
      entry = entry->child(dotted.substr(0, dot));
      more = dot != std::string_view::npos;
      dotted.remove_prefix(more ? dot + 1 : 0);
    }
    if (!entry || entry->kind != Kind::link) return entry;
    return links_left > 0 ? find(entry->text, links_left - 1) : nullptr;
  }

  /// Replaces the entries that `later` defines, and keeps all the others.
  void override_with(Translations later) {
    if (kind == Kind::keys && later.kind == Kind::keys) {
      for (auto& [key, entry] : later.children) children[key].override_with(std::move(entry));
    } else if (later.kind != Kind::nothing) {
      *this = std::move(later);
    }
  }
};

}  // namespace validates::detail
