#include "compare.hpp"
#include "support/temp_dir.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <utility>

namespace compiling {
namespace {

using namespace bench;

/// The CPU seconds of g++ -O2 on the source. It notes the peak memory in `mib`.
Side compiler_on(const std::string& source, benchmark::Counter& mib) {
  return [source, &mib] {
    const support::TempDir directory;
    const std::string file = directory.path() / "source.cpp";
    std::ofstream{file} << source;
    const pid_t child = fork();
    if (child == 0) {
      execlp("g++", "g++", "-std=c++20", "-O2", "-I" BENCH_DIR, "-I" BENCH_DIR "/../../include",
             "-isystem", POSTGRES_INCLUDE_DIR, "-c", file.c_str(), "-o", "/dev/null", nullptr);
      _exit(127);
    }
    int status = 0;
    rusage used{};
    require(wait4(child, &status, 0, &used) == child && status == 0, "the source to compile");
    mib = static_cast<double>(used.ru_maxrss) / 1024;
    return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
  };
}

/// Each model has `members` members with two rules each, no two with the same bounds.
std::string models(int count, int members) {
  std::string source = "#include <validates/validates.hpp>\n";
  for (int model = 0; model < count; ++model) {
    std::string declared;
    std::string rules;
    for (int member = 0; member < members; ++member) {
      const int bound = 10 + model * members + member;
      declared += fmt::format("{} m{};", member % 2 == 0 ? "std::string" : "int", member);
      rules += fmt::format(", field<&M{}::m{}>({}<{}>)", model, member,
                           member % 2 == 0 ? "presence, max_length" : "greater_than<0>, less_than",
                           bound);
    }
    source += fmt::format(
        "struct M{0} {{ {1} }};\nVALIDATES(M{0}{2})\nauto check(const M{0}& m) {{ return "
        "validates::validate(m); }}\n",
        model, declared, rules);
  }
  return source;
}

void sources(benchmark::State& state, const std::string& a, const std::string& b) {
  compare(state, compiler_on(a, state.counters["a MiB"]), compiler_on(b, state.counters["b MiB"]));
}

/// A file with one model and one keyed insert. `name` is the store's, as in `PostgresStore`.
std::string one_insert(const std::string& header, const std::string& name) {
  return fmt::format(R"(
    #include <validates/store/{}.hpp>
    #include <validates/write/repository.hpp>
    struct User {{ std::int64_t id; std::string email; std::string name; int age; int version; }};
    BOOST_HANA_ADAPT_STRUCT(User, id, email, name, age, version);
    VALIDATES(User, primary_key<&User::id>, uniqueness<&User::email>, lock_version<&User::version>,
              field<&User::email>(presence, max_length<200>), field<&User::name>(length<2, 80>),
              field<&User::age>(between<18, 130>))
    bool sign_up(const std::string& address, const User& user) {{
      validates::{}Store store{{address}};
      validates::Repository<User> users{{store, "users"}};
      users.create_table();
      return users.insert(user, {{.key = "k"}}).ok();
    }})",
                     header, name);
}

/// A file that stores a model of this many members, which the macro lists if `has_macro`.
std::string stored_model(int members, bool has_macro) {
  std::string declared;
  std::string listed;
  for (int member = 0; member < members; ++member) {
    declared += fmt::format("{} m{};", member % 2 == 0 ? "std::int64_t" : "std::string", member);
    listed += fmt::format(", m{}", member);
  }
  return fmt::format(R"(
    #include <validates/write/repository.hpp>
    struct Row {{ {} }};
    {}
    VALIDATES(Row, primary_key<&Row::m0>, uniqueness<&Row::m1>, field<&Row::m1>(presence))
    bool add(validates::Store& store, const Row& row) {{
      validates::Repository<Row> rows{{store, "rows"}};
      rows.create_table();
      return rows.insert(row, {{.key = "k"}}).ok() && rows.find(row.m0).has_value();
    }})",
                     declared, has_macro ? "BOOST_HANA_ADAPT_STRUCT(Row" + listed + ");" : "");
}

constexpr const char* one_parse = R"(
    #include <validates/json/parse.hpp>
    struct User { std::string name, email; int age; std::vector<std::string> tags; std::optional<double> score; };
    BOOST_HANA_ADAPT_STRUCT(User, name, email, age, tags, score);
    VALIDATES(User, field<&User::name>(presence, length<2, 80>), field<&User::email>(is::email),
              field<&User::age>(between<18, 130>), field<&User::tags>(each(max_length<20>)))
    bool accepts(std::string_view body) { return validates::parse_json<User>(body).ok(); })";

constexpr const char* by_rules =
    "#include \"signup.hpp\"\nauto check(const Signup& form) { return validates::validate(form); }";
constexpr const char* by_hand =
    "#include \"signup_by_hand.hpp\"\nauto check(const Signup& form) { return "
    "by_hand::check<true>(form); }";

}  // namespace

BENCHMARK_CAPTURE(sources, form, by_rules, by_hand)
    ->Name("compile/the form: ours : hand")
    ->Iterations(15);
BENCHMARK_CAPTURE(sources, insert, one_insert("postgres", "Postgres"), by_rules)
    ->Name("compile/a PostgreSQL insert : the form")
    ->Iterations(3);
BENCHMARK_CAPTURE(sources, parse, one_parse, by_rules)
    ->Name("compile/parse_json : the form")
    ->Iterations(3);
BENCHMARK_CAPTURE(sources, plain, stored_model(12, false), stored_model(12, true))
    ->Name("compile/a stored model of 12 members: plain : with the macro")
    ->Iterations(5);
BENCHMARK_CAPTURE(sources, wide, stored_model(100, false), stored_model(12, false))
    ->Name("compile/a plain stored model's members: 100 : 12")
    ->Iterations(1);
BENCHMARK_CAPTURE(sources, models, models(100, 5), models(10, 5))
    ->Name("compile/models: 100 : 10")
    ->Iterations(1);
BENCHMARK_CAPTURE(sources, rules, models(1, 50), models(1, 5))
    ->Name("compile/rules: 100 : 10")
    ->Iterations(3);
BENCHMARK_CAPTURE(sources, empty, models(0, 0), "#include <string>\n#include <vector>")
    ->Name("compile/no model: ours : string and vector")
    ->Iterations(3);

}  // namespace compiling
