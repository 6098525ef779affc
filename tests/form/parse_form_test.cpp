#include "shop.hpp"

#include <validates/form/parse.hpp>
#include <validates/json/problem.hpp>

#include <catch2/catch.hpp>

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace parse_form_test {

using namespace form_shop;
using namespace std::chrono_literals;
using Catch::Contains;
using validates::FormOptions;
using validates::parse_form;

std::string read(std::string_view form, const FormOptions& options = {}) {
  return outcome(parse_form<Order>(form, options));
}

std::string message(std::string_view form, const FormOptions& options = {}) {
  return parse_form<Order>(form, options).report().to_string();
}

struct Signup {
  std::string name;
  int age = 0;
  std::vector<std::string> tags{"default"};
  bool terms = true;
  Address home;
};
VALIDATES(Signup, field<&Signup::name>(presence), field<&Signup::age>(greater_than<17>),
          field<&Signup::home>(nested))

struct Comment {
  std::string text;
  std::vector<Comment> replies;
};

TEST_CASE("a form gives what the same JSON gives") {
  const auto form = parse_form<Signup>("name=Ann+Lee&age=30&tags[]=a&terms=on&home[city]=Rome");
  CHECK(validates::to_json(form.value()) ==
        R"({"name":"Ann Lee","age":30,"tags":["a"],"terms":true,)"
        R"("home":{"city":"Rome","floor":null,"lift":false}})");
  CHECK(parse_form<Signup>("name=+&age=x&home[city]=").report() ==
        validates::parse_json<Signup>(R"({"name": " ", "age": "x", "tags": [], "terms": false,
                                          "home": {"city": "", "lift": false}})")
            .report());
  CHECK(read("name=++Ann++") == R"({"name":"Ann"})");
}

TEST_CASE("a form's text is decoded as browsers encode it") {
  CHECK(read("") == "{}");
  CHECK(read("?name=a%2Bb+c%26d%3D") == R"({"name":"a+b c&d="})");
  CHECK(read("&&name=a=b;c&&=x&") == R"({"name":"a=b;c"})");
  CHECK(read("name=Zo%C3%AB%20\xC3\xAB x") == R"({"name":"Zoë ë x"})");
  CHECK(read("address%5Bcity%5d=%2541") ==
        R"({"address":{"city":"%41","floor":null,"lift":false}})");
  CHECK(read("name=a%0D%0A%0D%0Ab%0Dc") == R"({"name":"a\n\nb\rc"})");
  CHECK(read("\xEF\xBB\xBFtags=a+ \r\n") == R"({"tags":["a "]})");
}

TEST_CASE("an absent checkbox is false, and an absent list is empty") {
  const Signup signup = *parse_form<Signup>("name=A&age=18&home[city]=B").value();
  CHECK_FALSE(signup.terms);
  CHECK(signup.tags.empty());
  CHECK(outcome(parse_form<Signup>("")) == "name:missing age:missing home[city]:missing");
}

TEST_CASE("a checkbox takes the values that forms send") {
  for (const auto* form : {"terms=on", "terms=1", "terms=true", "terms=True", "terms=0&terms=1"})
    CHECK(read(form) == R"({"terms":true})");
  for (const auto* form : {"terms=0", "terms=false", "terms=off", "terms="})
    CHECK(read(form) == "{}");
  CHECK(read("terms=2") == "terms:wrong_type");
  CHECK(read("terms=1&terms=0") == "terms:duplicate_member");
  CHECK(read("answer=0") == R"({"answer":false})");
  CHECK(read("answer=") == "{}");
  CHECK(read("paid=0") == "{}");
}

TEST_CASE("an empty field gives no value") {
  CHECK(read("age=&weight=+&price=&size=&day=&at=&page=") == "{}");
  CHECK(read("name=") == R"({"name":""})");
  CHECK(outcome(parse_form<Signup>("name=A&age=&home[city]=B")) == "age:missing");
  CHECK(read("address[city]=&address[floor]=") == "{}");
  CHECK(read("address[city]=&address[lift]=0") == "{}");
  CHECK(read("address=") == "{}");
  CHECK(read("address[city]=&address[lift]=1") == "address[city]:blank");
  CHECK(read("way[type]=&way[change]=") == "{}");
}

TEST_CASE("a typed number is read exactly or refused") {
  CHECK(read("age=+42+") == R"({"age":42})");
  CHECK(read("age=%2B007%C2%A0") == R"({"age":7})");
  CHECK(read("age=1e2&weight=.5&price=-19.9") == R"({"age":100,"weight":0.5,"price":"-19.90"})");
  CHECK(read("age=1,5&weight=1,5&price=1.234,50") ==
        "age:comma_in_number weight:comma_in_number price:comma_in_number");
  CHECK_THAT(message("weight=1,5"), Contains("comma"));
  for (const auto* age : {"1.5", "x.000", "1+000", "42x", "0x10", "2147483648", "1e99999999999"})
    CHECK(read(std::string{"age="} + age) == "age:wrong_type");
  CHECK(read("age=1.000&weight=1.000") == "age:point_in_integer");
  for (const auto* weight : {"NaN", "Infinity", "1e999"})
    CHECK(read(std::string{"weight="} + weight) == "weight:wrong_type");
  CHECK(read("price=0.001") == "price:wrong_type");
}

TEST_CASE("a typed time needs a zone, from the field or from the options") {
  CHECK(read("day=2025-03-04") == R"({"day":"2025-03-04"})");
  CHECK(read("day=04/03/2025&at=2025-03-04") == "day:wrong_type at:wrong_type");
  CHECK(read("at=2025-03-04T09:30") == "at:missing_zone");
  CHECK_THAT(message("at=2025-03-04T09:30:15"), Contains("time zone"));

  const FormOptions rome{.zone = validates::utc_offset(1h)};
  CHECK(read("at=2025-03-04T00%3A30", rome) == R"({"at":"2025-03-03T23:30:00Z"})");
  CHECK(read("at=2025-03-04T09:30:15.25", rome) == R"({"at":"2025-03-04T08:30:15.25Z"})");
  CHECK(read("at=2025-03-04T09:30-05:00", rome) == R"({"at":"2025-03-04T14:30:00Z"})");
  CHECK(read("at=2025-03-04T09:30:00+01:00", rome) == "at:wrong_type");
  CHECK(read("at=2025-03-04T09:30.5", rome) == "at:wrong_type");
  CHECK(read("at=0000-01-01T00:00", rome) == "at:wrong_type");
  CHECK(read("at=2025-03-30T02:30", {.zone = [](auto /*time*/) { return std::nullopt; }}) ==
        "at:not_in_zone");
}

TEST_CASE("a field that is given twice is refused, unless the first is a hidden blank") {
  CHECK(read("age=1&name=a&age=2") == "age:duplicate_member");
  CHECK(read("size=&size=large") == R"({"size":"large"})");
  CHECK(read("name[]=a&age[x]=1&address=Rome") ==
        "name:wrong_type age:wrong_type address:wrong_type");
}

TEST_CASE("a form's lists come with brackets, with indexes or as repeated names") {
  for (const auto* form : {"tags[]=a&tags[]=b", "tags=a&page=1&tags=b", "tags[]=&tags[]=a&tags[]=b",
                           "tags[10]=b&tags[9]=a", "tags[]=&tags[0]=a&tags[1]=b"})
    CHECK(read(form) == R"({"tags":["a","b"]})");
  CHECK(read("tags[]=") == "{}");
  CHECK(read("scores[]=&scores[]=2") == R"({"scores":[null,2]})");
  CHECK(read("days[1]=on") == R"({"days":[false,true,false]})");
  CHECK(read("days[3]=on") == "days:wrong_type");
  CHECK(read("flags[0]=0&flags[0]=1&flags[1]=0") == R"({"flags":[true,false]})");
  CHECK(read("days[]=on&flags[]=0&flags[]=1&flags[]=0") ==
        "days:needs_indexes flags:needs_indexes");
  CHECK(read("days[]=&flags[]=") == "{}");
  CHECK(read("flags[1]=on") == "flags:needs_indexes");
  CHECK(read("tags[]=a&tags[0]=b") == "tags:needs_indexes");
  for (const auto* form : {"tags[x]=a", "tags[-1]=a", "tags[01]=a"})
    CHECK(read(form) == "tags:invalid_index");
}

TEST_CASE("a form's rows need indexes unless each has the same fields") {
  const std::string two = R"({"lines":[{"id":0,"qty":1,"gift":false,"note":"a"},)"
                          R"({"id":0,"qty":2,"gift":false,"note":null}]})";
  CHECK(read("lines[1][qty]=2&lines[0][note]=a&lines[0][qty]=1&lines[0][id]=9") == two);
  CHECK(read("lines[][qty]=1&lines[][note]=a&lines[][qty]=2&lines[][note]=") == two);
  CHECK(read("lines[][qty]=1&lines[][gift]=1&lines[][qty]=2") == "lines:needs_indexes");
  CHECK(read("lines[]=1") == "lines[]:wrong_type");
}

TEST_CASE("a form fills maps, variants, free-form JSON and types that hold themselves") {
  CHECK(read("stock[b]=2&stock[a]=1") == R"({"stock":{"a":1,"b":2}})");
  CHECK(read("way[change]=&way[type]=card&way[lastDigits]=1234") ==
        R"({"way":{"type":"card","lastDigits":"1234","save":false}})");
  CHECK(read("way[change]=1") == "way[type]:missing");
  CHECK(read("way[type]=gold") == "way[type]:wrong_type");
  CHECK(read("extra[a]=1&extra[b][]=x&extra[c]=y&extra[c]=z") ==
        R"({"extra":{"a":"1","b":["x"],"c":["y","z"]}})");
  CHECK(outcome(parse_form<Comment>("text=a&replies[0][text]=b")) ==
        R"({"text":"a","replies":[{"text":"b","replies":[]}]})");
  CHECK(parse_form<std::map<std::string, int>>("a=1").value()->at("a") == 1);
}

TEST_CASE("an error has its field's name as the form sent it") {
  CHECK(read("lines[70][qty]=0&lines[3][qty]=x&lines[5][note]=a") ==
        "lines[3][qty]:wrong_type lines[5][qty]:missing lines[70][qty]:greater_than");
  CHECK(read("lines[][qty]=1&lines[][qty]=0") == "lines[][qty]:greater_than");
  CHECK(read("tags[]=a&tags[]=too+long") == "tags[]:too_long");
  CHECK(read("tags=a&tags=b&tags=c&tags=d") == "tags:too_long");
  CHECK(read("way[type]=card&way[lastDigits]=1") == "way[lastDigits]:wrong_length");
  CHECK(read("stock[a.b]=x") == "stock[a.b]:wrong_type");

  const auto report = parse_form<Order>("age=x&tags=too+long").report();
  CHECK(report.added("tags[0]", "too_long"));
  CHECK(field_errors(report, "tags[]").size() == 1);
  CHECK(field_errors(report, "age").at(0).code() == "wrong_type");
  CHECK(field_errors(report, "").empty());
  const validates::Error of_a_write{"lines[1].qty", "taken", "is taken"};
  CHECK(field_name(of_a_write, {.scope = "order"}) == "order[lines][1][qty]");
}

TEST_CASE("a write's error can take the index that the form sent") {
  validates::Report of_a_write;
  of_a_write.add("lines[1].qty", "taken", "is taken");
  const auto named = validates::with_field_names<Order>(
      of_a_write, "o[lines][1][qty]=1&o[lines][7][qty]=1", {.scope = "o"});
  CHECK(field_name(named[0]) == "o[lines][7][qty]");
}

TEST_CASE("the errors that no shown field has are found") {
  const auto report = parse_form<Order>("age=x&tags=too+long&lines[999999999][qty]=1").report();
  const auto others = other_errors(report, {"age", "tags[]", "lines[0][qty]"});
  REQUIRE(others.size() == 1);
  CHECK(others[0].code() == "index_too_large");
  CHECK(other_errors(parse_form<Order>("%").report(), {"age"}).size() == 1);
}

TEST_CASE("a Rails form has a scope, and fields that are not the model's") {
  const std::string added = "utf8=%E2%9C%93&_method=patch&authenticity_token=a%2B%3D&commit=Save&";
  const auto report = validates::UnknownMembers::report;
  CHECK(read(added + "age=3&color=red") == R"({"age":3})");
  CHECK(read(added + "age=3&color=red&color=blue", {.unknown_members = report}) ==
        "color:unknown_member");
  CHECK(read("csrf=1&address[city]=a&address[csrf]=1",
             {.unknown_members = report, .ignored = {"csrf"}}) == "address[csrf]:unknown_member");

  const FormOptions scoped{.scope = "order", .unknown_members = report};
  CHECK(read(added + "age=9&orders[age]=8&order[age]=3", scoped) == R"({"age":3})");
  CHECK(read("order[lines][4][qty]=0", scoped) == "order[lines][4][qty]:greater_than");
}

TEST_CASE("split fields are read as they are") {
  const std::string expected = R"({"name":"a+%41","terms":true,"tags":["y","x"]})";
  const std::vector<std::pair<std::string_view, const char*>> pairs{
      {"tags[]", "y"}, {"terms", "0"}, {"name", "a+%41"}, {"terms", "1"}, {"tags[]", "x"}};
  CHECK(outcome(parse_form<Order>(pairs)) == expected);
  CHECK(outcome(parse_form<Order>(
            std::multimap<std::string, std::string>{pairs.begin(), pairs.end()})) == expected);
  CHECK(outcome(parse_form<Order>(std::map<std::string, std::vector<std::string>>{
            {"tags", {"y", "x"}}, {"terms", {"on"}}, {"name", {"a+%41"}}})) == expected);

  using Fields = std::unordered_map<std::string, std::string>;
  CHECK(outcome(parse_form<Order>(Fields{{"age", "3"}})) == R"({"age":3})");
  CHECK(outcome(parse_form<Order>(Fields{{"name", "\xFF"}})) == "name:syntax");
  CHECK(outcome(parse_form<Order>(Fields{{"name", "Ann"}}, {.max_bytes = 6})) == ":too_large");
}

TEST_CASE("a malformed form is refused with its cause") {
  CHECK(message("age=1&name=100%") ==
        "field 2 of the form cannot be read: its value has a % that two hex digits do not follow");
  CHECK(read("name=%zz") == "name:syntax");
  CHECK_THAT(message("na%me=1"), Contains("its name has a %"));
  CHECK_THAT(message("name=Zo%EB"), Contains("its value is not UTF-8"));
  CHECK_THAT(message("%C0%80=1"), Contains("its name is not UTF-8"));
  CHECK_THAT(message(R"({"age": 1})"), Contains("JSON"));
  CHECK_THAT(message("--x\r\nContent-Disposition: form-data; name=\"age\""), Contains("multipart"));
  for (const auto* form : {"tags[=a", "tags]=a", "[tags]=a", "a[b]c=1", "a[b[c]]=1"})
    CHECK_THAT(message(form), Contains("brackets"));
  for (const auto* form : {"/search?page=2", "https://example.com/s?page=2&age=1"})
    CHECK_THAT(message(form), Contains("pass only the query"));
  CHECK(read("stock[a://b]=1&name=a://b") == R"({"name":"a://b","stock":{"a://b":1}})");
  CHECK(validates::http_status(parse_form<Order>("name=%")) == 400);
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t at = 0; at < times; ++at) all += text;
  return all;
}

TEST_CASE("a form beyond a limit is refused") {
  CHECK(message("lines[999999999][qty]=1") == "Lines has an index above 9999");
  CHECK(read("lines[99999999999999999999999][qty]=1") == "lines:index_too_large");
  CHECK(read("lines[1741080600000][qty]=0", {.max_index = UINT64_MAX}) ==
        "lines[1741080600000][qty]:greater_than");
  CHECK(read("name=Ann", {.max_bytes = 7}) == ":too_large");
  CHECK(read(repeated("x", 1025) + "=1") == ":name_too_long");
  CHECK(read("extra" + repeated("[a]", 128) + "=1") == ":too_deep");
  CHECK(parse_form<Order>("extra" + repeated("[a]", 127) + "=1").ok());
  CHECK(read("age=3", {.max_depth = 1}) == R"({"age":3})");
  CHECK(parse_form<Order>(repeated("tags&", 10'000)).ok());
  CHECK(validates::http_status(parse_form<Order>(repeated("x&", 10'001))) == 413);
  CHECK(read(repeated("scores=x&", 5000), {.max_errors = 1}) ==
        "scores:wrong_type :too_many_errors");
}

}  // namespace parse_form_test
