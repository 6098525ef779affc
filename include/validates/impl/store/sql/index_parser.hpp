#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/core/parse_real.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sql/time_text.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

/// This parser reads just enough SQL to recognise an index that someone else wrote. An expression
/// that it does not understand matches nothing.
namespace validates::store::detail {

struct Token {
  enum class Kind : std::uint8_t { word, quoted_name, text, symbol };
  Kind kind;
  /// The text has no enclosing quotes, and an unquoted word is in lower case.
  std::string text;

  [[nodiscard]] bool is(std::string_view bare) const {
    return (kind == Kind::word || kind == Kind::symbol) && text == bare;
  }
  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }
};

using Tokens = std::vector<Token>;

inline Token take_quoted(std::string_view& sql) {
  const char quote = sql[0] == '[' ? ']' : sql[0];
  Token token{quote == '\'' ? Token::Kind::text : Token::Kind::quoted_name, {}};
  std::size_t at = 1;
  for (; at < sql.size(); ++at) {
    if (sql[at] == quote) {
      ++at;
      const bool doubled = at < sql.size() && sql[at] == quote;
      if (!doubled) break;
    }
    token.text += sql[at];
  }
  sql.remove_prefix(std::min(at, sql.size()));
  return token;
}

inline Tokens tokens_of(std::string_view sql) {
  constexpr std::string_view quotes = "'\"`[";
  constexpr std::string_view spaces = " \t\r\n";
  const auto skip_past = [&](std::string_view end) {
    sql.remove_prefix(std::min(sql.find(end), sql.size() - end.size()) + end.size());
  };
  Tokens tokens;
  while (!sql.empty()) {
    const std::size_t word = std::min(sql.find_first_of("'\"`[ \t\r\n()=<>!,:;|*/"), sql.size());
    if (sql.starts_with("--") || sql.starts_with("/*")) {
      skip_past(sql[0] == '-' ? "\n" : "*/");
    } else if (quotes.find(sql[0]) != std::string_view::npos) {
      tokens.push_back(take_quoted(sql));
    } else if (word > 0) {
      tokens.push_back({Token::Kind::word, ascii_lower(std::string{sql.substr(0, word)})});
      sql.remove_prefix(word);
    } else {
      if (spaces.find(sql[0]) == std::string_view::npos)
        tokens.push_back({Token::Kind::symbol, {sql[0]}});
      sql.remove_prefix(1);
    }
  }
  return tokens;
}

/// Removes the parentheses and casts that a database adds when it prints an expression.
inline Tokens without_casts_and_parentheses(const Tokens& tokens) {
  Tokens kept;
  bool in_cast = false;
  for (const Token& token : tokens) {
    in_cast = token.is(":") || (in_cast && token.is_name() && !token.is("and") && !token.is("or") &&
                                !token.is("is") && !token.is("collate"));
    if (!in_cast && !token.is("(") && !token.is(")")) kept.push_back(token);
  }
  return kept;
}

/// Parses a term of the form `email`, `lower(email)` or `lower(email COLLATE ascii_collation)`.
inline IndexTerm index_term(const Tokens& tokens,
                            std::optional<std::string_view> ascii_collation = {}) {
  Tokens term = without_casts_and_parentheses(tokens);
  if (!term.empty() && (term.back().is("asc") || term.back().is("desc"))) term.pop_back();
  if (term.size() == 1 && term[0].is_name()) return {term[0].text};
  if (term.size() == 2 && term[0].is("lower") && term[1].is_name())
    return {term[1].text, Folding::lower};
  if (term.size() == 4 && term[0].is("lower") && term[2].is("collate") &&
      term[3].text == ascii_collation)
    return {term[1].text, Folding::lower_ascii};
  return {};
}

/// A conjunct is one of the conditions that AND joins in an index's predicate.
struct Conjunct {
  enum class Kind : std::uint8_t { other, null, not_null, equals };
  Kind kind = Kind::other;
  std::string column{};
  std::string literal{};
};

inline Conjunct conjunct_of(const Tokens& tokens) {
  using enum Conjunct::Kind;
  if (tokens.empty() || !tokens[0].is_name()) return {};
  const std::string& column = tokens[0].text;
  const Token& last = tokens.back();
  if (tokens.size() == 1) return {equals, column, "true"};
  if (tokens.size() == 2 && tokens[0].is("not")) return {equals, last.text, "false"};
  if (tokens.size() == 4 && tokens[1].is("is") && tokens[2].is("not") && last.is("null"))
    return {not_null, column};
  if (tokens.size() == 3 && tokens[1].is("is") && last.is("null")) return {null, column};
  const bool prefixed = tokens.size() == 4 && (tokens[2].is("x") || tokens[2].is("="));
  const bool compares = tokens[1].is("=") || tokens[1].is("is");
  return compares && (tokens.size() == 3 || prefixed) ? Conjunct{equals, column, last.text}
                                                      : Conjunct{};
}

/// Returns whether every conjunct of the predicate passes the test.
template <class Test>
bool all_conjuncts(std::string_view predicate, const Test& test) {
  const Tokens all = tokens_of(predicate);
  for (std::size_t at = 1; at < all.size(); ++at) {
    const bool negates_group = all[at - 1].is("not") && all[at].is("(");
    if (negates_group) return test(Conjunct{});
  }
  Tokens part;
  for (const Token& token : without_casts_and_parentheses(all)) {
    if (token.is("and")) {
      if (!test(conjunct_of(part))) return false;
      part.clear();
    } else {
      part.push_back(token);
    }
  }
  return all.empty() || test(conjunct_of(part));
}

/// Returns whether a literal, given without its quotes, stands for this value.
inline bool literal_equals(std::string_view literal, Type type, const Value& value) {
  if (is_null(value)) return false;
  if (type == Type::text) return literal == std::get<std::string>(value);
  if (type == Type::bytes)
    return ascii_lower(std::string{literal.substr(literal.starts_with("\\x") ? 2 : 0)}) ==
           hex_text(std::get<Bytes>(value));
  if (type == Type::real) return validates::detail::parse_real(literal) == std::get<double>(value);
  const auto count = std::get<std::int64_t>(value);
  if (type == Type::date || type == Type::timestamp) return parse_time(type, literal) == count;
  return literal == std::to_string(count) ||
         (type == Type::boolean && literal == (count == 0 ? "false" : "true"));
}

}  // namespace validates::store::detail
