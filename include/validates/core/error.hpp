#pragma once

#include <validates/core/param.hpp>
#include <validates/core/path.hpp>
#include <validates/detail/core/box.hpp>
#include <validates/detail/core/message_text.hpp>

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {

/// The constant part of an error: a code, an English message with `%{name}` placeholders, and the
/// parameters that are known at compile time. An `ErrorKind` is constructed at compile time, so
/// errors can refer to its text without copying it.
struct ErrorKind {
  std::string_view code;
  std::string_view message;
  std::span<const Param> params;
  /// Unless this is null, a locale's general message is looked up by this key in place of the code.
  const char* message_key;

  consteval ErrorKind(std::string_view error_code, std::string_view english_message,
                      std::span<const Param> constants = {}, const char* key = nullptr)
      : code{error_code}, message{english_message}, params{constants}, message_key{key} {}
};

namespace detail {

/// A run-time parameter that owns its text. An error keeps these in a linked list, newest first.
struct OwnedParam {
  std::string name;
  Scalar value;  // Its `text` view is empty; the string below owns the text.
  std::string text;
  Box<OwnedParam> previous;

  /// Appends the whole list to `all`, oldest parameter first.
  void append_to(auto& all) const {
    if (previous) previous->append_to(all);
    all.push_back({name, value});
    all.back().value.text = text;
  }
};

/// The message parameter `attribute`, which names a member. The name must have static storage.
struct Attribute {
  std::string_view name{};
};

/// The code and message of an error that a user added. The message is never interpolated.
struct CustomText {
  std::string code;
  std::string message;
};

/// The contents of an error. The library uses them directly, and users see them through `Error`.
struct ErrorData {
  ErrorData() = default;
  /// An aggregate would first be zeroed as a whole, which takes g++ much longer.
  explicit ErrorData(const ErrorKind& what) : kind{what} {}

  ErrorKind kind{"", ""};
  /// This is the `type_key` of the model that declares the rule, if there is one.
  std::string_view model{};
  /// If the rule came through `rules_of`, this is the `type_key` of the model that includes it.
  std::string_view derived_model{};
  /// True if the declaration set the message, in which case a locale's general message must not
  /// replace it.
  bool reworded = false;
  /// True if a rule across rows refused the write, whatever code and message it was declared with.
  bool conflicts_with_rows = false;
  Path path{};
  Attribute attribute{};
  Box<OwnedParam> params{};
  Box<CustomText> custom_text{};

  [[nodiscard]] bool has(std::string_view name) const {
    const OwnedParam* param = params.get();
    while (param != nullptr && param->name != name) param = param->previous.get();
    return param != nullptr;
  }

  /// Adds a run-time parameter, which overrides any constant parameter of the same name.
  void add(const Param& param) {
    Scalar value = param.value;
    const std::string_view text = std::exchange(value.text, {});
    params =
        Box<OwnedParam>{{std::string{param.name}, value, std::string{text}, std::move(params)}};
  }

  void add(std::same_as<Attribute> auto given) { attribute = given; }
};

struct Internals;

}  // namespace detail

/// One failed rule or precondition. It does not refer to the object that was checked.
class Error {
 public:
  /// Creates a custom error. The message is shown unchanged, without interpolation.
  Error(std::string_view path, std::string code, std::string message) {
    data_.path = detail::Path::parse(path);
    data_.custom_text = detail::Box<detail::CustomText>{{std::move(code), std::move(message)}};
  }

  explicit Error(const ErrorKind& kind) : data_{kind} {}

  /// Returns a path such as `rooms[1].name`. The path is empty for an error on the whole object.
  [[nodiscard]] std::string path() const { return data_.path.to_string(); }
  [[nodiscard]] std::vector<PathStep> path_steps() const { return data_.path.steps(); }

  [[nodiscard]] std::string_view code() const& {
    return data_.custom_text ? data_.custom_text->code : data_.kind.code;
  }
  [[nodiscard]] std::string code() const&& { return std::string{code()}; }

  /// Returns the message's parameters. Their text is valid only as long as this error exists.
  [[nodiscard]] std::vector<Param> params() const& {
    std::vector<Param> all;
    for (const Param& constant : data_.kind.params) {
      if (!data_.has(constant.name)) all.push_back(constant);
    }
    if (!data_.attribute.name.empty())
      all.push_back({"attribute", {Scalar::Kind::member, data_.attribute.name}});
    if (data_.params) data_.params->append_to(all);
    return all;
  }
  void params() const&& = delete;

  /// Returns the named parameter as text, or an empty string if there is no such parameter.
  [[nodiscard]] std::string param(std::string_view name) const {
    for (const Param& each : params()) {
      if (each.name == name) return each.value.to_string();
    }
    return {};
  }

  /// Returns the message without the member's name, such as "must not be blank".
  [[nodiscard]] std::string message() const {
    return data_.custom_text ? data_.custom_text->message
                             : detail::interpolate(data_.kind.message, params());
  }

  /// Returns the message after the member's name, such as "First name must not be blank". For an
  /// error on the whole object, it returns the message alone.
  [[nodiscard]] std::string full_message() const {
    const std::string label = detail::label_of(path_steps(), detail::humanize);
    return label.empty() ? message() : detail::capitalized(label).append(" ").append(message());
  }

  friend bool operator==(const Error& one, const Error& other) {
    return one.code() == other.code() && one.path() == other.path() &&
           one.message() == other.message();
  }

 private:
  friend detail::Internals;
  detail::ErrorData data_;
};

}  // namespace validates

/// Formats an error as its `full_message()`.
template <>
struct fmt::formatter<validates::Error> : validates::detail::TextFormatter {
  static auto format(const validates::Error& error, auto& context) {
    return write(error.full_message(), context);
  }
};
