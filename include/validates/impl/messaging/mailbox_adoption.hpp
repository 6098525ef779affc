#pragma once

#include <validates/detail/write/draft.hpp>
#include <validates/impl/messaging/mailbox_name.hpp>
#include <validates/impl/write/row_pages.hpp>
#include <validates/impl/write/tenant_names.hpp>
#include <validates/messaging/message.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace validates::detail {

/// Describes how an inbox or outbox stores its messages. Their key starts with the mailbox's name.
struct MailboxLayout {
  const store::Table& messages;
  Message (*message_of)(const store::Row& row);
  /// Sets a stream's counts of its messages to zero. It is null if streams have no counts.
  void (*clear_counts)(store::Row& stream) = nullptr;
  /// Adds a message to its stream's counts. It is null if streams have no counts.
  void (*count)(store::Row& stream, const store::Row& message) = nullptr;
};

/// Moves the legacy rows that an operator chooses to the current tenant. An adoption that is cut
/// short can be repeated, and `MailboxName` refuses the mailbox until every stream has a tenant.
///
/// Several tenants may have used one stream, so each gets a copy of the stream's position. The
/// legacy stream then moves to an archive, where it refuses nobody and a later tenant can copy it.
class MailboxAdoption {
 public:
  using IsOwn = std::function<bool(const Message&)>;

  MailboxAdoption(const MailboxName& name, const MailboxLayout& layout, const IsOwn& is_own)
      : name_{name}, layout_{layout}, is_own_{is_own} {}

  /// Returns the number of messages that have moved.
  [[nodiscard]] std::size_t run() {
    std::size_t moved = 0;
    if (name_.first_legacy_stream()) {
      leave_mark();
      moved = rewrite_rows(store_, layout_.messages, {.prefix = {name_.given()}},
                           std::bind_front(&MailboxAdoption::move_message, this));
      rewrite_rows(store_, streams_, {.prefix = {name_.given()}},
                   std::bind_front(&MailboxAdoption::archive_stream, this));
    }
    rewrite_rows(store_, streams_, {.prefix = {archive_}},
                 std::bind_front(&MailboxAdoption::adopt_stream, this));
    return moved;
  }

 private:
  static constexpr std::size_t mailbox_column = 0;
  static constexpr std::size_t stream_column = 1;

  /// The insert fails only if the mark is there already.
  void leave_mark() const {
    store::Row mark = name_.adoption_mark();
    while (mark.size() < streams_.columns.size()) {
      mark.push_back(streams_.columns[mark.size()].nullable ? store::Value{}
                                                            : store::Value{std::int64_t{0}});
    }
    static_cast<void>(store_.commit({{store::insertion(streams_, std::move(mark))}}));
  }

  bool move_message(Draft& draft, const store::Row& row) {
    const Message message = layout_.message_of(row);
    if (!is_own_(message)) {
      streams_of_others_.insert(message.stream);
      return false;
    }
    std::optional<store::Row> stream = draft.read(streams_, {own_, message.stream});
    if (!stream) {
      const auto legacy = store_.read(streams_, {name_.given(), message.stream});
      if (!legacy) return false;  // Another adoption has taken the stream and its messages.
      stream = empty_copy(*legacy, own_);
    }
    if (layout_.count != nullptr) layout_.count(*stream, row);
    draft.put(streams_, *stream);
    add_rename(draft, layout_.messages, row, own_);
    return true;
  }

  /// Returns whether the stream is this tenant's, and if so makes sure that the tenant has it.
  bool adopt_stream(Draft& draft, const store::Row& legacy) const {
    const auto& stream = std::get<std::string>(legacy[stream_column]);
    if (draft.read(streams_, {own_, stream})) return true;
    if (!is_own_({.stream = stream})) return false;
    draft.put(streams_, empty_copy(legacy, own_));
    return true;
  }

  bool archive_stream(Draft& draft, const store::Row& legacy) const {
    if (!adopt_stream(draft, legacy) ||
        streams_of_others_.contains(std::get<std::string>(legacy[stream_column])))
      return false;
    add_rename(draft, streams_, empty_copy(legacy, name_.given()), archive_);
    return true;
  }

  [[nodiscard]] store::Row empty_copy(store::Row stream, const std::string& mailbox) const {
    stream[mailbox_column] = mailbox;
    if (layout_.clear_counts != nullptr) layout_.clear_counts(stream);
    return stream;
  }

  const MailboxName& name_;
  const MailboxLayout& layout_;
  const IsOwn& is_own_;
  Store& store_ = name_.store();
  const store::Table& streams_ = name_.streams();
  std::string own_ = Tenant{store_, streams_}.qualify(name_.given());
  std::string archive_ = fmt::format("{}adopted:{}", reserved_name_prefix, name_.given());
  std::set<std::string> streams_of_others_;
};

}  // namespace validates::detail
