#pragma once

// This header includes everything that a model's file needs: the rules, `VALIDATES` and `validate`.
#include <validates/core/codec.hpp>
#include <validates/core/partial.hpp>
#include <validates/core/valid.hpp>
#include <validates/core/validate.hpp>
#include <validates/rules/change.hpp>
#include <validates/rules/child_of.hpp>
#include <validates/rules/declare.hpp>
#include <validates/rules/described.hpp>
#include <validates/rules/format.hpp>
#include <validates/rules/graphemes.hpp>
#include <validates/rules/groups.hpp>
#include <validates/rules/indexed.hpp>
#include <validates/rules/json_form.hpp>
#include <validates/rules/normalize.hpp>
#include <validates/rules/numbered.hpp>
#include <validates/rules/one_of.hpp>
#include <validates/rules/reading.hpp>
#include <validates/rules/reported_on.hpp>
#include <validates/rules/tenant.hpp>
#include <validates/rules/writing.hpp>
