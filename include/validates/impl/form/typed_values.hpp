#pragma once

#include <validates/detail/core/blank_text.hpp>
#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/time_reader.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/detail/json/time_text.hpp>
#include <validates/detail/rules/decimal.hpp>
#include <validates/form/options.hpp>
#include <validates/impl/core/parse_real.hpp>
#include <validates/impl/form/form_field.hpp>
#include <validates/impl/form/form_refusals.hpp>
#include <validates/impl/form/node_list.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

// These functions turn what a person has typed into the JSON value that means the same. Whether
// that value fits its member is left to `JsonReader`.
namespace validates::detail {

inline std::string_view without_white_space(std::string_view text) {
  text.remove_prefix(skip_while(is_white_space, text, 0));
  while (!text.empty() && is_white_space(decode_last_utf8(text).value))
    text.remove_suffix(decode_last_utf8(text).bytes);
  return text;
}

/// A browser sends each line break as CRLF, but counts it as one character for `maxlength`.
inline void add_typed_text(NodeList& out, std::string_view text) {
  if (text.find("\r\n") == std::string_view::npos) {
    out.add_text(text);
    return;
  }
  std::string lines;
  lines.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) lines += text[at];
  }
  out.add_copy(std::move(lines));
}

inline std::optional<bool> checkbox_state(std::string_view text) {
  static constexpr std::pair<std::string_view, bool> words[] = {
      {"1", true},  {"on", true},   {"true", true},   {"yes", true},
      {"0", false}, {"off", false}, {"false", false}, {"no", false}};
  for (const auto& [word, state] : words) {
    if (text.size() == word.size() && skip_word(text, word)) return state;
  }
  return std::nullopt;
}

inline FieldSummary add_checkbox(NodeList& out, std::string_view text) {
  const std::optional<bool> state = text.empty() ? false : checkbox_state(text);
  if (!state) return out.refuse_as_wrong_type();
  out.add(JsonKind::boolean).integer = *state ? 1 : 0;
  return {.has_entered_value = *state};
}

inline FieldSummary add_typed_number(NodeList& out, Shape kind, std::string_view text) {
  std::int64_t whole = 0;
  const char* const end = text.data() + text.size();
  if (const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
      stop == end && error == std::errc{}) {
    out.add(JsonKind::integer).integer = whole;
    return value_entered;
  }
  static constexpr CharacterSet number_with_comma = ascii_digits.with("+-., ");
  if (text.find(',') != std::string_view::npos && number_with_comma.contains_all(text))
    return out.refuse(form_comma);
  // Where a whole number is asked for, "1.000" is more likely a thousand than one.
  const bool may_be_thousands = kind == Shape::integer && text.size() > 4 && end[-4] == '.' &&
                                ascii_digits.contains_all(text.substr(text.size() - 3));
  if (may_be_thousands && number_with_comma.contains_all(text)) return out.refuse(form_point);
  if (!Decimal{text}.ok()) return out.refuse_as_wrong_type();
  out.add(JsonKind::real).real = parse_real(text).value_or(0);
  out.add_text(text);
  return value_entered;
}

/// A `datetime-local` input sends no zone, and no seconds unless it has some.
inline FieldSummary add_typed_time(NodeList& out, std::string_view text, const FormZone& zone) {
  using namespace std::chrono;
  TimeReader reader{text};
  const days date{reader.date()};
  const nanoseconds time{reader.time_after_date()};
  const bool is_local = reader.read_all();
  const minutes offset{reader.offset()};
  const bool has_fraction_of_minute = text.find('.') == std::string_view{"2025-03-04T09:30"}.size();
  if (!reader.read_all() || has_fraction_of_minute) {
    out.add_text(text);
    return value_entered;
  }
  if (is_local && !zone) return out.refuse(form_missing_zone);
  const local_seconds on_clock{date + floor<seconds>(time)};
  const std::optional<sys_seconds> instant =
      is_local ? zone(on_clock) : sys_seconds{on_clock.time_since_epoch() - offset};
  if (!instant) return out.refuse(form_not_in_zone);
  const sys_days midnight = floor<days>(*instant);
  if (midnight < sys_days{year{0} / 1 / 1} || midnight > sys_days{year{9999} / 12 / 31})
    return out.refuse_as_wrong_type();
  out.add_copy(instant_text(midnight, *instant - midnight + time % seconds{1}));
  return value_entered;
}

/// Rails puts a hidden field before a checkbox or a group of radio buttons, so that the form has
/// the name even if nothing is chosen.
inline bool starts_with_hidden_field(Shape kind, FormFields fields) {
  if (fields.size() != 2) return false;
  return fields[0].value.empty() ||
         (kind == Shape::boolean && checkbox_state(fields[0].value) == false &&
          checkbox_state(fields[1].value) == true);
}

/// Adds the one value of a member that is not a struct or a container. `fields` may be empty.
inline FieldSummary add_typed_value(NodeList& out, Shape kind, FormFields fields,
                                    const FormZone& zone) {
  if (!std::ranges::all_of(fields, &FormField::is_leaf)) return out.refuse_as_wrong_type();
  if (fields.size() > 1 && !starts_with_hidden_field(kind, fields))
    return out.refuse(form_duplicate);
  std::string_view text = fields.empty() ? "" : fields.back().value;
  if (kind == Shape::text && !fields.empty()) {
    add_typed_text(out, text);
    return text.empty() ? left_empty : value_entered;
  }
  text = without_white_space(text);
  if (text.empty()) {
    kind == Shape::boolean ? add_checkbox(out, text) : out.refuse(form_missing);
    return {.has_empty_field = !fields.empty()};
  }
  switch (kind) {
    case Shape::boolean: return add_checkbox(out, text);
    case Shape::integer:
    case Shape::real:
    case Shape::decimal: return add_typed_number(out, kind, text);
    case Shape::time: return add_typed_time(out, text, zone);
    default: out.add_text(text); return value_entered;
  }
}

}  // namespace validates::detail
