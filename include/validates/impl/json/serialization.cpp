#include <validates/detail/core/json_names.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/json/serialization.hpp>

#include <validates/impl/core/parse_real.hpp>

#include <fmt/compile.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

std::string json_pointer(std::span<const PathStep> path) {
  nlohmann::json::json_pointer pointer;
  for (const PathStep& step : path)
    pointer.push_back(step.renamed_from.empty() ? step.text : std::string{step.renamed_from});
  return pointer.to_string();
}

nlohmann::ordered_json json_of_scalar(const Scalar& value) {
  switch (value.kind) {
    case Scalar::Kind::boolean: return value.integer != 0;
    case Scalar::Kind::integer: return value.integer;
    case Scalar::Kind::unsigned_integer: return static_cast<std::uint64_t>(value.integer);
    case Scalar::Kind::real: return value.real;
    default: return value.text;
  }
}

std::string dump_replacing_invalid_utf8(const nlohmann::ordered_json& value, int indent) {
  return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<PathStep> steps_in_body(const Path& path) {
  std::vector<PathStep> steps;
  path.for_each_step([&](PathStep step, const DeclaredMember& declared) {
    if (declared.model != nullptr) {
      std::string name;
      spell_json_name(*declared.model,
                      declared.member.empty() ? std::string_view{step.text} : declared.member,
                      [&](char c) { name += c; });
      step = {step.kind, std::move(name)};
    } else if (!step.renamed_from.empty()) {
      step = {step.kind, std::string{step.renamed_from}};
    }
    steps.push_back(std::move(step));
  });
  return steps;
}

void append_json_string(std::string& json, std::string_view text) {
  unsigned seen = 0;
  bool needs_escapes = false;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    seen |= byte;
    needs_escapes = needs_escapes || byte < ' ' || c == '"' || c == '\\';
  }
  if (needs_escapes || (seen >= 0x80 && !is_utf8(text))) {
    json += nlohmann::ordered_json(text).dump();
  } else {
    json += '"';
    json.append(text) += '"';
  }
}

void append_json_real(std::string& json, double number) {
  if (!std::isfinite(number)) throw std::range_error{"JSON has no NaN and no infinity"};
  char digits[32];
  const std::string_view text{digits, fmt::format_to(digits, FMT_COMPILE("{}"), number)};
  json.append(text).append(text.find_first_of(".e") == std::string_view::npos ? ".0" : "");
}

// A float is read by way of a double, and that second rounding can miss it. It then gets all its
// digits.
void append_json_real(std::string& json, float number) {
  char digits[32];
  const double nearest =
      parse_real({digits, fmt::format_to(digits, FMT_COMPILE("{}"), number)}).value_or(0);
  append_json_real(json, std::isfinite(number) && static_cast<float>(nearest) == number
                             ? nearest
                             : double{number});
}

std::string json_text_of(const JsonValue& value) {
  std::vector<std::string> parts;
  std::string text;
  switch (value.kind()) {
    case JsonKind::boolean: return value.boolean() ? "true" : "false";
    case JsonKind::integer: return std::to_string(value.integer());
    case JsonKind::large_integer: return std::to_string(value.large_integer());
    case JsonKind::real: return value.digits();
    case JsonKind::text: append_json_string(text, value.text()); return text;
    case JsonKind::array:
      value.for_each_item([&](const JsonValue& item) {
        parts.push_back(json_text_of(item));
        return true;
      });
      return json_array_of(parts);
    case JsonKind::object:
      for (auto cursor = value.members(); !cursor.done();) {
        const std::string_view name = cursor.name();
        parts.push_back(json_entry(name, json_text_of(cursor.take())));
      }
      return json_object_of(std::move(parts));
    default: return "null";
  }
}

std::string json_entry(std::string_view name, std::string_view value) {
  std::string entry;
  append_json_string(entry, name);
  entry.append(":").append(value);
  return entry;
}

std::string json_object_of(std::vector<std::string> entries) {
  std::sort(entries.begin(), entries.end());
  return fmt::format("{{{}}}", fmt::join(entries, ","));
}

std::string json_array_of(std::span<const std::string> items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

}  // namespace validates::detail
