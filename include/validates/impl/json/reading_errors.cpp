#include <validates/detail/json/reading_errors.hpp>

#include <validates/detail/json/scalars.hpp>
#include <validates/detail/json/serialization.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

ReadingErrors::~ReadingErrors() = default;

Path ReadingErrors::path_to(const ReadPlace& at, Path inner) {
  for (const ReadPlace* step = &at; step->outer != nullptr; step = step->outer) {
    if (step->member != nullptr) {
      inner.prepend_declared(step->member->declared);
    } else if (step->index != ReadPlace::no_index) {
      inner.prepend_item(step->index);
    } else {
      inner.prepend({PathStep::Kind::item, std::string{step->key}});
    }
  }
  return inner;
}

ErrorData& ReadingErrors::add_error(const ErrorKind& kind, const ReadPlace& at) {
  const ReadPlace* in_model = &at;
  while (in_model != nullptr && in_model->member == nullptr) in_model = in_model->outer;
  ErrorData& error = Internals::add(report, kind, in_model ? in_model->member->model : "");
  error.path = path_to(at);
  is_over_limit_ = report.size() > options_.max_errors;
  return error;
}

void ReadingErrors::mark_unread(const ReadPlace& at) {
  unread.insert(json_pointer(path_to(at).steps()));
}

ErrorData& ReadingErrors::fail(const ErrorKind& kind, const ReadPlace& at) {
  mark_unread(at);
  return add_error(kind, at);
}

void ReadingErrors::refuse_value(const ReadPlace& at, JsonKind kind, std::string (*expected)()) {
  if ((kind == JsonKind::array || kind == JsonKind::object) && is_too_deep(at)) {
    fail(json_too_deep, at).add({"count", depth_limit()});
  } else {
    fail(at.outer == nullptr ? json_wrong_document : json_wrong_type, at)
        .add({"expected", expected()});
  }
}

void ReadingErrors::refuse_value(const ReadPlace& at, const JsonRefusal& refusal) {
  ErrorData& error = fail(refusal.kind, at);
  if (refusal.count) error.add({"count", *refusal.count});
}

void ReadingErrors::refuse_tag(std::span<const JsonTagText> tags, const ReadPlace& at) {
  std::vector<std::string_view> values;
  values.reserve(tags.size());
  for (const JsonTagText& tag : tags) values.push_back(tag.value);
  fail(json_wrong_type, at).add({"expected", expected_names(values, true)});
}

// Only the text of a `range_error` is written for a client. That of the others may quote the value.
void ReadingErrors::refuse_for_codec(const ReadPlace& at) {
  std::string reason = "is not valid";
  try {
    throw;
  } catch (const std::range_error& refusal) {
    reason = refusal.what();
  } catch (const std::out_of_range&) {
    reason = "is out of range";
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): the reason stands.
  } catch (const std::domain_error&) {      // NOLINT(bugprone-empty-catch): the reason stands.
  }
  fail(json_refused_by_codec, at).add({"reason", reason});
}

bool ReadingErrors::accepts_name(std::string_view name, const ReadPlace& object) {
  if (is_too_long(name)) fail(json_name_too_long, object).add({"count", options_.max_name_bytes});
  return !is_too_long(name);
}

void ReadingErrors::report_unknown(std::vector<std::string_view>& names, std::string_view model,
                                   const ReadPlace& object) {
  std::sort(names.begin(), names.end());
  for (const std::string_view name : names) {
    if (is_over_limit()) break;
    if (!accepts_name(name, object)) continue;
    Path member;
    member.prepend({PathStep::Kind::member, std::string{name}});
    ErrorData& error = add_error(json_unknown, {});
    error.model = model;
    error.path = path_to(object, std::move(member));
  }
}

void ReadingErrors::check_names(std::vector<std::string_view>& names, const ReadPlace& object) {
  std::sort(names.begin(), names.end());
  for (std::size_t at = 0; at < names.size() && !is_over_limit(); ++at) {
    if (accepts_name(names[at], object) && at > 0 && names[at] == names[at - 1])
      fail(json_duplicate, object);
  }
}

JsonNode ReadingErrors::integer_or_text(std::string_view name) {
  const auto spells = [&](auto& number) {
    std::from_chars(name.data(), name.data() + name.size(), number);
    return std::to_string(number) == name;
  };
  JsonNode node{JsonKind::integer};
  if (spells(node.integer)) return node;
  node.kind = JsonKind::large_integer;
  node.large_integer = 0;
  return spells(node.large_integer) ? node : JsonNode::of_text(name);
}

}  // namespace validates::detail
