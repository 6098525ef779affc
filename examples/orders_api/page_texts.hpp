#pragma once

#include <string_view>

/// The words of the order form in one language. Its error messages come from the locale files.
struct PageTexts {
  std::string_view language;
  std::string_view title;
  std::string_view reference;
  std::string_view quantity;
  std::string_view note;
  std::string_view submit;
  std::string_view placed;
  std::string_view placed_before;
};

inline constexpr PageTexts page_texts[] = {
    {"en", "New order", "Reference", "Quantity", "Note", "Place order", "Order placed",
     "This form has already placed an order. Start a new one."},
    {"de", "Neue Bestellung", "Referenz", "Menge", "Notiz", "Bestellen", "Bestellung aufgegeben",
     "Mit diesem Formular wurde schon bestellt. Bitte ein neues öffnen."},
    {"ru", "Новый заказ", "Номер", "Количество", "Примечание", "Заказать", "Заказ принят",
     "По этой форме заказ уже сделан. Откройте новую."}};

/// Returns the texts of a language, or else the English ones.
constexpr const PageTexts& texts_in(std::string_view language) {
  for (const PageTexts& texts : page_texts) {
    if (texts.language == language.substr(0, language.find('-'))) return texts;
  }
  return page_texts[0];
}
