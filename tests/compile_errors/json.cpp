// Mistakes in a model's JSON form, in the form that declarations.cpp describes.
// clang-format off
#include <validates/json/parse.hpp>
#include <validates/json/schema.hpp>

#include <optional>
#include <string>
#include <variant>
#include <vector>

struct Card { int first_digit; int firstDigit; }; BOOST_HANA_ADAPT_STRUCT(Card, first_digit, firstDigit);
struct Cash { int change; }; BOOST_HANA_ADAPT_STRUCT(Cash, change);
VALIDATES(Cash, is::json_tag<"type", "cash">)

#if MISTAKE == __LINE__  // two members, or a member and the json_tag, have one name in JSON
VALIDATES(Card, is::json_camel_case) std::string f() { return validates::to_json(Card{}); }
#endif

#if MISTAKE == __LINE__  // each alternative of a variant needs an is::json_tag
std::string f() { return validates::to_json(std::variant<Cash, Card>{}); }
#elif !MISTAKE
VALIDATES(Card, is::json_tag<"type", "card">)
std::string payment_text() { return validates::to_json(std::variant<Cash, Card>{}); }
#endif

struct Query { std::string text; std::optional<int> page; int limit; }; BOOST_HANA_ADAPT_STRUCT(Query, text, page);
struct Search { std::vector<Query> queries; }; BOOST_HANA_ADAPT_STRUCT(Search, queries);
struct Paged { int page; int size; };
struct Listing : Paged { int shop; };
struct Marker {};
struct Built { Built() = default; int page = 0; int limit = 0; }; BOOST_HANA_ADAPT_STRUCT(Built, page);

#if MISTAKE == __LINE__  // a member of this struct is missing from BOOST_HANA_ADAPT_STRUCT; list it there, or declare it transient
bool f() { return validates::parse_json<Search>("{}").ok(); }
#endif

#if MISTAKE == __LINE__  // a member of this struct is missing from BOOST_HANA_ADAPT_STRUCT
std::string f() { return validates::to_json(Query{}); }
#endif

#if MISTAKE == __LINE__  // a member of this struct is missing from BOOST_HANA_ADAPT_STRUCT
BOOST_HANA_ADAPT_STRUCT(Listing, page, shop); std::string f() { return validates::json_schema<Listing>(); }
#endif

#if MISTAKE == __LINE__  // a member of this struct is missing from BOOST_HANA_ADAPT_STRUCT
VALIDATES(Built, field<&Built::limit>(less_than<9>)) bool f() { return validates::parse_json<Built>("{}").ok(); }
#elif !MISTAKE
struct Marked : Marker, Paged { int shop; }; BOOST_HANA_ADAPT_STRUCT(Marked, page, shop);
struct Span { int from; int to; }; BOOST_HANA_ADAPT_STRUCT(Span, from, to);
struct Moved : Span { Span before; }; BOOST_HANA_ADAPT_STRUCT(Moved, from, to, before);
VALIDATES(Paged, transient<&Paged::size>)
VALIDATES(Query, transient<&Query::limit>)
std::string whole_structs() { return validates::to_json(Search{}) + validates::to_json(Marked{}) + validates::to_json(Moved{}) + validates::to_json(Built{}); }
#endif

struct Line { int qty; }; BOOST_HANA_ADAPT_STRUCT(Line, qty);
struct Cart { std::vector<Line> lines; }; BOOST_HANA_ADAPT_STRUCT(Cart, lines);
struct Shop { std::optional<Cart> cart; std::vector<Shop> branches; }; BOOST_HANA_ADAPT_STRUCT(Shop, cart, branches);
struct Hint { int size; }; BOOST_HANA_ADAPT_STRUCT(Hint, size);
struct Page { Hint hint; Cart cart; Line last; }; BOOST_HANA_ADAPT_STRUCT(Page, hint, cart, last);
VALIDATES(Line, field<&Line::qty>(greater_than<0>))

#if MISTAKE == __LINE__  // this member holds models whose rules would not run; declare field<&T::member>(nested), or field<&T::member>(is::unchecked)
bool f() { return validates::parse_json<Cart>("{}").ok(); }
#endif

#if MISTAKE == __LINE__  // this member holds models whose rules would not run
VALIDATES(Shop, field<&Shop::branches>(nested)) bool f() { return validates::patch_json<&Shop::cart>(Shop{}, "{}").ok(); }
#endif

#if MISTAKE == __LINE__  // this member holds models whose rules would not run
VALIDATES(Cart, field<&Cart::lines>(presence)) VALIDATES(Shop, field<&Shop::cart>(nested), field<&Shop::branches>(nested)) bool f() { return validates::parse_json<std::vector<Shop>>("[]").ok(); }
#elif !MISTAKE
VALIDATES(Hint, primary_key<&Hint::size>, is::json_camel_case, field<&Hint::size>(as_warning(odd)))
VALIDATES(Shop, field<&Shop::cart>(is::unchecked))
VALIDATES(Page, field<&Page::cart>(field<&Cart::lines>(nested)), is::json_read_only<&Page::last>)
bool rules_accounted_for() { return validates::parse_json<Shop>("{}").ok() && validates::parse_json<Page>("{}").ok(); }
#endif

struct GiftLine : Line {}; BOOST_HANA_ADAPT_STRUCT(GiftLine, qty);

#if MISTAKE == __LINE__  // the rules of the base class would not run; declare VALIDATES(T, rules_of<Base>)
bool f() { return validates::parse_json<GiftLine>("{}").ok(); }
#elif !MISTAKE
VALIDATES(GiftLine, rules_of<Line>) bool base_rules_run() { return validates::parse_json<GiftLine>("{}").ok(); }
#endif

#if MISTAKE == __LINE__  // free-form JSON must be a nlohmann::json
std::string f() { return validates::to_json(nlohmann::ordered_json{}); }
#endif
