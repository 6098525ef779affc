#pragma once

#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>
#include <sqlite3.h>

#include <string>

namespace validates::store::detail::sqlite {

/// Returns why a commit that writes to these databases could reach one file and not another, or an
/// empty text if it is atomic. SQLite ties files together with a super-journal, which it keeps
/// beside the main file and uses only for files that have a synced rollback journal.
inline std::string why_not_atomic(Session& session, sqlite3* connection, const Terms& schemas) {
  const auto is_file = [&](const std::string& schema) {
    const char* name = sqlite3_db_filename(connection, schema.c_str());
    return name != nullptr && *name != '\0';
  };
  Terms files;
  for (const std::string& schema : schemas) {
    if (is_file(schema)) files.push_back(schema);
  }
  if (files.size() < 2) return "";

  const auto because = [&](const std::string& cause) {
    return fmt::format("a commit over the attached databases '{}' cannot be atomic, since {}",
                       join_terms(files, "' and '"), cause);
  };
  if (!is_file("main")) return because("the main database is not a file");
  for (const std::string& schema : files) {
    const std::string pragma = "PRAGMA " + identifier(schema);
    const std::string mode = select_texts(session, pragma + ".journal_mode", {}, 1).at(0).at(0);
    if (mode != "delete" && mode != "truncate" && mode != "persist") {
      return because(
          fmt::format("'{}' has the journal mode {}", schema, mode == "wal" ? "WAL" : mode));
    }
    if (session.select({pragma + ".synchronous"}, {"catalogue", {{"level"}}}).at(0) == Row{0})
      return because(fmt::format("'{}' has synchronous off", schema));
  }
  return "";
}

}  // namespace validates::store::detail::sqlite
