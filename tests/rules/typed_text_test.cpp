#include "support/verdicts.hpp"

#include <initializer_list>
#include <optional>
#include <string>

namespace typed_text_test {

using support::errors_of;
using support::one;
using validates::presence;
namespace is = validates::is;

/// Returns what the step makes of the text, once a second run is seen to change nothing.
std::string after(auto step, std::string text) {
  step(text);
  std::string again = text;
  step(again);
  CHECK(again == text);
  return text;
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST_CASE("downcased knows every script") {
  CHECK(after(is::downcased, "ÉMILE") == "émile");
  CHECK(after(is::downcased, "ИВАН ǅ ẞ ß \U00010400") == "иван ǆ ß ß \U00010428");
  CHECK(after(is::downcased, "\u212a\u023a\u023a") == "k\u2c65\u2c65");
  CHECK(after(is::downcased, "İ") == "i\u0307");
  CHECK(after(is::downcased, "ΟΔΟΣ ΣΟΦΟΣ. Σ Α\u0301Σ ΑΣ\u0301Α") ==
        "οδος σοφος. σ α\u0301ς ασ\u0301α");
  CHECK(after(is::downcased, "É\xFF\xC3Z") == "é\xFF\xC3z");
}

TEST_CASE("nfc makes one text of those that look the same") {
  CHECK(after(is::nfc, "Zoe\u0308") == "Zo\u00eb");
  CHECK(after(is::nfc, "\u212b \u1112\u1161\u11ab") == "\u00c5 \ud55c");
  CHECK(after(is::nfc, "q\u0307\u0323") == "q\u0323\u0307");
  CHECK(after(is::nfc, "\u0958") == "\u0915\u093c");
  CHECK(after(is::nfc, "\ufb01 ² \uac00\u11a7") == "\ufb01 ² \uac00\u11a7");
  CHECK(after(is::nfc, "e\u0301\xFF\u0301") == "\u00e9\xFF\u0301");
  const std::string nul(1, '\0');
  CHECK(after(is::nfc, nul + "e\u0301" + nul) == nul + "\u00e9" + nul);
}

TEST_CASE("invisible characters are trimmed, and alone are blank") {
  for (const std::string invisible :
       {"\u200b", "\ufeff", "\u00ad", "\u200d", "\u200e", "\u2060", "\u2800", "\u3164", "\ufe0f",
        "\U000e0041", "\U000e0100", " \u200b\u00a0\u200c"}) {
    CAPTURE(invisible);
    const std::string both_ends = std::string{invisible}.append("Zoë").append(invisible);
    CHECK(after(is::trimmed, "kit" + invisible) == "kit");
    CHECK(after(is::trimmed, both_ends) == "Zoë");
    CHECK(after(is::squished, both_ends) == "Zoë");
    CHECK(after(is::squished, "a " + invisible + " b") == "a b");
    CHECK(after(is::trimmed, invisible).empty());
    CHECK(errors_of(one<presence>(invisible)) == "v:blank");
    CHECK(errors_of(one<presence>(invisible + "a")).empty());
    std::optional<std::string> note = invisible;
    is::null_if_blank(note);
    CHECK_FALSE(note);
  }
}

TEST_CASE("trimming leaves emoji and other sequences whole") {
  const std::string scotland =
      "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f";
  for (const std::string& whole : std::initializer_list<std::string>{
           "\u2764\ufe0f", "\u263a\ufe0e", "1\ufe0f\u20e3", "\U0001f3c3\u200d\u2640\ufe0f",
           "\U0001f468\u200d\U0001f469\u200d\U0001f467", scotland, "\u845b\U000e0100",
           "\u0d28\u0d4d\u200d", "\u0645\u06cc\u200c\u0631\u0648\u0645"}) {
    CAPTURE(whole);
    CHECK(after(is::trimmed, whole) == whole);
    CHECK(after(is::trimmed, " " + whole + "\u200b\ufe0f ") == whole);
    CHECK(after(is::squished, std::string{whole}.append("  ").append(whole)) ==
          std::string{whole}.append(" ").append(whole));
  }
  CHECK(after(is::trimmed, "\u2764\ufe0f\ufe0f") == "\u2764\ufe0f");
  CHECK(after(is::trimmed, "\U0001f3f4\U000e0067") == "\U0001f3f4");
}

TEST_CASE("the steps finish on long runs of marks and invisible characters") {
  constexpr int many = 100'000;
  CHECK((after(is::nfc, "q" + repeated("\u0307\u0323", many)) ==
         "q" + repeated("\u0323", many) + repeated("\u0307", many)));
  CHECK((after(is::downcased, repeated("Σ", many)) == repeated("σ", many - 1) + "ς"));
  const std::string gap = repeated("\u200b", many);
  CHECK((after(is::squished, gap + "a " + gap + "b" + gap) == "a " + gap + "b"));
}

template <auto Format>
void check_verdicts(bool expected, std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK(errors_of(one<Format>(text)) == (expected ? "" : "v:invalid"));
  }
}

TEST_CASE("http_url takes a URL as a browser shows it, and uri does not") {
  const std::initializer_list<std::string> shown{"https://api.example/items?page[size]=20",
                                                 "https://a.example/a[1]|^?q={a}|`b`\\^",
                                                 "https://de.example/wiki/Köln?q=東京#Größe",
                                                 "https://bäckerei.example:8080/",
                                                 "https://a.example/100%?off=5%",
                                                 "https://a.example/#/a#b",
                                                 "https://a.example/\u0645\u06cc\u200c\u0631",
                                                 "https://a.example/\u2764\ufe0f"};
  check_verdicts<is::http_url>(true, shown);
  check_verdicts<is::uri>(false, shown);
  check_verdicts<is::http_url>(
      false, {"https://a.example/<b>", "https://a.example/?\"", "https://a.example/a\\b",
              "https://a.example\\@b.example/", "https://a.example\uff0f.b.example",
              "https://a\u2100.example", "https://a\u200b.example", "https://a[1].example",
              "https://a.example/a\u00a0b", "https://a.example/\u200f", "https://a.example/\xC3",
              "https://a.example/\x7F", "https://a.example/\xC2\x9B", "https://a%.example"});
}

TEST_CASE("an email address keeps to the lengths of RFC 5321") {
  const std::string local(64, 'a');
  const std::string domain = repeated(std::string(61, 'b') + ".", 3);
  const std::initializer_list<std::string> longest{local + "@x.org", local + "@" + domain + "org"};
  const std::initializer_list<std::string> too_long{
      local + "a@x.org", '"' + local.substr(1) + "\"@x.org", local + "@" + domain + "info"};
  check_verdicts<is::email>(true, longest);
  check_verdicts<is::email>(false, too_long);
  check_verdicts<is::idn_email>(true, longest);
  check_verdicts<is::idn_email>(false, too_long);
}

TEST_CASE("is::idn_email") {
  check_verdicts<is::email>(false, {"post@bäckerei.example"});
  // In Punycode, the last domain's first label has 63 bytes.
  check_verdicts<is::idn_email>(
      true, {"post@bäckerei.example", "a@b", "실례@실례.테스트", "\"zoë b\"@x.org", "a@[192.0.2.1]",
             repeated("é", 32) + "@x.org", "a@" + repeated("я", 40) + ".example",
             "a@" + std::string(55, 'a') + "ä.example"});
  check_verdicts<is::idn_email>(false, {"",
                                        "é",
                                        "é@",
                                        "é..a@x.org",
                                        "a@ä..example",
                                        "a@-ä.example",
                                        "a@ä-.example",
                                        "a@ä_b.example",
                                        "a\u00a0b@x.org",
                                        "a\u200b@x.org",
                                        "a\u200d@x.org",
                                        "a@x\u200b.org",
                                        "a@x\u3002org",
                                        "a\uff20x.org",
                                        "a@\u0308a.org",
                                        "\xC3@x.org",
                                        "a@\xC3.org",
                                        repeated("é", 33) + "@x.org",
                                        "a@" + std::string(56, 'a') + "ä.example",
                                        "a@" + repeated("ä.", 32) + "org"});
}

}  // namespace typed_text_test
