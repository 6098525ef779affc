#include <validates/detail/form/form_document.hpp>

#include <validates/impl/form/field_list.hpp>
#include <validates/impl/form/field_names.hpp>
#include <validates/impl/form/form_converter.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

struct FormDocument::State {
  explicit State(const FormOptions& given) : options{given} {}

  ParsedDocument convert(const FormShape& shape, bool is_patch) {
    if (!list.refusal.ok()) return {.report = std::move(list.refusal)};
    std::vector<JsonNode> nodes = converter.convert(shape, list.fields, is_patch);
    return {.nodes = std::move(nodes), .report = std::move(converter.unknown.refusal)};
  }

  const FormOptions& options;
  /// `list` has applied the limits on size and depth to what was sent. The document may be deeper,
  /// since it has the lists and the structs that the form only implies.
  JsonOptions json_options{.unknown_members = options.unknown_members,
                           .max_depth = max_json_depth,
                           .max_name_bytes = options.max_name_bytes,
                           .max_errors = options.max_errors};
  FieldList list{options};
  FormConverter converter{options};
};

FormDocument::FormDocument(const FormOptions& options) : state_{std::make_unique<State>(options)} {}

FormDocument::~FormDocument() = default;

void FormDocument::add_encoded(std::string_view text) { state_->list.add_encoded(text); }

void FormDocument::add_decoded(std::string_view name, std::string_view value) {
  state_->list.add_decoded(name, value);
}

ParsedDocument FormDocument::as_new(const FormShape& shape) {
  return state_->convert(shape, false);
}

ParsedDocument FormDocument::as_patch(const FormShape& shape) {
  return state_->convert(shape, true);
}

const JsonOptions& FormDocument::json_options() const { return state_->json_options; }

void FormDocument::name_fields(Report& report) {
  if (report.ok() && report.warnings().empty()) return;
  std::vector<ListNaming>& lists = state_->converter.lists;
  std::ranges::sort(lists, {}, &ListNaming::list);
  for (std::vector<Error>* errors : {&Internals::errors(report), &Internals::warnings(report)}) {
    for (Error& error : *errors) {
      if (!error.param(form_field_param).empty()) continue;
      const std::string name = spell_field_name(error, state_->options.scope, lists);
      if (!name.empty()) Internals::data(error).add({form_field_param, name});
    }
  }
}

}  // namespace validates::detail
