// A program that links only validates::form.
#include <validates/form/parse.hpp>

#include <fmt/core.h>

#include <exception>
#include <string>

struct Search {
  std::string text;
  int page = 0;
};

int main() try {
  const Search search = *validates::parse_form<Search>("?text=a+%26+b&page=2").value();
  return search.text == "a & b" && search.page == 2 ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
