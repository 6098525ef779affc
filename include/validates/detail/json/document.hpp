#pragma once

#include <validates/core/report.hpp>
#include <validates/json/options.hpp>

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

inline constexpr ErrorKind json_too_large{"too_large",
                                          "the document is larger than %{count} bytes"};
inline constexpr ErrorKind json_too_deep{"too_deep",
                                         "the document is nested more than %{count} levels deep"};
inline constexpr ErrorKind json_name_too_long{
    "name_too_long", "the document has a member name of more than %{count} bytes"};
inline constexpr ErrorKind json_syntax{
    "syntax", "the document is not JSON at line %{line}, column %{column}: %{reason}"};
inline constexpr ErrorKind json_duplicate{"duplicate_member", "is given more than once"};

// These two refuse a whole form. They are here because `http_status` must know them.
inline constexpr ErrorKind form_syntax{"syntax",
                                       "field %{position} of the form cannot be read: %{reason}"};
inline constexpr ErrorKind form_too_many_fields{"too_many_fields",
                                                "the form has more than %{count} fields"};

/// `large_integer` lies beyond the signed 64-bit range, and `real` is any number that has a point
/// or an exponent or lies beyond 64 bits. `refused` stands for a form's field that gives no value.
enum class JsonKind : std::uint8_t {
  null,
  boolean,
  integer,
  large_integer,
  real,
  text,
  array,
  object,
  refused,
  other
};

/// Says how a value came into a document. In JSON, every value is `given`.
enum class JsonOrigin : std::uint8_t {
  given,
  /// A form did not give the member or the item. An existing one keeps its value, and a new one
  /// takes this value, where null counts as absent. A member that has a default merges it into
  /// that.
  implied,
  /// A form's patch gave this map or `std::array`, whose absent parts keep their values.
  partial,
  /// A form gave only empty fields of this object, which is no reason to fill an empty optional.
  /// In all else it is `partial`.
  blank,
};

/// The error of a `refused` value.
struct JsonRefusal {
  ErrorKind kind;
  std::optional<std::uint64_t> count{};
};

/// One value of a parsed document. A document is a flat list of them, in the order of its text. An
/// array is followed by its items, an object by each name and its value, and a real by its digits.
struct JsonNode {
  JsonKind kind = JsonKind::null;
  JsonOrigin origin = JsonOrigin::given;
  /// This counts the bytes of a text, or the items or members of an array or an object.
  std::uint32_t size = 0;
  union {
    std::int64_t integer = 0;
    std::uint64_t large_integer;
    double real;
    const char* text;
    const JsonRefusal* refusal;
    /// This counts the nodes of an array or an object, including itself.
    std::size_t extent;
  };

  JsonNode() = default;
  explicit JsonNode(JsonKind of_kind, std::size_t count = 0)
      : kind{of_kind}, size{static_cast<std::uint32_t>(count)} {}

  static JsonNode of_text(std::string_view chars) {
    JsonNode node{JsonKind::text, chars.size()};
    node.text = chars.data();
    return node;
  }
};

/// Returns the digits of a real that came without them, or empty text if they cannot be known.
std::string digits_of_parsed_real(double number);

constexpr std::size_t depth_limit_of(const JsonOptions& options) {
  return options.max_depth < max_json_depth ? options.max_depth : max_json_depth;
}

/// Refers to one value of a document. `JsonReader` takes any type that has these members.
class JsonValue {
 public:
  /// True if the document is known to be within the limits, and to give no member twice.
  static constexpr bool has_checked_structure = true;

  JsonValue() = default;
  explicit JsonValue(const JsonNode& node) : node_{&node} {}

  [[nodiscard]] JsonKind kind() const { return node_->kind; }
  [[nodiscard]] bool boolean() const { return node_->integer != 0; }
  [[nodiscard]] std::int64_t integer() const { return node_->integer; }
  [[nodiscard]] std::uint64_t large_integer() const { return node_->large_integer; }
  [[nodiscard]] double real() const { return node_->real; }
  [[nodiscard]] std::string_view text() const { return {node_->text, node_->size}; }
  [[nodiscard]] std::size_t item_count() const { return node_->size; }

  // Only this type has these two, since only its documents can come from a form.
  [[nodiscard]] JsonOrigin origin() const { return node_->origin; }
  [[nodiscard]] const JsonRefusal& refusal() const { return *node_->refusal; }

  /// Returns a real as it was written, or empty text if that is not known.
  [[nodiscard]] std::string digits() const {
    const JsonValue written{node_[1]};
    return written.kind() == JsonKind::text ? std::string{written.text()}
                                            : digits_of_parsed_real(real());
  }

  /// Calls `visit(item)` until it returns false.
  void for_each_item(const auto& visit) const {
    const JsonNode* const end = after(node_);
    for (const JsonNode* item = node_ + 1; item != end && visit(JsonValue{*item});)
      item = after(item);
  }

  /// Steps through an object's members, in the order of the text.
  struct Cursor {
    const JsonNode* next;
    const JsonNode* end;

    [[nodiscard]] bool done() const { return next == end; }
    [[nodiscard]] std::string_view name() const { return JsonValue{*next}.text(); }
    /// Returns the member's value, and moves on.
    JsonValue take() {
      const JsonValue value{next[1]};
      next = after(next + 1);
      return value;
    }
  };

  [[nodiscard]] Cursor members() const { return {node_ + 1, after(node_)}; }

 private:
  static const JsonNode* after(const JsonNode* node) {
    if (node->kind == JsonKind::array || node->kind == JsonKind::object) return node + node->extent;
    return node + (node->kind == JsonKind::real ? 2 : 1);
  }

  const JsonNode* node_ = nullptr;
};

struct ParsedDocument {
  std::vector<JsonNode> nodes{};
  /// The nodes of a document that was text point into this.
  std::vector<char> texts{};
  /// If the text was refused, this holds one error and the nodes must not be used.
  Report report{};

  [[nodiscard]] JsonValue root() const { return JsonValue{nodes.front()}; }
};

/// Parses JSON text within the limits of `options`, and refuses a member that is given twice.
ParsedDocument parse_document(std::string_view text, const JsonOptions& options);

/// Lists the values of a tree, which must outlive the result. What lies too deep to be read is left
/// out.
ParsedDocument flatten_document(const nlohmann::json& tree);

}  // namespace validates::detail
