#pragma once

#include <validates/detail/core/box.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {

/// One step of an error's path: `rooms`, `[1]` or a map's `[key]`.
struct PathStep {
  enum class Kind : std::uint8_t { member, item };

  Kind kind = Kind::member;
  std::string text{};
  /// If a `field` renamed the member to `text`, this is the member's C++ name.
  std::string_view renamed_from{};
};

struct Description;

namespace detail {

/// A member that a model declares. Everything that it refers to has static storage.
struct DeclaredMember {
  /// This is the member's name in paths.
  std::string_view name{};
  /// This is the member's C++ name.
  std::string_view member{};
  /// Unless this is null, it describes the model, which may give the member another name in JSON.
  const Description* model = nullptr;
};

/// The path of an error, built by prepending steps from the innermost to the outermost. The usual
/// path, a single declared member, needs no allocation.
class Path {
 public:
  /// Parses a path such as `rooms[1].name`. Any text is accepted, and `to_string` returns it
  /// unchanged.
  static Path parse(std::string_view text) {
    Path path;
    std::string_view rest = text;
    for (std::size_t steps = 0; !rest.empty() && steps < max_parsed_steps; ++steps) {
      const std::size_t separator = rest.find_last_of(rest.back() == ']' ? '[' : '.');
      if (separator == std::string_view::npos) break;
      const bool item = rest[separator] == '[';
      path.prepend(
          {item ? PathStep::Kind::item : PathStep::Kind::member,
           std::string{rest.substr(separator + 1, rest.size() - separator - (item ? 2 : 1))}});
      rest = rest.substr(0, separator);
    }
    if (!rest.empty()) path.prepend({PathStep::Kind::member, std::string{rest}});
    if (path.to_string() == text) return path;
    Path whole;
    whole.prepend({PathStep::Kind::member, std::string{text}});
    return whole;
  }

  /// `model` is that of a `DeclaredMember`, for a member whose name is known only at run time.
  void prepend(PathStep step, const Description* model = nullptr) {
    Link& link = add_link();
    link.step = std::move(step);
    link.declared.model = model;
  }

  void prepend_item(std::size_t index) { add_link().index = index; }

  void prepend_declared(const DeclaredMember& declared) {
    DeclaredMember& step =
        innermost_.name.empty() && !outermost_ ? innermost_ : add_link().declared;
    // Errors are added by cold code, in which g++ would copy the whole struct with a slow loop.
    step.name = declared.name;
    step.member = declared.member;
    step.model = declared.model;
  }

  /// Calls `visit(step, declared)` from the outermost step to the innermost. `declared` has no
  /// names unless the step is a declared member.
  void for_each_step(const auto& visit) const {
    for (const Link* link = outermost_.get(); link != nullptr; link = link->inner.get())
      visit(link->to_step(), link->declared);
    if (!innermost_.name.empty()) visit(declared_step(innermost_), innermost_);
  }

  [[nodiscard]] std::vector<PathStep> steps() const {
    std::vector<PathStep> all;
    for_each_step(
        [&](PathStep step, const DeclaredMember& /*declared*/) { all.push_back(std::move(step)); });
    return all;
  }

  [[nodiscard]] std::string to_string() const {
    std::string text;
    for (const PathStep& step : steps()) {
      if (step.kind == PathStep::Kind::item) {
        text.append("[").append(step.text).append("]");
      } else {
        text.append(text.empty() ? "" : ".").append(step.text);
      }
    }
    return text;
  }

 private:
  static constexpr std::size_t no_index = SIZE_MAX;

  /// One step of the path. A declared member or an index is converted to text only on demand; any
  /// other step is stored in `step`.
  struct Link {
    DeclaredMember declared{};
    std::size_t index = no_index;
    PathStep step{};
    Box<Link> inner{};

    [[nodiscard]] PathStep to_step() const {
      if (index != no_index) return {PathStep::Kind::item, std::to_string(index)};
      return declared.name.empty() ? step : declared_step(declared);
    }
  };

  /// Links are destroyed recursively, so their number is limited. `parse` keeps the remaining front
  /// of a longer path as a single step.
  static constexpr std::size_t max_parsed_steps = 1024;

  Link& add_link() { return outermost_.push(&Link::inner); }

  static PathStep declared_step(const DeclaredMember& declared) {
    return {PathStep::Kind::member, std::string{declared.name},
            declared.name == declared.member ? std::string_view{} : declared.member};
  }

  DeclaredMember innermost_;
  Box<Link> outermost_;
};

}  // namespace detail
}  // namespace validates
