#include "models.hpp"

#include <validates/json/parse.hpp>

#include <string>

std::string write_without_rules(const User& user) { return validates::to_json(user); }
std::string write_without_rules(const Point& point) { return validates::to_json(point); }
bool parse_without_rules(const std::string& body) { return validates::parse_json<User>(body).ok(); }
