// Mistakes in reading a form, in the form that declarations.cpp describes.
// clang-format off
#include <validates/form/parse.hpp>

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

struct Search { std::string text; };

#if MISTAKE == __LINE__  // a form's fields have names, so read it into a struct
bool f() { return validates::parse_form<std::vector<int>>("").ok(); }
#endif

#if MISTAKE == __LINE__  // a form is urlencoded text, or a range of pairs of names and values
bool f() { return validates::parse_form<Search>(std::map<std::string, int>{}).ok(); }
#endif

#if MISTAKE == __LINE__  // an unordered multimap has lost the order of a field's values
bool f() { return validates::parse_form<Search>(std::unordered_multimap<std::string, std::string>{}).ok(); }
#elif !MISTAKE
bool searches() { return validates::parse_form<Search>(std::multimap<std::string, std::string>{}).ok(); }
#endif
