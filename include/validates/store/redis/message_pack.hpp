#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::redis {

/// Writes a run of MessagePack values, which a script unpacks far faster than it reads arguments.
class MessagePack {
 public:
  MessagePack& flag(bool set) {
    bytes_ += set ? '\xC3' : '\xC2';
    return *this;
  }

  MessagePack& number(std::size_t count) { return header(0x00, '\xCE', count); }

  MessagePack& text(std::string_view given) {
    header(0xA0, '\xDB', given.size());
    bytes_ += given;
    return *this;
  }

  /// The items follow.
  MessagePack& array(std::size_t size) { return header(0x90, '\xDD', size); }

  /// The keys and values follow in turn.
  MessagePack& map(std::size_t size) { return header(0x80, '\xDF', size); }

  template <class Item, class Write>
  MessagePack& list(const std::vector<Item>& items, const Write& write) {
    array(items.size());
    for (const Item& item : items) write(item);
    return *this;
  }

  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  MessagePack& header(std::size_t short_tag, char long_tag, std::size_t count) {
    if (count < 16) {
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
