// A program that needs utf8proc, and links only validates::core.
#include <validates/validates.hpp>

#include <string>

struct Person {
  std::string name;
};
VALIDATES(Person, is::normalized<&Person::name>(is::downcased, is::nfc))

int main() { return validates::normalized(Person{"E\u0301MILE"}).name == "\u00e9mile" ? 0 : 1; }
