// Mistakes in components, descriptions and formats, in the form that declarations.cpp describes.
// clang-format off
#include <validates/json/openapi.hpp>

#include <string>
#include <vector>

using validates::openapi_components;

namespace app { struct Config { int size; }; }
namespace db { struct Config { std::string host; }; }
struct Settings { app::Config app; db::Config db; };

#if MISTAKE == __LINE__  // two components would have this name
std::string f() { return openapi_components<Settings>(); }
#elif !MISTAKE
namespace db { VALIDATES(Config, is::schema_name<"DbConfig">) }
std::string settings_components() { return openapi_components<Settings>(); }
#endif

struct Tag { std::string name; int uses; };
struct TagInput { std::string name; };
struct TagItem { std::string name; };
struct Problem { int number; };

#if MISTAKE == __LINE__  // two components would have this name
std::string f() { return openapi_components<Tag, TagInput>(); }
#endif

#if MISTAKE == __LINE__  // two components would have this name
std::string f() { return openapi_components<Problem>(); }
#endif

#if MISTAKE == __LINE__  // a component's name has only ASCII letters, digits and . _ -
VALIDATES(Tag, is::schema_name<"a/b">) std::string f() { return openapi_components<Tag>(); }
#endif

#if MISTAKE == __LINE__  // openapi_components needs structs
std::string f() { return openapi_components<std::vector<Tag>>(); }
#endif

#if MISTAKE == __LINE__  // this member belongs to another class than the model
auto patch = validates::patch_of<Tag, &TagInput::name>;
#endif

#if MISTAKE == __LINE__  // patch_of needs the members that a patch may give
auto patch = validates::patch_of<Tag>;
#endif

#if MISTAKE == __LINE__  // is::described cannot be inside any_of or none_of; put it beside them
VALIDATES(Tag, field<&Tag::name>(is::any_of(is::described<"A name.">, is::email)))
#endif

#if MISTAKE == __LINE__  // no value of this member's type can satisfy its rules
VALIDATES(Tag, field<&Tag::uses>(greater_than<3>, is::described<"A count.">, less_than<4>))
#endif

#if MISTAKE == __LINE__  // this rule needs text
VALIDATES(Tag, field<&Tag::uses>(is::max_graphemes<3>))
#endif

#if MISTAKE == __LINE__  // a length must be a whole number, zero or more
VALIDATES(Tag, field<&Tag::name>(is::max_graphemes<-1>))
#elif !MISTAKE
VALIDATES(Tag, field<&Tag::name>(is::described<"A name.">, is::any_of(is::max_graphemes<3>, is::email)))
std::string tag_components() { return openapi_components<Tag, TagItem>({.patches = {validates::patch_of<Tag, &Tag::name>}}); }
#endif
