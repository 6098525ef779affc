#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/redis/keys.hpp>
#include <validates/store/redis/lua_commit.hpp>
#include <validates/store/redis/lua_tables.hpp>
#include <validates/store/redis/message_pack.hpp>
#include <validates/store/redis/server.hpp>
#include <validates/store/redis/values.hpp>
#include <validates/store/schema_error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail::redis {

/// Each operation is a script of its own, since Redis sets up a script's functions on every run.
template <const char* const& Operation>
const char* script_for() {
  static const std::string source = std::string{lua_views} + Operation + lua_run;
  return source.c_str();
}

/// Lua's `false` stands for null.
inline void pack_value(MessagePack& out, const Value& value) {
  if (is_null(value)) {
    out.flag(false);
  } else {
    out.text(encoded(value));
  }
}

inline void pack_names(MessagePack& out, const Table& table,
                       const std::vector<std::size_t>& columns) {
  out.list(columns, [&](std::size_t column) { out.text(table.columns.at(column).name); });
}

/// The indexes come first, so that a script can unpack them alone.
inline std::string definition_of(const Table& table) {
  MessagePack out;
  out.list(table.indexes, [&](const Index& index) {
    pack_names(out.map(4).text("columns"), table, index.columns);
    out.text("unique").flag(index.unique).text("ignore_case").flag(index.ignore_case);
    out.text("filters").list(index.filters, [&](const Filter& filter) {
      out.map(2).text("column").text(table.columns.at(filter.column).name);
      pack_value(out.text("equals"), filter.equals);
    });
  });
  out.list(table.columns, [&](const Column& column) {
    out.map(3).text("name").text(column.name).text("type").text(name_of(column.type));
    out.text("nullable").flag(column.nullable);
  });
  pack_names(out, table, table.primary_key);
  return out.take();
}

/// A reading of the clock is a list that holds its offset.
inline void pack_operand(MessagePack& out, const Operand& operand) {
  if (const Now* const now = std::get_if<Now>(&operand)) {
    out.array(1).text(encoded(offset_of(*now).count()));
  } else {
    pack_value(out, std::get<Value>(operand));
  }
}

/// Null if the step leaves the column alone.
inline const Operand* assigned(const Step& step, std::size_t column) {
  const auto found = std::ranges::find(step.assignments.rbegin(), step.assignments.rend(), column,
                                       &Assignment::column);
  return found == step.assignments.rend() ? nullptr : &found->operand;
}

/// The key, or the names of its columns if an insert takes a part of it from the clock.
inline void pack_key(MessagePack& out, const Step& step) {
  if (step.action != Action::insert) {
    out.text(joined(step.key));
    return;
  }
  Row key;
  for (const std::size_t column : step.table->primary_key) {
    const Value* const value = std::get_if<Value>(assigned(step, column));
    if (!value) {
      pack_names(out, *step.table, step.table->primary_key);
      return;
    }
    key.push_back(*value);
  }
  out.text(joined(key));
}

/// Whether the step can change the row's entries in the indexes of its view.
inline bool reindexes(const Step& step) {
  if (step.action != Action::update) return true;
  const auto changes = [&](std::size_t column) { return assigned(step, column) != nullptr; };
  return std::ranges::any_of(step.table->indexes, [&](const Index& index) {
    return std::ranges::any_of(index.columns, changes) ||
           std::ranges::any_of(index.filters, changes, &Filter::column);
  });
}

/// Whether the step leaves a null in a column of its view that takes none.
inline bool lacks_a_value(const Step& step) {
  for (std::size_t column = 0; column < step.table->columns.size(); ++column) {
    if (step.table->columns[column].nullable) continue;
    const Operand* const operand = assigned(step, column);
    const Value* const value = std::get_if<Value>(operand);
    if (operand ? value && is_null(*value) : step.action == Action::insert) return true;
  }
  return false;
}

/// Spells one run of a script. Each view takes three keys and two arguments, and the operation's
/// own arguments follow those of the views.
class Request {
 public:
  Request(std::string_view key_prefix, const char* script, Effect effect = Effect::harmless)
      : key_prefix_{key_prefix}, call_{script, {}, {}, effect} {}

  /// Returns the view's number, which counts from 1.
  std::size_t view(const Table& table) {
    const auto at = static_cast<std::size_t>(std::ranges::find(views_, &table) - views_.begin());
    if (at == views_.size()) declare(table);
    return at + 1;
  }

  void word(std::string text) { words_.push_back(std::move(text)); }
  void number(std::size_t count) { word(fmt::to_string(count)); }

  /// The view whose rows are to be returned, and the names of its columns.
  void rows_of(const Table& table) {
    view(table);
    MessagePack out;
    word(out.list(table.columns, [&](const Column& column) { out.text(column.name); }).take());
  }

  /// As `apply` in the script takes it.
  void step(const Step& given) {
    const std::vector<Column>& columns = given.table->columns;
    MessagePack out;
    out.number(view(*given.table)).number(static_cast<std::size_t>(given.action));
    pack_key(out, given);
    out.flag(reindexes(given)).flag(lacks_a_value(given)).map(given.assignments.size());
    for (const auto& [column, operand] : given.assignments) {
      pack_operand(out.text(columns.at(column).name), operand);
    }
    out.list(given.conditions, [&](const Condition& condition) {
      out.array(3).text(columns.at(condition.column).name);
      pack_operand(out.number(static_cast<std::size_t>(condition.relation)), condition.operand);
    });
    word(out.take());
  }

  [[nodiscard]] ScriptCall call() && {
    std::ranges::move(words_, std::back_inserter(call_.arguments));
    return std::move(call_);
  }

 private:
  void declare(const Table& table) {
    const std::string stem = fmt::format("{}table:{}:{}", key_prefix_, key_segment(table.schema),
                                         key_segment(table.name));
    views_.push_back(&table);
    call_.keys.insert(call_.keys.end(), {stem, stem + ":rows", stem + ":entries"});
    call_.arguments.push_back(table.name);
    call_.arguments.push_back(definition_of(table));
  }

  std::string_view key_prefix_;
  ScriptCall call_;
  std::vector<const Table*> views_;
  std::vector<std::string> words_;
};

}  // namespace validates::store::detail::redis
