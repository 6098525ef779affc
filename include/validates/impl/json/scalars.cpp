#include <validates/detail/json/scalars.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace validates::detail {

bool read_whole_digits(std::string_view digits, std::int64_t& target) {
  return Decimal{digits}.to_units(0, target) == nullptr;
}

bool read_whole_digits(std::string_view digits, std::uint64_t& target) {
  return Decimal{digits}.to_units(0, target) == nullptr;
}

std::string expected_names(std::span<const std::string_view> names, bool are_all) {
  std::string text = are_all ? "one of " : "a known name, such as ";
  for (const std::string_view& name : names)
    text.append(&name == names.data() ? "" : ", ").append(name);
  return text;
}

}  // namespace validates::detail
