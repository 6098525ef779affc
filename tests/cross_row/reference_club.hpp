#pragma once

#include "cross_row/club.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

// A plain account of what the club's declarations mean, which counts by looking at every row.
namespace club {

enum class Verb { insert, replace, erase };

struct Operation {
  Verb verb;
  std::variant<Team, Member, Booking> record;
};

struct Tables {
  std::map<std::int64_t, Team> teams;
  std::map<std::int64_t, Member> members;
  std::map<std::int64_t, Booking> bookings;

  bool operator==(const Tables&) const = default;
};

class ReferenceBatch {
 public:
  explicit ReferenceBatch(Tables before) : tables{std::move(before)} {}

  /// Returns the summary of the batch's outcome, followed by the position of a refused write.
  std::string run(const std::vector<Operation>& operations) {
    for (const auto& [verb, record] : operations) {
      const std::string refusal =
          std::visit([&, how = verb](const auto& each) { return write(how, each); }, record);
      if (!refusal.empty()) return refusal + " at " + std::to_string(position_);
      ++position_;
    }
    if (!stores_refusal_.empty()) return stores_refusal_;
    for (std::size_t position = 0; position < position_; ++position) {
      std::string errors;
      for (const Check& check : checks_)
        errors += check.position == position && !check.holds() ? " " + check.error : "";
      if (!errors.empty()) return "conflict" + errors + " at " + std::to_string(position);
    }
    return "applied";
  }

  Tables tables;

 private:
  struct Check {
    std::size_t position;
    std::string error;
    std::function<bool()> holds;
  };

  /// The store's refusals come to light only once all the writes have been staged.
  void store_refuses(bool refuses, const std::string& errors) {
    if (refuses && stores_refusal_.empty())
      stores_refusal_ = "conflict " + errors + " at " + std::to_string(position_);
  }

  template <class T>
  static std::optional<T> found(const std::map<std::int64_t, T>& table, std::int64_t id) {
    return table.contains(id) ? std::optional{table.at(id)} : std::nullopt;
  }

  void erase_members(const std::function<bool(const Member&)>& chosen) {
    std::set<std::optional<std::int64_t>> gone;
    std::erase_if(tables.members, [&](const auto& each) {
      return chosen(each.second) && gone.insert(each.first).second;
    });
    for (auto& [id, member] : tables.members) {
      if (gone.contains(member.mentor)) member.mentor.reset();
    }
    for (const auto& [id, booking] : tables.bookings)
      store_refuses(gone.contains(booking.member), ":constraint");
  }

  /// Only a batch's last write of a team counts, if that or an earlier one has lowered its seats.
  void judge_seats(const Team& before, const Team& after) {
    const bool was_lowered = lowered_at_.erase(after.id) > 0;
    if (!after.seats || (!was_lowered && before.seats && before.seats <= after.seats)) return;
    lowered_at_[after.id] = position_;
    checks_.push_back({position_, "seats:too_many", [this, after, at = position_] {
                         if (!lowered_at_.contains(after.id) || lowered_at_.at(after.id) != at)
                           return true;
                         return std::ranges::count_if(tables.members, [&](const auto& each) {
                                  return each.second.team == after.id &&
                                         each.second.role != Role::retired;
                                }) <= after.seats;
                       }});
  }

  std::string write(Verb verb, const Team& team) {
    const bool exists = tables.teams.contains(team.id);
    if (verb != Verb::insert && !exists) return "conflict :not_found";
    store_refuses(verb == Verb::insert && exists, "id:taken");
    if (verb == Verb::replace) judge_seats(tables.teams.at(team.id), team);
    tables.teams[team.id] = team;
    if (verb != Verb::erase) return "";
    tables.teams.erase(team.id);
    erased_teams_.insert(team.id);
    erase_members([&](const Member& member) { return member.team == team.id; });
    return "";
  }

  std::string write(Verb verb, const Member& member) {
    const auto stored = found(tables.members, member.id);
    if (verb != Verb::insert && !stored) return "conflict :not_found";
    const auto before = verb == Verb::insert ? std::nullopt : stored;
    if (verb == Verb::erase) {
      erase_members([&](const Member& each) { return each.id == member.id; });
      judge(before, std::nullopt);
      return "";
    }
    const bool lacks_mentor = member.mentor && member.mentor != member.id &&
                              (!before || before->mentor != member.mentor) &&
                              !tables.members.contains(*member.mentor);
    if (!tables.teams.contains(member.team))
      return lacks_mentor ? "conflict team:required mentor:required" : "conflict team:required";
    if (verb == Verb::insert && !tables.teams.at(member.team).open)
      return lacks_mentor ? "conflict mentor:required" : "invalid :closed";
    store_refuses(lacks_mentor, "mentor:required");
    store_refuses(verb == Verb::insert && stored, "id:taken");
    tables.members[member.id] = member;
    judge(before, member);
    return "";
  }

  void judge(const std::optional<Member>& before, const std::optional<Member>& after) {
    using Share = std::int64_t (*)(const Member&);
    std::vector<std::int64_t> teams;
    if (before) teams.push_back(before->team);
    if (after && (!before || before->team != after->team)) teams.push_back(after->team);
    // `sign` is 1 for an upper limit and -1 for a lower one.
    const auto limit = [&](const char* error, Share share, int sign, const auto& limit_of) {
      for (const std::int64_t team : teams) {
        const auto in_team = [share, team](const std::optional<Member>& member) {
          return member && member->team == team ? share(*member) : 0;
        };
        const std::optional<std::int64_t> most = limit_of(team);
        if (!most || sign * in_team(after) <= sign * in_team(before)) continue;
        checks_.push_back({position_, error, [=, this] {
                             if (erased_teams_.contains(team) && !tables.teams.contains(team))
                               return true;
                             std::int64_t total = 0;
                             for (const auto& [id, each] : tables.members) total += in_team(each);
                             return sign * total <= sign * *most;
                           }});
      }
    };
    const Share is_active = [](const Member& m) -> std::int64_t {
      return m.role == Role::retired ? 0 : 1;
    };
    const Share is_admin = [](const Member& m) -> std::int64_t {
      return m.role == Role::admin ? 1 : 0;
    };
    const Share points = [](const Member& m) { return m.points; };
    limit("team:too_many", is_active, 1,
          [&](std::int64_t team) { return found(tables.teams, team).value_or(Team{}).seats; });
    limit("team:too_few", is_admin, -1, [](std::int64_t) { return 1; });
    limit("points:sum_too_large", points, 1, [](std::int64_t) { return 100; });
    limit("points:sum_too_small", points, -1, [](std::int64_t) { return -20; });
  }

  /// Returns the hours that a booking keeps others from, each as its court and its number.
  static std::set<std::pair<std::int64_t, int>> hours_of(const std::optional<Booking>& booking) {
    std::set<std::pair<std::int64_t, int>> hours;
    for (int at = -1; booking && booking->court && !booking->cancelled && at < 12; ++at) {
      if ((!booking->from || booking->from <= hour(at)) && (!booking->to || hour(at) < booking->to))
        hours.emplace(*booking->court, at);
    }
    return hours;
  }

  std::string write(Verb verb, const Booking& booking) {
    const auto stored = found(tables.bookings, booking.id);
    if (verb != Verb::insert && !stored) return "conflict :not_found";
    tables.bookings.erase(booking.id);
    if (verb == Verb::erase) return "";
    tables.bookings[booking.id] = booking;
    const auto before = verb == Verb::insert ? std::nullopt : stored;
    const bool joins = booking.member && (!before || before->member != booking.member);
    store_refuses(joins && !tables.members.contains(*booking.member), "member:required");
    store_refuses(verb == Verb::insert && stored, "id:taken");
    if (joins) {
      checks_.push_back({position_, "member:too_many", [this, booking] {
                           return std::ranges::count(
                                      tables.bookings, booking.member,
                                      [](const auto& each) { return each.second.member; }) <= 3;
                         }});
    }
    if (std::ranges::includes(hours_of(before), hours_of(booking))) return "";
    checks_.push_back({position_, "from:overlaps", [this, id = booking.id] {
                         const auto own = hours_of(found(tables.bookings, id));
                         return std::ranges::none_of(tables.bookings, [&](const auto& other) {
                           const auto theirs = hours_of(other.second);
                           return other.first != id &&
                                  std::ranges::find_first_of(own, theirs) != own.end();
                         });
                       }});
    return "";
  }

  std::size_t position_ = 0;
  std::string stores_refusal_;
  std::vector<Check> checks_;
  std::set<std::int64_t> erased_teams_;
  std::map<std::int64_t, std::size_t> lowered_at_;
};

}  // namespace club
