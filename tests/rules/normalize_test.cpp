#include "support/verdicts.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace normalize_test {

using support::summary;
using validates::normalized;
namespace is = validates::is;

std::string after(auto step, std::string text) {
  step(text);
  return text;
}

TEST_CASE("the built-in steps know Unicode's white space, and leave other bytes alone") {
  CHECK(after(is::trimmed, "\u00a0 a \u2003b\u3000\n") == "a \u2003b");
  CHECK(after(is::squished, "\u00a0 a \u2003b\tc\u3000\n") == "a b c");
  CHECK(after(is::downcased, "ÀB@[Z") == "àb@[z");
  for (const char* clean : {"", "à", "Å\xA0", "\xC2", "a b"}) {
    CHECK(after(is::trimmed, clean) == clean);
    CHECK(after(is::squished, clean) == clean);
  }
  CHECK((after(is::trimmed, " \u0085 ").empty() && after(is::squished, " \u0085 ").empty()));
}

struct Leaf {
  std::vector<std::optional<std::string>> words;
};
VALIDATES(Leaf, is::normalized<&Leaf::words>(is::trimmed, is::null_if_blank))

struct Tree {
  std::map<int, std::variant<int, Leaf>> leaves{};
  std::shared_ptr<Leaf> shared{};
  std::vector<std::shared_ptr<Tree>> others{};
  Leaf ignored{};
};
VALIDATES(Tree, field<&Tree::leaves>(each(nested)), on<"x">(field<&Tree::shared>(nested)),
          field<&Tree::others>(nested))

TEST_CASE("normalising reaches nested models, and never the caller's objects") {
  const Leaf dirty{{" a", " "}};
  const decltype(dirty.words) clean{"a", std::nullopt};
  const auto tree =
      std::make_shared<Tree>(Tree{{{1, dirty}}, std::make_shared<Leaf>(dirty), {}, dirty});
  tree->others = {tree, tree, nullptr};
  const Tree result = normalized(*tree);
  tree->others.clear();
  CHECK(std::get<Leaf>(result.leaves.at(1)).words == clean);
  CHECK(result.shared->words == clean);
  CHECK(result.ignored.words == dirty.words);
  CHECK(tree->shared->words == dirty.words);
  CHECK(std::get<Leaf>(tree->leaves.at(1)).words == dirty.words);
  CHECK(validates::describe<Leaf>().rules[0].params[2].value.text == "null_if_blank");
}

enum class State { open, closed };

struct Ticket {
  std::vector<std::string> tags{};
  std::shared_ptr<double> score{};
  int owner = 0;
  State state = State::open;
};
VALIDATES(
    Ticket, field<&Ticket::tags>(each(when(is::changed<&Ticket::tags, &Ticket::owner>, presence))),
    is::immutable<&Ticket::score>,
    transitions<&Ticket::state>(starts_at<State::open>,
                                from_to<State::open, State::closed>(is::changed<&Ticket::owner>)))

TEST_CASE("changed and immutable compare values with those of the earlier state") {
  const Ticket before{{""}, std::make_shared<double>(1)};
  const auto change_to = [&](const Ticket& next) {
    return summary(validates::validate_change(before, next));
  };
  CHECK(support::errors_of(before) == "tags[0]:blank");
  CHECK(change_to({{""}, std::make_shared<double>(1)}).empty());
  CHECK(change_to({{"", "a"}, before.score}) == "tags[0]:blank");
  CHECK(change_to({{""}, before.score, 1}) == "tags[0]:blank");
  CHECK(change_to({{""}, nullptr}) == "score:read_only");
  CHECK(change_to({{""}, before.score, 0, State::closed}) == "state:illegal_transition");
  CHECK(change_to({{}, before.score, 1, State::closed}).empty());
}

}  // namespace normalize_test
