#pragma once

#include <validates/detail/form/form_shape.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/detail/json/reader.hpp>
#include <validates/form/options.hpp>
#include <validates/impl/form/field_names.hpp>
#include <validates/impl/form/form_field.hpp>
#include <validates/impl/form/form_refusals.hpp>
#include <validates/impl/form/list_items.hpp>
#include <validates/impl/form/node_list.hpp>
#include <validates/impl/form/typed_values.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

/// Writes the JSON document that means the same as a form's fields, guided by the model's shape.
///
/// Each `add_...` function that takes a shape appends exactly one value. It gets that value's
/// fields, which are none if the value is absent, and may reorder them. `merges` is true in a
/// patch, except inside a list, whose items are not merge patches.
class FormConverter {
 public:
  /// These are the lists whose items the form does not name by their positions.
  std::vector<ListNaming> lists;

  explicit FormConverter(const FormOptions& options) : options_{options} {}

  /// The nodes point into the fields' texts and into this object.
  std::vector<JsonNode> convert(const FormShape& shape, FormFields fields, bool is_patch) {
    is_patch_ = is_patch;
    out_.nodes.reserve(2 * (fields.size() + shape.members.size()) + 1);
    add_value(shape.kind == Shape::free_form ? free_map : shape, fields, is_patch);
    return std::move(out_.nodes);
  }

 private:
  static const FormShape& free_value() {
    static constexpr FormShape shape{Shape::free_form};
    return shape;
  }
  static constexpr FormPart free_parts[] = {&free_value};
  static constexpr FormShape free_map{Shape::map, free_parts};
  static constexpr FormShape free_list{Shape::array, free_parts};
  static constexpr FormShape tag_shape{Shape::enumeration};

  Filling add_value(const FormShape& shape, FormFields fields, bool merges) {
    switch (shape.kind) {
      case Shape::nullable: return add_nullable(shape.content(), fields, merges);
      case Shape::free_form: return add_free_form(fields, merges);
      case Shape::array: return add_list(shape, fields);
      case Shape::object:
      case Shape::variant:
      case Shape::map: return add_named_parts(shape, fields, merges);
      default: return add_typed_value(out_, shape.kind, fields, options_.zone);
    }
  }

  Filling add_nullable(const FormShape& content, FormFields fields, bool merges) {
    const std::size_t first = out_.nodes.size();
    const Filling filling = fields.empty() ? Filling{} : add_value(content, fields, merges);
    if (!fields.empty() && !filling.is_blank()) return filled;
    if (is_patch_ && filling.has_absent_part) {
      // Emptying the optional would lose the parts that the form does not show.
      out_.nodes[first].origin = JsonOrigin::blank;
    } else {
      out_.nodes.resize(first);
      out_.add(JsonKind::null);
    }
    return filling;
  }

  Filling add_free_form(FormFields fields, bool merges) {
    if (fields.empty()) return add_nullable(free_value(), fields, merges);
    if (fields.size() == 1 && fields[0].is_leaf())
      return add_typed_value(out_, Shape::text, fields, options_.zone);
    return add_value(fields.back().next_step().empty() ? free_list : free_map, fields, merges);
  }

  /// An empty field with the name of the whole, such as `address=`, gives none of its parts.
  Filling add_named_parts(const FormShape& shape, FormFields all, bool merges) {
    const FormFields fields =
        without(all, [](const FormField& field) { return field.is_leaf() && field.value.empty(); });
    if (std::ranges::any_of(fields, &FormField::is_leaf)) return out_.refuse_as_wrong_type();
    for (FormField& field : fields) field.take_step();
    Filling filling;
    if (shape.kind == Shape::object) filling = add_struct(shape, fields, merges);
    if (shape.kind == Shape::variant) filling = add_variant(shape, fields, merges);
    if (shape.kind == Shape::map) filling = add_map(shape.content(), fields, merges);
    return fields.empty() && !all.empty() ? left_empty : filling;
  }

  static std::size_t position_in(const FormShape& shape, std::string_view name,
                                 std::size_t expected = 0) {
    return position_of_member(shape.members, name, expected, ReadMode::replace);
  }

  Filling add_struct(const FormShape& shape, FormFields fields, bool merges) {
    std::size_t expected = 0;
    for (FormField& field : fields) field.rank = expected = position_in(shape, field.key, expected);
    sort_into_groups(fields);

    const std::size_t object = out_.open(JsonKind::object);
    std::size_t count = 0;
    Filling filling;
    for (std::size_t position = 0; position < shape.members.size(); ++position) {
      const FormFields given = take_group_at(fields, position);
      const bool is_tag = position == shape.parts.size();
      if (is_tag && given.empty()) continue;
      const JsonMember& member = shape.members[position];
      const FormShape& part = is_tag ? tag_shape : shape.parts[position]();
      const std::size_t before = out_.nodes.size();
      filling |= given.empty() ? add_absent_member(member, part, merges)
                               : add_member(member, part, given, merges);
      if (out_.nodes.size() > before) ++count;
    }
    while (!fields.empty() && options_.unknown_members == UnknownMembers::report) {
      const FormField& unknown = take_group(fields).front();
      if (is_ignored(unknown)) continue;
      out_.add_text(unknown.key);
      filling |= out_.refuse_as_wrong_type();
      ++count;
    }
    out_.close(object, count);
    return filling;
  }

  [[nodiscard]] bool is_ignored(const FormField& field) const {
    static constexpr std::string_view added_by_others[] = {
        "authenticity_token", "_method", "utf8", "commit", "button", "_charset_"};
    const auto is_its_name = [&](std::string_view name) { return name == field.name_so_far(); };
    return std::ranges::any_of(added_by_others, is_its_name) ||
           std::ranges::any_of(options_.ignored, is_its_name);
  }

  /// A browser sends nothing for an unchecked box or an empty selection, and so may send nothing
  /// for a whole struct. A patch lists its other absent members too, so that an item keeps them.
  Filling add_absent_member(const JsonMember& member, const FormShape& shape, bool merges) {
    if (member.is_read_only) return {};
    const bool is_checkbox = shape.kind == Shape::boolean;
    const bool has_value = is_checkbox || (shape.kind >= Shape::object && !member.is_optional);
    if (has_value || is_patch_) {
      out_.add_text(member.json_name);
      const std::size_t first = out_.nodes.size();
      has_value ? add_value(shape, {}, merges) : add_nullable(shape, {}, merges);
      out_.nodes[first].origin = JsonOrigin::implied;
    }
    return {.has_absent_part = true};
  }

  Filling add_member(const JsonMember& member, const FormShape& shape, FormFields fields,
                     bool merges) {
    out_.add_text(member.json_name);
    const std::size_t first = out_.nodes.size();
    const Filling filling = add_value(shape, fields, merges);
    if (!filling.is_blank()) return filling;

    JsonNode& value = out_.nodes[first];
    const bool is_missing = value.kind == JsonKind::refused;
    if (is_missing) value = JsonNode{};
    if (is_patch_ && member.is_write_only && !member.is_read_only) {
      // A page cannot show a write-only value, so its field is empty unless it is to change.
      value.origin = JsonOrigin::implied;
    } else if (!merges && (is_missing || member.is_read_only)) {
      out_.nodes.resize(first - 1);
    }
    return filling;
  }

  /// Returns the alternative that the tag names. A patch may leave the tag out, and its fields are
  /// then read as those of the first alternative that has them all.
  static const FormShape* choose_alternative(const FormShape& variant, FormFields fields,
                                             const FormField* tag, bool merges) {
    for (const FormPart part : variant.parts) {
      const FormShape& alternative = part();
      const auto is_member = [&](const FormField& field) {
        return position_in(alternative, field.key) < alternative.members.size();
      };
      if (tag ? without_white_space(tag->value) == alternative.tag.value
              : merges && std::ranges::all_of(fields, is_member))
        return &alternative;
    }
    return nullptr;
  }

  Filling add_variant(const FormShape& shape, FormFields fields, bool merges) {
    const std::string_view tag_name = shape.content().tag.name;
    const FormField* tag = nullptr;
    for (const FormField& field : fields) {
      if (field.key == tag_name) tag = &field;
    }
    Filling filling{.has_absent_part = tag == nullptr};
    if (const FormShape* const chosen = choose_alternative(shape, fields, tag, merges))
      return filling |= add_struct(*chosen, fields, merges);

    // The reader refuses the tag as missing, or else lists the values that it may have.
    const bool has_tag = merges || (tag != nullptr && !tag->value.empty());
    const std::size_t object = out_.open(JsonKind::object);
    if (has_tag) {
      out_.add_text(tag_name);
      out_.refuse_as_wrong_type();
    }
    out_.close(object, has_tag ? 1 : 0);
    const auto is_empty = [](const FormField& field) { return field.value.empty(); };
    return filling |= std::ranges::all_of(fields, is_empty) ? left_empty : filled;
  }

  Filling add_map(const FormShape& content, FormFields fields, bool merges) {
    sort_into_groups(fields);
    const std::size_t object = out_.open(JsonKind::object);
    std::size_t count = 0;
    Filling filling{.has_absent_part = true};
    for (; !fields.empty(); ++count) {
      const FormFields entry = take_group(fields);
      out_.add_text(entry.front().key);
      const std::size_t first = out_.nodes.size();
      const Filling value = add_value(content, entry, merges);
      // In a patch, null removes the entry.
      if (merges && value.is_blank() && out_.nodes[first].kind == JsonKind::refused)
        out_.nodes[first] = JsonNode{};
      filling |= value;
    }
    out_.close(object, count);
    return filling;
  }

  static Shape kind_inside_optionals(const FormShape& shape) {
    return shape.kind == Shape::nullable ? kind_inside_optionals(shape.content()) : shape.kind;
  }

  /// An empty value without an index is no item, unless positions matter. That drops the hidden
  /// field which Rails puts before a multiple selection.
  Filling add_list(const FormShape& shape, FormFields all) {
    if (all.empty()) return add_items(shape, all);
    ListNaming naming{.list = all[0].name_so_far()};
    for (FormField& field : all) field.take_step();
    const auto has_no_index = [](const FormField& field) { return field.key.empty(); };
    const bool has_indexes = !std::ranges::all_of(all, has_no_index);
    if (!has_indexes) {
      naming.shared_name = all.back().name_so_far();
      naming.is_one_field = all.back().is_leaf();
    }
    const bool positions_matter = shape.fixed_size || shape.content().kind == Shape::nullable;
    const FormFields fields = without(all, [&](const FormField& field) {
      return has_no_index(field) && field.is_leaf() && field.value.empty() &&
             (has_indexes || !positions_matter);
    });

    const JsonRefusal* const refusal =
        has_indexes ? rank_by_index(fields, large_index_) : rank_by_occurrence(fields);
    if (refusal != nullptr) return out_.refuse(*refusal);
    sort_into_groups(fields);
    if (has_indexes && !shape.fixed_size) {
      for (FormFields rest = fields; !rest.empty();)
        naming.indexes.push_back(take_group(rest).front().rank);
    }
    const bool has_gaps = !naming.indexes.empty() && naming.indexes.back() >= naming.indexes.size();
    const Shape item = kind_inside_optionals(shape.content());
    if (has_gaps && item == Shape::boolean) return out_.refuse(form_checkbox_gap);
    if (!has_indexes && !fields.empty() && item == Shape::array)
      return out_.refuse(form_uneven_rows);
    if (has_gaps || !has_indexes) lists.push_back(std::move(naming));

    Filling filling = add_items(shape, fields);
    filling.has_empty_field = filling.has_empty_field || fields.size() < all.size();
    return filling;
  }

  /// An array of fixed size has each item at its index. Any other list closes its gaps.
  Filling add_items(const FormShape& shape, FormFields fields) {
    if (shape.fixed_size && !fields.empty() && fields.back().rank >= *shape.fixed_size)
      return out_.refuse_as_wrong_type();
    const std::size_t array = out_.open(JsonKind::array);
    std::size_t count = 0;
    Filling filling;
    for (; !fields.empty() || count < shape.fixed_size.value_or(0); ++count) {
      const FormFields item = shape.fixed_size ? take_group_at(fields, count) : take_group(fields);
      filling |= add_value(shape.content(), item, false);
    }
    out_.close(array, count);
    filling.has_absent_part = false;
    return filling;
  }

  const FormOptions& options_;
  JsonRefusal large_index_{form_large_index, options_.max_index};
  bool is_patch_ = false;
  NodeList out_;
};

}  // namespace validates::detail
