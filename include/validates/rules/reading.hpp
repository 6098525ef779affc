#pragma once

#include <validates/core/report.hpp>
#include <validates/core/rule.hpp>

#include <optional>
#include <type_traits>
#include <vector>

namespace validates {
namespace detail {

struct TableAccess;

}  // namespace detail

/// Shows a rule the stored records of these models, as they are before the write that it judges and
/// after the batch's earlier writes. The write commits only if every answer is still true. A reader
/// is valid only during the call that receives it.
///
/// <validates/write/repositories.hpp> defines its functions.
template <class... Models>
class Reader {
 public:
  explicit Reader(const detail::TableAccess& access) : access_{&access} {}

  /// A function that reads fewer models can take a reader of more.
  template <class... More>
    requires(detail::OneOfTypes<Models, More...> && ...)
  Reader(const Reader<More...>& wider) : access_{wider.access_} {}

  /// Takes the parts of the primary key, or a tuple of them. An empty optional finds nothing.
  template <class M, class... Key>
  [[nodiscard]] std::optional<M> find(const Key&... key) const;

  /// Does what `Repository::find_by` does.
  template <auto Member, auto... More, class... Values>
  [[nodiscard]] std::optional<detail::OwnerOf<Member>> find_by(const Values&... values) const;

  /// Does what `Batch::list` does.
  template <auto Member, auto... More, class... Values>
  [[nodiscard]] std::vector<detail::OwnerOf<Member>> list(const Values&... values) const;

  /// These return one end of what `list` selects, however many records that has.
  template <auto Member, auto... More, class... Values>
  [[nodiscard]] std::optional<detail::OwnerOf<Member>> first(const Values&... values) const;
  template <auto Member, auto... More, class... Values>
  [[nodiscard]] std::optional<detail::OwnerOf<Member>> last(const Values&... values) const;

 protected:
  /// Returns the table of a model that the rule has named.
  template <class M>
  [[nodiscard]] detail::TableAccess table() const;

 private:
  template <class...>
  friend class Reader;

  const detail::TableAccess* access_;
};

namespace detail {

template <class Inputs>
inline constexpr bool is_reader = false;
template <class... Models>
inline constexpr bool is_reader<Reader<Models...>> = true;

/// Collects the errors of a `ReadingPass`, and leads its rules to the store.
struct ReadingReport : Report {
  explicit ReadingReport(const TableAccess& table) : access{table} {}

  const TableAccess& access;
};

template <class Models, class... Rules>
struct Reading;

template <class... Models, class... Rules>
struct Reading<TypeList<Models...>, Rules...> : Combination<Rules...> {
  template <class... Chosen>
  constexpr Reading<TypeList<Models...>, Rules..., Chosen...> operator()(
      const Chosen&... /*rules*/) const {
    return {};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "reading",
            .params = named_models<Models...>,
            .rules = descriptions<At, Rules...>,
            .identity = spans_rows};
  }

  template <class AnyScope>
  static constexpr void check([[maybe_unused]] const auto& value,
                              [[maybe_unused]] const AnyScope& scope) {
    if constexpr (IsReadingPass<typename AnyScope::Active>) {
      using Own = std::remove_cvref_t<decltype(*scope.given_inputs)>;
      const Reader<Models...> reader{scope.sink->access};
      const InputsWithParent<Reader<Models...>, Own> inputs{reader, *scope.given_inputs};
      run_all<Rules...>(value, scope.with_inputs(inputs));
    }
  }
};

}  // namespace detail

namespace is {

/// Gives the rules in parentheses a `Reader<Models...>`, which a predicate takes after its value.
/// Only a write runs them, once the record's own rules have passed. They judge an erase only under
/// `on<"erase">`.
template <class... Models>
inline constexpr detail::Reading<detail::TypeList<Models...>> reading{};

}  // namespace is
}  // namespace validates
