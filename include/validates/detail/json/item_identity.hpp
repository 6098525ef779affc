#pragma once

#include <validates/detail/core/plain_structs.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/detail/json/item_matching.hpp>
#include <validates/detail/json/members.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/detail/json/writer.hpp>
#include <validates/detail/rules/reachable_types.hpp>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

// These functions describe an array's items for `match_items`.
namespace validates::detail {

template <class T>
constexpr bool has_key_or_hidden_member() {
  if constexpr (Reflected<T>) {
    return std::ranges::any_of(json_members<T>, [](const JsonMember& member) {
      return member.is_key || member.is_read_only || member.is_unseen();
    });
  }
  return false;
}

template <class... Types>
constexpr bool any_has_key_or_hidden_member(TypeList<Types...> /*types*/) {
  return (has_key_or_hidden_member<Types>() || ...);
}

/// Holds if a patch cannot simply replace items of this type.
template <class Item>
concept NeedsMatching = any_has_key_or_hidden_member(Reachable<JsonWalk<StoredMembers>, Item>{});

struct CanonicalText {
  /// This is empty if JSON cannot hold the value.
  std::string text{};
  /// True if the text leaves out a member that does not have its default.
  bool hides_value = true;
};

template <class T>
CanonicalText canonical_text(const T& value, CanonicalForm form) {
  JsonWriter<true> writer{form};
  try {
    writer.write(value);
  } catch (const std::range_error&) {
    return {};
  }
  return {std::move(writer.text), writer.hides_value()};
}

/// Returns whether a patch finds an item by this member. A client must be able to see the whole
/// key. If it chooses a part of the key, a new item gives only that part, so that part decides.
constexpr bool identifies_in_patch(std::span<const JsonMember> members, const JsonMember& member) {
  for (const JsonMember& other : members) {
    if (other.is_key && (other.is_unseen() || (member.is_read_only && !other.is_read_only)))
      return false;
  }
  return member.is_key;
}

inline bool gives_member(const JsonValue& object, std::string_view name) {
  if (object.kind() != JsonKind::object) return false;
  for (auto cursor = object.members(); !cursor.done();) {
    const bool is_wanted = cursor.name() == name;
    if (cursor.take().kind() != JsonKind::null && is_wanted) return true;
  }
  return false;
}

struct ItemKey {
  std::string text{};
  /// This is the key's first member, or null if the item has no key.
  const JsonMember* member = nullptr;
};

/// Returns the key of the struct that an item is or points to. `counts(members, member)` selects
/// the members of the key.
template <class T>
ItemKey key_of_item([[maybe_unused]] const T& item, [[maybe_unused]] const auto& counts) {
  constexpr Shape shape = shape_of<T>();
  ItemKey key;
  if constexpr (shape == Shape::codec) {
    try {
      key = key_of_item(Codec<T>::to_column(item), counts);
    } catch (const std::range_error&) {
      key = {};
    }
  } else if constexpr (shape == Shape::nullable) {
    if (item) key = key_of_item(*item, counts);
  } else if constexpr (shape == Shape::variant) {
    key = visit([&](const auto& held) { return key_of_item(held, counts); }, item);
  } else if constexpr (shape == Shape::object) {
    for_each_member<T>([&]<class Name>(Name /*name*/, [[maybe_unused]] auto get) {
      if constexpr (json_member<T, Name>.is_key) {
        if (!counts(json_members<T>, json_member<T, Name>)) return;
        if (key.member == nullptr) key = {std::string{json_tag_of<T>.value}, &json_member<T, Name>};
        key.text += ',' + canonical_text(get(item), CanonicalForm::compared).text;
      }
    });
  }
  return key;
}

template <class Item>
OldItem describe_item_before_patch(const Item& item) {
  CanonicalText editable = canonical_text(item, CanonicalForm::editable);
  return {{key_of_item(item, identifies_in_patch).text,
           canonical_text(item, CanonicalForm::shown).text, std::move(editable.text)},
          editable.hides_value ? '=' + canonical_text(item, CanonicalForm::compared).text : ""};
}

/// Returns the key of an item that was read from `given`. The item has none unless `given` has.
template <class Item>
ItemKey key_in_patch(const Item& item, const JsonValue& given) {
  return key_of_item(item, [&](std::span<const JsonMember> members, const JsonMember& member) {
    return identifies_in_patch(members, member) && gives_member(given, member.json_name);
  });
}

template <class Item>
ItemIdentity identity_in_column(const Item& item) {
  const auto is_key = [](std::span<const JsonMember> /*members*/, const JsonMember& /*member*/) {
    return true;
  };
  return {key_of_item(item, is_key).text, canonical_text(item, CanonicalForm::compared).text};
}

/// Returns whether `stored`, from which the item was read, has every member of the item's key.
template <class Item>
bool stores_whole_key(const Item& item, const JsonValue& stored) {
  const auto is_absent = [&](std::span<const JsonMember> /*members*/, const JsonMember& member) {
    return !gives_member(stored, member.column_name) &&
           !gives_member(stored, member.declared.member);
  };
  return key_of_item(item, is_absent).member == nullptr;
}

}  // namespace validates::detail
