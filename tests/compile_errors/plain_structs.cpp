// Types whose members cannot be found without a macro, in the form that declarations.cpp describes.
// clang-format off
#include <validates/json/parse.hpp>
#include <validates/json/schema.hpp>
#include <validates/write/repository.hpp>

#include <string>
#include <vector>
#include <utility>

struct Base { int id; };
struct Derived : Base { int more; };
struct Built { explicit Built(int given = 0) : id{given} {} int id; };
struct Coded { int id; int code[4]; };
struct Flags { int id; unsigned on : 1; };
struct Linked { int id; int& other; };
struct Either { int id; union { int whole; float real; }; };
struct Holder { int id; std::vector<Derived> items; };
#define TEN(p) int p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9;
struct Wide { int id; TEN(a) TEN(b) TEN(c) TEN(d) TEN(e) TEN(f) TEN(g) TEN(h) TEN(i) TEN(j) };

#if MISTAKE == __LINE__  // this type has no form in JSON; specialise validates::Codec for it, or list the members of a class of your own in BOOST_HANA_ADAPT_STRUCT
bool f() { return validates::parse_json<Holder>("{}").ok(); }
#endif

#if MISTAKE == __LINE__  // this type has no form in JSON
std::string f() { return validates::json_schema<Built>(); }
#endif

#if MISTAKE == __LINE__  // a struct with a C array cannot be read or stored; make the member a std::array
std::string f() { return validates::to_json(Coded{}); }
#endif

#if MISTAKE == __LINE__  // this type has no form in JSON
VALIDATES(Holder, primary_key<&Holder::id>, is::stored_as_json<&Holder::items>) void f(validates::Store& s) { validates::Repository<Holder>{s, "t"}; }
#endif

#if MISTAKE == __LINE__  // a bit-field, a reference or a packed member cannot be in a model
VALIDATES(Flags, primary_key<&Flags::id>) void f(validates::Store& s) { validates::Repository<Flags>{s, "t"}; }
#endif

#if MISTAKE == __LINE__  // a bit-field, a reference or a packed member cannot be in a model
std::string f(const Linked& linked) { return validates::to_json(linked); }
#endif

#if MISTAKE == __LINE__  // the members of this struct cannot be told apart
bool f() { return validates::parse_json<Either>("{}").ok(); }
#endif

#if MISTAKE == __LINE__  // a model can have at most 100 members
VALIDATES(Wide, primary_key<&Wide::id>) void f(validates::Store& s) { validates::Repository<Wide>{s, "t"}; }
#endif

#if MISTAKE == __LINE__  // a stored model must be an aggregate with no base class and no C array
VALIDATES(Derived, primary_key<&Derived::more>) void f(validates::Store& s) { validates::Repository<Derived>{s, "t"}; }
#endif

#if MISTAKE == __LINE__  // a stored model must be an aggregate with no base class and no C array
BOOST_HANA_ADAPT_STRUCT(Derived, id, more); VALIDATES(Derived, primary_key<&Derived::more>) void f(validates::Store& s) { validates::Repository<Derived>{s, "t"}; }
#endif

#if MISTAKE == __LINE__  // a stored model that has a Codec, or acts as a container, an optional or text, needs BOOST_HANA_ADAPT_STRUCT
struct Word { std::string id; operator std::string_view() const { return id; } }; VALIDATES(Word, primary_key<&Word::id>) void f(validates::Store& s) { validates::Repository<Word>{s, "t"}; }
#endif

#if MISTAKE == __LINE__  // this type has no form in JSON; specialise validates::Codec for it
struct Hook { void (*call)(); }; std::string f() { return validates::to_json(Hook{}); }
#endif

#if MISTAKE == __LINE__  // a container or a struct does not fit one column
struct Outer { int id; Base inner; }; VALIDATES(Outer, primary_key<&Outer::id>) void f(validates::Store& s) { validates::Repository<Outer>{s, "t"}; }
#endif

#if MISTAKE == __LINE__  // this member holds models whose rules would not run
VALIDATES(Base, field<&Base::id>(greater_than<0>)) struct Middle { Base base; }; struct Outer { Middle middle; }; bool f() { return validates::parse_json<Outer>("{}").ok(); }
#endif

#if MISTAKE == __LINE__  // this type has no form in JSON; specialise validates::Codec for it, or
struct Span { std::pair<int, int> ends; }; std::string f() { return validates::to_json(Span{}); }
#endif

#define ITEMS std::vector<int> items; auto begin() const { return items.begin(); } auto end() const { return items.end(); }

#if MISTAKE == __LINE__  // this struct has begin() and end(), so JSON would hold its items and not its members
struct Bag { int owner; ITEMS }; std::string f() { return validates::to_json(Bag{}); }
#endif

#if MISTAKE == __LINE__  // this struct has begin() and end()
struct Bag { ITEMS }; VALIDATES(Bag, is::json_write_only<&Bag::items>) std::string f() { return validates::to_json(Bag{}); }
#endif

#if MISTAKE == __LINE__  // this struct has begin() and end()
struct Bag { ITEMS }; VALIDATES(Bag, field<&Bag::items>(presence)) std::string f() { return validates::to_json(Bag{}); }
#endif

struct Login { std::string digest; };
struct Account { int id; Login login; };
VALIDATES(Account, primary_key<&Account::id>, is::stored_as_json<&Account::login>)

#if MISTAKE == __LINE__  // this struct was used before its VALIDATES; declare its rules directly after it
struct App { validates::Repository<Account> accounts; }; VALIDATES(Login, is::json_write_only<&Login::digest>) std::string f() { return validates::to_json(Account{}); }
#elif !MISTAKE
VALIDATES(Login, is::json_write_only<&Login::digest>)
BOOST_HANA_ADAPT_STRUCT(Derived, id, more);
BOOST_HANA_ADAPT_STRUCT(Built, id);
BOOST_HANA_ADAPT_STRUCT(Coded, id, code);
std::string with_macros() { return validates::to_json(Account{}) + validates::to_json(Holder{}) + validates::to_json(Built{}) + validates::to_json(Coded{}); }
#endif
