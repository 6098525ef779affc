// Mistakes in declarations about members, in the form that declarations.cpp describes.
// clang-format off
#include <validates/write/repository.hpp>

#include <optional>
#include <string>
#include <vector>

struct Post { int id; std::string name; std::vector<std::string> tags; validates::Timestamp at; std::optional<int> parent; validates::FixedDecimal<2> price; };
struct Blog { std::vector<Post> posts; };
BOOST_HANA_ADAPT_STRUCT(Post, id, name, tags, at, parent, price);

// An empty optional satisfies both of these rules.
struct Draft { std::optional<std::vector<int>> pages; };
VALIDATES(Draft, field<&Draft::pages>(absence, min_length<1>))

#if MISTAKE == __LINE__  // a container or a struct does not fit one column; declare the member is::stored_as_json
VALIDATES(Post, primary_key<&Post::id>) bool f(validates::Store& store) { return validates::Repository<Post>{store, "posts"}.insert({}).ok(); }
#endif

#if MISTAKE == __LINE__  // stored_as_json needs #include <validates/json/parse.hpp>
VALIDATES(Post, primary_key<&Post::id>, is::stored_as_json<&Post::tags>) bool f(validates::Store& store) { return validates::Repository<Post>{store, "posts"}.insert({}).ok(); }
#endif

#if MISTAKE == __LINE__  // a member that is stored as JSON cannot be transient, or in a key
VALIDATES(Post, uniqueness<&Post::tags>, is::stored_as_json<&Post::tags>)
#endif

#if MISTAKE == __LINE__  // a member of the primary key cannot be normalised
VALIDATES(Post, primary_key<&Post::name>, is::normalized<&Post::name>(is::trimmed))
#endif

#if MISTAKE == __LINE__  // a step that normalises must take a reference
VALIDATES(Post, is::normalized<&Post::id>(is::trimmed))
#endif

#if MISTAKE == __LINE__  // a step that normalises must take a reference
VALIDATES(Post, is::normalized<&Post::name>([](std::string name) { name.clear(); }))
#endif

#if MISTAKE == __LINE__  // normalized needs its steps in parentheses
VALIDATES(Post, is::normalized<&Post::name>)
#endif

#if MISTAKE == __LINE__  // created_at and updated_at need a time of the system clock
VALIDATES(Post, is::created_at<&Post::id>)
#endif

#if MISTAKE == __LINE__  // a version, a state or an updated_at changes, so it cannot be immutable
VALIDATES(Post, is::updated_at<&Post::at>, is::immutable<&Post::name, &Post::at>)
#endif

#if MISTAKE == __LINE__  // nullify cannot empty a member that is in a presence, a where_null or an immutable
VALIDATES(Post, is::child_of<Post, &Post::parent>(is::nullify), is::immutable<&Post::parent>)
#endif

#if MISTAKE == __LINE__  // changed cannot stand in a nested model
VALIDATES(Post, when(is::changed<&Post::name>, field<&Post::name>(presence))) VALIDATES(Blog, field<&Blog::posts>(nested)) bool f(const Blog& blog) { return validates::is_valid(blog); }
#endif

#if MISTAKE == __LINE__  // changed is a condition for when or unless
VALIDATES(Post, rule<"x">(is::changed<&Post::name>))
#endif

#if MISTAKE == __LINE__  // this bound is not a number that the FixedDecimal can hold
VALIDATES(Post, field<&Post::price>(greater_than<0.001>))
#endif

#if MISTAKE == __LINE__  // no value of this member's type can satisfy its rules
VALIDATES(Post, field<&Post::price>(greater_than<"2.50">, less_than<2>))
#endif

#if MISTAKE == __LINE__  // the limit of this sum is a constant or an input<> with no more decimal places
VALIDATES(Post, is::sum_at_most<&Post::price, validates::FixedDecimal<3>{1}>)
#endif

#if MISTAKE == __LINE__  // no value of this member's type can satisfy its rules
VALIDATES(Post, field<&Post::tags>(absence, min_length<1>))
#endif
