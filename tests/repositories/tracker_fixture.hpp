#pragma once

#include "repositories/tracker.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <optional>
#include <string>

namespace tracker {

/// Has the projects 1 and 2 of the tenant 7, and the project 3 of the tenant 8.
struct Tracker {
  explicit Tracker(validates::Store& given) : store{given} {
    app.create_tables();
    for (const Project& project : {Project{1, 7}, Project{2, 7}, Project{3, 8}})
      REQUIRE(projects.insert(project).applied());
  }

  [[nodiscard]] Id open(Id project, std::optional<Id> parent = {}) const {
    return issues.insert({.org = 7, .project = project, .parent = parent}).record().id;
  }

  [[nodiscard]] std::string events_of(Id issue) const {
    std::string events;
    for (const Journal& journal : app.of<Journal>().list<&Journal::issue>(issue))
      events += journal.event + " ";
    return events;
  }

  validates::Store& store;
  App app = app_on(store);
  const validates::Repository<Project>& projects = app.of<Project>();
  const validates::Repository<Member>& members = app.of<Member>();
  const validates::Repository<Issue>& issues = app.of<Issue>();
  const validates::Repository<Star>& stars = app.of<Star>();
};

struct OnEveryStore {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
};

struct Fixture : OnEveryStore, Tracker {
  Fixture() : Tracker{db.store()} {}
};

}  // namespace tracker
