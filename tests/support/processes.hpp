#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace support {

/// Sends one line from a child to its parent.
using Say = std::function<void(const std::string&)>;

/// A forked process. It runs no destructors of the parent's, must open its own store, and must not
/// use Catch2's macros: it says what it saw. An exception becomes the line "exception: ...".
class Child {
 public:
  explicit Child(const std::function<void(const Say&)>& work) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) throw std::system_error{errno, std::generic_category(), "pipe"};
    id_ = ::fork();
    if (id_ < 0) throw std::system_error{errno, std::generic_category(), "fork"};
    if (id_ == 0) run(work, ends[1]);
    ::close(ends[1]);
    lines_ = ends[0];
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill();
    ::close(lines_);
  }

  /// Waits for the next line; none once the child has ended and all are read.
  [[nodiscard]] std::optional<std::string> next_line() const {
    std::string line;
    for (char c = 0; ::read(lines_, &c, 1) == 1; line += c) {
      if (c == '\n') return line;
    }
    return std::nullopt;
  }

  void signal(int number) const {
    if (id_ > 0) ::kill(id_, number);
  }

  /// Sends SIGKILL and waits. True if that is what ended the child.
  bool kill() {
    if (id_ <= 0) return false;
    signal(SIGKILL);
    const int status = wait();
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  }

  /// Waits for the end, and returns the status of `waitpid`: 0 if the work returned.
  int wait() {
    int status = 0;
    if (id_ > 0) ::waitpid(std::exchange(id_, 0), &status, 0);
    return status;
  }

 private:
  [[noreturn]] static void run(const std::function<void(const Say&)>& work, int parent) {
    // Catch2's handlers would report a child's crash as the parent's.
    for (const int crash : {SIGABRT, SIGSEGV, SIGTERM}) (void)std::signal(crash, SIG_DFL);
    const Say say = [parent](const std::string& line) { ::dprintf(parent, "%s\n", line.c_str()); };
    try {
      work(say);
    } catch (const std::exception& error) {
      say(std::string{"exception: "} + error.what());
    }
    ::_exit(0);
  }

  pid_t id_ = 0;
  int lines_ = -1;
};

/// How often each line was said.
using Tally = std::map<std::string, int>;

/// Runs `work(index, say)` in `count` processes, which start together.
inline Tally race_processes(int count, const std::function<void(int, const Say&)>& work) {
  std::array<int, 2> gate{};
  if (::pipe(gate.data()) != 0) throw std::system_error{errno, std::generic_category(), "pipe"};
  std::deque<Child> children;
  for (int index = 0; index < count; ++index) {
    children.emplace_back([&](const Say& say) {
      ::close(gate[1]);
      char nothing = 0;
      if (::read(gate[0], &nothing, 1) == 0) work(index, say);
    });
  }
  for (const int end : gate) ::close(end);

  Tally tally;
  for (Child& child : children) {
    while (const auto line = child.next_line()) ++tally[*line];
    if (child.wait() != 0) ++tally["crashed"];
  }
  return tally;
}

}  // namespace support
