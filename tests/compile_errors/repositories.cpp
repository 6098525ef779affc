// Mistakes in the rules that need `Repositories`, in the form that declarations.cpp describes.
// clang-format off
#include <validates/validates.hpp>
#include <validates/write/repositories.hpp>

#include <cstdint>
#include <optional>
#include <string>

struct Blog { std::int64_t id; };
struct Post { std::int64_t id; std::int64_t blog; int notes; std::string title; };
struct Note { std::int64_t id; std::int64_t post; std::optional<std::int64_t> reply_to; std::string kind; };
BOOST_HANA_ADAPT_STRUCT(Blog, id);
BOOST_HANA_ADAPT_STRUCT(Post, id, blog, notes, title);
BOOST_HANA_ADAPT_STRUCT(Note, id, post, reply_to, kind);
VALIDATES(Blog, primary_key<&Blog::id>)

using validates::Reader;
using validates::Repositories;
using validates::Writer;

#if MISTAKE == __LINE__  // a rule names a model that is missing from Repositories
VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>) void f(const Repositories<Note>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // a rule names a model that is missing from Repositories
VALIDATES(Note, primary_key<&Note::id>, is::reading<Blog>(rule<"r">([](const Note&, const Reader<Blog>&) { return true; }))) void f(const Repositories<Note>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // a rule names a model that is missing from Repositories
VALIDATES(Post, primary_key<&Post::id>, is::parent_of<Note>) void f(const Repositories<Post>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // this model is missing from Repositories
VALIDATES(Post, primary_key<&Post::id>) void f(const Repositories<Blog>& app) { (void)app.of<Post>(); }
#endif

#if MISTAKE == __LINE__  // Repositories takes one table for each model
void f(const Repositories<Blog, Blog>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // a parent's writes must see this child; add is::parent_of<Child>
VALIDATES(Post, primary_key<&Post::id>) VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(is::counted_in<&Post::notes>)) void f(const Repositories<Post, Note>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // a parent's writes must see this child; add is::parent_of<Child>
VALIDATES(Post, primary_key<&Post::id>) VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(where<&Note::kind, "Post">)) void f(const Repositories<Post, Note>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // a parent's writes must see this child; add is::parent_of<Child>
VALIDATES(Post, primary_key<&Post::id>) VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(is::count_at_most<input<&Post::notes>, &Note::post>)) void f(const Repositories<Post, Note>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // a parent's writes must see this child; add is::parent_of<Child>
VALIDATES(Post, primary_key<&Post::id>, is::child_of<Blog, &Post::blog>(is::cascade), is::parent_of<Note>) VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(is::without_foreign_key)) void f(const Repositories<Blog, Post, Note>& app) { app.create_tables(); }
#endif

#if MISTAKE == __LINE__  // this model's rules reach other tables, so a lone Repository cannot keep them
VALIDATES(Post, primary_key<&Post::id>, is::parent_of<Note>) void f(validates::Store& s) { validates::Repository<Post>{s, "posts"}; }
#endif

#if MISTAKE == __LINE__  // this model's rules reach other tables, so a lone Repository cannot keep them
VALIDATES(Note, primary_key<&Note::id>, is::numbered<&Note::post>) void f(validates::Store& s) { validates::Repository<Note>{s, "notes"}; }
#endif

#if MISTAKE == __LINE__  // this rule does not name that model
VALIDATES(Post, primary_key<&Post::id>) VALIDATES(Note, primary_key<&Note::id>, is::reading<Blog>(rule<"r">([](const Note& n, const Reader<Blog>& r) { return !r.find<Post>(n.post); }))) void f(const validates::Repository<Note>& notes) { (void)notes.insert({}); }
#endif

#if MISTAKE == __LINE__  // these values do not match the model's primary key
VALIDATES(Note, primary_key<&Note::id>, is::reading<Blog>(rule<"r">([](const Note& n, const Reader<Blog>& r) { return !r.find<Blog>(n.kind); }))) void f(const validates::Repository<Note>& notes) { (void)notes.insert({}); }
#endif

#if MISTAKE == __LINE__  // a predicate inside reading<Models...> takes its value
VALIDATES(Note, primary_key<&Note::id>, is::reading<Blog>(rule<"r">([](const Note&, const Reader<Post>&) { return true; }))) void f(const validates::Repository<Note>& notes) { (void)notes.insert({}); }
#endif

#if MISTAKE == __LINE__  // reading cannot stand inside any_of or none_of
VALIDATES(Note, primary_key<&Note::id>, is::any_of(is::reading<Blog>(rule<"r">([](const Note&) { return true; })), rule<"s">([](const Note&) { return true; })))
#endif

#if MISTAKE == __LINE__  // the function of writing<Models...> takes
VALIDATES(Note, primary_key<&Note::id>, is::writing<Post>([](const Note&, Writer<Post>&) {}))
#endif

#if MISTAKE == __LINE__  // acyclic needs a model that is its own parent
VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(is::acyclic))
#endif

#if MISTAKE == __LINE__  // counted_in needs an integer member of the parent
VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(is::counted_in<&Post::title>))
#endif

#if MISTAKE == __LINE__  // counted_in needs an integer member of the parent
VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(is::counted_in<&Blog::id>))
#endif

#if MISTAKE == __LINE__  // numbered needs an integer member
VALIDATES(Note, primary_key<&Note::id>, is::numbered<&Note::kind, &Note::post>)
#endif

#if MISTAKE == __LINE__  // inclusive_ends is an option of non_overlapping
VALIDATES(Note, primary_key<&Note::id>, is::count_at_most<1, &Note::post>(is::inclusive_ends))
#endif

#if MISTAKE == __LINE__  // a model has one tenant
VALIDATES(Note, primary_key<&Note::id>, is::tenant<&Note::post>, is::tenant<&Note::kind>)
#endif

#if MISTAKE == __LINE__  // within needs a model that declares is::tenant
void f(const Repositories<Blog>& app) { (void)app.within(7); }
#endif

#if MISTAKE == __LINE__  // within needs a value of the type of every model's tenant
VALIDATES(Note, primary_key<&Note::id>, is::tenant<&Note::kind>) void f(const Repositories<Note>& app) { (void)app.within(7); }
#elif !MISTAKE
VALIDATES(Post, primary_key<&Post::id>, is::tenant<&Post::blog>, is::parent_of<Note>)
VALIDATES(Note, primary_key<&Note::id>, is::child_of<Post, &Note::post>(is::counted_in<&Post::notes>),
    is::child_of<Note, &Note::reply_to>(is::acyclic))
void f(const Repositories<Post, Note>& app) { app.within(7).create_tables(); }
#endif
