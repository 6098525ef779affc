// Prints, a line for each model, its schema and generated documents with parse_json's verdicts.
// agree.js gives the same to Ajv.
#include "schema_models.hpp"

#include <validates/json/parse.hpp>
#include <validates/json/schema.hpp>

#include <fmt/format.h>

#include <random>
#include <stdexcept>
#include <utility>

namespace {

using namespace schema_models;

template <class Model, validates::FixedString... Context>
void print_cases(const char* values_text, const validates::JsonOptions& options) {
  if (!validates::unexpressed_rules<Model, Context...>().empty())
    throw std::logic_error{"a schema that leaves a rule out cannot agree on every document"};
  const json values = json::parse(values_text);
  std::mt19937 random{2020};
  json cases = json::array();
  while (cases.size() < 2000) {
    const string text = generate(values, random).dump();
    const auto parsed = validates::parse_json<Model, Context...>(text, options);
    cases.push_back(
        {{"text", text}, {"valid", parsed.ok()}, {"errors", parsed.report().to_string()}});
  }
  const json schema = json::parse(validates::json_schema<Model, Context...>(options));
  fmt::print("{}\n", json{{"schema", schema}, {"cases", std::move(cases)}}.dump());
}

}  // namespace

int main() try {
  print_cases<Account, "signup">(account_values, {});
  print_cases<Box>(box_values, {.unknown_members = validates::UnknownMembers::report});
  print_cases<Customer>(customer_values, {.unknown_members = validates::UnknownMembers::report});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
