#pragma once

#include <validates/detail/core/free_form_json.hpp>
#include <validates/detail/write/value_conversion.hpp>
#include <validates/store/column_form.hpp>

#include <chrono>
#include <concepts>
#include <optional>
#include <ratio>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

// The two ways in which a member is stored: as a plain value, or as JSON.
namespace validates::detail {

/// Returns the form of a column that holds a `T`, if its type alone does not say what it holds.
template <class T>
constexpr std::optional<store::ColumnForm> form_of() {
  using Kind = store::ColumnForm::Kind;
  if constexpr (HasCodec<T>) {
    return form_of<CodecColumnType<T>>();
  } else if constexpr (Optional<T>) {
    return form_of<ContentOf<T>>();
  } else if constexpr (AnyFixedDecimal<T>) {
    return store::ColumnForm{.kind = Kind::decimal, .scale = T::places};
  } else if constexpr (Duration<T>) {
    using Tick = typename T::period;
    if constexpr (Integer<typename T::rep> && std::nano::den % Tick::den == 0 &&
                  Tick::num <= std::nano::den)
      return store::ColumnForm{.kind = Kind::duration,
                               .scale = std::nano::den / Tick::den * Tick::num};
  }
  return std::nullopt;
}

/// Converts a member to and from its column. `JsonColumn` has the same members.
template <class T>
struct PlainColumn {
  static constexpr store::Type type = column_type<T>();
  static constexpr std::optional<store::ColumnForm> form = form_of<T>();
  static constexpr bool is_coded = HasCodec<T> || HasCodec<Unwrapped<T>>;
  static constexpr bool is_lossless = round_trips_losslessly<T>();

  static store::Value to_value(const T& member) { return encode(member); }
  static T from_value(auto&& value) { return decode<T>(std::forward<decltype(value)>(value)); }
};

/// detail/json/stored_json.hpp defines this, so that only the files that need JSON compile it.
template <class T>
struct StoredJson;

template <class T>
concept CanStoreJson = requires { sizeof(StoredJson<T>); };

/// Returns what a `T` is as the item of a JSON array.
template <class T>
constexpr store::ColumnForm::Items kind_of_item() {
  using enum store::ColumnForm::Items;
  if constexpr (HasCodec<T>) {
    return kind_of_item<CodecColumnType<T>>();
  } else if constexpr (Nullable<T>) {
    return kind_of_item<ContentOf<T>>();
  } else if constexpr (Duration<T>) {
    return kind_of_item<typename T::rep>();
  } else if constexpr (SystemTime<T> || CalendarDate<T>) {
    if (column_type<T>() == store::Type::date) return date;
    // An array of timestamps would round a finer time.
    return column_type<T>() == store::Type::timestamp ? timestamp : other;
  } else {
    if (std::same_as<T, bool>) return boolean;
    if (std::same_as<T, float>) return short_real;
    if (Number<T>) return Integer<T> ? integer : real;
    if (AnyFixedDecimal<T>) return decimal;
    return Text<T> || std::is_enum_v<T> ? text : other;
  }
}

template <class T>
constexpr store::ColumnForm::Items items_of() {
  if constexpr (HasCodec<T>) {
    return items_of<CodecColumnType<T>>();
  } else if constexpr (Nullable<T>) {
    return items_of<ContentOf<T>>();
  } else if constexpr (Container<T> && !Map<T> && !FreeFormJson<T> &&
                       !boost::hana::Struct<T>::value) {
    return kind_of_item<ItemOf<T>>();
  } else {
    return store::ColumnForm::Items::no_array;
  }
}

template <class T>
struct JsonColumn {
  static constexpr store::Type type = store::Type::text;
  static constexpr std::optional form{
      store::ColumnForm{.kind = store::ColumnForm::Kind::json, .items = items_of<T>()}};
  static constexpr bool is_coded = true;
  /// Another writer's value may have keys that the member lacks.
  static constexpr bool is_lossless = false;

  static store::Value to_value(const T& member) {
    std::optional<std::string> text;
    if constexpr (CanStoreJson<T>) text = StoredJson<T>::write(member);
    return text ? store::Value{std::move(*text)} : store::Value{};
  }
  /// Returns the value to store in place of `stored`, which is null for a new row.
  static store::Value to_stored_value(const T& member, const store::Value& stored) {
    std::optional<std::string> text;
    if constexpr (CanStoreJson<T>)
      text = StoredJson<T>::write_over(member, std::get_if<std::string>(&stored));
    return text ? store::Value{std::move(*text)} : store::Value{};
  }
  static T from_value(const store::Value& value) {
    if constexpr (CanStoreJson<T>) {
      return store::is_null(value) ? StoredJson<T>::read("null")
                                   : StoredJson<T>::read(held_as<std::string>(value));
    } else {
      return {};  // `check_storable_model` has refused to compile.
    }
  }
};

}  // namespace validates::detail
