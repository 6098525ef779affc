#pragma once

#include <string>
#include <vector>

struct Signup {
  std::string name;
  std::string email;
  int age = 0;
  std::string role;
  std::string postal_code;
  std::vector<std::string> tags;
  std::string password;
  std::string password_confirmation;
};
