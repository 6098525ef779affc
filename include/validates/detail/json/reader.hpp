#pragma once

#include <validates/core/codec.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/detail/json/members.hpp>
#include <validates/detail/json/patched_items.hpp>
#include <validates/detail/json/read_mode.hpp>
#include <validates/detail/json/reading_errors.hpp>
#include <validates/detail/json/scalars.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/rules/distinct.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace validates::detail {

/// Returns the position of the member with this name, or else the number of members. The search
/// starts at `expected`, since members usually come in order.
inline std::size_t position_of_member(std::span<const JsonMember> members, std::string_view name,
                                      std::size_t expected, ReadMode mode) {
  for (std::size_t tried = 0; tried < members.size(); ++tried, ++expected) {
    if (expected >= members.size()) expected = 0;
    const JsonMember& member = members[expected];
    if (mode == ReadMode::stored ? name == member.column_name || name == member.declared.member
                                 : name == member.json_name)
      return expected;
  }
  return members.size();
}

/// Calls `visit(name, value)` for each member of an object, in the order of the text.
void for_each_entry(const auto& object, const auto& visit) {
  for (auto cursor = object.members(); !cursor.done();) {
    const std::string_view name = cursor.name();
    visit(name, cursor.take());
  }
}

/// Says what a document is for, as far as that changes how it is read.
struct ReadPurpose {
  /// These are the members of the outermost object that a merge patch may give. There are none
  /// unless the document is a patch.
  std::span<const std::string_view> allowed{};
  /// True if the document describes a new record, which has no version yet.
  bool creates = false;
};

/// Fills C++ values from JSON, and records an error for each value that it cannot read. This is the
/// only code that decides how a JSON value becomes a member, whichever parser has found it. A
/// `Value` has the members of `JsonValue`. Unless it `has_checked_structure`, the reader also finds
/// the duplicates and the broken limits, but its errors then say only that something is wrong.
///
/// The scalars of an object or an array are read in line, which the compiler would give up on in a
/// large file. All that is rare, or may recurse, stays out of line.
class JsonReader : public ReadingErrors {
 public:
  explicit JsonReader(const JsonOptions& options, ReadPurpose purpose = {})
      : ReadingErrors{options}, purpose_{purpose} {}

  /// Returns true if an object had a member that its struct lacks.
  [[nodiscard]] bool met_unknown_member() const { return met_unknown_member_; }
  /// Returns true if a column had a value for a transient member, which is not read.
  [[nodiscard]] bool met_transient_member() const { return met_transient_member_; }
  /// Returns true if a read-only or write-only member was not read.
  [[nodiscard]] bool missed_hidden_member() const { return missed_hidden_member_; }

  template <class Key>
  void read_key(std::string_view name, Key& key, const ReadPlace& at = {}) {
    const JsonNode node = is_integer_key<Key>() ? integer_or_text(name) : JsonNode::of_text(name);
    read(JsonValue{node}, key, ReadMode::replace, at);
  }

  template <class Value, class T>
  void read(const Value& value, T& target, ReadMode mode, const ReadPlace& at = {}) {
    constexpr Shape shape = shape_of<T>();
    if constexpr (shape == Shape::codec) {
      read_coded(value, target, mode, at);
    } else if constexpr (shape == Shape::nullable) {
      read_nullable(value, target, mode, at);
    } else if constexpr (shape == Shape::free_form) {
      read_free_form(value, target, mode, at);
    } else if constexpr (shape < Shape::object) {
      if (!read_scalar(value, target)) refuse(value, at, expected_value_text<T>);
    } else if (value.kind() != (shape == Shape::array ? JsonKind::array : JsonKind::object) ||
               is_too_deep(at)) {
      refuse(value, at, expected_value_text<T>);
    } else if constexpr (shape == Shape::object) {
      read_object(value, target, mode, at);
    } else if constexpr (shape == Shape::variant) {
      read_variant(value, target, mode, at, AlternativesOf<T>{});
    } else if constexpr (shape == Shape::map) {
      read_map(value, target, mode, at);
    } else {
      read_array(value, target, mode, at);
    }
  }

 private:
  /// A member's value, if the object gives it.
  template <class Value>
  struct Given {
    Value value{};
    bool exists = false;
  };

  template <class Value>
  static bool has_origin([[maybe_unused]] const Value& value, [[maybe_unused]] JsonOrigin origin) {
    if constexpr (std::same_as<Value, JsonValue>) return value.origin() == origin;
    return false;
  }

  /// Returns whether a form may have left out parts of a container, which then keep their values.
  static bool is_partial(const auto& value) {
    return has_origin(value, JsonOrigin::partial) || has_origin(value, JsonOrigin::blank) ||
           has_origin(value, JsonOrigin::implied);
  }

  /// Returns whether a map keeps the entries that `object` does not give.
  static bool keeps_absent_entries(const auto& object, ReadMode mode) {
    return mode == ReadMode::merge || (mode == ReadMode::revise && is_partial(object));
  }

  template <class Value>
  void refuse(const Value& value, const ReadPlace& at, std::string (*expected)()) {
    if constexpr (std::same_as<Value, JsonValue>) {
      if (value.kind() == JsonKind::refused) return refuse_value(at, value.refusal());
    }
    refuse_value(at, value.kind(), expected);
  }

  template <class Value, class T>
  void read_coded(const Value& value, T& target, ReadMode mode, const ReadPlace& at) {
    const std::size_t errors = report.size();
    const bool has_parts =
        value.kind() == JsonKind::object ||
        (value.kind() == JsonKind::array && (NeedsMatching<T> || is_partial(value)));
    const bool merges = builds_on_target(mode) && has_parts;
    try {
      CodecColumnType<T> plain = merges ? Codec<T>::to_column(target) : CodecColumnType<T>{};
      read(value, plain, merges ? mode : mode_for_new_value(mode), at);
      if (report.size() == errors) target = Codec<T>::from_column(std::move(plain));
    } catch (...) {
      refuse_for_codec(at);
    }
    if (report.size() > errors) mark_unread(at);
  }

  template <class Value, class T>
  void read_nullable(const Value& value, T& target, ReadMode mode, const ReadPlace& at) {
    using Content = ContentOf<T>;
    if (value.kind() == JsonKind::null) return target.reset();
    const bool merges = builds_on_target(mode) && target;
    if (!merges && has_origin(value, JsonOrigin::blank)) return target.reset();
    if constexpr (Optional<T>) {
      if (!merges) target = Content{};
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it has a value by now.
      read(value, *target, merges ? mode : mode_for_new_value(mode), at);
    } else {
      Content content{};
      if constexpr (requires { target.use_count(); } && std::is_copy_assignable_v<Content>) {
        // The content is copied, because other pointers may share it.
        if (merges) content = *target;
      } else if (merges) {
        content = std::move(*target);
      }
      read(value, content, merges ? mode : mode_for_new_value(mode), at);
      target = std::make_unique<Content>(std::move(content));
    }
  }

  template <class Value, class T>
  void read_free_form(const Value& value, T& target, ReadMode mode, const ReadPlace& at) {
    if (value.kind() == JsonKind::object) {
      const bool merges = keeps_absent_entries(value, mode) && target.is_object();
      if (!merges) target = T::object();
      read(value, target.template get_ref<typename T::object_t&>(),
           merges ? mode : mode_for_new_value(mode), at);
    } else if (value.kind() == JsonKind::array) {
      target = T::array();
      read(value, target.template get_ref<typename T::array_t&>(), mode, at);
    } else if (!read_free_scalar(value, target)) {
      refuse(value, at, expected_value_text<T>);
    }
  }

  template <class Value, class T>
  [[gnu::flatten]] void read_object(const Value& object, T& target, ReadMode mode,
                                    const ReadPlace& at) {
    check_json_names<T>();
    constexpr const auto& members = json_members<T>;
    auto cursor = object.members();
    // The members are looked for only once the object departs from their order.
    std::optional<std::array<Given<Value>, members.size()>> given;
    bool has_others = false;
    const auto look_up = [&](std::size_t position) {
      if (!given)
        has_others = find_members<Value>(object, members, given.emplace().data(), mode, at);
      return (*given)[position];
    };
    std::size_t position = 0;
    for_each_member<T>([&]<class Name>(Name /*name*/, auto get) {
      constexpr const JsonMember& member = json_member<T, Name>;
      constexpr bool keeps_name = member.json_name == Name::value;
      const bool is_next = !given && !cursor.done() && cursor.name() == member.json_name &&
                           (keeps_name || mode != ReadMode::stored) &&
                           (Value::has_checked_structure || !is_too_long(member.json_name));
      const Given<Value> found = is_next ? Given<Value>{cursor.take(), true} : look_up(position);
      ++position;
      read_member<T, Name>(found, target, get, mode, at.of_member(member));
    });
    if constexpr (!json_tag_of<T>.name.empty()) {
      if (const Given<Value> tag = look_up(position); tag.exists && !is_over_limit())
        static_cast<void>(
            position_of_tag(tag.value, {&json_tag_of<T>, 1}, at.of_member(members.back())));
    } else if (!given && !cursor.done()) {
      has_others = find_members<Value>(object, members, given.emplace().data(), mode, at);
    }
    if (has_others) check_unknown_members(object, members, type_key<T>, mode, at);
  }

  template <class T, class Name, class Value>
  void read_member(Given<Value> given, T& object, auto get, ReadMode mode, const ReadPlace& at) {
    if (is_over_limit()) return;
    constexpr const JsonMember& member = json_member<T, Name>;
    if (given.exists && has_origin(given.value, JsonOrigin::implied)) {
      if (builds_on_target(mode)) return;
      given.exists =
          given.value.kind() != JsonKind::null && (!member.is_unseen() || mode != ReadMode::echo);
    }
    if constexpr (!member.is_internal()) {
      if (given.exists && (is_patch(mode) ? patch_assigns(given.value, at)
                                          : is_readable(member, given.value, mode))) {
        const bool amends_default =
            member.is_optional && has_origin(given.value, JsonOrigin::implied);
        return read(given.value, get(object), amends_default ? ReadMode::merge : mode, at);
      }
    }
    handle_unassigned_member<T, Name>(given, object, get, mode, at);
  }

  static bool is_readable(const JsonMember& member, const auto& value, ReadMode mode) {
    if (mode == ReadMode::stored) return !member.is_transient;
    return !member.is_read_only ||
           (mode == ReadMode::echo && !member.is_unseen() && value.kind() != JsonKind::null);
  }

  /// Returns whether a patch gives the member a value, and may do so.
  [[nodiscard]] bool patch_assigns(const auto& value, const ReadPlace& at) const {
    return value.kind() != JsonKind::null && may_patch(at);
  }

  [[nodiscard]] bool may_patch(const ReadPlace& at) const {
    if (at.member->is_read_only) return false;
    for (const std::string_view name : purpose_.allowed) {
      if (name == at.member->declared.member) return true;
    }
    return at.depth > 1;
  }

  /// Handles a member that is absent, that may not be given, or that a patch removes.
  template <class T, class Name, class Value>
  void handle_unassigned_member(const Given<Value>& given, T& object, auto get, ReadMode mode,
                                const ReadPlace& at) {
    constexpr const JsonMember& member = json_member<T, Name>;
    missed_hidden_member_ = missed_hidden_member_ || member.is_read_only || member.is_write_only;
    met_transient_member_ = met_transient_member_ || (member.is_transient && given.exists);
    if (!given.exists && is_kept_if_absent(member, mode)) return;
    if (given.exists && !is_patch(mode)) {
      if constexpr (member.is_read_only)
        handle_read_only<T, Name>(given.value, get(object), mode, at);
    } else if (given.exists && !may_patch(at)) {
      add_error(json_not_allowed, at);
    } else if constexpr (member.is_optional && !member.is_read_only) {
      // Null empties an optional, whatever its default.
      if (given.exists && accepts_null<std::remove_cvref_t<decltype(get(object))>>())
        return remove(get(object), at);
      T defaults{};
      get(object) = std::move(get(defaults));
    } else if constexpr (!member.is_read_only) {
      remove(get(object), at);
    }
  }

  /// Returns whether a member keeps its value if the object does not give it.
  [[nodiscard]] bool is_kept_if_absent(const JsonMember& member, ReadMode mode) const {
    if (mode == ReadMode::merge || mode == ReadMode::stored || member.is_read_only) return true;
    if (member.is_unseen() && (mode == ReadMode::revise || mode == ReadMode::echo)) return true;
    return mode != ReadMode::revise &&
           (member.is_optional || (member.is_version && purpose_.creates));
  }

  /// A body's value for a read-only member is ignored. An item in a patch may send back what it was
  /// shown, and a new item may give null.
  template <class T, class Name, class Value>
  void handle_read_only(const Value& value, [[maybe_unused]] const auto& current, ReadMode mode,
                        const ReadPlace& at) {
    if (purpose_.allowed.empty()) return check_structure(value, at);
    bool is_harmless = mode != ReadMode::revise && value.kind() == JsonKind::null;
    if constexpr (std::same_as<Value, JsonValue> && !json_member<T, Name>.is_unseen()) {
      if (mode == ReadMode::revise) is_harmless = echoes<JsonReader>(value, current, options());
    }
    if (!is_harmless) add_error(json_not_allowed, at);
  }

  template <class T>
  void remove(T& member, const ReadPlace& at) {
    if constexpr (defaults_to_null<T>()) {
      read(JsonValue{JsonNode{}}, member, ReadMode::replace, at);
    } else {
      fail(json_missing, at);
    }
  }

  /// Fills `given` for each of the members, and returns whether the object has others too.
  template <class Value>
  bool find_members(const Value& object, std::span<const JsonMember> members, Given<Value>* given,
                    ReadMode mode, const ReadPlace& at) {
    bool has_others = false;
    std::size_t next = 0;
    for_each_entry(object, [&](std::string_view name, const Value& value) {
      const std::size_t position = position_of_member(members, name, next, mode);
      if (position == members.size()) {
        has_others = true;
        return;
      }
      if (!Value::has_checked_structure && (given[position].exists || is_too_long(name)))
        fail(json_duplicate, at);
      // If a column has a member under both its names, the one in JSON counts.
      if (!given[position].exists || name == members[position].column_name)
        given[position] = {value, true};
      next = position + 1;
    });
    return has_others;
  }

  template <class Value>
  void check_unknown_members(const Value& object, std::span<const JsonMember> members,
                             std::string_view model, ReadMode mode, const ReadPlace& at) {
    met_unknown_member_ = true;
    if (Value::has_checked_structure && !reports_unknown_members()) return;
    std::vector<std::string_view> names;
    for_each_entry(object, [&](std::string_view name, const Value& value) {
      if (position_of_member(members, name, 0, mode) < members.size() ||
          has_origin(value, JsonOrigin::implied))
        return;
      names.push_back(name);
      check_structure(value, at.of_item(0));
    });
    if (!Value::has_checked_structure) check_names(names, at);
    if (reports_unknown_members()) report_unknown(names, model, at);
  }

  /// Checks a value that is not read for duplicates and against the limits.
  template <class Value>
  void check_structure([[maybe_unused]] const Value& value, [[maybe_unused]] const ReadPlace& at) {
    if constexpr (!Value::has_checked_structure) {
      const JsonKind kind = value.kind();
      if (kind != JsonKind::array && kind != JsonKind::object) return;
      if (is_too_deep(at)) {
        fail(json_too_deep, at);
      } else if (kind == JsonKind::object) {
        std::vector<std::string_view> names;
        for_each_entry(value, [&](std::string_view name, const Value& member) {
          names.push_back(name);
          check_structure(member, at.of_item(0));
        });
        check_names(names, at);
      } else {
        value.for_each_item([&](const Value& item) {
          check_structure(item, at.of_item(0));
          return !is_over_limit();
        });
      }
    }
  }

  /// Returns the position of the tag that has this value, or refuses it and returns their number.
  template <class Value>
  std::size_t position_of_tag(const Value& value, std::span<const JsonTagText> tags,
                              const ReadPlace& at) {
    for (std::size_t position = 0; value.kind() == JsonKind::text && position < tags.size();
         ++position) {
      if (tags[position].value == value.text()) return position;
    }
    if (value.kind() == JsonKind::refused) {
      refuse(value, at, expected_value_text<std::string>);
    } else {
      refuse_tag(tags, at);
    }
    return tags.size();
  }

  template <class Value, class T, class First, class... More>
  void read_variant(const Value& object, T& target, ReadMode mode, const ReadPlace& at,
                    TypeList<First, More...> /*alternatives*/) {
    constexpr const auto& tags = variant_tags<T>;
    static constexpr JsonMember tag = tag_as_member<First>();
    Given<Value> given;
    find_members<Value>(object, {&tag, 1}, &given, mode, at);
    std::size_t chosen = mode == ReadMode::merge ? target.index() : tags.size();
    if (given.exists) {
      chosen = position_of_tag(given.value, tags, at.of_member(tag));
    } else if (chosen >= tags.size()) {
      add_error(json_missing, at.of_member(tag));
    }
    if (chosen >= tags.size()) {
      mark_unread(at);
      return;
    }

    const bool merges = builds_on_target(mode) && chosen == target.index();
    const auto read_as = [&]<class Alternative>(TypeList<Alternative>) {
      if (json_tag_of<Alternative>.value != tags[chosen].value) return;
      if (!merges) target = Alternative{};
      read(object, get<Alternative>(target), merges ? mode : mode_for_new_value(mode), at);
    };
    (read_as(TypeList<First>{}), ..., read_as(TypeList<More>{}));
  }

  /// Entries are read in the order of their names, so that their errors have one order too.
  template <class Value, class T>
  void read_map(const Value& object, T& target, ReadMode mode, const ReadPlace& at) {
    using Key = typename T::key_type;
    // For other key types, rules may spell a key differently from the document, and so would not
    // see which values below it are unread. An error then marks the whole map as unread.
    constexpr bool path_matches_document =
        !HasCodec<Key> && !std::same_as<Key, char> &&
        (std::same_as<Key, std::string> || Integer<Key> || std::is_enum_v<Key>);
    const std::size_t errors = report.size();
    T before;
    if (!keeps_absent_entries(object, mode)) {
      if (mode == ReadMode::revise) before.swap(target);
      target.clear();
    }
    for (const auto& [name, value] : sorted_entries(object)) {
      if (is_over_limit()) break;
      if (accepts_name(name, at)) read_entry(object, value, target, before, mode, at.of_key(name));
    }
    if (!path_matches_document && report.size() > errors) mark_unread(at);
  }

  template <class Value>
  static std::vector<std::pair<std::string_view, Value>> sorted_entries(const Value& object) {
    std::vector<std::pair<std::string_view, Value>> entries;
    for_each_entry(object, [&](std::string_view name, const Value& value) {
      entries.emplace_back(name, value);
    });
    std::sort(entries.begin(), entries.end(),
              [](const auto& one, const auto& other) { return one.first < other.first; });
    return entries;
  }

  /// `before` has the entries that a map had before it was revised.
  template <class Value, class T>
  void read_entry(const Value& object, const Value& value, T& map, T& before, ReadMode mode,
                  const ReadPlace& at) {
    using Key = typename T::key_type;
    const std::size_t errors = report.size();
    Key key{};
    read_key(at.key, key, at);
    if (report.size() > errors) {
      mark_unread(*at.outer);
    } else if ((is_patch(mode) || is_partial(object)) && value.kind() == JsonKind::null) {
      map.erase(key);
    } else if (!keeps_absent_entries(object, mode) && map.contains(key)) {
      fail(json_duplicate, at);
    } else if (const auto old = before.find(key); old != before.end()) {
      read(value, map.try_emplace(std::move(key), std::move(old->second)).first->second, mode, at);
    } else {
      const auto [entry, is_new] = map.try_emplace(std::move(key));
      read(value, entry->second, is_new ? mode_for_new_value(mode) : mode, at);
    }
  }

  template <class Value, class T>
  [[gnu::flatten]] void read_array(const Value& array, T& target, ReadMode mode,
                                   const ReadPlace& at) {
    if constexpr (std::same_as<Value, JsonValue> && HasItemsToMatch<T>) {
      if (builds_on_target(mode) || !purpose_.allowed.empty())
        return read_patched_array(array, target, mode, at);
    } else if constexpr (std::same_as<Value, JsonValue> && FixedSize<T>) {
      if (builds_on_target(mode) && is_partial(array)) return revise_items(array, target, at);
    }
    if (is_patch(mode) || mode == ReadMode::revise) mode = ReadMode::replace;
    fill_array(array, target, at, [&](const Value& value, auto& item, const ReadPlace& place) {
      read(value, item, mode, place);
    });
  }

  /// Changes the items of a `std::array` that a form gives. `array` has a value for each item.
  template <class T>
  void revise_items(const JsonValue& array, T& target, const ReadPlace& at) {
    std::size_t position = 0;
    array.for_each_item([&](const JsonValue& item) {
      if (item.origin() != JsonOrigin::implied)
        read(item, target[position], ReadMode::revise, at.of_item(position));
      ++position;
      return !is_over_limit();
    });
  }

  /// Replaces an array, but lets each item keep the hidden values of the one that it continues.
  template <class T>
  void read_patched_array(const JsonValue& array, T& target, ReadMode mode, const ReadPlace& at) {
    auto patched = match_patched_items<JsonReader>(target, array, mode, options());
    const std::vector<ItemMatch>& matches = patched.matches.items;
    fill_array(array, target, at, [&](const JsonValue& value, auto& item, const ReadPlace& place) {
      // Matching stops once too many items are malformed, so nothing is known about the rest.
      if (place.index >= matches.size()) {
        fail(json_not_allowed, place);
        return;
      }
      const ItemMatch& match = matches[place.index];
      const JsonMember* const key = patched.keys[place.index];
      if (builds_on_target(mode) && value.origin() == JsonOrigin::implied) {
        // The other items may have moved, so an absent one cannot be kept by its position.
        fail(json_missing, place);
      } else if (match.kind == ItemMatch::Kind::continues) {
        item = std::move(patched.old[match.old]);
        read(value, item, ReadMode::revise, place);
      } else if (match.kind == ItemMatch::Kind::repeats_key || (key && key->is_read_only)) {
        add_error(match.kind == ItemMatch::Kind::repeats_key ? repeated : json_unknown_item,
                  place.of_member(*key));
        mark_unread(place);
      } else {
        read(value, item, ReadMode::replace, place);
      }
    });
    if (patched.matches.may_lose_hidden) add_error(json_ambiguous_items, at);
  }

  /// Calls `fill(value, item, place)` to give each new item its value.
  template <class Value, class T>
  void fill_array(const Value& array, T& target, const ReadPlace& at, const auto& fill) {
    if constexpr (FixedSize<T>) {
      if (array.item_count() != target.size())
        return refuse_value(at, array.kind(), expected_value_text<T>);
    } else {
      target.clear();
      // A long array of wrong items must not claim the memory of as many right ones.
      if constexpr (requires { target.reserve(0); })
        target.reserve(std::min<std::size_t>(array.item_count(), 1024));
    }
    std::size_t position = 0;
    array.for_each_item([&](const Value& item) {
      add_item(item, target, at.of_item(position++), fill);
      return !is_over_limit();
    });
  }

  template <class Value, class T>
  void add_item(const Value& value, T& items, const ReadPlace& at, const auto& fill) {
    if constexpr (requires {
                    { items.emplace_back() } -> std::same_as<ItemOf<T>&>;
                  }) {
      fill(value, items.emplace_back(), at);
    } else {
      const std::size_t errors = report.size();
      ItemOf<T> item{};
      fill(value, item, at);
      if constexpr (FixedSize<T>) {
        items[at.index] = std::move(item);
      } else if constexpr (requires { items.push_back(std::move(item)); }) {
        items.push_back(std::move(item));
      } else if (report.size() > errors) {
        // A set cannot hold a placeholder for an item that could not be read.
        mark_unread(*at.outer);
      } else if constexpr (UniqueSet<T>) {
        if (!items.insert(std::move(item)).second) add_error(repeated, at);
      } else {
        items.insert(std::move(item));
      }
    }
  }

  ReadPurpose purpose_;
  bool met_unknown_member_ = false;
  bool met_transient_member_ = false;
  bool missed_hidden_member_ = false;
};

}  // namespace validates::detail
