#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/postgres/connection.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/sql/ddl.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <string>

// PostgreSQL cannot refer to a table that does not exist, so one table of a cycle is created before
// its foreign key can be. That table gets a placeholder: a CHECK that keeps it empty, and whose
// name shows that the library may still add the key.
namespace validates::store::detail::postgres {

/// Throws if a server of this version cannot hold one of the references.
inline void require_supported_references(int server_version, References references) {
  constexpr int first_with_column_lists = 15'00'00;
  if (server_version >= first_with_column_lists) return;
  for (const Reference* reference : references) {
    if (!nullifies_in_part(*reference)) continue;
    throw schema_error(
        *reference->child,
        fmt::format("nullifying only a part of the reference from {} needs PostgreSQL 15 or later",
                    column_names(*reference->child, reference->columns)));
  }
}

inline std::string placeholder_name(const Reference& reference) {
  const std::string subject =
      column_names(*reference.child, reference.columns) + reference.parent.name;
  return fmt::format("validates_awaits_parent_{:016x}",
                     static_cast<std::uint64_t>(lock_id(subject)));
}

inline bool has_placeholder(Connection& session, const Reference& reference) {
  const Statement query = with_text_parameters(
      "SELECT '' FROM pg_constraint WHERE conrelid = to_regclass($1) AND conname = $2",
      {table_name(*reference.child), placeholder_name(reference)});
  return !session.select(query, one_column("catalogue", "text", Type::text, true)).empty();
}

/// Creates the table unless it exists, and replaces each placeholder whose parent exists by its
/// foreign key. The caller holds the `table_creation_lock`.
inline void create_with_foreign_keys(Connection& session, const Table& table,
                                     References references) {
  const bool is_new = create_if_missing(session, table, references);
  for (const Reference* reference : references) {
    const std::string child = table_name(*reference->child);
    const std::string name = placeholder_name(*reference);
    if (is_new && is_same_table(*reference->child, table) && !has_placeholder(session, *reference))
      session.execute({fmt::format("ALTER TABLE {} ADD CONSTRAINT {} CHECK (false)", child, name)});
    if (!has_placeholder(session, *reference) || !session.inspect(reference->parent)) continue;
    session.execute({fmt::format("ALTER TABLE {} DROP CONSTRAINT {}", child, name)});
    session.execute({add_foreign_key(*reference, session.dialect())});
  }
}

}  // namespace validates::store::detail::postgres
