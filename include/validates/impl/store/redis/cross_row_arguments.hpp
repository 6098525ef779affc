#pragma once

#include <validates/impl/store/group_semantics.hpp>
#include <validates/impl/store/redis/message_pack.hpp>
#include <validates/impl/store/redis/request.hpp>
#include <validates/impl/store/redis/table_views.hpp>
#include <validates/impl/store/redis/value_encoding.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <string>
#include <vector>

// These functions pack references, limits and guards as the scripts take them.
namespace validates::store::detail::redis {

inline void pack_reference(MessagePack& out, const Reference& reference) {
  const Table& child = *reference.child;
  std::size_t index = 0;
  const Index wanted{reference.columns};
  while (child.indexes.at(index) != wanted) ++index;
  out.map(4).text("parent").text(table_key(reference.parent));
  out.text("on_erase").text(name_of(reference.on_erase)).text("index").number(index + 1);
  pack_names(out.text("columns"), child, reference.columns);
}

/// Packs those of the references whose child is this view.
inline std::string packed_references(const Table& child, References references) {
  std::size_t count = 0;
  for (const Reference* reference : references) count += reference->child == &child ? 1U : 0U;
  if (count == 0) return "";
  MessagePack out;
  out.array(count);
  for (const Reference* reference : references) {
    if (reference->child == &child) pack_reference(out, *reference);
  }
  return out.take();
}

inline void pack_limit(MessagePack& out, const GroupLimit& limit, std::size_t view_number) {
  const Table& table = *limit.table;
  const WideSum start = starting_total(limit);
  out.map(limit.summed.has_value() || limit.overlap.has_value() ? 9 : 8);
  out.text("view").number(view_number).text("at_most").flag(limit.at_most);
  out.text("high").text(Digits{start.high}).text("low").text(Digits{start.low});
  out.text("scope").text(encoded_key(limit.scope));
  out.text("excluded_key").text(encoded_key(limit.excluded_key));
  pack_filters(out.text("excluded"), table, limit.excluded);

  const auto pack_ends = [&](std::size_t index, const Value& after) {
    out.map(3).text("index").number(index + 1);
    out.text("width").number(table.indexes[index].columns.size()).text("after");
    if (is_null(after)) {
      out.flag(false);
    } else {
      // The byte 255 sorts after every entry that has this end.
      out.text(
          encoded_key({after}).append(limit.overlap && limit.overlap->includes_end ? "" : "\xFF"));
    }
  };
  const auto& overlap = limit.overlap;
  out.text("ranges").array(overlap && overlap->open_ended_index ? 2 : 1);
  pack_ends(limit.index, overlap ? overlap->from : Value{});
  if (overlap) {
    if (overlap->open_ended_index) pack_ends(*overlap->open_ended_index, Value{});
    out.text("overlap").map(5).text("includes_end").flag(overlap->includes_end);
    out.text("start").text(table.columns[overlap->start_column].name);
    out.text("finish").text(table.columns[overlap->end_column].name);
    pack_value(out.text("from"), overlap->from);
    pack_value(out.text("to"), overlap->to);
  } else if (limit.summed) {
    out.text("summed").text(table.columns[*limit.summed].name);
  }
}

/// Adds the argument that precedes the steps in the general commit script.
inline void add_rules(Request& request, const Commit& commit) {
  MessagePack out;
  out.list(commit.references, [&](const Reference* reference) {
    pack_reference(out.array(2).number(request.add_view(*reference->child)), *reference);
  });
  out.list(commit.limits, [&](const GroupLimit& limit) {
    pack_limit(out, limit, request.add_view(*limit.table));
  });
  out.list(commit.guards, [&](const ListGuard& guard) {
    const ListQuery& query = guard.query;
    out.array(3).number(request.add_view(*query.table));
    pack_range(out, *query.table, {query.index, query.prefix, {}, {}, query.limit + 1},
               query.descending);
    out.list(guard.version, [&](const Value& value) { pack_value(out, value); });
  });
  request.add_argument(out.flag(makes_room(commit)).take());
}

}  // namespace validates::store::detail::redis
