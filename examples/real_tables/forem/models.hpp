#pragma once

#include <validates/rules/pattern.hpp>

#include "tables.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <sstream>
#include <string>
#include <vector>

// The rules of Forem's comments.
namespace forem {

using validates::Reader;
using validates::Writer;

inline std::string setting(const Reader<Setting>& rows, const std::string& name,
                           const std::string& usual) {
  return rows.find_by<&Setting::var>(name).value_or(Setting{}).value.value_or(usual);
}

inline validates::Timestamp now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

inline constexpr auto count_characters = [](Comment& comment) {
  comment.markdown_character_count = static_cast<int>(std::ranges::count_if(
      comment.body_markdown.value_or(""), [](char byte) { return (byte & 0xC0) != 0x80; }));
};

inline constexpr auto shows_something = [](const Comment& comment) {
  static const RE2 media{R"((?i)<(img|iframe|video|audio|object|embed|script)[\s>])"};
  static const RE2 only_tags{R"((<[^>]*>|\s)+)"};
  const std::string html = comment.processed_html.value_or("");
  return RE2::PartialMatch(html, media) || !RE2::FullMatch(html, only_tags);
};

inline constexpr auto mentions_few = [](const Comment& comment, const Reader<Setting>& rows) {
  using namespace std::chrono;
  std::string rest = comment.processed_html.value_or("");
  return comment.created_at < sys_days{2021y / March / 12} ||
         RE2::GlobalReplace(&rest, "mentioned-user", "") <=
             std::stoi(setting(rows, "mention_creation", "7"));
};

inline constexpr auto is_unlocked = [](const Comment& comment, const Reader<DiscussionLock>& rows) {
  return comment.commentable_type != "Article" ||
         !rows.find_by<&DiscussionLock::article_id>(comment.commentable_id.value_or(0));
};

/// A body can be too long for `uniqueness`, so this rule compares the user's other comments.
inline constexpr auto is_no_repeat = [](const Comment& comment, const Reader<Comment>& rows) {
  const auto others =
      rows.list<&Comment::user_id, &Comment::commentable_id, &Comment::commentable_type>(
          comment.user_id, comment.commentable_id, comment.commentable_type);
  return std::ranges::none_of(others, [&](const Comment& other) {
    return other.id != comment.id && other.ancestry == comment.ancestry &&
           other.body_markdown == comment.body_markdown;
  });
};

inline std::optional<int> spam_score(const Reader<User, Setting>& rows, const Comment& comment) {
  const auto has = [&](const std::string& term) {
    return comment.body_markdown.value_or("").find(term) != std::string::npos;
  };
  std::istringstream terms{setting(rows, "spam_trigger_terms", "")};
  for (std::string term; terms >> term;) {
    if (has(term)) return -5;
  }
  const Time registered = rows.find<User>(comment.user_id).value_or(User{}).registered_at;
  return has("http") && registered > now() - std::chrono::days{2} ? -3 : comment.score;
}

/// From the fourth level on, a reply goes under the latest reply that its parent has.
inline Text ancestry_for(const Reader<Comment>& rows, const Comment& reply) {
  Text ancestry = reply.ancestry;
  while (ancestry && std::ranges::count(*ancestry, '/') >= 2) {
    std::vector<Comment> siblings = rows.list<&Comment::ancestry>(ancestry);
    std::erase(siblings, reply);
    if (siblings.empty()) break;
    ancestry = siblings.back().path();
  }
  return ancestry;
}

/// Sets the members that come from the id or from other rows.
inline constexpr auto fill_in = [](const Comment* before, const Comment* after,
                                   Writer<Comment, User, Setting>& writer) {
  if (after == nullptr) return;
  Comment filled = *after;
  filled.score = spam_score(writer, *after);
  if (before == nullptr) {
    std::array<char, 16> digits{};
    filled.id_code.emplace(digits.data(),
                           std::to_chars(digits.data(), &digits.back(), after->id, 26).ptr);
    filled.ancestry = ancestry_for(writer, *after);
  }
  if (filled != *after)
    writer.modify<Comment>(after->id, [&](Comment& comment) { comment = filled; });
};

/// Notes the time in the user, the article and the thread. A save touches the thread's root, and an
/// erase every ancestor.
inline constexpr auto touch_others = [](const Comment* before, const Comment* after,
                                        Writer<Comment, User, Article>& writer) {
  const Comment& comment = after != nullptr ? *after : *before;
  const auto touch = [](auto& record) { record.last_comment_at = now(); };
  writer.modify<User>(comment.user_id, touch);
  if (comment.commentable_type == "Article" && comment.commentable_id)
    writer.modify<Article>(comment.commentable_id, touch);
  std::istringstream ancestors{comment.ancestry.value_or("")};
  for (Id id = 0; ancestors >> id; ancestors.ignore()) {
    if (writer.find<Comment>(id))
      writer.modify<Comment>(id, [](Comment& above) { above.updated_at = now(); });
    if (after != nullptr) break;
  }
};

inline constexpr auto erase_replies = [](const Comment* before, const Comment* after,
                                         Writer<Comment>& writer) {
  if (after != nullptr) return;
  for (const Comment& reply : writer.list<&Comment::ancestry>(before->path()))
    writer.erase<Comment>(reply.id);
};

inline constexpr auto withdraw_notifications = [](const Comment* /*before*/, const Comment* after,
                                                  Writer<Notification>& writer) {
  if (after == nullptr || (after->deleted != true && after->hidden_by_commentable_user != true))
    return;
  for (const Notification& sent : writer.list<&Notification::notifiable_id>(after->id)) {
    if (sent.notifiable_type == "Comment") writer.erase<Notification>(sent.id);
  }
};

// clang-format off
VALIDATES(Comment,
    primary_key<&Comment::id>,
    is::created_at<&Comment::created_at>,
    is::updated_at<&Comment::updated_at>,
    is::indexed<&Comment::ancestry>,
    is::indexed<&Comment::user_id, &Comment::commentable_id, &Comment::commentable_type>,
    is::normalizing(count_characters),

    field<&Comment::user_id>(presence),
    field<&Comment::body_markdown>(presence, max_length<25'000>),
    is::reported_on<&Comment::body_markdown>(rule<"shows_nothing">(shows_something)),
    field<&Comment::ancestry>(matches<R"(\d+(/\d+)*)">),
    field<&Comment::commentable_id>(on<"create">(presence)),
    when(holds<&Comment::commentable_type>, field<&Comment::commentable_id>(on<"update">(presence))),

    is::child_of<User, &Comment::user_id>(is::without_foreign_key, is::counted_in<&User::comments_count>),
    is::child_of<Episode, &Comment::commentable_id>(
        where<&Comment::commentable_type, "PodcastEpisode">, is::counted_in<&Episode::comments_count>),
    is::child_of<Article, &Comment::commentable_id>(
        where<&Comment::commentable_type, "Article">, is::counted_in<&Article::comments_count>,
        is::reported_on<&Comment::commentable_id>(rule<"unpublished">(
            [](const Comment& /*comment*/, const Article& article) { return article.published == true; }))),
    is::parent_of<Mention, Notification, Subscription>,

    is::reading<Comment, DiscussionLock, Setting>(
        on<"create">(is::reported_on<&Comment::commentable_id>(rule<"locked">(is_unlocked))),
        when(is::changed<&Comment::body_markdown, &Comment::user_id, &Comment::ancestry,
                         &Comment::commentable_id, &Comment::commentable_type>,
             is::reported_on<&Comment::body_markdown>(rule<"taken">(is_no_repeat))),
        rule<"too_many_mentions">(mentions_few)),

    is::writing<Comment, User, Setting>(fill_in),
    is::writing<Comment, User, Article>(touch_others),
    is::writing<Comment>(erase_replies),
    is::writing<Notification>(withdraw_notifications))

VALIDATES(Mention, primary_key<&Mention::id>,
    is::child_of<Comment, &Mention::mentionable_id>(where<&Mention::mentionable_type, "Comment">, is::cascade))
VALIDATES(Notification, primary_key<&Notification::id>,
    is::child_of<Comment, &Notification::notifiable_id>(where<&Notification::notifiable_type, "Comment">, is::cascade))
VALIDATES(Subscription, primary_key<&Subscription::id>,
    is::child_of<Comment, &Subscription::notifiable_id>(where<&Subscription::notifiable_type, "Comment">, is::cascade))

VALIDATES(User, primary_key<&User::id>, is::parent_of<Comment>)
VALIDATES(Article, primary_key<&Article::id>, is::parent_of<Comment>)
VALIDATES(Episode, primary_key<&Episode::id>, is::parent_of<Comment>)
VALIDATES(DiscussionLock, primary_key<&DiscussionLock::id>, uniqueness<&DiscussionLock::article_id>)
VALIDATES(Setting, primary_key<&Setting::id>, uniqueness<&Setting::var>)
// clang-format on

template <class T>
auto serial(const char* name) {
  return validates::table<T>(
      name, {.schema = "forem", .columns = {validates::column<&T::id>({.generated = true})}});
}

inline auto repositories_in(validates::Store& store) {
  return validates::Repositories{store,
                                 serial<Comment>("comments"),
                                 serial<User>("users"),
                                 serial<Article>("articles"),
                                 serial<Episode>("podcast_episodes"),
                                 serial<DiscussionLock>("discussion_locks"),
                                 serial<Setting>("settings_rate_limits"),
                                 serial<Mention>("mentions"),
                                 serial<Notification>("notifications"),
                                 serial<Subscription>("notification_subscriptions")};
}

}  // namespace forem
