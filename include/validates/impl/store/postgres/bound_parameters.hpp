#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/store/value.hpp>

#include <string>
#include <variant>
#include <vector>

namespace validates::store::detail::postgres {

/// Holds a statement's parameters as libpq takes them: bytes as they are, and all else as text. The
/// parameters must outlive it.
class BoundParameters {
 public:
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> is_binary;

  explicit BoundParameters(const std::vector<Parameter>& parameters)
      : values(parameters.size()), lengths(parameters.size()), is_binary(parameters.size()) {
    texts_.reserve(parameters.size());
    for (std::size_t at = 0; at < parameters.size(); ++at) {
      const auto& [type, value, sql_type] = parameters[at];
      lengths[at] = static_cast<int>(byte_size(value));
      if (const auto* bytes = std::get_if<Bytes>(&value)) {
        is_binary[at] = 1;
        values[at] = bytes->empty() ? "" : reinterpret_cast<const char*>(bytes->data());
      } else if (const auto* text = std::get_if<std::string>(&value)) {
        values[at] = text->c_str();
      } else if (!is_null(value)) {
        values[at] = texts_.emplace_back(value_text(type, value)).c_str();
      }
    }
  }

 private:
  std::vector<std::string> texts_;
};

}  // namespace validates::store::detail::postgres
