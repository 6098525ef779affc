#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::redis {

/// Writes a sequence of MessagePack values. A script unpacks these far faster than it reads
/// separate arguments.
class MessagePack {
 public:
  MessagePack() { bytes_.reserve(usual_bytes); }

  MessagePack& flag(bool set) {
    bytes_ += set ? '\xC3' : '\xC2';
    return *this;
  }

  MessagePack& number(std::size_t count) { return header(0x00, 128, '\xCE', count); }

  MessagePack& text(std::string_view given) { return start_text(given.size()).raw(given); }

  /// Writes the header of a string. The caller then writes its bytes with `raw`.
  MessagePack& start_text(std::size_t size) { return header(0xA0, 32, '\xDB', size); }

  MessagePack& raw(std::string_view given) {
    bytes_ += given;
    return *this;
  }

  /// Writes the header of an array. The caller then writes its items.
  MessagePack& array(std::size_t size) { return header(0x90, 16, '\xDD', size); }

  /// Writes the header of a map. The caller then writes each key followed by its value.
  MessagePack& map(std::size_t size) { return header(0x80, 16, '\xDF', size); }

  template <class Item, class Write>
  MessagePack& list(const std::vector<Item>& items, const Write& write) {
    array(items.size());
    for (const Item& item : items) write(item);
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }

  /// Returns the bytes written so far, and empties the buffer.
  [[nodiscard]] std::string take() { return std::exchange(bytes_, {}); }

 private:
  static constexpr std::size_t usual_bytes = 512;

  MessagePack& header(std::size_t short_tag, std::size_t short_limit, char long_tag,
                      std::size_t count) {
    if (count < short_limit) {
      bytes_ += static_cast<char>(short_tag | count);
    } else {
      bytes_ += long_tag;
      for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes_ += static_cast<char>(count >> shift);
    }
    return *this;
  }

  std::string bytes_;
};

}  // namespace validates::store::detail::redis
