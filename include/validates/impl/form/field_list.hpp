#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/form/options.hpp>
#include <validates/impl/form/field_names.hpp>
#include <validates/impl/form/form_field.hpp>

#include <boost/url/pct_string_view.hpp>

#include <algorithm>
#include <cstddef>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

/// Collects a form's fields, and refuses the whole form at the first field that is malformed or
/// beyond a limit.
class FieldList {
 public:
  /// These are the fields in the options' scope, whose names have been read up to its end.
  std::vector<FormField> fields;
  Report refusal;

  explicit FieldList(const FormOptions& options) : options_{options} {}

  /// Boost.URL's own `parse_query` is not used, since it refuses the spaces and the letters beyond
  /// ASCII that clients leave unescaped.
  void add_encoded(std::string_view text) {
    if (!has_room_for(text.size())) return;
    text = without_wrapping(text);
    if (starts_with_address(text)) {
      ++count_;
      refuse_syntax("its name is like a URL; pass only the query, which follows the ?");
      return;
    }
    decoded_.reserve(text.size());
    fields.reserve(16);
    while (!text.empty() && refusal.ok()) {
      std::string_view value = text.substr(0, text.find('&'));
      text.remove_prefix(std::min(value.size() + 1, text.size()));
      if (value.empty() || !count_field()) continue;
      const std::optional<std::string_view> name = decode(take_until(value, '='));
      skip(value, '=');
      if (name && accepts_name(*name)) {
        add(*name, decode(value));
      } else if (!name) {
        refuse_syntax("its name has a % that two hex digits do not follow");
      }
    }
  }

  void add_decoded(std::string_view name, std::string_view value) {
    if (!refusal.ok() || !has_room_for(name.size() + value.size()) || !count_field()) return;
    if (!accepts_name(name)) return;
    const std::string_view copy = copies_.emplace_front(name).append(value);
    add(copy.substr(0, name.size()), copy.substr(name.size()));
  }

 private:
  /// Removes a query's question mark, and what an editor adds to a body that it saves. An encoder
  /// escapes white space, so none at the end belongs to a value.
  static std::string_view without_wrapping(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    skip(text, '?');
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }

  /// A browser escapes the slashes of a field's name.
  static bool starts_with_address(std::string_view text) {
    const std::string_view first_step = text.substr(0, text.find_first_of("=&["));
    return first_step.starts_with('/') || first_step.find("://") != std::string_view::npos;
  }

  /// Returns nothing if an escape is malformed.
  std::optional<std::string_view> decode(std::string_view text) {
    if (std::ranges::none_of(text, [](char c) { return c == '%' || c == '+'; })) return text;
    const auto encoded = boost::urls::make_pct_string_view(text);
    if (!encoded) return std::nullopt;
    boost::urls::encoding_opts as_form;
    as_form.space_as_plus = true;
    const std::size_t start = decoded_.size();
    encoded->decode(as_form, boost::urls::string_token::append_to(decoded_));
    return std::string_view{decoded_}.substr(start);
  }

  static bool is_text(std::string_view text) { return is_plain_ascii(text) || is_utf8(text); }

  /// Returns the number of steps in a name, or nothing if its brackets are malformed.
  static std::optional<std::size_t> count_steps(std::string_view name) {
    const auto skip_step = [&] {
      while (!name.empty() && name.front() != '[' && name.front() != ']') name.remove_prefix(1);
    };
    if (name.starts_with('[')) return std::nullopt;
    skip_step();
    std::size_t steps = 1;
    for (; !name.empty(); ++steps) {
      if (!skip(name, '[')) return std::nullopt;
      skip_step();
      if (!skip(name, ']')) return std::nullopt;
    }
    return steps;
  }

  bool accepts_name(std::string_view name) {
    const std::size_t depth_limit = std::min(options_.max_depth, max_json_depth);
    if (name.starts_with('{')) {
      refuse_syntax("its name starts with {; is this JSON?");
    } else if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
      refuse_syntax("its name has a control character; is this multipart, or UTF-16?");
    } else if (name.size() > options_.max_name_bytes) {
      refuse(json_name_too_long, options_.max_name_bytes);
    } else if (!is_text(name)) {
      refuse_syntax("its name is not UTF-8");
    } else if (const std::optional<std::size_t> steps = count_steps(name); !steps) {
      refuse_syntax("its name has brackets that are not like those of a[b][c]");
    } else if (*steps > depth_limit) {
      refuse(json_too_deep, depth_limit);
    }
    return refusal.ok();
  }

  /// `value` is nullopt if it could not be decoded.
  void add(std::string_view name, std::optional<std::string_view> value) {
    const std::string_view scope = options_.scope;
    if (!value || !is_text(*value)) {
      refuse_syntax(value ? "its value is not UTF-8"
                          : "its value has a % that two hex digits do not follow")
          .add({form_field_param, name});
    } else if (name.size() > scope.size() &&
               (scope.empty() || (name.starts_with(scope) && name[scope.size()] == '['))) {
      fields.push_back({name, *value, scope.size()});
    }
  }

  bool has_room_for(std::size_t bytes) {
    const std::size_t limit = std::min(options_.max_bytes, max_json_bytes);
    bytes_ += bytes;
    if (bytes_ > limit) refuse(json_too_large, limit);
    return refusal.ok();
  }

  bool count_field() {
    if (++count_ > options_.max_fields) refuse(form_too_many_fields, options_.max_fields);
    return refusal.ok();
  }

  void refuse(const ErrorKind& kind, std::size_t limit) {
    Internals::add(refusal, kind, {}).add({"count", limit});
  }

  ErrorData& refuse_syntax(std::string_view reason) {
    ErrorData& error = Internals::add(refusal, form_syntax, {});
    error.add({"position", count_});
    error.add({"reason", reason});
    return error;
  }

  const FormOptions& options_;
  std::size_t bytes_ = 0;
  std::size_t count_ = 0;
  /// The fields point into these two. Decoding never lengthens a text, so the first never moves.
  std::string decoded_;
  std::forward_list<std::string> copies_;
};

}  // namespace validates::detail
