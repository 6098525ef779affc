#pragma once

#include <validates/impl/store/postgres/request.hpp>
#include <validates/impl/store/sql/session.hpp>

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Says how a statement was prepared. A pooler may rename those of the protocol and know nothing of
/// those of SQL, so a name serves only the way that made it.
enum class PreparedBy : std::uint8_t { sql, protocol };

/// Tracks the names of one connection's prepared statements. Behind a pooler, other clients prepare
/// statements in the same server session, so every name has a random part and is used only once.
class PreparedNames {
 public:
  explicit PreparedNames(bool enabled) : enabled_{enabled} {}

  /// Returns whether the statement is of a kind that should be prepared.
  [[nodiscard]] bool should_prepare(const Statement& statement) const {
    const auto starts_with = [&](const char* word) { return statement.text.starts_with(word); };
    return enabled_ && statement.worth_preparing &&
           (starts_with("SELECT") || starts_with("WITH") || starts_with("INSERT") ||
            starts_with("UPDATE") || starts_with("DELETE"));
  }

  /// Returns the name under which the text is prepared, or null.
  [[nodiscard]] const std::string* find(PreparedBy way, const std::string& text) const {
    const auto known = names_.find(text);
    if (known == names_.end()) return nullptr;
    const std::string& name = known->second[static_cast<std::size_t>(way)];
    return name.empty() ? nullptr : &name;
  }

  const std::string& add(PreparedBy way, const std::string& text) {
    return names_[text][static_cast<std::size_t>(way)] = prefix_ + std::to_string(++count_);
  }

  /// Forgets a statement that the server did not get to prepare.
  void remove(PreparedBy way, const std::string& text) {
    names_[text][static_cast<std::size_t>(way)].clear();
  }

  /// Marks a statement for deallocation, so that its next use prepares it afresh.
  void retire(const std::string& text) {
    if (const auto entry = names_.extract(text)) add_retired(entry.mapped());
  }

  void retire_all() {
    for (const auto& [text, names] : names_) add_retired(names);
    names_.clear();
  }

  /// Returns the statements that free what was retired. Once there are too many names, all are
  /// retired.
  [[nodiscard]] std::vector<Statement> take_deallocations() {
    if (names_.size() > max_prepared) retire_all();
    std::vector<Statement> statements;
    for (const std::string& name : std::exchange(retired_, {}))
      append_statement(statements, "DEALLOCATE " + name);
    return statements;
  }

  /// Stops preparing statements, because the server session does not keep them.
  void disable() {
    enabled_ = false;
    names_.clear();
    retired_.clear();
  }

 private:
  static constexpr std::size_t max_prepared = 512;

  /// This has a name for each `PreparedBy`, which is empty if that way has not prepared the text.
  using Names = std::array<std::string, 2>;

  void add_retired(const Names& names) {
    for (const std::string& name : names) {
      if (!name.empty()) retired_.push_back(name);
    }
  }

  static std::string random_prefix() {
    std::random_device entropy;
    return fmt::format("validates_{:08x}{:08x}_", entropy(), entropy());
  }

  bool enabled_;
  std::string prefix_ = random_prefix();
  std::size_t count_ = 0;
  /// This maps a statement's text to its names.
  std::map<std::string, Names> names_;
  std::vector<std::string> retired_;
};

}  // namespace validates::store::detail::postgres
