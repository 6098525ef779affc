#pragma once

#include "order.hpp"
#include "page_texts.hpp"

#include <validates/form/fields.hpp>
#include <validates/i18n/locale.hpp>

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What a person has typed into the order form, whether or not it makes an order.
struct TypedOrder {
  std::optional<std::string> reference{};
  std::optional<std::string> quantity{};
  std::optional<std::string> note{};
};

/// Makes any text safe inside an element, or inside an attribute in double quotes.
inline std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    switch (c) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      default: html += c;
    }
  }
  return html;
}

inline std::string page(const PageTexts& texts, std::string_view title, std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="{0}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{1}</title>
<style>
  body {{ font-family: sans-serif; max-width: 40em; margin: 2em auto; padding: 0 1em }}
  label {{ display: block }}
  dd {{ white-space: pre-wrap }}
  .error {{ color: #b00020 }}
</style>
<h1>{1}</h1>
{2}
<p><a href="/orders/new">{3}</a></p>
</html>
)",
                     texts.language, title, body, texts.title);
}

/// Returns the order form with the errors of `report`. The form posts to its own address.
inline std::string form_page(const TypedOrder& typed, const validates::Report& report,
                             const validates::Locale& locale) {
  const PageTexts& texts = texts_in(locale.name());
  const auto messages = [&](const std::vector<validates::Error>& errors) {
    std::string text;
    for (const validates::Error& error : errors) {
      text += text.empty() ? "" : "; ";
      text += error.code() == "key_reused" ? std::string{texts.placed_before}
                                           : locale.full_message(error);
    }
    return escaped(text);
  };
  // `control` has a place for its attributes, and one for its value.
  const auto field = [&](std::string_view name, std::string_view label, std::string_view control,
                         const std::optional<std::string>& value) {
    const std::string errors = messages(validates::field_errors(report, name));
    const std::string attributes =
        fmt::format(R"(id="{0}" name="{0}" aria-describedby="{0}-error" aria-invalid="{1}")", name,
                    !errors.empty());
    return fmt::format(
        R"(<p><label for="{0}">{1}</label> {2} <span id="{0}-error" class="error">{3}</span></p>)",
        name, label, fmt::format(fmt::runtime(control), attributes, escaped(value.value_or(""))),
        errors);
  };
  // Each maxlength lies above its rule's limit, so that the rule explains itself. Together they
  // keep the body within the server's 8,192 bytes, at up to nine bytes for each character. A
  // browser drops the first line break of a textarea, which must therefore not be the note's.
  return page(
      texts, texts.title,
      fmt::format(
          R"(<form method="post">
<p id="form-error" class="error" role="alert">{}</p>
{}
{}
{}
<p><button>{}</button></p>
</form>)",
          messages(validates::other_errors(report, {"reference", "quantity", "note"})),
          field("reference", texts.reference, R"(<input {} maxlength="100" value="{}">)",
                typed.reference),
          field("quantity", texts.quantity,
                R"(<input {} maxlength="20" inputmode="numeric" value="{}">)", typed.quantity),
          field("note", texts.note, "<textarea {} maxlength=\"500\">\n{}</textarea>", typed.note),
          texts.submit));
}

inline std::string confirmation_page(const Order& order, const validates::Locale& locale) {
  const PageTexts& texts = texts_in(locale.name());
  return page(texts, texts.placed,
              fmt::format(R"(<dl>
<dt>{}</dt><dd id="reference">{}</dd>
<dt>{}</dt><dd id="quantity">{}</dd>
<dt>{}</dt><dd id="note">{}</dd>
</dl>)",
                          texts.reference, escaped(order.reference), texts.quantity, order.quantity,
                          texts.note, escaped(order.note.value_or(""))));
}
