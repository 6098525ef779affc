#pragma once

#include <validates/impl/store/sql/ddl.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sqlite/nullifying_triggers.hpp>

#include <fmt/format.h>

#include <string>

// A table that does not exist can have no trigger, so one table of a cycle is created before the
// trigger for its reference can be. That table gets a placeholder: a trigger that keeps it empty,
// and whose name shows that the library may still complete the reference.
namespace validates::store::detail::sqlite {

inline std::string placeholder_name(const Reference& reference) {
  return trigger_name("awaits_parent", reference);
}

inline bool has_placeholder(Session& session, const Reference& reference) {
  return nullifies_in_part(reference) &&
         session.is_name_taken(*reference.child, placeholder_name(reference));
}

/// Renaming a table leaves the names of its triggers behind, so the new one gets a name that is not
/// in use.
inline void replace_placeholder(Session& session, const Reference& reference) {
  const Table& child = *reference.child;
  std::string name = trigger_name("nullify", reference);
  while (session.is_name_taken(child, name)) name += '_';
  session.execute({"DROP TRIGGER " + qualified(child.schema, placeholder_name(reference))});
  session.execute({fmt::format("CREATE TRIGGER {}{}", qualified(child.schema, name),
                               trigger_definition(reference))});
}

/// Creates the table unless it exists, and replaces each placeholder whose parent exists by its
/// trigger. The caller holds the write lock.
inline void create_with_triggers(Session& session, const Table& table, References references) {
  const bool is_new = create_if_missing(session, table, references);
  for (const Reference* reference : references) {
    if (is_new && nullifies_in_part(*reference) && is_same_table(*reference->child, table)) {
      session.execute({fmt::format(
          "CREATE TRIGGER IF NOT EXISTS {} BEFORE INSERT ON {} BEGIN SELECT RAISE(ABORT, 'the "
          "table awaits its parent''s table'); END",
          qualified(table.schema, placeholder_name(*reference)), identifier(table.name))});
    }
    if (has_placeholder(session, *reference) && session.inspect(reference->parent))
      replace_placeholder(session, *reference);
  }
}

}  // namespace validates::store::detail::sqlite
