// Mistakes in rules across rows, in the form that declarations.cpp describes.
// clang-format off
#include <validates/write/repository.hpp>

#include <cstdint>
#include <optional>
#include <string>

struct Room { std::int64_t id; int seats; };
struct Stay { std::int64_t id; std::int64_t room; std::optional<int> host; std::string name; int guests; double price; };
struct Limits { int most; };
BOOST_HANA_ADAPT_STRUCT(Room, id, seats);
BOOST_HANA_ADAPT_STRUCT(Stay, id, room, host, name, guests, price);
VALIDATES(Room, primary_key<&Room::id>)

#if MISTAKE == __LINE__  // a sum needs an integer member
VALIDATES(Stay, is::sum_at_most<&Stay::name, 100, &Stay::room>)
#endif

#if MISTAKE == __LINE__  // the start and the end of an interval must have the same type
VALIDATES(Stay, is::non_overlapping<&Stay::guests, &Stay::price, &Stay::room>)
#endif

#if MISTAKE == __LINE__  // a group's lower limit is above its upper one
VALIDATES(Stay, is::count_at_least<3, &Stay::room>(where<&Stay::guests, 1>), is::count_at_most<2, &Stay::room>)
#endif

#if MISTAKE == __LINE__  // a group's lower limit is above its upper one
VALIDATES(Stay, on<"update">(is::sum_at_least<&Stay::guests, 3>, is::sum_at_most<&Stay::guests, 2>))
#endif

#if MISTAKE == __LINE__  // the members of child_of must match the parent's primary key
VALIDATES(Stay, primary_key<&Stay::id>, is::child_of<Room, &Stay::name>) void f(validates::Store& s) { validates::Repository<Stay>{s, "stays"}; }
#endif

#if MISTAKE == __LINE__  // the members of child_of must match the parent's primary key
VALIDATES(Stay, primary_key<&Stay::id>, is::child_of<Room, &Stay::room, &Stay::guests>) void f(validates::Store& s) { validates::Repository<Stay>{s, "stays"}; }
#endif

#if MISTAKE == __LINE__  // the limit of a count or a sum is an integer constant or an input<>
VALIDATES(Stay, is::count_at_most<&Stay::room>)
#endif

#if MISTAKE == __LINE__  // the limit of a count cannot be negative
VALIDATES(Stay, is::count_at_most<-1>)
#endif

#if MISTAKE == __LINE__  // the options of a rule on a group are where, where_null and is::where_not
VALIDATES(Stay, is::count_at_most<1, &Stay::name>(ignore_case))
#endif

#if MISTAKE == __LINE__  // a rule on a group can stand only under
VALIDATES(Stay, as_warning(is::count_at_most<1>))
#endif

#if MISTAKE == __LINE__  // a condition on the record cannot stand around a rule on a group; choose the group's rows with where
VALIDATES(Stay, when([](const Stay& stay) { return stay.guests > 0; }, is::count_at_most<1>))
#endif

#if MISTAKE == __LINE__  // a condition on the record cannot stand around a rule on a group; choose the group's rows with where
VALIDATES(Stay, is::child_of<Room, &Stay::room>(unless(holds<&Stay::host>, on<"create">(is::count_at_most<1, &Stay::room>))))
#endif

#if MISTAKE == __LINE__  // a condition on the record cannot stand around a rule on a group; choose the group's rows with where
VALIDATES_AS(Stay, "few", is::sum_at_most<&Stay::guests, 9>) VALIDATES(Stay, when(is::changed<&Stay::name>, rules_of<Stay, "few">))
#endif

#if MISTAKE == __LINE__  // acyclic, counted_in, without_foreign_key, cascade and nullify must stand directly in child_of
VALIDATES(Stay, is::child_of<Room, &Stay::room>, is::cascade)
#endif

#if MISTAKE == __LINE__  // an erase takes no inputs, so a lower limit is a constant or the parent's
VALIDATES(Stay, is::count_at_least<input<&Limits::most>, &Stay::room>)
#endif

#if MISTAKE == __LINE__  // a group inside child_of needs the referring members in its scope
VALIDATES(Stay, is::child_of<Room, &Stay::room>(is::count_at_most<input<&Room::seats>, &Stay::name>))
#endif

#if MISTAKE == __LINE__  // cascade could break a lower limit
VALIDATES(Stay, is::child_of<Room, &Stay::room>(is::cascade), is::count_at_least<1, &Stay::name>)
#endif

#if MISTAKE == __LINE__  // cascade could break a lower limit, or a sum that may have negative amounts
VALIDATES(Stay, is::child_of<Room, &Stay::room>(is::cascade), is::sum_at_most<&Stay::guests, 9, &Stay::name>)
#endif

#if MISTAKE == __LINE__  // nullify could break a group whose scope omits the referring members
VALIDATES(Stay, is::child_of<Room, &Stay::host>(is::nullify), is::count_at_most<1, &Stay::name>(is::where_not<&Stay::host, 1>))
#endif

#if MISTAKE == __LINE__  // a rules_of that brings a child_of must stand directly in VALIDATES
VALIDATES_AS(Stay, "housed", is::child_of<Room, &Stay::room>) VALIDATES(Stay, on<"create">(rules_of<Stay, "housed">))
#endif

#if MISTAKE == __LINE__  // nullify needs optional referring members
VALIDATES(Stay, is::child_of<Room, &Stay::room>(is::nullify))
#endif

#if MISTAKE == __LINE__  // nullify cannot empty a member that is in a presence, a where_null or an immutable
VALIDATES(Stay, is::child_of<Room, &Stay::host>(is::nullify), uniqueness<&Stay::name>(where_null<&Stay::host>))
#endif

#if MISTAKE == __LINE__  // nullify cannot empty a member that is in a presence, a where_null or an immutable
VALIDATES(Stay, is::child_of<Room, &Stay::host>(is::nullify), on<"update">(field<&Stay::host>(presence)))
#elif !MISTAKE
VALIDATES(Stay, field<&Stay::guests>(greater_than<0>),
    is::child_of<Room, &Stay::room>(is::cascade, is::count_at_least<input<&Room::seats>, &Stay::room>),
    is::child_of<Room, &Stay::host>(is::nullify),
    is::sum_at_most<&Stay::guests, input<&Limits::most>, &Stay::name>,
    is::count_at_least<3, &Stay::room>, is::count_at_most<2, &Stay::room>(where<&Stay::guests, 1>))
#endif
