#include <validates/form/parse.hpp>

#include "compare.hpp"
#include "json_bodies.hpp"

#include <cstddef>
#include <string>

namespace form_benchmarks {
namespace {

using json_bodies::Signup;

bench::Side repeating(auto parse) {
  return [parse] {
    constexpr std::size_t times = 2000;
    return bench::timed(times, [&] {
      for (std::size_t at = 0; at < times; ++at) benchmark::DoNotOptimize(parse().ok());
    });
  };
}

/// The form is encoded as a browser sends it, with its brackets escaped.
void form_against_json(benchmark::State& state) {
  const std::string json = json_bodies::signup_body(true);
  const std::string form =
      "name=Augusta+Ada+King-Noel&email=ada.lovelace%40example.com&age=36&role=editor"
      "&tags%5B%5D=mathematics&tags%5B%5D=engines&tags%5B%5D=poetry&tags%5B%5D=music"
      "&password=correct+horse+battery&password_confirmation=correct+horse+battery&newsletter=on";
  const auto from_form = [&] { return validates::parse_form<Signup>(form); };
  const auto from_json = [&] { return validates::parse_json<Signup>(json); };
  bench::require(validates::to_json(from_form().value()) == json && from_json().ok(),
                 "the same signup");
  bench::compare(state, repeating(from_form), repeating(from_json));
}

// NOLINTNEXTLINE(cert-err58-cpp): as BENCHMARK does
[[maybe_unused]] const auto* const registered =
    benchmark::RegisterBenchmark("form/signup: parse_form : parse_json", form_against_json)
        ->Iterations(501);

}  // namespace
}  // namespace form_benchmarks
