#pragma once

#include <validates/detail/json/judge_document.hpp>
#include <validates/detail/json/reader.hpp>
#include <validates/detail/json/simdjson_value.hpp>
#include <validates/json/parse.hpp>

#include <simdjson.h>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace validates {

/// Does what `parse_json` does, several times faster. It keeps its buffers between calls, so each
/// thread needs a parser of its own, and a `Codec` must not use the parser that calls it.
class SimdJsonParser {
 public:
  template <class T, FixedString... Context, detail::JsonSource Source,
            class Inputs = detail::NoInputs>
  Validated<T> parse(const Source& source, const JsonOptions& options = {},
                     const Inputs& inputs = {}) {
    if constexpr (!std::same_as<Source, nlohmann::json>) {
      const std::string_view text = source;
      if (simdjson::dom::element root; parse_text(text, options, root)) {
        JsonOptions until_first_error = options;
        until_first_error.max_errors = 0;
        detail::JsonReader reader{until_first_error,
                                  {.creates = detail::Contexts<Context...>::has("create")}};
        if (T object{}; read_all(reader, text, root, object)) {
          Report report = detail::judge_document<Context...>(static_cast<const T*>(nullptr), object,
                                                             reader, options.max_errors, inputs);
          return detail::ValidatedFactory::certify(std::move(object), std::move(report));
        }
      }
    }
    // simdjson cannot say where a text is wrong, so what it cannot read gets its report from here.
    return parse_json<T, Context...>(source, options, inputs);
  }

 private:
  /// simdjson needs some 14 times a text's size, which a parser would go on holding.
  static constexpr std::size_t largest_text = std::size_t{4} << 20U;

  bool parse_text(std::string_view text, const JsonOptions& options, simdjson::dom::element& root) {
    if (text.size() > options.max_bytes || text.size() > largest_text ||
        text.find('\0') != std::string_view::npos)
      return false;
    return parser_.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS;
  }

  static bool read_all(detail::JsonReader& reader, std::string_view text,
                       simdjson::dom::element root, auto& object) {
    detail::NumberPrecision precision{text};
    try {
      reader.read(detail::SimdJsonValue{root, &precision}, object, detail::ReadMode::replace);
    } catch (...) {
      // `parse_json` throws this again, unless it refuses the body before it reaches the Codec.
      return false;
    }
    return reader.report.ok();
  }

  simdjson::dom::parser parser_;
};

}  // namespace validates
