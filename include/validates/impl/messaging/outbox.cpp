#include <validates/messaging/outbox.hpp>

#include <validates/detail/write/draft.hpp>
#include <validates/impl/messaging/mailbox_adoption.hpp>
#include <validates/impl/messaging/mailbox_name.hpp>
#include <validates/impl/messaging/message_checks.hpp>
#include <validates/impl/messaging/stored_time.hpp>
#include <validates/impl/write/identifiers.hpp>

#include <fmt/format.h>
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace validates {

struct Outbox::RelayPass {
  const std::function<void(const Message&)>& deliver;
  std::string stored_name;
  std::size_t delivered = 0;
  std::exception_ptr thrown{};
};

Outbox::Outbox(Store& store, std::string name, const OutboxOptions& options)
    : store_{&store},
      name_{std::make_shared<detail::MailboxName>(store, counters(), "Outbox", std::move(name))},
      leases_{store},
      locks_{leases_, {.ttl = options.takeover}} {
  detail::check_identifier("an outbox's name", name_->given());
  store.prepare(counters());
  store.prepare(pending());
}

void Outbox::send(Batch& batch, const Message& message) const {
  const std::string made_up = message.id.empty() ? detail::random_identifier() : "";
  const std::string& message_id = message.id.empty() ? made_up : message.id;
  detail::check_message(message, message_id);
  if (message.sequence) throw std::invalid_argument{"an outbox numbers its messages itself"};
  detail::Draft& draft = detail::attempt_of(batch).draft();
  if (&draft.store() != store_)
    throw std::invalid_argument{"the outbox is on another store than the batch"};

  detail::StoredName name = name_->resolve(draft.deadline());
  if (name.adoption_mark && draft.read(counters(), *name.adoption_mark))
    name = name_->resolve(draft.deadline());

  draft.wait_for_turn(counters(), {name.text, message.stream});
  const std::optional<store::Row> counter = draft.read(counters(), {name.text, message.stream});
  const std::int64_t next = counter ? std::get<std::int64_t>((*counter)[sequence]) + 1 : 1;
  draft.put(counters(), {name.text, message.stream, next});
  draft.add(store::insertion(
      pending(), {name.text, message.stream, next, message_id, detail::stored_time(message),
                  detail::to_bytes(message.payload)}));
}

std::size_t Outbox::relay(const std::function<void(const Message&)>& deliver) const {
  RelayPass pass{deliver, name_->resolve().text};
  store::Range streams{.prefix = {pass.stored_name}};
  for (auto rows = store_->scan(pending(), streams); !rows.empty();
       rows = store_->scan(pending(), streams)) {
    streams.after = {rows[0][stream]};
    relay_stream(std::get<std::string>(rows[0][stream]), pass);
  }
  if (pass.thrown) std::rethrow_exception(pass.thrown);
  return pass.delivered;
}

bool Outbox::empty() const {
  return store_->scan(pending(), {.prefix = {name_->resolve().text}}).empty();
}

std::size_t Outbox::adopt(const std::function<bool(const Message&)>& is_own) const {
  const detail::MailboxLayout layout{pending(), message_of};
  return detail::MailboxAdoption{*name_, layout, is_own}.run();
}

const store::Table& Outbox::counters() {
  using store::Type;
  static const store::Table table{"validates_outbox_streams",
                                  {{"outbox", Type::text}, {"stream", Type::text}, {"sequence"}},
                                  {outbox, stream}};
  return table;
}

const store::Table& Outbox::pending() {
  using store::Type;
  static const store::Table table{"validates_outbox",
                                  {{"outbox", Type::text},
                                   {"stream", Type::text},
                                   {"sequence"},
                                   {"id", Type::text},
                                   {"sent_at", Type::integer, true},
                                   {"payload", Type::bytes}},
                                  {outbox, stream, sequence}};
  return table;
}

Message Outbox::message_of(const store::Row& row) {
  return {std::get<std::string>(row[id]), std::get<std::string>(row[stream]),
          std::get<std::int64_t>(row[sequence]), detail::sent_time(row[sent_at]),
          detail::from_bytes(row[payload])};
}

/// The lock only avoids duplicate deliveries. The order holds without it, since a relay always
/// starts from the lowest sequence that is not yet known to be delivered.
void Outbox::relay_stream(const std::string& name, RelayPass& pass) const {
  const std::string outbox_and_stream = pass.stored_name + '\0' + name;
  Lock lock = locks_.make(fmt::format(
      "outbox {:016x}", XXH3_64bits(outbox_and_stream.data(), outbox_and_stream.size())));
  const std::unique_lock held{lock, std::try_to_lock};
  if (!held) return;
  // What is sent from now on waits for the next pass, so that a busy stream starves no other.
  const std::optional<store::Row> counter = store_->read(counters(), {pass.stored_name, name});
  if (!counter) return;  // The stream has just been adopted.
  const auto last = std::get<std::int64_t>((*counter)[sequence]);
  store::Range page{.prefix = {pass.stored_name, name}, .before = {last + 1}, .limit = 32};
  for (bool more = true; more && !lock.lost();) {
    const std::vector<store::Row> rows = store_->scan(pending(), page);
    store::Commit done;
    for (const store::Row& row : rows) {
      if (lock.lost() || !try_deliver(row, pass)) break;
      done.steps.push_back(
          {store::Action::erase, &pending(), store::project(row, pending().primary_key)});
      page.after = {row[sequence]};
    }
    more = !done.steps.empty() && !store_->commit(done) && done.steps.size() == page.limit;
  }
}

bool Outbox::try_deliver(const store::Row& row, RelayPass& pass) {
  try {
    pass.deliver(message_of(row));
  } catch (...) {
    if (!pass.thrown) pass.thrown = std::current_exception();
    return false;
  }
  ++pass.delivered;
  return true;
}

}  // namespace validates
