#pragma once

#include <validates/core/description.hpp>
#include <validates/core/rule.hpp>
#include <validates/detail/rules/review/cross_row_flaws.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

// This header works out from the descriptions of a service's models which of them must know of
// which. The compiler's checks and the wiring at run time both use it, so they cannot disagree.
namespace validates::detail {

constexpr bool declares_across_rows(const Description& model, std::string_view name) {
  return any_rule(model, [name](const Description& rule) { return is_across_rows(rule, name); });
}

constexpr bool lacks_foreign_key(const Description& reference) {
  return has_option(reference, "without_foreign_key") || has_option(reference, "where");
}

/// Returns whether a rule inside this `child_of` is a group whose limit is the parent's.
constexpr bool has_parents_limit(const Description& rule, const Description& reference) {
  return is_group_rule(rule) && rule.param("count").kind == Scalar::Kind::input &&
         rule.param("owner") == reference.param("parent");
}

/// Returns whether the parent's writes must see this `child_of` for its own options and rules.
constexpr bool binds_parent(const Description& reference) {
  return lacks_foreign_key(reference) || has_option(reference, "counted_in") ||
         any_rule(reference,
                  [&](const Description& rule) { return has_parents_limit(rule, reference); });
}

/// Returns whether a lone `Repository` could not keep the model's declaration.
constexpr bool needs_repositories(const Description& model) {
  return any_rule(model, [](const Description& rule) {
    if (rule.identity != spans_rows) return false;
    return rule.name == "reading" || rule.name == "writing" || rule.name == "numbered" ||
           rule.name == "acyclic" || rule.name == "parent_of" ||
           (rule.name == "child_of" && binds_parent(rule));
  });
}

/// Returns whether an update can run a rule that reads.
constexpr bool reads_on_update(const Description& rule) {
  if ((rule.name == "on" || rule.name == "except_on") &&
      lists(rule, "context", "update") != (rule.name == "on"))
    return false;
  if (is_across_rows(rule, "reading")) return true;
  for (const Description& inner : rule.rules) {
    if (reads_on_update(inner)) return true;
  }
  return false;
}

enum class GraphFlaw : std::uint8_t { none, listed_twice, missing_model, missing_parent_of };

struct GraphFinding {
  GraphFlaw flaw = GraphFlaw::none;
  /// This is the name of the model that is to be listed, or to be named by `parent_of`.
  std::string_view subject{};
};

class ModelGraph {
 public:
  /// One `child_of`. The positions are those of the models.
  struct Edge {
    std::size_t child;
    std::size_t parent;
    const Description* reference;
    /// True if the library must itself deal with the children when it erases a parent.
    bool is_applied_by_library = false;
  };

  /// The list must outlive the graph.
  constexpr explicit ModelGraph(std::span<const Description* const> models) : models_{models} {
    for (std::size_t child = 0; child < models.size(); ++child) {
      any_rule(*models[child], [&](const Description& rule) {
        if (is_across_rows(rule, "child_of"))
          edges_.push_back({child, position_of(rule.param("type").text), &rule});
        return false;
      });
    }
    // An edge that the library applies can make it apply those above it too.
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (Edge& edge : edges_) {
        if (!edge.is_applied_by_library && store_would_skip_declaration(edge))
          has_grown = edge.is_applied_by_library = true;
      }
    }
  }

  /// The edges are in the order of the models, and then of their declarations.
  [[nodiscard]] constexpr const std::vector<Edge>& edges() const { return edges_; }

  [[nodiscard]] static constexpr bool needs_parent_of(const Edge& edge) {
    return edge.is_applied_by_library || binds_parent(*edge.reference);
  }

  [[nodiscard]] constexpr GraphFinding find_flaw() const {
    for (std::size_t at = 0; at < models_.size(); ++at) {
      if (position_of(models_[at]->param("type").text) != at)
        return {GraphFlaw::listed_twice, models_[at]->param("name").text};
      if (const std::string_view name = missing_model(*models_[at]); !name.empty())
        return {GraphFlaw::missing_model, name};
    }
    for (const Edge& edge : edges_) {
      const Description& child = *models_[edge.child];
      const auto names_child = [&](const Description& rule) {
        return is_across_rows(rule, "parent_of") && lists(rule, "type", child.param("type").text);
      };
      if (needs_parent_of(edge) && edge.parent != edge.child &&
          !any_rule(*models_[edge.parent], names_child))
        return {GraphFlaw::missing_parent_of, child.param("name").text};
    }
    return {};
  }

 private:
  /// Returns the number of models if none has this type.
  [[nodiscard]] constexpr std::size_t position_of(std::string_view type) const {
    std::size_t at = 0;
    while (at < models_.size() && models_[at]->param("type").text != type) ++at;
    return at;
  }

  /// Returns the name of a model that one of this model's rules names and the list lacks. Each
  /// `type` parameter follows that name.
  [[nodiscard]] constexpr std::string_view missing_model(const Description& model) const {
    std::string_view name;
    any_rule(model, [&](const Description& rule) {
      for (std::size_t at = 1; rule.identity == spans_rows && at < rule.params.size(); ++at) {
        if (rule.params[at].name == "type" &&
            position_of(rule.params[at].value.text) == models_.size())
          name = rule.params[at - 1].value.text;
      }
      return !name.empty();
    });
    return name;
  }

  [[nodiscard]] constexpr bool store_would_skip_declaration(const Edge& edge) const {
    const Description& reference = *edge.reference;
    const Description& child = *models_[edge.child];
    if (lacks_foreign_key(reference)) return true;
    const bool cascades = has_option(reference, "cascade");
    if (!cascades && !has_option(reference, "nullify")) return false;
    if (declares_across_rows(child, "writing") ||
        (cascades ? leads_to(child, true, true) : reads_on_update(child)))
      return true;
    for (const Edge& other : edges_) {
      const bool counts_child = other.child == edge.child && &other != &edge &&
                                has_option(*other.reference, "counted_in");
      if (counts_child && (cascades || mentions_emptied_member(*other.reference, reference)))
        return true;
      if (cascades && other.parent == edge.child && other.is_applied_by_library) return true;
    }
    return false;
  }

  std::span<const Description* const> models_;
  std::vector<Edge> edges_;
};

/// Fails to compile with the message for the flaw `Found`. `Subject` is a template argument only so
/// that the compiler prints it in the diagnostic.
template <GraphFlaw Found, FixedString Subject>
constexpr auto report_graph_flaw() {
  static_assert(Found != GraphFlaw::listed_twice,
                "validates: Repositories takes one table for each model");
  static_assert(Found != GraphFlaw::missing_model,
                "validates: a rule names a model that is missing from Repositories; add its table");
  static_assert(Found != GraphFlaw::missing_parent_of,
                "validates: a parent's writes must see this child; add is::parent_of<Child> to the "
                "parent's VALIDATES");
  return std::bool_constant<Found == GraphFlaw::none>{};
}

}  // namespace validates::detail
