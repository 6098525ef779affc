#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/form/options.hpp>

#include <memory>
#include <string_view>

namespace validates::detail {

struct FormShape;

/// Turns one form into the document that `JsonReader` reads, and then gives the errors the names
/// of their fields. The options must outlive it, and it must outlive its document.
class FormDocument {
 public:
  explicit FormDocument(const FormOptions& options);
  FormDocument(const FormDocument&) = delete;
  FormDocument& operator=(const FormDocument&) = delete;
  ~FormDocument();

  /// Adds all the fields at once. The text must outlive this object.
  void add_encoded(std::string_view text);
  /// Adds a copy of one field.
  void add_decoded(std::string_view name, std::string_view value);

  /// One of these two may be called, once. The document has an error if the form was refused.
  [[nodiscard]] ParsedDocument as_new(const FormShape& shape);
  [[nodiscard]] ParsedDocument as_patch(const FormShape& shape);

  [[nodiscard]] const JsonOptions& json_options() const;

  void name_fields(Report& report);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace validates::detail
