#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/detail/json/members.hpp>
#include <validates/json/options.hpp>

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

inline constexpr ErrorKind json_missing{"missing", "is missing"};
inline constexpr ErrorKind json_wrong_type{"wrong_type", "must be %{expected}"};
inline constexpr ErrorKind json_wrong_document{"wrong_type", "the document must be %{expected}"};
inline constexpr ErrorKind json_refused_by_codec{"wrong_type", "%{reason}"};
inline constexpr ErrorKind json_unknown{"unknown_member", "is not a known member"};
inline constexpr ErrorKind json_not_allowed{"not_allowed", "cannot be changed"};
inline constexpr ErrorKind json_unknown_item{"not_allowed", "does not belong to any of the items"};
inline constexpr ErrorKind json_ambiguous_items{
    "ambiguous_items", "cannot be edited in this way without losing values that cannot be sent"};

/// The location of the value that is being read, as a list on the stack. It becomes a `Path` only
/// when there is an error. The step is a member, or else a map's key, or else an index.
struct ReadPlace {
  static constexpr std::size_t no_index = SIZE_MAX;

  /// This is null for the document itself.
  const ReadPlace* outer = nullptr;
  std::size_t depth = 0;
  const JsonMember* member = nullptr;
  std::size_t index = no_index;
  std::string_view key{};

  [[nodiscard]] ReadPlace of_member(const JsonMember& which) const {
    return {this, depth + 1, &which};
  }
  [[nodiscard]] ReadPlace of_item(std::size_t position) const {
    return {this, depth + 1, nullptr, position};
  }
  [[nodiscard]] ReadPlace of_key(std::string_view name) const {
    return {this, depth + 1, nullptr, no_index, name};
  }
};

/// The part of `JsonReader` that is the same for every type: its limits and its errors.
class ReadingErrors {
 public:
  Report report;
  /// This holds the JSON pointers of the values that could not be read, made of C++ names.
  std::set<std::string> unread;

  ReadingErrors(const ReadingErrors&) = delete;
  ReadingErrors& operator=(const ReadingErrors&) = delete;

 protected:
  explicit ReadingErrors(const JsonOptions& options) : options_{options} {}
  ~ReadingErrors();

  [[nodiscard]] const JsonOptions& options() const { return options_; }
  [[nodiscard]] bool is_over_limit() const { return is_over_limit_; }
  [[nodiscard]] std::size_t depth_limit() const { return depth_limit_of(options_); }
  [[nodiscard]] bool is_too_deep(const ReadPlace& at) const { return at.depth >= depth_limit(); }
  [[nodiscard]] bool is_too_long(std::string_view name) const {
    return name.size() > options_.max_name_bytes;
  }
  [[nodiscard]] bool reports_unknown_members() const {
    return options_.unknown_members == UnknownMembers::report;
  }

  ErrorData& add_error(const ErrorKind& kind, const ReadPlace& at);
  void mark_unread(const ReadPlace& at);
  /// Adds an error, and marks the value as unread.
  ErrorData& fail(const ErrorKind& kind, const ReadPlace& at);

  /// Refuses a value that is too deep, or else is not what `expected` describes.
  void refuse_value(const ReadPlace& at, JsonKind kind, std::string (*expected)());
  void refuse_value(const ReadPlace& at, const JsonRefusal& refusal);
  void refuse_tag(std::span<const JsonTagText> tags, const ReadPlace& at);
  /// Refuses the value if the current exception says that it is bad, and otherwise rethrows that.
  void refuse_for_codec(const ReadPlace& at);
  /// Returns false, with an error on the object, if the name of one of its members is too long.
  bool accepts_name(std::string_view name, const ReadPlace& object);
  void report_unknown(std::vector<std::string_view>& names, std::string_view model,
                      const ReadPlace& object);
  /// Adds an error if a name is given twice or is too long.
  void check_names(std::vector<std::string_view>& names, const ReadPlace& object);

  /// Converts a map's key to an integer if it is that integer's canonical spelling, and otherwise
  /// to a text. Accepting only one spelling keeps two members from becoming the same key.
  static JsonNode integer_or_text(std::string_view name);

 private:
  static Path path_to(const ReadPlace& at, Path inner = {});

  const JsonOptions& options_;
  bool is_over_limit_ = false;
};

}  // namespace validates::detail
