#pragma once

#include <validates/store/column_form.hpp>

#include <optional>

namespace validates::store::detail {

inline bool is_form(const std::optional<ColumnForm>& form, ColumnForm::Kind kind) {
  return form && form->kind == kind;
}

}  // namespace validates::store::detail
