#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/redis/keys.hpp>
#include <validates/store/redis/lua_commit.hpp>
#include <validates/store/redis/lua_tables.hpp>
#include <validates/store/redis/server.hpp>
#include <validates/store/redis/values.hpp>
#include <validates/store/schema_error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail::redis {

inline const char* store_script() {
  static const std::string source = std::string{lua_tables} + lua_commit;
  return source.c_str();
}

/// Spells one operation of the store's script, whose functions of the same names read it back.
class Request {
 public:
  Request(std::string_view key_prefix, std::string operation, Effect effect = Effect::harmless)
      : key_prefix_{key_prefix}, call_{store_script(), {}, {std::move(operation)}, effect} {}

  void number(std::size_t count) { word(fmt::to_string(count)); }
  void flag(bool set) { word(set ? "1" : "0"); }

  /// Of a key or a bound. A null becomes a key that no row has.
  void values(const Row& row) {
    if (std::ranges::any_of(row, is_null)) {
      number(0);
    } else {
      list(row, [&](const Value& each) { word(encoded(each)); });
    }
  }

  void view(const Table& table) {
    word(table.name);
    number(declare_keys(table));
    list(table.columns, [&](const Column& column) {
      word(column.name);
      word(std::string{name_of(column.type)});
      flag(column.nullable);
    });
    names(table, table.primary_key);
    list(table.indexes, [&](const Index& each) { index(table, each); });
  }

  void views(const std::vector<const Table*>& tables) {
    list(tables, [&](const Table* table) { view(*table); });
  }

  void steps(const std::vector<Step>& all) {
    std::vector<const Table*> tables;
    for (const Step& each : all) {
      if (std::ranges::count(tables, each.table) == 0) tables.push_back(each.table);
    }
    views(tables);
    list(all, [&](const Step& each) {
      number(static_cast<std::size_t>(std::ranges::find(tables, each.table) - tables.begin()) + 1);
      step(each);
    });
  }

  [[nodiscard]] ScriptCall call() && { return std::move(call_); }

 private:
  void word(std::string text) { call_.arguments.push_back(std::move(text)); }

  template <class Item, class Write>
  void list(const std::vector<Item>& items, const Write& write) {
    number(items.size());
    for (const Item& item : items) write(item);
  }

  void value(const Value& given) {
    flag(!is_null(given));
    if (!is_null(given)) word(encoded(given));
  }

  void names(const Table& table, const std::vector<std::size_t>& columns) {
    list(columns, [&](std::size_t column) { word(table.columns.at(column).name); });
  }

  void index(const Table& table, const Index& given) {
    names(table, given.columns);
    flag(given.unique);
    flag(given.ignore_case);
    list(given.filters, [&](const Filter& filter) {
      word(table.columns.at(filter.column).name);
      value(filter.equals);
    });
  }

  void operand(const Operand& given) {
    const Now* const now = std::get_if<Now>(&given);
    flag(now != nullptr);
    if (now) {
      value(offset_of(*now).count());
    } else {
      value(std::get<Value>(given));
    }
  }

  void step(const Step& given) {
    const std::vector<Column>& columns = given.table->columns;
    number(static_cast<std::size_t>(given.action));
    values(given.key);
    list(given.conditions, [&](const Condition& condition) {
      word(columns.at(condition.column).name);
      number(static_cast<std::size_t>(condition.relation));
      operand(condition.operand);
    });
    list(given.assignments, [&](const Assignment& assignment) {
      word(columns.at(assignment.column).name);
      operand(assignment.operand);
    });
  }

  /// Where the table's three keys start in Lua's `KEYS`, which counts from 1.
  std::size_t declare_keys(const Table& table) {
    const std::string stem = fmt::format("{}table:{}:{}", key_prefix_, key_segment(table.schema),
                                         key_segment(table.name));
    std::vector<std::string>& keys = call_.keys;
    const auto at = static_cast<std::size_t>(std::ranges::find(keys, stem) - keys.begin());
    if (at == keys.size()) keys.insert(keys.end(), {stem, stem + ":rows", stem + ":entries"});
    return at + 1;
  }

  std::string_view key_prefix_;
  ScriptCall call_;
};

}  // namespace validates::store::detail::redis
