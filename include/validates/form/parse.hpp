#pragma once

#include <validates/detail/form/form_document.hpp>
#include <validates/detail/form/form_shape.hpp>
#include <validates/detail/form/form_source.hpp>
#include <validates/form/fields.hpp>
#include <validates/form/options.hpp>
#include <validates/json/parse.hpp>

#include <utility>

namespace validates {

/// Fills a struct from a form or a query string, normalises it and runs its rules, as `parse_json`
/// does. `source` is `application/x-www-form-urlencoded` text, or a range of decoded names and
/// values such as a `std::multimap`.
template <class T, FixedString... Context, class Source, class Inputs = detail::NoInputs>
Validated<T> parse_form(const Source& source, const FormOptions& options = {},
                        const Inputs& inputs = {}) {
  detail::review_document<T, Context...>();
  detail::FormDocument form{options};
  detail::add_source(form, source);
  T object{};
  Report report = detail::read_document<Context...>(form.as_new(detail::shape_of_form<T>()), object,
                                                    form.json_options(), inputs);
  form.name_fields(report);
  return detail::ValidatedFactory::certify(std::move(object), std::move(report));
}

/// Applies a form to a copy of `object`, and runs its rules. An absent field changes nothing, even
/// if it is a checkbox. The form may give only the `Allowed` members.
template <auto... Allowed, class T, class Source, class Inputs = detail::NoInputs>
  requires(sizeof...(Allowed) > 0 && detail::ReviewMembers<T, Allowed...>::value)
Validated<T> patch_form(T object, const Source& source, const FormOptions& options = {},
                        const Inputs& inputs = {}) {
  detail::review_document<T>();
  detail::FormDocument form{options};
  detail::add_source(form, source);
  Report report = detail::apply_document<Allowed...>(form.as_patch(detail::shape_of_form<T>()),
                                                     object, form.json_options(), inputs);
  form.name_fields(report);
  return detail::ValidatedFactory::certify(std::move(object), std::move(report));
}

/// Gives each error of a later step, such as a write, the name that its field has in the form from
/// which the `T` was read. Only the form knows that its second row is `lines[7]`.
template <class T, class Source>
[[nodiscard]] Report with_field_names(Report report, const Source& source,
                                      const FormOptions& options = {}) {
  detail::FormDocument form{options};
  detail::add_source(form, source);
  static_cast<void>(form.as_patch(detail::shape_of_form<T>()));
  form.name_fields(report);
  return report;
}

}  // namespace validates
