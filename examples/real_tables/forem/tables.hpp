#pragma once

#include <validates/write/repositories.hpp>

#include <cstdint>
#include <optional>
#include <string>

// Forem's tables, without foreign keys. Only the columns that a rule uses are here.
namespace forem {

inline constexpr const char* schema = R"(
CREATE SCHEMA forem;
SET search_path = forem;
CREATE TABLE settings_rate_limits (id bigserial PRIMARY KEY, var varchar NOT NULL UNIQUE, value text);
CREATE TABLE users (id bigserial PRIMARY KEY, comments_count integer NOT NULL DEFAULT 0,
  registered_at timestamp, last_comment_at timestamp);
CREATE TABLE articles (id bigserial PRIMARY KEY, published boolean,
  comments_count integer NOT NULL DEFAULT 0, last_comment_at timestamp);
CREATE TABLE podcast_episodes (id bigserial PRIMARY KEY, comments_count integer NOT NULL DEFAULT 0);
CREATE TABLE discussion_locks (id bigserial PRIMARY KEY, article_id bigint NOT NULL UNIQUE);
CREATE TABLE comments (id bigserial PRIMARY KEY, user_id bigint, commentable_type varchar,
  commentable_id bigint, body_markdown text, processed_html text, ancestry varchar, id_code varchar,
  markdown_character_count integer, score integer DEFAULT 0, deleted boolean DEFAULT false,
  hidden_by_commentable_user boolean DEFAULT false, reactions_count integer NOT NULL,
  positive_reactions_count integer NOT NULL, public_reactions_count integer NOT NULL,
  created_at timestamp NOT NULL, updated_at timestamp NOT NULL);
CREATE TABLE mentions (id bigserial PRIMARY KEY, mentionable_id bigint, mentionable_type varchar);
CREATE TABLE notifications (id bigserial PRIMARY KEY, notifiable_id bigint, notifiable_type varchar);
CREATE TABLE notification_subscriptions (id bigserial PRIMARY KEY, notifiable_id bigint NOT NULL,
  notifiable_type varchar NOT NULL);
)";

using Id = std::int64_t;
using Ref = std::optional<Id>;
using Text = std::optional<std::string>;
using Time = std::optional<validates::Timestamp>;

// clang-format off
struct Setting { Id id; std::string var; Text value; };
struct User { Id id; int comments_count; Time registered_at, last_comment_at; };
struct Article { Id id; std::optional<bool> published; int comments_count; Time last_comment_at; };
struct Episode { Id id; int comments_count; };
struct DiscussionLock { Id id, article_id; };
struct Mention { Id id; Ref mentionable_id; Text mentionable_type; };
struct Notification { Id id; Ref notifiable_id; Text notifiable_type; };
struct Subscription { Id id, notifiable_id; std::string notifiable_type; };
// clang-format on

struct Comment {
  Id id = 0;
  Ref user_id{};
  Text commentable_type{};
  Ref commentable_id{};
  Text body_markdown{};
  Text processed_html{};
  /// The ids of the ancestors, as in "4/17".
  Text ancestry{};
  Text id_code{};
  std::optional<int> markdown_character_count{};
  std::optional<int> score = 0;
  std::optional<bool> deleted = false;
  std::optional<bool> hidden_by_commentable_user = false;
  int reactions_count = 0;
  int positive_reactions_count = 0;
  int public_reactions_count = 0;
  validates::Timestamp created_at{};
  validates::Timestamp updated_at{};

  bool operator==(const Comment&) const = default;

  /// Returns the `ancestry` of the replies.
  [[nodiscard]] std::string path() const {
    return (ancestry ? *ancestry + "/" : "") + std::to_string(id);
  }
};

}  // namespace forem
