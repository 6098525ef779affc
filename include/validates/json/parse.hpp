#pragma once

#include <validates/json/document.hpp>
#include <validates/json/options.hpp>
#include <validates/json/reader.hpp>
#include <validates/json/screen.hpp>
#include <validates/json/write.hpp>
#include <validates/validates.hpp>

#include <nlohmann/json.hpp>

#include <concepts>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {
namespace detail {

inline constexpr ErrorKind too_many_errors{"too_many_errors",
                                           "there are more than %{count} errors"};

template <class Source>
concept JsonSource =
    std::same_as<Source, nlohmann::json> || std::convertible_to<const Source&, std::string_view>;

template <FixedString... Context, class T>
Report judge_what_was_read([[maybe_unused]] const T& object, Reader& reader,
                           [[maybe_unused]] const auto& inputs) {
  if constexpr (Declares<T>) {
    using Active = decltype(declared_contexts<RulesFor<T>, Context...>());
    if (!reader.unread.empty()) {
      ScreenedReport screened{std::move(reader.report), std::move(reader.unread)};
      run_model<RulesFor<T>, Active>(object, screened, inputs);
      return std::move(static_cast<Report&>(screened));
    }
    run_model<RulesFor<T>, Active>(object, reader.report, inputs);
  }
  return std::move(reader.report);
}

template <FixedString... Context, class T, class Source>
Validated<T> read_json(T object, const Source& source, Reader::Mode mode,
                       std::vector<std::string_view> allowed, const JsonOptions& options,
                       const auto& inputs) {
  constexpr bool parsed_by_others = std::same_as<Source, nlohmann::json>;
  Reader reader{options, parsed_by_others};
  reader.allow_only(std::move(allowed));
  if constexpr (parsed_by_others) {
    reader.read(source, object, mode);
  } else {
    Document document{source, options};
    if (!document.report.ok())
      return Certifier::certify(std::move(object), std::move(document.report));
    reader.read(document.value, object, mode);
  }
  const bool read_to_the_end = reader.report.size() <= options.max_errors;
  Report report = read_to_the_end ? judge_what_was_read<Context...>(object, reader, inputs)
                                  : std::move(reader.report);
  if (report.size() > options.max_errors) {
    while (report.size() > options.max_errors) Internals::errors(report).pop_back();
    Internals::add(report, too_many_errors, {}).add({"count", options.max_errors});
  }
  return Certifier::certify(std::move(object), std::move(report));
}

}  // namespace detail

/// Fills a Hana struct from JSON text or a `nlohmann::json`, and runs its rules. The report has
/// what is missing or of the wrong type first, then what the rules find in the rest.
template <class T, FixedString... Context, detail::JsonSource Source,
          class Inputs = detail::NoInputs>
Validated<T> parse_json(const Source& source, const JsonOptions& options = {},
                        const Inputs& inputs = {}) {
  return detail::read_json<Context...>(T{}, source, detail::Reader::Mode::fresh, {}, options,
                                       inputs);
}

/// Applies a JSON merge patch (RFC 7396) to a copy of `object`, and runs its rules. The patch may
/// give only the `Allowed` members: `patch_json<&User::name, &User::age>(user, body)`.
template <auto... Allowed, class T, detail::JsonSource Source, class Inputs = detail::NoInputs>
  requires(sizeof...(Allowed) > 0 && detail::ReviewMembers<T, Allowed...>::value)
Validated<T> patch_json(T object, const Source& patch, const JsonOptions& options = {},
                        const Inputs& inputs = {}) {
  return detail::read_json(std::move(object), patch, detail::Reader::Mode::merge,
                           {detail::name_of<Allowed>...}, options, inputs);
}

}  // namespace validates
