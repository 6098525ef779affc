#pragma once

#include "compare.hpp"
#include "signup_form.hpp"

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace bench {

/// 1,024 varied forms. Each `spoiled` one has three errors.
inline std::vector<Signup> signups(bool spoiled = false) {
  std::mt19937 random{1};  // NOLINT(cert-msc51-cpp): the same forms in every run
  const auto word = [&](std::size_t least, std::size_t most) {
    std::string text(least + random() % (most - least + 1), 'a');
    for (char& c : text) c = static_cast<char>('a' + random() % 26);
    return text;
  };
  const std::vector<std::string> roles{"member", "editor", "admin"};
  std::vector<Signup> forms(1024);
  for (Signup& form : forms) {
    form.name = (random() % 8 == 0 ? "Élo" : "") + word(2, 12) + " " + word(2, 20);
    form.email = word(3, 10) + "." + word(3, 10) + "@" + word(4, 12) + ".example";
    form.age = static_cast<int>(18 + random() % 80);
    form.role = roles[random() % 3];
    form.postal_code =
        std::to_string(10000 + random() % 90000) + (random() % 4 == 0 ? "-1234" : "");
    form.tags.resize(random() % 9);
    for (std::string& tag : form.tags) tag = word(1, 20);
    form.password = form.password_confirmation = word(8, 24);
    if (!spoiled) continue;
    form.age = 12;
    form.role = "owner";
    form.password_confirmation += "x";
  }
  return forms;
}

/// Times `check` on all the forms, `passes` times over.
inline Side on_each(const std::vector<Signup>& forms, auto check, std::size_t passes = 4) {
  return [&forms, check, passes] {
    return timed(forms.size() * passes, [&] {
      for (std::size_t pass = 0; pass < passes; ++pass) {
        for (const Signup& form : forms) {
          auto result = check(form);
          benchmark::DoNotOptimize(result);
        }
      }
    });
  };
}

}  // namespace bench
