#include <validates/i18n/locale.hpp>
#include <validates/validates.hpp>

#include "support/temp_dir.hpp"

#include <catch2/catch.hpp>

#include <fstream>
#include <string>
#include <vector>

namespace length_units_test {

struct Post {
  std::string title = "abc";
  std::string password = "éé";
  std::vector<int> tags{1, 2, 3};
};
VALIDATES(Post, field<&Post::title>(max_length<2>), field<&Post::password>(is::max_bytes<2>),
          field<&Post::tags>(max_length<2>))

TEST_CASE("a translation about characters is not used for bytes or items") {
  const support::TempDir directory;
  const auto file = directory.path() / "de.yml";
  std::ofstream{file} << "de:\n  errors:\n    messages:\n      too_long: über %{count} Zeichen\n"
                         "      too_long_items: über %{count} Einträge\n";
  const auto german = validates::Locale::load(file);
  const validates::Report report = validates::validate(Post{});
  CHECK(german.message(report[0]) == "über 2 Zeichen");
  CHECK(german.message(report[1]) == "is too long (the maximum in bytes is 2)");
  CHECK(german.message(report[2]) == "über 2 Einträge");
}

}  // namespace length_units_test
