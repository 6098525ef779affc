#pragma once

#include <validates/write/repositories.hpp>

#include "support/models.hpp"

#include <chrono>
#include <cstdint>
#include <optional>

// The related models that these tests share.
namespace club {

struct Team {
  std::int64_t id = 0;
  bool open = true;
  std::optional<std::int64_t> seats{};

  bool operator==(const Team&) const = default;
};

struct Member;
VALIDATES(Team, primary_key<&Team::id>, is::parent_of<Member>)

enum class Role { regular, admin, retired };

struct Member {
  std::int64_t id = 0;
  std::int64_t team = 0;
  Role role = Role::regular;
  std::int64_t points = 0;
  std::optional<std::int64_t> mentor{};

  bool operator==(const Member&) const = default;
};

// clang-format off
VALIDATES(Member,
    primary_key<&Member::id>,
    is::child_of<Team, &Member::team>(
        is::cascade,
        on<"create">(rule<"closed">([](const Member&, const Team& team) { return team.open; })),
        is::count_at_most<input<&Team::seats>, &Member::team>(is::where_not<&Member::role, Role::retired>)),
    is::child_of<Member, &Member::mentor>(is::nullify),
    is::count_at_least<1, &Member::team>(where<&Member::role, Role::admin>),
    is::sum_at_most<&Member::points, 100, &Member::team>,
    is::sum_at_least<&Member::points, -20, &Member::team>,
    is::indexed<&Member::role, &Member::points>)
// clang-format on

using Time = std::optional<validates::Timestamp>;

/// Returns an hour of 2025-03-04, or of the days around it.
inline Time hour(std::int64_t count) {
  return validates::Timestamp{std::chrono::seconds{1'741'046'400} + std::chrono::hours{count}};
}

struct Booking {
  std::int64_t id = 0;
  std::optional<std::int64_t> court{};
  Time from{};
  Time to{};
  std::optional<std::int64_t> member{};
  bool cancelled = false;

  bool operator==(const Booking&) const = default;
};

// clang-format off
VALIDATES(Booking,
    primary_key<&Booking::id>,
    is::child_of<Member, &Booking::member>,
    is::count_at_most<3, &Booking::member>,
    is::non_overlapping<&Booking::from, &Booking::to, &Booking::court>(where<&Booking::cancelled, false>))
// clang-format on

/// A change for `modify` that replaces the whole record. Being one type, it is compiled once.
template <class T>
struct Become {
  T wanted;

  void operator()(T& changed) const { changed = wanted; }
};

}  // namespace club

BOOST_HANA_ADAPT_STRUCT(club::Team, id, open, seats);
BOOST_HANA_ADAPT_STRUCT(club::Member, id, team, role, points, mentor);
BOOST_HANA_ADAPT_STRUCT(club::Booking, id, court, from, to, member, cancelled);

namespace club {

struct Club {
  validates::Store& store;
  validates::Repositories<Team, Member, Booking> all{store, validates::table<Team>("teams"),
                                                     validates::table<Member>("members"),
                                                     validates::table<Booking>("bookings")};
  validates::Repository<Team> teams = all.of<Team>();
  validates::Repository<Member> members = all.of<Member>();
  validates::Repository<Booking> bookings = all.of<Booking>();

  static Club created(validates::Store& store) {
    Club club{store};
    club.all.create_tables();
    return club;
  }
};

}  // namespace club
