#include <validates/form/fields.hpp>

#include <validates/detail/json/serialization.hpp>
#include <validates/impl/form/field_names.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace validates {
namespace detail {
namespace {

const ListNaming* find_list(std::span<const ListNaming> lists, std::string_view name) {
  const auto found = std::ranges::lower_bound(lists, name, {}, &ListNaming::list);
  return found != lists.end() && found->list == name ? &*found : nullptr;
}

/// Returns the index that the form gave to the item at a position.
std::string index_in_form(const ListNaming& list, const std::string& position) {
  std::size_t at = SIZE_MAX;
  std::from_chars(position.data(), position.data() + position.size(), at);
  return at < list.indexes.size() ? std::to_string(list.indexes[at]) : position;
}

std::string_view without_empty_brackets(std::string_view name) {
  return name.ends_with("[]") ? name.substr(0, name.size() - 2) : name;
}

}  // namespace

std::string spell_field_name(const Error& error, std::string_view scope,
                             std::span<const ListNaming> lists) {
  const std::vector<PathStep> steps = steps_in_body(Internals::data(error).path);
  if (steps.empty()) return {};
  std::string name{scope};
  for (const PathStep& step : steps) {
    const ListNaming* const list = find_list(lists, name);
    if (list != nullptr && list->is_reordered) return name;
    if (name.empty()) {
      name = step.text;
    } else if (list != nullptr && !list->shared_name.empty()) {
      name = list->shared_name;
    } else {
      name.append("[").append(list ? index_in_form(*list, step.text) : step.text).append("]");
    }
  }
  const ListNaming* const list = find_list(lists, name);
  return list != nullptr && list->is_one_field ? std::string{list->shared_name} : name;
}

}  // namespace detail

std::string field_name(const Error& error, const FormOptions& options) {
  const std::string sent = error.param(detail::form_field_param);
  return sent.empty() ? detail::spell_field_name(error, options.scope, {}) : sent;
}

std::vector<Error> field_errors(const Report& report, std::string_view name,
                                const FormOptions& options) {
  std::vector<Error> found;
  for (const Error& error : report) {
    if (detail::without_empty_brackets(field_name(error, options)) ==
        detail::without_empty_brackets(name))
      found.push_back(error);
  }
  return found;
}

std::vector<Error> other_errors(const Report& report, const std::vector<std::string>& shown,
                                const FormOptions& options) {
  std::set<std::string_view> names;
  for (const std::string& name : shown) names.insert(detail::without_empty_brackets(name));
  std::vector<Error> others;
  for (const Error& error : report) {
    if (!names.contains(detail::without_empty_brackets(field_name(error, options))))
      others.push_back(error);
  }
  return others;
}

}  // namespace validates
