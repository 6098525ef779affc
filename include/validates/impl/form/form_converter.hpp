#pragma once

#include <validates/detail/form/form_shape.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/form/options.hpp>
#include <validates/impl/form/field_names.hpp>
#include <validates/impl/form/form_field.hpp>
#include <validates/impl/form/form_refusals.hpp>
#include <validates/impl/form/list_items.hpp>
#include <validates/impl/form/node_list.hpp>
#include <validates/impl/form/shape_queries.hpp>
#include <validates/impl/form/typed_values.hpp>
#include <validates/impl/form/unknown_fields.hpp>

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
/// fields, which are none if the value is absent, and may reorder them.
class FormConverter {
 public:
  /// These are the lists whose items the form does not name by their positions.
  std::vector<ListNaming> lists;
  UnknownFields unknown;

  explicit FormConverter(const FormOptions& options) : unknown{options}, options_{options} {}

  /// The nodes point into the fields' texts and into this object.
  std::vector<JsonNode> convert(const FormShape& shape, FormFields fields, bool is_patch) {
    is_patch_ = is_patch;
    out_.nodes.reserve(2 * (fields.size() + shape.members.size()) + 1);
    add_value(shape.kind == Shape::free_form ? free_map : shape, fields, {.merges = is_patch});
    return std::move(out_.nodes);
  }

 private:
  /// Says how the values around a value change its meaning.
  struct Enclosure {
    /// True in a patch, except inside a list, whose items are not merge patches.
    bool merges = false;
    /// True inside a patch's write-only member. A page cannot show the old values there, so an
    /// empty field counts as absent.
    bool is_secret = false;
  };

  static const FormShape& free_value() {
    static constexpr FormShape shape{Shape::free_form};
    return shape;
  }
  static constexpr FormPart free_parts[] = {&free_value};
  static constexpr FormShape free_map{Shape::map, free_parts};
  static constexpr FormShape free_list{Shape::array, free_parts};
  static constexpr FormShape tag_shape{Shape::enumeration};

  FieldSummary add_value(const FormShape& shape, FormFields fields, Enclosure within) {
    switch (shape.kind) {
      case Shape::nullable: return add_nullable(shape.content(), fields, within);
      case Shape::free_form: return add_free_form(fields, within);
      case Shape::array: return add_list(shape, fields, within);
      case Shape::object:
      case Shape::variant:
      case Shape::map: return add_named_parts(shape, fields, within);
      default: return add_typed_value(out_, shape.kind, fields, options_.zone);
    }
  }

  FieldSummary add_nullable(const FormShape& content, FormFields fields, Enclosure within) {
    const std::size_t first = out_.nodes.size();
    const FieldSummary summary =
        fields.empty() ? FieldSummary{} : add_value(content, fields, within);
    if (!fields.empty() && !summary.is_blank()) return value_entered;
    if (is_patch_ && summary.has_absent_part) {
      // Emptying the optional would lose the parts that the form does not show.
      out_.nodes[first].origin = JsonOrigin::blank;
    } else {
      out_.nodes.resize(first);
      out_.add(JsonKind::null);
    }
    return summary;
  }

  FieldSummary add_free_form(FormFields fields, Enclosure within) {
    if (fields.empty()) return add_nullable(free_value(), fields, within);
    if (fields.size() == 1 && fields[0].is_leaf())
      return add_typed_value(out_, Shape::text, fields, options_.zone);
    return add_value(fields.back().next_step().empty() ? free_list : free_map, fields, within);
  }

  /// An empty field with the name of the whole, such as `address=`, gives none of its parts.
  FieldSummary add_named_parts(const FormShape& shape, FormFields all, Enclosure within) {
    const FormFields fields =
        without(all, [](const FormField& field) { return field.is_leaf() && field.value.empty(); });
    if (std::ranges::any_of(fields, &FormField::is_leaf)) return out_.refuse_as_wrong_type();
    for (FormField& field : fields) field.take_step();
    FieldSummary summary;
    if (shape.kind == Shape::object) summary = add_struct(shape, fields, within);
    if (shape.kind == Shape::variant) summary = add_variant(shape, fields, within);
    if (shape.kind == Shape::map) summary = add_map(shape.content(), fields, within);
    return fields.empty() && !all.empty() ? left_empty : summary;
  }

  FieldSummary add_struct(const FormShape& shape, FormFields fields, Enclosure within) {
    std::size_t expected = 0;
    for (FormField& field : fields) field.rank = expected = position_in(shape, field.key, expected);
    sort_into_groups(fields);

    const bool is_whole_form = out_.nodes.empty();
    const std::size_t given_count = fields.size();
    const std::size_t object = out_.open(JsonKind::object);
    std::size_t count = 0;
    FieldSummary summary;
    for (std::size_t position = 0; position < shape.members.size(); ++position) {
      const FormFields given = take_group_at(fields, position);
      const bool is_tag = position == shape.parts.size();
      if (is_tag && given.empty()) continue;
      const JsonMember& member = shape.members[position];
      const FormShape& part = is_tag ? tag_shape : shape.parts[position]();
      const std::size_t before = out_.nodes.size();
      summary |= given.empty() ? add_absent_member(member, part, within)
                               : add_member(member, part, given, within);
      if (out_.nodes.size() > before) ++count;
    }
    for (const FormField& field : fields) unknown.check(field, shape.members);
    if (is_whole_form && fields.size() == given_count)
      unknown.check_whole_form(fields, shape.members);
    while (!fields.empty() && options_.unknown_members == UnknownMembers::report) {
      const FormField& field = take_group(fields).front();
      if (unknown.is_ignored(field)) continue;
      out_.add_text(field.key);
      summary |= out_.refuse_as_wrong_type();
      ++count;
    }
    out_.close(object, count);
    return summary;
  }

  /// A browser sends nothing for an unchecked box or an empty selection, and so may send nothing
  /// for a whole struct. A patch lists its other absent members too, so that an item keeps them.
  FieldSummary add_absent_member(const JsonMember& member, const FormShape& shape,
                                 Enclosure within) {
    if (member.is_read_only) return {};
    const bool has_required_parts = shape.kind >= Shape::object && !member.is_optional;
    if (has_required_parts || is_patch_ || has_checkbox(shape)) {
      out_.add_text(member.json_name);
      const std::size_t first = out_.nodes.size();
      if (has_required_parts) {
        add_value(shape, {}, within);
      } else {
        add_unchecked(shape);
      }
      out_.nodes[first].origin = JsonOrigin::implied;
    }
    return {.has_absent_part = true};
  }

  /// Adds a value that unchecks the boxes of a default, and leaves the rest of it alone.
  void add_unchecked(const FormShape& shape) {
    if (!has_checkbox(shape)) {
      out_.add(JsonKind::null).origin = JsonOrigin::implied;
    } else if (shape.kind == Shape::boolean) {
      out_.add(JsonKind::boolean);
    } else if (shape.fixed_size) {
      const std::size_t size = *shape.fixed_size;
      const std::size_t array = out_.open(JsonKind::array);
      for (std::size_t at = 0; at < size; ++at) add_unchecked(shape.content());
      out_.close(array, size);
      out_.nodes[array].origin = JsonOrigin::partial;
    } else {
      const std::size_t object = out_.open(JsonKind::object);
      std::size_t count = 0;
      for (std::size_t at = 0; at < shape.parts.size(); ++at) {
        if (shape.members[at].is_read_only) continue;
        out_.add_text(shape.members[at].json_name);
        add_unchecked(shape.parts[at]());
        ++count;
      }
      out_.close(object, count);
    }
  }

  FieldSummary add_member(const JsonMember& member, const FormShape& shape, FormFields fields,
                          Enclosure within) {
    const bool starts_secret =
        is_patch_ && !within.is_secret && member.is_write_only && !member.is_read_only;
    within.is_secret = within.is_secret || starts_secret;
    out_.add_text(member.json_name);
    const std::size_t first = out_.nodes.size();
    FieldSummary summary = add_value(shape, fields, within);
    if (!summary.is_blank()) return summary;

    summary.has_absent_part = summary.has_absent_part || within.is_secret;
    JsonNode& value = out_.nodes[first];
    const bool is_missing = value.kind == JsonKind::refused;
    if (is_missing) value = JsonNode{};
    if (starts_secret && shape.kind == Shape::text) {
      // A new struct takes the empty text, as it does outside a patch.
      value.origin = JsonOrigin::implied;
    } else if (within.is_secret) {
      out_.nodes.resize(first - 1);
      add_absent_member(member, shape, within);
    } else if (!within.merges && (is_missing || member.is_read_only)) {
      out_.nodes.resize(first - 1);
    }
    return summary;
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

  FieldSummary add_variant(const FormShape& shape, FormFields fields, Enclosure within) {
    const std::string_view tag_name = shape.content().tag.name;
    const FormField* tag = nullptr;
    for (const FormField& field : fields) {
      if (field.key == tag_name) tag = &field;
    }
    FieldSummary summary{.has_absent_part = tag == nullptr};
    const FormShape* const chosen = choose_alternative(shape, fields, tag, within.merges);
    const auto is_unambiguous = [&](const FormField& field) {
      return tag != nullptr || alternatives_agree(shape, *chosen, field.key);
    };
    if (chosen != nullptr && std::ranges::all_of(fields, is_unambiguous))
      return summary |= add_struct(*chosen, fields, within);

    // The reader refuses the tag as missing, or else lists the values that it may have.
    const bool has_tag = within.merges || (tag != nullptr && !tag->value.empty());
    const std::size_t object = out_.open(JsonKind::object);
    if (has_tag) {
      out_.add_text(tag_name);
      chosen != nullptr ? out_.refuse(form_missing_tag) : out_.refuse_as_wrong_type();
    }
    out_.close(object, has_tag ? 1 : 0);
    const auto is_empty = [](const FormField& field) { return field.value.empty(); };
    return summary |= std::ranges::all_of(fields, is_empty) ? left_empty : value_entered;
  }

  FieldSummary add_map(const FormShape& content, FormFields fields, Enclosure within) {
    sort_into_groups(fields);
    const std::size_t object = out_.open(JsonKind::object);
    std::size_t count = 0;
    FieldSummary summary{.has_absent_part = true};
    while (!fields.empty()) {
      const FormFields entry = take_group(fields);
      out_.add_text(entry.front().key);
      const std::size_t first = out_.nodes.size();
      const FieldSummary value = add_value(content, entry, within);
      summary |= value;
      if (within.is_secret && value.is_blank()) {
        out_.nodes.resize(first - 1);
        continue;
      }
      // In a patch, null removes the entry.
      if (is_patch_ && value.is_blank() && out_.nodes[first].kind == JsonKind::refused)
        out_.nodes[first] = JsonNode{};
      ++count;
    }
    out_.close(object, count);
    if (is_patch_) out_.nodes[object].origin = JsonOrigin::partial;
    return summary;
  }

  /// An empty value without an index is no item, unless positions matter. That drops the hidden
  /// field which Rails puts before a multiple selection.
  FieldSummary add_list(const FormShape& shape, FormFields all, Enclosure within) {
    if (all.empty()) return add_items(shape, all, within, false);
    ListNaming naming{.list = all[0].name_so_far()};
    for (FormField& field : all) field.take_step();
    const auto has_no_index = [](const FormField& field) { return field.key.empty(); };
    const bool has_indexes = !std::ranges::all_of(all, has_no_index);
    if (!has_indexes) {
      naming.shared_name = all.back().name_so_far();
      naming.is_one_field = all.back().is_leaf();
    }
    naming.is_reordered = has_indexes && shape.is_set;
    const FormShape& item = inside_optionals(shape.content());
    const bool positions_matter =
        !has_indexes && item.kind != Shape::boolean &&
        (shape.content().kind == Shape::nullable || (shape.fixed_size && all.size() > 1));
    const FormFields fields = without(all, [&](const FormField& field) {
      return has_no_index(field) && field.is_leaf() && field.value.empty() && !positions_matter;
    });

    const JsonRefusal* const refusal =
        has_indexes ? rank_by_index(fields, large_index_) : rank_unindexed(item, fields);
    if (refusal != nullptr) return out_.refuse(*refusal);
    sort_into_groups(fields);
    if (has_indexes && !shape.fixed_size) {
      for (FormFields rest = fields; !rest.empty();)
        naming.indexes.push_back(take_group(rest).front().rank);
    }
    const bool has_gaps = !naming.indexes.empty() && naming.indexes.back() >= naming.indexes.size();
    if (has_gaps && item.kind == Shape::boolean) return out_.refuse(form_checkbox_gap);
    if (has_gaps || !has_indexes || shape.is_set) lists.push_back(std::move(naming));

    // The hidden field says that the page shows the whole list.
    const bool has_hidden_field = fields.size() < all.size();
    const bool is_partial =
        is_patch_ && shape.fixed_size && (!has_hidden_field || within.is_secret);
    FieldSummary summary = add_items(shape, fields, within, is_partial);
    if (has_hidden_field && fields.empty()) return left_empty;
    return summary |= {.has_empty_field = has_hidden_field};
  }

  /// An array of fixed size has each item at its index, and keeps its absent items if it
  /// `is_partial`. Any other list closes its gaps.
  FieldSummary add_items(const FormShape& shape, FormFields fields, Enclosure within,
                         bool is_partial) {
    if (shape.fixed_size && !fields.empty() && fields.back().rank >= *shape.fixed_size)
      return out_.refuse_as_wrong_type();
    within.merges = false;
    const std::size_t array = out_.open(JsonKind::array);
    std::size_t count = 0;
    FieldSummary summary;
    for (; !fields.empty() || count < shape.fixed_size.value_or(0); ++count) {
      const FormFields item = shape.fixed_size ? take_group_at(fields, count) : take_group(fields);
      const std::size_t first = out_.nodes.size();
      const FieldSummary value = add_value(shape.content(), item, within);
      summary |= value;
      const bool is_unchanged_secret = within.is_secret && value.is_blank();
      if (is_partial && (item.empty() || is_unchanged_secret)) {
        out_.nodes[first].origin = JsonOrigin::implied;
        summary.has_absent_part = true;
      } else if (is_unchanged_secret) {
        // The list is replaced, so the old item cannot be kept.
        out_.nodes.resize(first);
        out_.refuse(form_missing);
      }
    }
    out_.close(array, count);
    if (is_partial) out_.nodes[array].origin = JsonOrigin::partial;
    return summary;
  }

  const FormOptions& options_;
  JsonRefusal large_index_{form_large_index, options_.max_index};
  bool is_patch_ = false;
  NodeList out_;
};

}  // namespace validates::detail
