#pragma once

#include <validates/core/param.hpp>
#include <validates/core/path.hpp>
#include <validates/detail/json/document.hpp>

#include <nlohmann/json.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

/// Returns a path as an RFC 6901 pointer. The pointer uses each member's C++ name, even if a
/// `field` renames the member.
std::string json_pointer(std::span<const PathStep> path);

nlohmann::ordered_json json_of_scalar(const Scalar& value);

/// Returns a value as JSON text, with U+FFFD in place of bytes that are not UTF-8. A path or a
/// user's message may contain such bytes.
std::string dump_replacing_invalid_utf8(const nlohmann::ordered_json& value, int indent = -1);

/// Returns the path of an error as a client knows it, with each member's name in a body.
std::vector<PathStep> steps_in_body(const Path& path);

/// Appends a text in quotes. Throws if it is not UTF-8.
void append_json_string(std::string& json, std::string_view text);

/// Each appends the fewest digits that are read back as the number, with a point or an exponent.
/// They throw `std::range_error` for NaN and the infinities.
void append_json_real(std::string& json, double number);
void append_json_real(std::string& json, float number);

/// Returns a value of a document that was text, with every number as it was written.
std::string json_text_of(const JsonValue& value);

/// Returns a member of an object, given its value as JSON text.
std::string json_entry(std::string_view name, std::string_view value);

/// Joins the results of `json_entry`, sorted by their text.
std::string json_object_of(std::vector<std::string> entries);
std::string json_array_of(std::span<const std::string> items);

}  // namespace validates::detail
