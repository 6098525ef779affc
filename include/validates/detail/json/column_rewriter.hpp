#pragma once

#include <validates/detail/json/document.hpp>
#include <validates/detail/json/item_identity.hpp>
#include <validates/detail/json/item_matching.hpp>
#include <validates/detail/json/reader.hpp>
#include <validates/detail/json/serialization.hpp>
#include <validates/detail/json/writer.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// These functions write a member over the JSON that its column holds. They keep what the member
// does not show of that JSON: unknown keys, the names in use, and the digits of unchanged values.
namespace validates::detail {

/// The stores limit the size of a value.
inline constexpr JsonOptions stored_json_limits{.max_bytes = max_json_bytes,
                                                .max_depth = max_stored_depth,
                                                .max_name_bytes = max_json_bytes,
                                                .max_errors = 0};

template <class T>
std::string column_text(const T& value, CanonicalForm form = CanonicalForm::column) {
  JsonWriter<true> writer{form};
  writer.write(value);
  return std::move(writer.text);
}

/// Returns the text of `value`, which takes the place of `stored`. Throws `std::range_error` if an
/// unknown key might be lost.
template <class T>
std::string rewritten(const T& value, const JsonValue& stored);

template <class T>
std::string rewritten_scalar(const T& value, const JsonValue& stored) {
  T before{};
  return read_scalar(stored, before) && before == value ? json_text_of(stored) : column_text(value);
}

/// A `Codec` may read only a part of what is stored, so an unchanged value is not encoded again.
template <class T>
std::string rewritten_coded(const T& value, const JsonValue& stored) {
  JsonReader reader{stored_json_limits};
  CodecColumnType<T> plain{};
  reader.read(stored, plain, ReadMode::stored);
  const bool is_kept = reader.report.ok() && !reader.met_transient_member() &&
                       column_text(Codec<T>::from_column(std::move(plain))) == column_text(value);
  return is_kept ? json_text_of(stored) : rewritten(Codec<T>::to_column(value), stored);
}

template <class T>
std::string rewritten_struct(const T& object, const JsonValue& stored) {
  std::map<std::string_view, JsonValue> others;
  for_each_entry(
      stored, [&](std::string_view name, const JsonValue& value) { others.emplace(name, value); });
  std::vector<std::string> parts;
  if constexpr (!json_tag_of<T>.name.empty()) {
    const std::string tag = column_text(std::string{json_tag_of<T>.value});
    const auto stored_tag = others.extract(json_tag_of<T>.name);
    // What was stored belongs to another alternative of a variant.
    if (stored_tag && json_text_of(stored_tag.mapped()) != tag) return column_text(object);
    parts.push_back(json_entry(json_tag_of<T>.name, tag));
  }
  for_each_member<T>([&]<class Name>(Name /*name*/, [[maybe_unused]] auto get) {
    const std::string_view name = json_member<T, Name>.column_name;
    const auto usual = others.extract(name);
    const auto older = others.extract(Name::value);
    // An earlier release stored a base's transient members, whose keys are dropped here.
    if constexpr (!json_member<T, Name>.is_transient) {
      const std::string text = usual || older
                                   ? rewritten(get(object), (usual ? usual : older).mapped())
                                   : column_text(get(object));
      if (usual || !older) parts.push_back(json_entry(name, text));
      if (older) parts.push_back(json_entry(Name::value, text));
    }
  });
  for (const auto& [name, value] : others) parts.push_back(json_entry(name, json_text_of(value)));
  return json_object_of(std::move(parts));
}

template <class T>
std::string rewritten_map(const T& map, const JsonValue& stored) {
  // Keys are compared as values, since the stored text may spell one otherwise.
  std::map<std::string, std::pair<std::string_view, JsonValue>> before;
  for_each_entry(stored, [&](std::string_view name, const JsonValue& value) {
    typename T::key_type key{};
    JsonReader{stored_json_limits}.read_key(name, key);
    before.try_emplace(column_text(key), name, value);
  });
  std::vector<std::string> parts;
  for (const auto& [key, value] : map) {
    const std::string key_text = column_text(key);
    if (const auto found = before.find(key_text); found != before.end()) {
      parts.push_back(json_entry(found->second.first, rewritten(value, found->second.second)));
    } else if (key_text.starts_with('"')) {
      parts.push_back(key_text + ':' + column_text(value));
    } else {
      parts.push_back(json_entry(key_text, column_text(value)));
    }
  }
  return json_object_of(std::move(parts));
}

/// Says what one of an array's new items takes from the stored array.
struct ItemSource {
  /// This is the stored item that the new one continues, if there is one.
  std::optional<JsonValue> stored{};
  /// True if the stored item's text can stay as it is.
  bool is_kept = false;
};

/// Returns a source for each item. The items' texts are freed before the caller recurses.
template <class T>
std::vector<ItemSource> sources_of_items(const T& items, const JsonValue& stored) {
  using Item = ItemOf<T>;
  std::vector<ItemSource> stored_items;
  std::vector<OldItem> old_items;
  stored.for_each_item([&](const JsonValue& value) {
    JsonReader reader{stored_json_limits};
    Item item{};
    reader.read(value, item, ReadMode::stored);
    stored_items.push_back({value, reader.report.ok() && !reader.met_transient_member()});
    old_items.push_back({identity_in_column(item),
                         reader.met_unknown_member() ? json_text_of(value) : "",
                         stores_whole_key(item, value)});
    return true;
  });
  std::vector<NewItem> new_items;
  new_items.reserve(static_cast<std::size_t>(std::ranges::distance(items)));
  for (const auto& item : items) new_items.push_back({identity_in_column<Item>(item)});
  const ItemMatches matches = match_items(old_items, new_items);
  if (matches.may_lose_hidden) {
    throw std::range_error{
        "would lose keys that an array's stored item has and its struct lacks; give the items a "
        "primary_key, or add those members"};
  }
  std::vector<ItemSource> sources(new_items.size());
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const ItemMatch& match = matches.items[at];
    if (match.kind != ItemMatch::Kind::continues) continue;
    const std::string& shown = new_items[at].shown;
    sources[at] = stored_items[match.old];
    if (shown.empty() || shown != old_items[match.old].shown) sources[at].is_kept = false;
  }
  return sources;
}

template <class T>
std::string rewritten_array(const T& items, const JsonValue& stored) {
  const std::vector<ItemSource> sources = sources_of_items(items, stored);
  std::vector<std::string> parts;
  for (const auto& item : items) {
    const ItemSource& source = sources[parts.size()];
    if (!source.stored) {
      parts.push_back(column_text<ItemOf<T>>(item));
    } else {
      parts.push_back(source.is_kept ? json_text_of(*source.stored)
                                     : rewritten<ItemOf<T>>(item, *source.stored));
    }
  }
  if constexpr (requires { typename T::hasher; }) std::sort(parts.begin(), parts.end());
  return json_array_of(parts);
}

template <FreeFormJson T>
std::string rewritten_free_form(const T& value, const JsonValue& stored) {
  if (value.is_object())
    return rewritten(value.template get_ref<const typename T::object_t&>(), stored);
  if (value.is_array())
    return rewritten(value.template get_ref<const typename T::array_t&>(), stored);
  const bool are_reals = value.is_number_float() && stored.kind() == JsonKind::real;
  return are_reals ? rewritten_scalar(value.template get<double>(), stored) : column_text(value);
}

template <class T>
std::string rewritten(const T& value, const JsonValue& stored) {
  constexpr Shape shape = shape_of<T>();
  if constexpr (shape == Shape::codec) {
    return rewritten_coded(value, stored);
  } else if constexpr (shape == Shape::nullable) {
    if (!value) return "null";
    return stored.kind() == JsonKind::null ? column_text(*value) : rewritten(*value, stored);
  } else if constexpr (shape == Shape::free_form) {
    return rewritten_free_form(value, stored);
  } else if constexpr (shape == Shape::variant) {
    return visit([&](const auto& held) { return rewritten(held, stored); }, value);
  } else if constexpr (shape < Shape::object) {
    return rewritten_scalar(value, stored);
  } else if (stored.kind() != (shape == Shape::array ? JsonKind::array : JsonKind::object)) {
    return column_text(value);
  } else if constexpr (shape == Shape::object) {
    return rewritten_struct(value, stored);
  } else if constexpr (shape == Shape::map) {
    return rewritten_map(value, stored);
  } else {
    return rewritten_array(value, stored);
  }
}

}  // namespace validates::detail
