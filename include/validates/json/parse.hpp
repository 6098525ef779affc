#pragma once

#include <validates/detail/json/document.hpp>
#include <validates/detail/json/document_review.hpp>
#include <validates/detail/json/judge_document.hpp>
#include <validates/detail/json/reader.hpp>
#include <validates/detail/json/stored_json.hpp>
#include <validates/json/options.hpp>
#include <validates/json/write.hpp>
#include <validates/validates.hpp>

#include <nlohmann/json.hpp>

#include <concepts>
#include <string_view>
#include <utility>

namespace validates {
namespace detail {

template <class Source>
concept JsonSource =
    std::same_as<Source, nlohmann::json> || std::convertible_to<const Source&, std::string_view>;

template <JsonSource Source>
ParsedDocument document_from(const Source& source, [[maybe_unused]] const JsonOptions& options) {
  if constexpr (std::same_as<Source, nlohmann::json>) {
    return flatten_document(source);
  } else {
    return parse_document(source, options);
  }
}

}  // namespace detail

/// Fills a Hana struct from JSON text or a `nlohmann::json`, normalises it and runs its rules. The
/// report first lists the values that are missing or of the wrong type, and then the errors that
/// the rules find in the other values. In the context "create", the body needs no version.
template <class T, FixedString... Context, detail::JsonSource Source,
          class Inputs = detail::NoInputs>
Validated<T> parse_json(const Source& source, const JsonOptions& options = {},
                        const Inputs& inputs = {}) {
  detail::review_document<T, Context...>();
  T object{};
  Report report = detail::read_document<Context...>(detail::document_from(source, options), object,
                                                    options, inputs);
  return detail::ValidatedFactory::certify(std::move(object), std::move(report));
}

/// Applies a JSON merge patch (RFC 7396) to a copy of `object`, and runs its rules. The patch may
/// give only the `Allowed` members: `patch_json<&User::name, &User::age>(user, body)`.
template <auto... Allowed, class T, detail::JsonSource Source, class Inputs = detail::NoInputs>
  requires(sizeof...(Allowed) > 0 && detail::ReviewMembers<T, Allowed...>::value)
Validated<T> patch_json(T object, const Source& patch, const JsonOptions& options = {},
                        const Inputs& inputs = {}) {
  detail::review_document<T>();
  Report report = detail::apply_document<Allowed...>(detail::document_from(patch, options), object,
                                                     options, inputs);
  return detail::ValidatedFactory::certify(std::move(object), std::move(report));
}

}  // namespace validates
