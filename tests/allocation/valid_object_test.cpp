#include "support/verdicts.hpp"

#include "allocation/largest_allocation.hpp"
#include "bench/signup.hpp"

#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

namespace valid_object_test {
thread_local std::size_t allocations = 0;
}  // namespace valid_object_test

// NOLINTBEGIN(misc-new-delete-overloads,cert-dcl54-cpp,readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++valid_object_test::allocations;
  if (size > support::largest_allocation) support::largest_allocation = size;
  return std::malloc(size == 0 ? 1 : size);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc{};
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(misc-new-delete-overloads,cert-dcl54-cpp,readability-inconsistent-declaration-parameter-name)

namespace valid_object_test {

struct Folder {
  std::string a_name_too_long_for_a_small_string = "someone.with.a.long.name@example.com";
  std::string amount = "12345678901234567890.5";
  std::map<std::string, std::string> links{
      {"a key that is too long for a small string", "https://example.com/a?b#c"}};
  std::vector<std::shared_ptr<Folder>> folders{};
};
VALIDATES(Folder,
          field<&Folder::a_name_too_long_for_a_small_string>(presence, length<2, 50>,
                                                             with_message<"no">(is::email),
                                                             is::any_of(is::uuid, is::utf8)),
          field<&Folder::amount>(numeric(greater_than<0.5>), as_warning(exclusion<"0">)),
          field<&Folder::links>(each(is::http_url)), field<&Folder::folders>(nested))

std::size_t allocations_to_validate(const auto& object, std::size_t errors) {
  const std::size_t before = allocations;
  const validates::Report report = validates::validate(object);
  const bool valid = validates::is_valid(object);
  const std::size_t made = allocations - before;
  CHECK(report.size() == errors);
  CHECK(valid == (errors == 0));
  return made;
}

TEST_CASE("a valid object allocates nothing, and a few errors once") {
  Folder folder;
  for (int i = 0; i < 200; ++i) folder.folders.push_back(std::make_shared<Folder>());
  CHECK(allocations_to_validate(folder, 0) == 0);

  folder.a_name_too_long_for_a_small_string = "";
  CHECK(allocations_to_validate(folder, 3) == 1);
}

TEST_CASE("the benchmarks' form allocates nothing once its pattern is warm") {
  Signup form{"Ada Lovelace", "ada@example.com", 36,           "admin", "12345-6789",
              {"maths"},      "long enough",     "long enough"};
  CHECK(allocations_to_validate(form, 0) > 0);
  CHECK(allocations_to_validate(form, 0) == 0);

  form.age = 1;
  form.role = "owner";
  form.password_confirmation = "other";
  CHECK(allocations_to_validate(form, 3) == 1);
}

struct Contact {
  std::string email;
};
VALIDATES(Contact,
          is::normalized<&Contact::email>(is::trimmed, is::squished, is::downcased, is::nfc))

TEST_CASE("the built-in steps that normalise allocate nothing for ASCII") {
  Contact contact{
      GENERATE("someone.with.a.long.name@example.com", " Someone.With.A.Long.Name@example.com\n")};
  const std::size_t before = allocations;
  contact = validates::normalized(std::move(contact));
  const std::size_t made = allocations - before;
  CHECK(made == 0);
  CHECK(contact.email == "someone.with.a.long.name@example.com");
}

}  // namespace valid_object_test
