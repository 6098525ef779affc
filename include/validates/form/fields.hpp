#pragma once

#include <validates/core/report.hpp>
#include <validates/form/options.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace validates {

/// Returns the name of the field that an error is about, such as `lines[7][qty]`, or empty text for
/// an error on the whole form. An error of `parse_form`, `patch_form` or `with_field_names` has the
/// name that the form sent. For any other, the name is spelled from its path and the options'
/// scope.
[[nodiscard]] std::string field_name(const Error& error, const FormOptions& options = {});

/// Returns the errors to show beside the input of this name. `tags` and `tags[]` are the same name.
[[nodiscard]] std::vector<Error> field_errors(const Report& report, std::string_view name,
                                              const FormOptions& options = {});

/// Returns the errors that `field_errors` gives for none of the `shown` names, such as those on the
/// whole form, on a whole list or on a hidden field. A page shows them above its inputs.
[[nodiscard]] std::vector<Error> other_errors(const Report& report,
                                              const std::vector<std::string>& shown,
                                              const FormOptions& options = {});

}  // namespace validates
