#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/sql/sql_text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// These functions split the SQL that a database's catalogue holds into tokens.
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

  bool operator==(const Token&) const = default;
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

inline bool tokens_start_with(const Tokens& tokens, const Tokens& start) {
  return tokens.size() >= start.size() && std::equal(start.begin(), start.end(), tokens.begin());
}

/// Returns whether the token at this position is the name of a function.
inline bool is_call(const Tokens& tokens, std::size_t at) {
  return tokens[at].kind == Token::Kind::word && at + 1 < tokens.size() && tokens[at + 1].is("(");
}

/// Returns the names in a token. A word may hold arithmetic, as in `price-discount`.
inline Terms names_in(const Token& token) {
  if (token.kind != Token::Kind::word) return {token.text};
  const std::string_view operators = "+-%&~.";
  Terms names(1);
  for (const char c : token.text) {
    if (operators.find(c) == std::string_view::npos) {
      names.back() += c;
    } else {
      names.emplace_back();
    }
  }
  return names;
}

/// Returns whether the token is part of a cast, given whether the token before it is.
inline bool is_in_cast(const Token& token, bool follows_cast) {
  return token.is(":") || (follows_cast && token.is_name() && !token.is("and") && !token.is("or") &&
                           !token.is("is") && !token.is("collate"));
}

/// Removes the parentheses and casts that a database adds when it prints an expression.
inline Tokens without_casts_and_parentheses(const Tokens& tokens) {
  Tokens kept;
  bool in_cast = false;
  for (const Token& token : tokens) {
    in_cast = is_in_cast(token, in_cast);
    if (!in_cast && !token.is("(") && !token.is(")")) kept.push_back(token);
  }
  return kept;
}

/// Appends a token to SQL text. Two symbols stay together, as does the x before a blob.
inline void append_token(std::string& sql, const Token& token) {
  using enum Token::Kind;
  const bool is_joined = sql.empty() || (token.kind == text && sql.ends_with(" x")) ||
                         (token.kind == symbol &&
                          std::string_view{":<>!|="}.find(sql.back()) != std::string_view::npos);
  if (!is_joined) sql += ' ';
  if (token.kind == text) sql += quote_with(token.text, '\'');
  if (token.kind == quoted_name) sql += identifier(token.text);
  if (token.kind == word || token.kind == symbol) sql += token.text;
}

}  // namespace validates::store::detail
