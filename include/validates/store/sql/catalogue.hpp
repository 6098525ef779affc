#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// A table as the database's catalogue describes it.
namespace validates::store::detail {

struct StoredColumn {
  std::string name{};
  /// The type in SQL's words, such as "character varying(40)".
  std::string declared{};
  bool nullable = false;
  bool has_default = false;
  /// Its text folds by the rules of a language, and not by those of ASCII.
  bool has_locale = false;
  /// Assigning the value that was read could fail, round it, or fire a trigger.
  bool minds_rewriting = false;
  /// Of an enumerated type.
  std::vector<std::string> labels{};
};

/// How an index ignores case, and so how a lookup must ask.
enum class Folding : std::uint8_t { none, lower, lower_by_locale, nocase, by_type };

struct IndexTerm {
  /// Empty for an expression that is not understood.
  std::string column{};
  Folding folding = Folding::none;
};

/// A unique one.
struct StoredIndex {
  std::string name{};
  bool primary = false;
  std::vector<IndexTerm> terms{};
  /// The SQL after WHERE.
  std::string predicate{};
  /// How the database refers to it when it refuses a row.
  std::string told_as{};
};

struct StoredTable {
  std::vector<StoredColumn> columns{};
  std::vector<StoredIndex> indexes{};
  /// Or may have, as a partitioned table does. One could skip an insert without an error.
  bool has_triggers = false;
  /// That rewrite statements.
  bool has_rules = false;
  /// Its own ON CONFLICT clause would replace a rival row or ignore the new one.
  bool resolves_conflicts = false;
};

}  // namespace validates::store::detail
