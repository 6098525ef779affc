#include "fuzz.hpp"

#include <validates/detail/core/uuid.hpp>
#include <validates/detail/rules/syntax/email.hpp>
#include <validates/detail/rules/syntax/http_url.hpp>
#include <validates/detail/rules/syntax/time.hpp>
#include <validates/detail/rules/syntax/uri.hpp>

#include <arpa/inet.h>
#include <re2/re2.h>

#include <chrono>
#include <string>

// The oracles are inet_pton, std::chrono, and the RFCs' grammars as regular expressions.
namespace {

using namespace validates::detail;
using re2::RE2;
using std::string;

bool is_address(int family, const string& text) {
  in6_addr address{};
  return text.find('\0') == string::npos && inet_pton(family, text.c_str(), &address) == 1;
}

bool hostname(const string& text) {
  static const string label = "[[:alnum:]](?:[[:alnum:]-]{0,61}[[:alnum:]])?";
  static const RE2 grammar{label + "(?:\\." + label + ")*"};
  return text.size() <= 253 && RE2::FullMatch(text, grammar);
}

bool email(const string& text) {
  static const string atom = "[[:alnum:]!#$%&'*+/=?^_`{|}~-]+";
  static const RE2 grammar{"(" + atom + "(?:\\." + atom + R"re()*|"(?:[ !#-\[\]-~]|\\[ -~])*"))re" +
                           R"(@(?:\[(?i:IPv6):(.*)\]|\[(.*)\]|(.*)))"};
  string local;
  string v6;
  string v4;
  string host;
  return RE2::FullMatch(text, grammar, &local, &v6, &v4, &host) && local.size() <= 64 &&
         text.size() <= 254 &&
         (is_address(AF_INET6, v6) || is_address(AF_INET, v4) || hostname(host));
}

bool date(const string& text) {
  static const RE2 grammar{R"((\d{4})-(\d\d)-(\d\d))"};
  int year = 0;
  int month = 0;
  int day = 0;
  return RE2::FullMatch(text, grammar, &year, &month, &day) &&
         (std::chrono::year{year} / month / day).ok();
}

bool time_of_day(const string& text) {
  static const string clock = R"((?:[01]\d|2[0-3]):[0-5]\d)";
  static const RE2 grammar{"(" + clock + R"():([0-5]\d|60)(?:\.\d+)?(?:[Zz]|([+-])()" + clock +
                           "))"};
  const auto minutes = [](const string& at) {
    return at.empty() ? 0 : (std::stoi(at) * 60) + std::stoi(at.substr(3));
  };
  string local;
  string second;
  string sign;
  string offset;
  if (!RE2::FullMatch(text, grammar, &local, &second, &sign, &offset)) return false;
  const int utc = minutes(local) + (sign == "-" ? minutes(offset) : -minutes(offset));
  return second != "60" || utc == -1 || utc == 1439;
}

bool date_time(const string& text) {
  return text.size() > 10 && (text[10] == 'T' || text[10] == 't') && date(text.substr(0, 10)) &&
         time_of_day(text.substr(11));
}

bool duration(const string& text) {
  static const string time = R"((?:T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)))";
  static const RE2 grammar{R"(P(?:\d+W|(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D))" + time +
                           "?|" + time + ")"};
  return RE2::FullMatch(text, grammar);
}

bool uuid(const string& text) {
  static const RE2 grammar{"[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"};
  return RE2::FullMatch(text, grammar);
}

void examine_uri(std::string_view text) {
  static const auto any = [](const string& more) {
    return "(?:[[:alnum:]._~!$&'()*+,;=" + more + "-]|%[[:xdigit:]]{2})";
  };
  static const string segments = "(?:/" + any(":@") + "*)*";
  static const RE2 grammar{"([[:alpha:]][[:alnum:]+.-]*):(?://(?:" + any(":") +
                           R"(*@)?(\[[^\]]*\]|)" + any("") + R"(*)(?::(\d*))?)" + segments +
                           "|/?(?:" + any(":@") + "+" + segments + R"()?)(?:\?)" + any(":@/?") +
                           "*)?(?:#" + any(":@/?") + "*)?"};
  static const RE2 future_address{R"(\[[vV][[:xdigit:]]+\.[[:alnum:]._~!$&'()*+,;=:-]+\])"};
  static const RE2 http{"[hH][tT][tT][pP][sS]?"};
  string scheme;
  string host;
  string port;
  const bool uri = RE2::FullMatch(string{text}, grammar, &scheme, &host, &port) &&
                   (!host.starts_with('[') || RE2::FullMatch(host, future_address) ||
                    is_address(AF_INET6, host.substr(1, host.size() - 2)));
  require(is_uri(text) == uri, "uri");
  const bool is_http = RE2::FullMatch(scheme, http) && !host.empty() && port.size() <= 5 &&
                       std::stoi("0" + port) <= 65535;
  // A browser also shows some URLs that are no URIs.
  const bool is_shown = is_http_url(text);
  require(uri ? is_shown == is_http : !is_shown || is_utf8(text), "http_url");
}

}  // namespace

void examine(std::string_view text) {
  const string copy{text};
  require(is_ipv4(text) == is_address(AF_INET, copy), "ipv4");
  require(is_ipv6(text) == is_address(AF_INET6, copy), "ipv6");
  require(is_hostname(text) == hostname(copy), "hostname");
  require(is_email(text) == email(copy), "email");
  require(is_idn_email(text) ? is_utf8(text) : !is_email(text), "idn_email");
  require(is_date(text) == date(copy), "date");
  require(is_time(text) == time_of_day(copy), "time");
  require(is_date_time(text) == date_time(copy), "date_time");
  require(is_duration(text) == duration(copy), "duration");
  require(is_uuid(text) == uuid(copy), "uuid");
  examine_uri(text);
}
