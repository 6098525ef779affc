#pragma once

#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/guarded_reads.hpp>
#include <validates/detail/write/listing/list_lookup.hpp>
#include <validates/detail/write/staging.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/rules/reading.hpp>
#include <validates/rules/writing.hpp>

#include <optional>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <vector>

// This header defines the functions of `Reader` and `Writer`. A rule that calls them may come
// before the declarations of the models that it reads, so only their bodies may ask for those.
namespace validates {
namespace detail {

template <class T>
const T* if_given(const T& value) {
  return &value;
}

template <class T>
const T* if_given(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

/// Returns the key that these parts make up, or nothing if no record can have it.
template <class M, auto... Members, class... Parts>
std::optional<KeyOf<M>> key_from(PrimaryKey<Members...> /*key*/, const Parts&... parts) {
  if constexpr (!requires {
                  requires sizeof...(Members) == sizeof...(Parts);
                  requires(ListValueFor<std::remove_cvref_t<decltype(*if_given(parts))>,
                                        TypeOf<Members>> &&
                           ...);
                }) {
    static_assert(
        dependent_false<M>,
        "validates: these values do not match the model's primary key in number and type");
    return std::nullopt;
  } else {
    if (((if_given(parts) == nullptr) || ...)) return std::nullopt;
    try {
      return KeyOf<M>{to_list_value<Members>(*if_given(parts))...};
    } catch (const std::range_error&) {
      return std::nullopt;
    }
  }
}

template <class M, auto... Members, class... Parts>
std::optional<KeyOf<M>> key_from(PrimaryKey<Members...> key, const std::tuple<Parts...>& parts) {
  return std::apply([key](const auto&... each) { return key_from<M>(key, each...); }, parts);
}

template <class M>
std::optional<KeyOf<M>> key_from_parts(const auto&... parts) {
  return key_from<M>(FirstDeclared<M, KeyTraits>{}, parts...);
}

template <auto Member, auto... More>
IndexLookup lookup_in(const TableAccess& table, const auto&... values) {
  return ListLookup<OwnerOf<Member>, Member, More...>::of(table.mapping, values...);
}

}  // namespace detail

template <class... Models>
template <class M>
detail::TableAccess Reader<Models...>::table() const {
  static_assert(detail::OneOfTypes<M, Models...>,
                "validates: this rule does not name that model; add it to reading<...> or "
                "writing<...>, and to the Reader or Writer");
  return access_->of_model(detail::type_key<M>);
}

template <class... Models>
template <class M, class... Key>
std::optional<M> Reader<Models...>::find(const Key&... key) const {
  const detail::TableAccess records = table<M>();
  const std::optional<detail::KeyOf<M>> whole = detail::key_from_parts<M>(key...);
  if (!whole) return std::nullopt;
  return detail::record_with_key<M>(records, detail::key_row<M>(*whole, records.mapping));
}

template <class... Models>
template <auto Member, auto... More, class... Values>
std::optional<detail::OwnerOf<Member>> Reader<Models...>::find_by(const Values&... values) const {
  using M = detail::OwnerOf<Member>;
  return detail::listed_record<M>(table<M>(), detail::unique_lookup<M, Member, More...>(values...));
}

template <class... Models>
template <auto Member, auto... More, class... Values>
std::vector<detail::OwnerOf<Member>> Reader<Models...>::list(const Values&... values) const {
  using M = detail::OwnerOf<Member>;
  const detail::TableAccess records = table<M>();
  return detail::listed_records<M>(records, detail::lookup_in<Member, More...>(records, values...));
}

template <class... Models>
template <auto Member, auto... More, class... Values>
std::optional<detail::OwnerOf<Member>> Reader<Models...>::first(const Values&... values) const {
  using M = detail::OwnerOf<Member>;
  const detail::TableAccess records = table<M>();
  return detail::listed_record<M>(records, detail::lookup_in<Member, More...>(records, values...),
                                  detail::Extent::first);
}

template <class... Models>
template <auto Member, auto... More, class... Values>
std::optional<detail::OwnerOf<Member>> Reader<Models...>::last(const Values&... values) const {
  using M = detail::OwnerOf<Member>;
  const detail::TableAccess records = table<M>();
  return detail::listed_record<M>(records, detail::lookup_in<Member, More...>(records, values...),
                                  detail::Extent::last);
}

template <class... Models>
template <class M, class Inputs>
bool Writer<Models...>::insert(const M& record, const Inputs& inputs) {
  return detail::Staging<M, Inputs>{this->template table<M>(), "insert", inputs}.insert(record);
}

template <class... Models>
template <class M, class Key, class Change, class Inputs>
bool Writer<Models...>::modify(const Key& key, Change change, const Inputs& inputs) {
  detail::Staging<M, Inputs> staging{this->template table<M>(), "modify", inputs};
  const std::optional<detail::KeyOf<M>> whole = detail::key_from_parts<M>(key);
  return whole ? staging.modify(*whole, change) : staging.refuse_as_not_found();
}

template <class... Models>
template <class M, class... Key>
bool Writer<Models...>::erase(const Key&... key) {
  const detail::NoInputs no_inputs;
  detail::Staging<M, detail::NoInputs> staging{this->template table<M>(), "erase", no_inputs};
  const std::optional<detail::KeyOf<M>> whole = detail::key_from_parts<M>(key...);
  return whole ? staging.erase(*whole) : staging.refuse_as_not_found();
}

}  // namespace validates
