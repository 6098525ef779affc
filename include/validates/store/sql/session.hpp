#pragma once

#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace validates::store::detail {

/// Where SQL databases spell things differently.
struct Dialect {
  std::string_view (*column_type)(Type);
  /// Of a value that is not null. An index's filter cannot take parameters.
  std::string (*literal)(Type, const Value&);
  /// Ends a SELECT whose rows must not change until the transaction ends.
  std::string_view row_lock;
};

struct Parameter {
  Type type;
  Value value;
};

/// Placeholders are `$1`, `$2`, ... in order of appearance.
struct Statement {
  std::string text{};
  std::vector<Parameter> parameters{};
};

/// One connection to an SQL database, used by one thread at a time. Faults throw `StoreError`.
class Session {
 public:
  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// The statement's result has the columns of `shape`.
  [[nodiscard]] virtual std::vector<Row> select(const Statement& statement, const Table& shape) = 0;

  /// False if a primary key or unique index refused it; the transaction then carries on.
  [[nodiscard]] virtual bool try_write(const Statement& statement) = 0;

  virtual void execute(const Statement& statement) = 0;

  [[nodiscard]] virtual Timestamp now() = 0;
};

}  // namespace validates::store::detail
