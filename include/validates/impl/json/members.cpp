#include <validates/detail/json/members.hpp>

#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::detail {

void refuse_unseen_rules(std::string_view model) {
  throw std::logic_error{"validates: a file uses " + std::string{model} +
                         " as JSON without seeing its VALIDATES; put the rules in the header that "
                         "defines the struct"};
}

}  // namespace validates::detail
