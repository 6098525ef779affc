#pragma once

#include <validates/store/store_error.hpp>
#include <validates/store/value.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

// The stored form of a list of values, the same on every platform. Each value is a tag byte, then,
// unless it is null, a number in LEB128: an integer in zigzag form, a double's bits, or the length
// of the text or bytes that follow.
namespace validates::detail {

enum class PackedAs : char { null = 'n', integer = 'i', real = 'r', text = 't', bytes = 'b' };

class Packer {
 public:
  Packer() { bytes_.reserve(256); }

  void add(const store::Value& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      put(*number);
    } else if (const auto* real = std::get_if<double>(&value)) {
      put(*real);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      put(*text);
    } else if (const auto* bytes = std::get_if<Bytes>(&value)) {
      put(*bytes);
    } else {
      put(store::Null{});
    }
  }
  void put(store::Null /*null*/) { bytes_.push_back(static_cast<std::byte>(PackedAs::null)); }
  void put(std::int64_t number) {
    const std::uint64_t doubled = static_cast<std::uint64_t>(number) << 1U;
    put_head(PackedAs::integer, number < 0 ? ~doubled : doubled);
  }
  void put(double real) { put_head(PackedAs::real, std::bit_cast<std::uint64_t>(real)); }
  void put(std::string_view text) { put_string(PackedAs::text, std::as_bytes(std::span{text})); }
  void put(const Bytes& bytes) { put_string(PackedAs::bytes, bytes); }
  void put_count(std::size_t count) { put(static_cast<std::int64_t>(count)); }

  Bytes take() { return std::move(bytes_); }

 private:
  void put_head(PackedAs tag, std::uint64_t word) {
    bytes_.push_back(static_cast<std::byte>(tag));
    for (; word >= 0x80U; word >>= 7U) bytes_.push_back(static_cast<std::byte>(word | 0x80U));
    bytes_.push_back(static_cast<std::byte>(word));
  }

  void put_string(PackedAs tag, std::span<const std::byte> string) {
    put_head(tag, string.size());
    bytes_.insert(bytes_.end(), string.begin(), string.end());
  }

  Bytes bytes_;
};

/// Reads the values back. It throws `StoreError` where the bytes are not what a `Packer` wrote.
class Unpacker {
 public:
  explicit Unpacker(std::span<const std::byte> bytes) : rest_{bytes} {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  store::Value next() {
    const auto tag = static_cast<PackedAs>(take(1)[0]);
    if (tag == PackedAs::null) return {};
    const std::uint64_t word = take_word();
    if (tag == PackedAs::integer)
      return static_cast<std::int64_t>(word % 2 == 0 ? word / 2 : ~(word / 2));
    if (tag == PackedAs::real) return std::bit_cast<double>(word);
    const std::span<const std::byte> string = take(word);
    if (tag == PackedAs::bytes) return Bytes(string.begin(), string.end());
    if (tag != PackedAs::text) throw damaged();
    return std::string{reinterpret_cast<const char*>(string.data()), string.size()};
  }

  template <class Held>
  Held next_as() {
    store::Value value = next();
    if (!std::holds_alternative<Held>(value)) throw damaged();
    return std::get<Held>(std::move(value));
  }

 private:
  static StoreError damaged() {
    return {StoreError::Cause::corrupt, "a stored list of values is damaged"};
  }

  std::uint64_t take_word() {
    std::uint64_t word = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto next = std::to_integer<std::uint64_t>(take(1)[0]);
      word |= (next & 0x7FU) << shift;
      if (next < 0x80U) return word;
    }
    throw damaged();
  }

  std::span<const std::byte> take(std::uint64_t count) {
    if (count > rest_.size()) throw damaged();
    const std::span<const std::byte> front = rest_.first(count);
    rest_ = rest_.subspan(count);
    return front;
  }

  std::span<const std::byte> rest_;
};

}  // namespace validates::detail
