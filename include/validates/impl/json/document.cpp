#include <validates/detail/json/document.hpp>

#include <validates/detail/rules/decimal.hpp>
#include <validates/impl/json/syntax_error.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

/// Builds a `ParsedDocument` from the events of nlohmann's parser, which calls the public members.
class DocumentBuilder {
 public:
  using Json = nlohmann::json;

  /// Memory that is reserved but never touched costs nothing, and the texts must never move.
  DocumentBuilder(std::string_view text, const JsonOptions& options, ParsedDocument& result)
      : text_{text}, options_{options}, nodes_{result.nodes}, result_{result} {
    nodes_.reserve(text.size() / 2 + 2);
    result.texts.reserve(text.size());
  }

  bool null() { return add(JsonKind::null, 0); }
  bool boolean(bool given) { return add(JsonKind::boolean, given ? 1 : 0); }
  bool number_integer(std::int64_t number) { return add(JsonKind::integer, number); }
  bool binary(const Json::binary_t& /*bytes*/) { return add(JsonKind::other, 0); }
  bool start_object(std::size_t /*size*/) { return open(JsonKind::object); }
  bool start_array(std::size_t /*size*/) { return open(JsonKind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool number_unsigned(std::uint64_t number) {
    if (std::in_range<std::int64_t>(number))
      return number_integer(static_cast<std::int64_t>(number));
    add_value(JsonKind::large_integer).large_integer = number;
    return true;
  }

  bool number_float(double number, const std::string& token) {
    add_value(JsonKind::real).real = number;
    nodes_.push_back(kept(token));
    // The parser writes the decimal point of the current C locale into the token.
    std::replace(result_.texts.end() - std::ssize(token), result_.texts.end(), ',', '.');
    return true;
  }

  bool string(const std::string& text) {
    add_value(JsonKind::text) = kept(text);
    return true;
  }

  bool key(const std::string& name) {
    if (name.size() > options_.max_name_bytes)
      return refuse(json_name_too_long, options_.max_name_bytes);
    open_.back().latest_name = names_.size();
    names_.push_back(static_cast<std::uint32_t>(nodes_.size()));
    nodes_.push_back(kept(name));
    if (!repeats_name(open_.back())) return true;

    Path& path = Internals::add(result_.report, json_duplicate, {}).path;
    for (std::size_t level = open_.size(); level-- > 0;) {
      const JsonNode& container = nodes_[open_[level].node];
      if (container.kind == JsonKind::array) {
        path.prepend_item(container.size - 1);
      } else {
        path.prepend({PathStep::Kind::member, std::string{name_at(open_[level].latest_name)}});
      }
    }
    return false;
  }

  /// The parser's own message quotes the text, which may be secret, so only the reason is kept.
  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const Json::exception& error) {
    constexpr int number_overflow = 406;
    const std::size_t offset = std::min(std::max<std::size_t>(bytes_read, 1) - 1, text_.size());
    std::string_view reason = error.what();
    reason = error.id == number_overflow ? "a number that is too large"
                                         : reason.substr(reason.find(" - ") + 3);
    reason = reason.substr(0, reason.find("; last read"));
    const bool is_at_token =
        reason.starts_with("invalid literal") || reason.starts_with("invalid number");
    const std::string_view mistake = is_at_token ? common_mistake_at(text_, offset) : "";
    add_syntax_error(result_.report, json_syntax, text_, offset,
                     mistake.empty() ? reason : mistake);
    return false;
  }

 private:
  /// Orders positions in `nodes_` by their texts.
  struct ByName {
    const std::vector<JsonNode>* nodes;
    bool operator()(std::uint32_t one, std::uint32_t other) const {
      return JsonValue{(*nodes)[one]}.text() < JsonValue{(*nodes)[other]}.text();
    }
  };

  /// Describes an array or object whose end has not been read yet.
  struct OpenContainer {
    std::size_t node;
    /// These are positions in `names_`.
    std::size_t first_name;
    std::size_t latest_name;
    /// An object's names are also here once there are too many to compare each with all.
    std::set<std::uint32_t, ByName> sorted_names;
  };

  [[nodiscard]] std::string_view name_at(std::size_t position) const {
    return JsonValue{nodes_[names_[position]]}.text();
  }

  bool repeats_name(OpenContainer& object) {
    constexpr std::size_t few = 16;
    if (object.latest_name - object.first_name < few) {
      for (std::size_t at = object.first_name; at < object.latest_name; ++at) {
        if (name_at(at) == name_at(object.latest_name)) return true;
      }
      return false;
    }
    for (std::size_t at = object.first_name + object.sorted_names.size(); at < names_.size();
         ++at) {
      if (!object.sorted_names.insert(names_[at]).second) return true;
    }
    return false;
  }

  JsonNode kept(const std::string& text) {
    std::vector<char>& texts = result_.texts;
    texts.insert(texts.end(), text.begin(), text.end());
    return JsonNode::of_text({texts.data() + texts.size() - text.size(), text.size()});
  }

  JsonNode& add_value(JsonKind kind) {
    if (!open_.empty()) ++nodes_[open_.back().node].size;
    return nodes_.emplace_back(kind);
  }

  bool add(JsonKind kind, std::int64_t integer) {
    add_value(kind).integer = integer;
    return true;
  }

  bool open(JsonKind kind) {
    const std::size_t limit = depth_limit_of(options_);
    if (open_.size() >= limit) return refuse(json_too_deep, limit);
    add_value(kind);
    open_.push_back(
        {nodes_.size() - 1, names_.size(), 0, std::set<std::uint32_t, ByName>{ByName{&nodes_}}});
    return true;
  }

  bool close() {
    nodes_[open_.back().node].extent = nodes_.size() - open_.back().node;
    names_.resize(open_.back().first_name);
    open_.pop_back();
    return true;
  }

  bool refuse(const ErrorKind& kind, std::size_t limit) {
    Internals::add(result_.report, kind, {}).add({"count", limit});
    return false;
  }

  std::string_view text_;
  const JsonOptions& options_;
  std::vector<JsonNode>& nodes_;
  ParsedDocument& result_;
  std::vector<OpenContainer> open_;
  /// These are the positions in `nodes_` of the names in the open objects.
  std::vector<std::uint32_t> names_;
};

ParsedDocument parse_document(std::string_view text, const JsonOptions& options) {
  ParsedDocument document;
  if (const std::size_t limit = std::min(options.max_bytes, max_json_bytes); text.size() > limit) {
    Internals::add(document.report, json_too_large, {}).add({"count", limit});
  } else if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    // The parser would treat a NUL byte as the end of the text.
    add_syntax_error(document.report, json_syntax, text, nul,
                     "a NUL byte; is it UTF-16 and not UTF-8?");
  } else {
    DocumentBuilder builder{text, options, document};
    nlohmann::json::sax_parse(text, &builder);
  }
  return document;
}

namespace {

/// Appends the nodes of a value that lies inside `depth` arrays and objects.
void append_nodes(const nlohmann::json& value, std::size_t depth, std::vector<JsonNode>& nodes) {
  const std::size_t first = nodes.size();
  JsonNode& node = nodes.emplace_back();
  if (value.is_string()) {
    node = JsonNode::of_text(value.get_ref<const std::string&>());
  } else if (value.is_number_float()) {
    node.kind = JsonKind::real;
    node.real = value.get<double>();
    nodes.emplace_back();
  } else if (value.is_number_unsigned() &&
             !std::in_range<std::int64_t>(value.get<std::uint64_t>())) {
    node.kind = JsonKind::large_integer;
    node.large_integer = value.get<std::uint64_t>();
  } else if (value.is_number() || value.is_boolean()) {
    node.kind = value.is_number() ? JsonKind::integer : JsonKind::boolean;
    node.integer =
        value.is_number() ? value.get<std::int64_t>() : static_cast<int>(value.get<bool>());
  } else if (value.is_structured()) {
    node = JsonNode{value.is_array() ? JsonKind::array : JsonKind::object, value.size()};
    for (auto part = value.begin(); depth < max_json_depth && part != value.end(); ++part) {
      if (value.is_object()) nodes.push_back(JsonNode::of_text(part.key()));
      append_nodes(*part, depth + 1, nodes);
    }
    nodes[first].extent = nodes.size() - first;
  } else if (!value.is_null()) {
    node.kind = JsonKind::other;
  }
}

}  // namespace

ParsedDocument flatten_document(const nlohmann::json& tree) {
  ParsedDocument document;
  append_nodes(tree, 0, document.nodes);
  return document;
}

// From 2^53 on, a whole number may have been rounded. Below that, a double keeps any 15 digits.
std::string digits_of_parsed_real(double number) {
  if (!(std::abs(number) < 0x1p53)) return "";
  if (std::trunc(number) == number) return std::to_string(static_cast<std::int64_t>(number));
  const std::string digits = fmt::format("{}", number);
  return std::is_eq(Decimal{digits} <=> fmt::format("{:.15g}", number)) ? digits : "";
}

}  // namespace validates::detail
