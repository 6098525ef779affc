#pragma once

#include <validates/rules/pattern.hpp>
#include <validates/validates.hpp>

#include "signup_form.hpp"

// clang-format off
VALIDATES_AS(Signup, "plain",
    field<&Signup::name>(presence, length<2, 50>),
    field<&Signup::age>(between<18, 130>),
    field<&Signup::role>(inclusion<"member", "editor", "admin">),
    field<&Signup::tags>(max_length<8>, each(length<1, 20>)),
    field<&Signup::password>(min_length<8>, confirmation<&Signup::password_confirmation>))

VALIDATES(Signup,
    rules_of<Signup, "plain">,
    field<&Signup::email>(is::email),
    field<&Signup::postal_code>(matches<R"(\d{5}(-\d{4})?)">))
// clang-format on
