// Models that refer to each other, and functions of `is::writing` that get in a write's way.

#include <validates/store/memory.hpp>
#include <validates/write/repositories.hpp>

#include "support/raw_sql.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace folders_test {

using Catch::Contains;
using support::summary;
using validates::Batch;
using validates::Reader;
using validates::Writer;
using Id = std::int64_t;
using Writes = std::function<void(Batch&)>;

struct Folder {
  Id id = 0;
  std::optional<Id> parent{};
  std::optional<Id> cover{};
  std::optional<Id> shortcut{};
  Id edits = 0;
};

struct File {
  Id id = 0;
  Id folder = 0;
  /// This says what the file's function does when the file is erased.
  std::string last_will{};
};

struct Link {
  Id id = 0;
  Id folder = 0;
};

struct Note {
  Id id = 0;
  std::string text{};
};

struct Edit {
  void operator()(Folder& folder) const { ++folder.edits; }
};

struct MoveToTop {
  void operator()(Folder& folder) const { folder.parent.reset(); }
};

struct Decorate {
  std::optional<Id> cover;
  std::optional<Id> shortcut{};
  void operator()(Folder& folder) const {
    folder.cover = cover;
    folder.shortcut = shortcut;
  }
};

// clang-format off
VALIDATES(Folder,
    primary_key<&Folder::id>,
    is::child_of<Folder, &Folder::parent>(is::cascade),
    is::child_of<File, &Folder::cover>(is::nullify),
    is::child_of<Link, &Folder::shortcut>(is::nullify),
    is::parent_of<File, Link>,
    when(is::changed<&Folder::cover>, is::reading<Note>(rule<"frozen">(
        [](const Folder& folder, const Reader<Note>& reader) { return !reader.find<Note>(-folder.id); }))),
    is::writing<Note>([](const Folder* before, const Folder* after, Writer<Note>& writer) {
      if (before != nullptr && after != nullptr && before->cover && !after->cover)
        writer.insert(Note{after->id, "uncovered"});
    }))

VALIDATES(File,
    primary_key<&File::id>,
    is::child_of<Folder, &File::folder>(is::cascade),
    is::parent_of<Folder>,
    is::writing<Folder, File>([](const File* before, const File* after, Writer<Folder, File>& writer) {
      if (after != nullptr) return;
      const std::string& will = before->last_will;
      if (will == "edit") writer.modify<Folder>(before->folder, Edit{});
      if (will == "move") writer.modify<Folder>(before->folder, MoveToTop{});
      if (will == "move the next") writer.modify<Folder>(before->folder + 1, MoveToTop{});
      if (will == "erase") writer.erase<Folder>(before->folder);
      if (will == "copy") writer.insert(File{before->id + 100, before->folder});
      if (will == "breed") writer.insert(File{before->id + 100, before->folder, will});
      if (will == "throw") throw std::domain_error{"from a file"};
    }))

VALIDATES(Link,
    primary_key<&Link::id>,
    is::child_of<Folder, &Link::folder>(is::without_foreign_key, is::cascade),
    is::parent_of<Folder>)

VALIDATES(Note,
    primary_key<&Note::id>,
    is::reading<Note>(rule<"never">([](const Note& note, const Reader<Note>& /*reader*/) {
      if (note.text == "unreadable") throw std::domain_error{"from a rule"};
      return true;
    })),
    is::writing<Note>([](const Note* before, const Note* after, Writer<Note>& writer) {
      if (before != nullptr) return;
      if (after->text == "echo" && after->id != 0) writer.insert(Note{after->id - 1, "echo"});
      if (after->text == "trouble") writer.insert(Note{after->id + 1, "unreadable"});
    }))
// clang-format on

}  // namespace folders_test

BOOST_HANA_ADAPT_STRUCT(folders_test::Folder, id, parent, cover, shortcut, edits);
BOOST_HANA_ADAPT_STRUCT(folders_test::File, id, folder, last_will);
BOOST_HANA_ADAPT_STRUCT(folders_test::Link, id, folder);
BOOST_HANA_ADAPT_STRUCT(folders_test::Note, id, text);

namespace folders_test {
namespace {

using Disk = validates::Repositories<Folder, File, Link, Note>;

Disk disk_on(validates::Store& store, const validates::RepositoryOptions& of_notes = {}) {
  using validates::table;
  return Disk{store, table<Folder>("folders"), table<File>("files"), table<Link>("links"),
              table<Note>("notes", of_notes)};
}

/// Has the folder 2 inside the folder 1, and the folder 3 beside them.
struct Folders {
  Folders() {
    disk.create_tables();
    for (const Folder& folder : {Folder{1}, Folder{2, 1}, Folder{3}})
      REQUIRE(folders.insert(folder).applied());
  }

  void add(const std::vector<File>& all) const {
    for (const File& file : all) REQUIRE(files.insert(file).applied());
  }

  [[nodiscard]] std::size_t files_in(Id folder) const {
    return files.list<&File::folder>(folder).page().records.size();
  }

  support::Database db{GENERATE(from_range(support::store_kinds()))};
  Disk disk = disk_on(db.store());
  const validates::Repository<Folder>& folders = disk.of<Folder>();
  const validates::Repository<File>& files = disk.of<File>();
  const validates::Repository<Link>& links = disk.of<Link>();
  const validates::Repository<Note>& notes = disk.of<Note>();
};

}  // namespace

TEST_CASE_METHOD(Folders, "models that refer to each other get their tables and references") {
  disk.create_tables();
  CHECK(disk.verify_tables().empty());
  CHECK(summary(files.insert({1, 9})) == "conflict folder:required");
  CHECK(summary(folders.insert({.id = 4, .cover = 9})) == "conflict cover:required");
}

TEST_CASE("the SQL of models that refer to each other runs in its order") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  const Disk disk = disk_on(sql.store());
  sql(disk.ddl());
  CHECK(disk.verify_tables().empty());
  CHECK(summary(disk.of<Folder>().insert({.id = 1, .cover = 9})) == "conflict cover:required");
}

TEST_CASE_METHOD(Folders, "a nullify runs the child's rules that read and write") {
  add({{1, 2}});
  REQUIRE(folders.modify(3, Decorate{1}).applied());
  REQUIRE(notes.insert({-3}).applied());
  CHECK(summary(files.erase(1)) == "invalid :frozen");
  CHECK(summary(folders.erase(1)) == "invalid :frozen");
  REQUIRE(notes.erase(-3).applied());
  CHECK(summary(folders.erase(1)) == "applied");
  CHECK_FALSE(folders.find(3).value().cover);
  CHECK(notes.find(3).value().text == "uncovered");
}

TEST_CASE_METHOD(Folders, "a row that points at its own child is erased, and not nullified") {
  add({{1, 1}});
  REQUIRE(links.insert({1, 1}).applied());
  REQUIRE(folders.modify(1, Decorate{1, 1}).applied());
  CHECK(summary(folders.erase(1)) == "applied");
  CHECK((!folders.find(1) && !links.find(1) && !notes.find(1)));
}

TEST_CASE_METHOD(Folders, "a child's function can write its parent during a cascade") {
  for (const char* will : {"edit", "move", "erase", "copy"}) {
    CAPTURE(will);
    REQUIRE((folders.insert({4}).applied() && folders.insert({5, 4}).applied()));
    add({{1, 4, will}, {2, 4, will}, {3, 5, will}, {4, 5, will}});
    CHECK(summary(folders.erase(4)) == "applied");
    REQUIRE((!folders.find(4) && !folders.find(5)));
    CHECK(files_in(4) + files_in(5) == 0);
  }
}

TEST_CASE_METHOD(Folders, "a row that a function moves out of a cascade is still nullified") {
  // The cascade reaches the folders in the order of their keys.
  for (const Folder& folder : {Folder{4, 3}, Folder{5, 3}, Folder{6, 3}})
    REQUIRE(folders.insert(folder).applied());
  add({{1, 5, "move the next"}});
  REQUIRE(links.insert({1, 4}).applied());
  REQUIRE(folders.modify(6, Decorate{{}, 1}).applied());
  CHECK(summary(folders.erase(3)) == "applied");
  CHECK_FALSE(folders.find(6).value().shortcut);
}

TEST_CASE_METHOD(Folders, "writes that lead to each other without end are stopped") {
  constexpr auto depth = static_cast<Id>(validates::max_writing_depth);
  CHECK_THROWS_WITH(notes.insert({depth + 1, "echo"}),
                    Contains("more than 100 times") && Contains("insert notes -> insert notes"));
  CHECK_THROWS_AS(notes.dry_run_insert({-1, "echo"}), std::length_error);
  CHECK_FALSE(notes.find(depth + 1));
  CHECK(summary(notes.insert({depth, "echo"})) == "applied");
  CHECK(notes.find(0));

  add({{1, 2, "breed"}});
  CHECK_THROWS_WITH(folders.erase(1), Contains("a row of folders has added further children"));
  CHECK(files_in(2) == 1);
}

TEST_CASE_METHOD(Folders, "an exception from a rule reaches the caller, and nothing is written") {
  for (const char* text : {"unreadable", "trouble"}) {
    CHECK_THROWS_AS(notes.insert({1, text}, {.key = "k"}), std::domain_error);
    CHECK_THROWS_AS(notes.insert_all(std::vector<Note>{{1}, {2, text}}), std::domain_error);
  }
  CHECK_FALSE(notes.find(1));
  add({{1, 2}, {2, 2, "throw"}});
  CHECK_THROWS_AS(folders.erase(1), std::domain_error);
  CHECK(files_in(2) == 2);
}

TEST_CASE_METHOD(Folders, "a batch that catches an exception cannot commit half a write") {
  const auto ignoring_errors = [&](const Writes& writes) {
    return summary(transact(db.store(), Writes{[&](Batch& batch) {
                              CHECK_THROWS_AS(writes(batch), std::domain_error);
                            }}));
  };
  add({{1, 2}, {2, 2, "throw"}});
  CHECK_THROWS_WITH(ignoring_errors([&](Batch& batch) { batch.insert(notes, {1, "trouble"}); }),
                    Contains("half done"));
  CHECK_THROWS_WITH(ignoring_errors([&](Batch& batch) { batch.erase(folders, 1); }),
                    Contains("half done"));
  CHECK((!notes.find(1) && files_in(2) == 2));

  CHECK(ignoring_errors([&](Batch& batch) {
          batch.insert(notes, {1});
          batch.insert(notes, {2, "unreadable"});
        }) == "applied");
  CHECK((notes.find(1) && !notes.find(2)));
}

TEST_CASE("a model with is::writing can generate nothing but an integer key") {
  validates::MemoryStore store;
  CHECK_THROWS_WITH(
      disk_on(store, {.columns = {validates::column<&Note::text>({.generated = true})}}),
      Contains("can generate only an integer primary key, and not 'text'"));
}

}  // namespace folders_test
