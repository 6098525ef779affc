#include "compare.hpp"
#include "signup.hpp"
#include "signups.hpp"
#include "support/temp_dir.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <cstdio>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

// Each peer gets the forms already parsed, and must accept the valid and refuse the spoiled ones.
namespace peers {
namespace {

using namespace bench;
using nlohmann::json;

json as_json(const std::vector<Signup>& forms) {
  json all = json::array();
  for (const Signup& form : forms) {
    all.push_back({{"name", form.name},
                   {"email", form.email},
                   {"age", form.age},
                   {"role", form.role},
                   {"postal_code", form.postal_code},
                   {"tags", form.tags},
                   {"password", form.password},
                   {"password_confirmation", form.password_confirmation}});
  }
  return all;
}

void beside_ours(benchmark::State& state, const Side& peer) {
  const std::vector<Signup> forms = signups();
  compare(state, peer,
          on_each(forms, [](const Signup& form) { return validates::validate(form); }, 200));
}

/// The script warms up, and prints its nanoseconds for one form.
void script(benchmark::State& state, const std::string& command) {
  const support::TempDir directory;
  const std::string file = directory.path() / "forms.json";
  std::ofstream{file} << json{{"valid", as_json(signups())}, {"spoiled", as_json(signups(true))}};
  beside_ours(state, [&] {
    const std::string line_to_run = fmt::format("{} '{}'", command, file);
    // NOLINTNEXTLINE(cert-env33-c): the command is our own
    FILE* opened = popen(line_to_run.c_str(), "r");
    const std::unique_ptr<FILE, int (*)(FILE*)> output{opened, pclose};
    std::string line(64, '\0');
    require(output && std::fgets(line.data(), 64, output.get()) != nullptr,
            "a time from " + command);
    return std::stod(line);
  });
}

/// It has no way to compare two members, so it is spared the confirmation.
void with_valijson(benchmark::State& state) {
  using Adapter = valijson::adapters::NlohmannJsonAdapter;
  json source = json::parse(std::ifstream{BENCH_DIR "/peers/signup.schema.json"});
  source["properties"]["password_confirmation"].erase("const");
  valijson::Schema schema;
  valijson::SchemaParser{}.populateSchema(Adapter{source}, schema);
  valijson::Validator validator;
  const auto accepted = [&](const json& forms) {
    return std::ranges::count_if(forms, [&](const json& form) {
      return validator.validate(schema, Adapter{form}, nullptr);
    });
  };
  const json forms = as_json(signups());
  require(accepted(as_json(signups(true))) == 0, "valijson to refuse the spoiled forms");
  beside_ours(state, [&] {
    return timed(forms.size(),
                 [&] { require(accepted(forms) == 1024, "valijson to accept the forms"); });
  });
}

}  // namespace

BENCHMARK_CAPTURE(script, ajv, "node '" BENCH_DIR "/peers/ajv.js'")
    ->Name("peers/Ajv : ours")
    ->Iterations(7);
BENCHMARK(with_valijson)->Name("peers/valijson : ours")->Iterations(21);
BENCHMARK_CAPTURE(script, rails, "ruby '" BENCH_DIR "/peers/active_model.rb'")
    ->Name("peers/ActiveModel : ours")
    ->Iterations(7);

}  // namespace peers
