#pragma once

#include <validates/store/store.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace validates {

/// Passes every call on to another store. Derive from it, and override the calls that you want to
/// watch or change.
class ForwardingStore : public Store {
 public:
  /// `inner` must outlive this store. It may itself be a `ForwardingStore`, which is not copied.
  explicit ForwardingStore(std::derived_from<Store> auto& inner) : inner_{inner} {
    innermost_ = inner_.innermost_;
  }
  explicit ForwardingStore(std::unique_ptr<Store> inner) : ForwardingStore{*inner} {
    owned_ = std::move(inner);
  }

  void prepare(const store::Table& table, store::References references = {}) override {
    inner_.prepare(table, references);
  }

  [[nodiscard]] std::vector<store::Mismatch> verify(const store::Table& table,
                                                    store::References references = {}) override {
    return inner_.verify(table, references);
  }

  [[nodiscard]] std::string ddl(const store::Table& table,
                                store::References references = {}) const override {
    return inner_.ddl(table, references);
  }

  [[nodiscard]] std::vector<std::optional<store::Row>> read_many(
      const store::Table& table, std::span<const store::Row> keys,
      store::Deadline deadline = store::no_deadline) override {
    return inner_.read_many(table, keys, deadline);
  }

  [[nodiscard]] std::vector<store::Row> scan(
      const store::Table& table, const store::Range& range,
      store::Deadline deadline = store::no_deadline) override {
    return inner_.scan(table, range, deadline);
  }

  [[nodiscard]] store::ListResult list(const store::ListQuery& query,
                                       const store::RowVisitor& visit,
                                       store::Deadline deadline = store::no_deadline) override {
    return inner_.list(query, visit, deadline);
  }

  [[nodiscard]] store::WalkPage walk(const store::Table& table, const store::Row& position,
                                     std::size_t limit,
                                     store::Deadline deadline = store::no_deadline) override {
    return inner_.walk(table, position, limit, deadline);
  }

  [[nodiscard]] std::vector<store::Row> select(
      const store::Table& table, const std::string& sql,
      std::span<const store::SqlParameter> parameters,
      store::Deadline deadline = store::no_deadline) override {
    return inner_.select(table, sql, parameters, deadline);
  }

  [[nodiscard]] bool meets(const store::GroupLimit& limit,
                           store::Deadline deadline = store::no_deadline) override {
    return inner_.meets(limit, deadline);
  }

  [[nodiscard]] std::optional<store::Failure> commit(
      const store::Commit& commit, store::Deadline deadline = store::no_deadline) override {
    return inner_.commit(commit, deadline);
  }

  [[nodiscard]] std::int64_t next_key(const store::Table& table, std::size_t skipped,
                                      store::Deadline deadline = store::no_deadline) override {
    return inner_.next_key(table, skipped, deadline);
  }

  [[nodiscard]] Timestamp now(store::Deadline deadline = store::no_deadline) override {
    return inner_.now(deadline);
  }

  [[nodiscard]] store::StoreTraits traits() const override { return inner_.traits(); }

  [[nodiscard]] store::TableTraits traits_of(
      const store::Table& table, store::Deadline deadline = store::no_deadline) override {
    return inner_.traits_of(table, deadline);
  }

 private:
  std::unique_ptr<Store> owned_;
  Store& inner_;
};

}  // namespace validates
