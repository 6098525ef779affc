#pragma once

#include <validates/detail/json/document.hpp>

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

/// Says what the fields of one value held. An unchecked checkbox sets none of these.
struct FieldSummary {
  /// True if a field is not empty, or a box is checked.
  bool has_entered_value = false;
  bool has_empty_field = false;
  /// True if the value has a part that no field gave.
  bool has_absent_part = false;

  [[nodiscard]] bool is_blank() const { return has_empty_field && !has_entered_value; }

  FieldSummary& operator|=(FieldSummary other) {
    has_entered_value = has_entered_value || other.has_entered_value;
    has_empty_field = has_empty_field || other.has_empty_field;
    has_absent_part = has_absent_part || other.has_absent_part;
    return *this;
  }
};

inline constexpr FieldSummary value_entered{.has_entered_value = true};
inline constexpr FieldSummary left_empty{.has_empty_field = true};

/// The nodes of a document that is being written, and the texts that were made for them.
class NodeList {
 public:
  std::vector<JsonNode> nodes;

  JsonNode& add(JsonKind kind) { return nodes.emplace_back(kind); }
  void add_text(std::string_view text) { nodes.push_back(JsonNode::of_text(text)); }
  void add_copy(std::string text) { add_text(texts_.emplace_front(std::move(text))); }

  FieldSummary refuse(const JsonRefusal& refusal) {
    add(JsonKind::refused).refusal = &refusal;
    return value_entered;
  }

  /// Adds a value that fits no type, for which the reader says what the member takes.
  FieldSummary refuse_as_wrong_type() {
    add(JsonKind::other);
    return value_entered;
  }

  /// Starts an array or an object, and returns its position for `close`.
  std::size_t open(JsonKind kind) {
    add(kind);
    return nodes.size() - 1;
  }

  void close(std::size_t container, std::size_t count) {
    nodes[container].size = static_cast<std::uint32_t>(count);
    nodes[container].extent = nodes.size() - container;
  }

 private:
  std::forward_list<std::string> texts_;
};

}  // namespace validates::detail
