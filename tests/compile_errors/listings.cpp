// Mistakes in listings, in the form that declarations.cpp describes.
// clang-format off
#include <validates/write/repository.hpp>

#include <cstdint>
#include <optional>
#include <string>

struct Stay { std::int64_t id; int room; std::optional<int> host; std::string name; bool paid; };
struct Other { int id; int room; std::string note; };
BOOST_HANA_ADAPT_STRUCT(Stay, id, room, host, name, paid);
VALIDATES(Stay, primary_key<&Stay::id>, is::indexed<&Stay::room, &Stay::host, &Stay::name>, is::indexed<&Stay::paid>,
          is::indexed<&Stay::name>, is::indexed<&Stay::name>(where_null<&Stay::host>))
struct Player { int id; int team; int rating; };
struct Session { std::string token; int user; };
BOOST_HANA_ADAPT_STRUCT(Player, id, team, rating);
BOOST_HANA_ADAPT_STRUCT(Session, token, user);
VALIDATES(Player, primary_key<&Player::id>, is::indexed<&Player::team, &Player::rating>, is::json_write_only<&Player::rating>)
VALIDATES(Session, primary_key<&Session::token>, is::indexed<&Session::user>, is::json_write_only<&Session::token>)
using Players = validates::Repository<Player>;
using Sessions = validates::Repository<Session>;
using Stays = validates::Repository<Stay>;

#if MISTAKE == __LINE__  // indexed names a member twice
VALIDATES(Other, is::indexed<&Other::room, &Other::id, &Other::room>)
#endif

#if MISTAKE == __LINE__  // list needs exactly the members of an indexed or a child_of
auto f(const Stays& stays) { return stays.list<&Stay::room>(7); }
#endif

#if MISTAKE == __LINE__  // list needs exactly the members of an indexed or a child_of
auto f(const Stays& stays, validates::Batch& batch) { return batch.list<&Stay::id>(stays); }
#endif

#if MISTAKE == __LINE__  // list has more values than members
auto f(const Stays& stays) { return stays.list<&Stay::room, &Stay::host, &Stay::name>(7, 1, "a", 2); }
#endif

#if MISTAKE == __LINE__  // the options of indexed are where and where_null
VALIDATES(Other, is::indexed<&Other::room>(ignore_case))
#endif

#if MISTAKE == __LINE__  // list must choose one index on these members
auto f(const Stays& stays) { return stays.list<&Stay::name>(); }
#endif

#if MISTAKE == __LINE__  // nulls_collide needs one to four optional members in the rule
VALIDATES(Other, uniqueness<&Other::room>(is::nulls_collide))
#endif

#if MISTAKE == __LINE__  // unless_blank and by_digest need the first member to be text
VALIDATES(Other, uniqueness<&Other::room>(is::unless_blank))
#endif

#if MISTAKE == __LINE__  // a digest cannot ignore case
VALIDATES(Other, uniqueness<&Other::note>(is::by_digest, ignore_case))
#endif

#if MISTAKE == __LINE__  // a query must be a constant
auto f(const Stays& stays, const std::string& name) { return stays.find_by_sql("SELECT * FROM stays WHERE name = " + name); }
#endif

#if MISTAKE == __LINE__  // each value of list must have its member's type
auto f(const Stays& stays) { return stays.list<&Stay::room, &Stay::host, &Stay::name>(std::nullopt); }
#endif

#if MISTAKE == __LINE__  // each value of list must have its member's type
auto f(const Stays& stays) { return stays.list<&Stay::room, &Stay::host, &Stay::name>(7.5, 1); }
#endif

#if MISTAKE == __LINE__  // each value of list must have its member's type
auto f(const Stays& stays) { return stays.list<&Stay::paid>("false"); }
#endif

#if MISTAKE == __LINE__  // a page cannot be ordered by a write-only member
auto f(const Players& players) { return players.list<&Player::team, &Player::rating>(7).descending().page(); }
#endif

#if MISTAKE == __LINE__  // a page cannot be ordered by a write-only member
auto f(const Sessions& sessions) { return sessions.list<&Session::user>(7).page(); }
#endif

#if MISTAKE == __LINE__  // find_by needs the members of a uniqueness rule
auto f(const Stays& stays, validates::Batch& batch) { return batch.find_by<&Stay::name>(stays, "a"); }
#elif !MISTAKE
validates::ListPage<Player> rated(const Players& players) { return players.list<&Player::team, &Player::rating>(7, 1500).page(); }
Session first_of(const Sessions& sessions) { return *sessions.list<&Session::user>(7).begin(); }
validates::ListRange<Stay> by_name(const Stays& stays) { return stays.list<&Stay::room, &Stay::host, &Stay::name>(7U, 1, "a"); }
#endif
