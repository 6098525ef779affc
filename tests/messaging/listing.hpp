#pragma once

#include <validates/messaging/inbox.hpp>

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

namespace shop {

/// Receives the messages, and returns what became of them, as in "handled parked".
inline std::string deliver(const validates::Inbox& inbox,
                           const std::vector<validates::Message>& messages) {
  std::string fates;
  for (const validates::Message& message : messages)
    fates += fmt::format("{}{}", fates.empty() ? "" : " ", inbox.receive(message));
  return fates;
}

/// Describes kept messages, as in "a3:gap@2 b1:not_found".
inline std::string listed(const std::vector<validates::KeptMessage>& messages) {
  std::string text;
  for (const validates::KeptMessage& kept : messages) {
    text += fmt::format("{}{}:{}", text.empty() ? "" : " ", kept.message.id, kept.reason());
    if (kept.waiting_for) text += fmt::format("@{}", *kept.waiting_for);
  }
  return text;
}

inline validates::Message with_id(std::string id, validates::Message message) {
  message.id = std::move(id);
  return message;
}

}  // namespace shop
