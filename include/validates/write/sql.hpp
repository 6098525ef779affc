#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace validates {

/// Holds the text of a query that `runtime_sql` has vouched for.
struct RuntimeSql {
  std::string text;
};

/// Lets a query be a text that is put together at run time. None of it may come from a user.
inline RuntimeSql runtime_sql(std::string text) { return {std::move(text)}; }

/// The text of a query, which must be a constant. A user's text can then reach the database only as
/// a parameter.
class Sql {
 public:
  consteval Sql(const char* constant) : text_{constant} {}
  /// This refers to the text, and must not outlive it.
  Sql(const RuntimeSql& vouched) : text_{vouched.text} {}

  template <class Text>
    requires std::is_same_v<Text, std::string>
  Sql(const Text& /*text*/) {
    static_assert(!std::is_same_v<Text, std::string>,
                  "validates: a query must be a constant; pass values as parameters, or vouch for "
                  "the text with runtime_sql");
  }

  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

}  // namespace validates
