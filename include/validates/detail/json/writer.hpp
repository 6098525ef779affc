#pragma once

#include <validates/core/codec.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/json/members.hpp>
#include <validates/detail/json/serialization.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/detail/json/time_text.hpp>
#include <validates/detail/rules/same_value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace validates::detail {

/// A column holds at most this many levels of arrays and objects.
inline constexpr std::size_t max_stored_depth = 128;

/// Chooses the members and the names of a text in which equal values have equal texts.
enum class CanonicalForm : std::uint8_t {
  /// This has every stored member, under its name in a column.
  column,
  /// This has every stored member under its C++ name, as a receipt's fingerprint covers it.
  compared,
  /// This has the members that a client sees.
  shown,
  /// This has the members that a client both sees and sets.
  editable,
};

/// Appends values to JSON text. It throws for one that JSON cannot hold. With `Canonical`, it
/// writes one of the canonical forms, and otherwise a response.
template <bool Canonical>
class JsonWriter {
 public:
  std::string text;

  explicit JsonWriter(CanonicalForm form = CanonicalForm::column) : form_{form} {}

  /// Returns true if a canonical form has left out a stored member that does not have its default.
  [[nodiscard]] bool hides_value() const { return hides_value_; }

  template <class T>
  void write(const T& value) {
    constexpr Shape shape = shape_of<T>();
    if constexpr (shape == Shape::codec) {
      write(Codec<T>::to_column(value));
    } else if constexpr (shape == Shape::nullable) {
      value ? write(*value) : static_cast<void>(text.append("null"));
    } else if constexpr (shape == Shape::free_form) {
      write_free_form(value);
    } else if constexpr (shape == Shape::variant) {
      static_cast<void>(variant_tags<T>);
      visit([this](const auto& held) { this->write(held); }, value);
    } else if constexpr (shape < Shape::object) {
      write_scalar(value);
    } else {
      if (Canonical && ++depth_ > max_stored_depth)
        throw std::range_error{"it is nested more than 128 levels deep"};
      text += shape == Shape::array ? '[' : '{';
      write_parts(value);
      if (text.back() == ',') text.pop_back();
      text += shape == Shape::array ? ']' : '}';
      if (Canonical) --depth_;
    }
  }

 private:
  template <FreeFormJson T>
  void write_free_form(const T& value) {
    using enum nlohmann::json::value_t;
    switch (value.type()) {
      case null: text += "null"; break;
      case boolean: write(value.template get<bool>()); break;
      case number_integer: write(value.template get<std::int64_t>()); break;
      case number_unsigned: write(value.template get<std::uint64_t>()); break;
      case number_float: write_free_real(value.template get<double>()); break;
      case string: write(value.template get_ref<const std::string&>()); break;
      case array: write(value.template get_ref<const typename T::array_t&>()); break;
      case object: write(value.template get_ref<const typename T::object_t&>()); break;
      default: throw std::range_error{"JSON text has no binary and no discarded values"};
    }
  }

  /// `jsonb` spells an exponent out, and the number would then come back as another, whole one.
  void write_free_real(double number) {
    if (Canonical && std::abs(number) >= 1e16 && std::abs(number) <= 0x1p64) {
      text += fmt::format("{:.1f}", number);
    } else {
      write(number);
    }
  }

  template <class T>
  void write_scalar(const T& value) {
    constexpr Shape shape = shape_of<T>();
    if constexpr (shape == Shape::boolean) {
      text.append(value ? "true" : "false");
    } else if constexpr (shape == Shape::integer) {
      char digits[24];
      text.append(digits, std::to_chars(digits, digits + sizeof digits, +value).ptr);
    } else if constexpr (shape == Shape::real) {
      using Written = std::conditional_t<std::same_as<T, float>, float, double>;
      // `jsonb` drops the sign of zero.
      append_json_real(text, Canonical && value == 0 ? Written{} : static_cast<Written>(value));
    } else if constexpr (shape == Shape::decimal) {
      write_text(value.to_string());
    } else if constexpr (shape == Shape::enumeration) {
      const std::string_view name = enumerator_name(value);
      if (name.empty())
        throw std::range_error{"a value of " + std::string{type_name<T>} +
                               " has no name to write as JSON"};
      write_text(name);
    } else if constexpr (shape == Shape::date) {
      write_text(date_text(value));
    } else if constexpr (shape == Shape::time) {
      write_text(instant_text(value));
    } else if constexpr (shape == Shape::duration) {
      write_scalar(value.count());
    } else {
      write_text(value);
    }
  }

  void write_text(std::string_view chars) {
    const bool is_for_store = form_ == CanonicalForm::column || form_ == CanonicalForm::compared;
    if (Canonical && is_for_store && chars.find('\0') != std::string_view::npos)
      throw std::range_error{"a text contains a NUL character"};
    if (Canonical && !is_utf8(chars)) throw std::range_error{"a text is not well-formed UTF-8"};
    append_json_string(text, chars);
  }

  /// Writes each member, entry or item, followed by a comma.
  template <class T>
  void write_parts(const T& value) {
    constexpr Shape shape = shape_of<T>();
    constexpr bool sorts = Canonical && (shape != Shape::array || requires { typename T::hasher; });
    [[maybe_unused]] std::vector<std::string> sorted;
    const auto write_part = [&](const auto& write_it) {
      const std::size_t start = text.size();
      write_it();
      text += ',';
      if constexpr (sorts) {
        sorted.push_back(text.substr(start));
        text.erase(start);
      }
    };
    if constexpr (shape == Shape::object) {
      write_members(value, write_part);
    } else if constexpr (shape == Shape::map) {
      for (const auto& entry : value) write_part([&] { write_entry(entry.first, entry.second); });
    } else {
      for (const auto& item : value) write_part([&] { write<ItemOf<T>>(item); });
    }
    if constexpr (sorts) {
      std::sort(sorted.begin(), sorted.end());
      for (const std::string& part : sorted) text += part;
    }
  }

  template <class T>
  void write_members(const T& object, const auto& write_part) {
    check_json_names<T>();
    if constexpr (!json_tag_of<T>.name.empty()) {
      write_part([&] {
        write_name(json_tag_of<T>.name);
        write_text(json_tag_of<T>.value);
      });
    }
    for_each_member<T>([&]<class Name>(Name /*name*/, [[maybe_unused]] auto get) {
      constexpr const JsonMember& member = json_member<T, Name>;
      if constexpr (Canonical ? !member.is_transient : !member.is_unseen()) {
        if (leaves_out<Name>(object, get)) return;
        write_part([&] {
          write_name(name_of_member(json_member<T, Name>));
          write(get(object));
        });
      }
    });
  }

  template <class Name, class T>
  bool leaves_out([[maybe_unused]] const T& object, [[maybe_unused]] auto get) {
    constexpr const JsonMember& member = json_member<T, Name>;
    if constexpr (Canonical && (member.is_write_only || member.is_read_only)) {
      if (form_ == CanonicalForm::editable ||
          (form_ == CanonicalForm::shown && member.is_write_only)) {
        const T defaults{};
        hides_value_ = hides_value_ || !same_value<false>(get(object), get(defaults));
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::string_view name_of_member(const JsonMember& member) const {
    if (!Canonical) return member.json_name;
    return form_ == CanonicalForm::column ? member.column_name : member.declared.member;
  }

  void write_name(std::string_view name) {
    append_json_string(text, name);
    text += ':';
  }

  void write_entry(const auto& key, const auto& mapped) {
    const std::size_t start = text.size();
    write(key);
    if (text[start] != '"') {
      const std::string name = text.substr(start);
      append_json_string(text.erase(start), name);
    }
    text += ':';
    write(mapped);
  }

  CanonicalForm form_;
  bool hides_value_ = false;
  std::size_t depth_ = 0;
};

}  // namespace validates::detail
