#pragma once

#include <string>

// The rules of these structs are in with_rules.cpp, which without_rules.cpp does not see.
struct User {
  int id = 0;
  std::string digest{};
};

/// Its only rules are a named set, which JSON does not use.
struct Point {
  int x = 0;
};

std::string write_without_rules(const User& user);
std::string write_without_rules(const Point& point);
bool parse_without_rules(const std::string& body);
