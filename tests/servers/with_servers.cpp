// Runs a command beside a fresh PostgreSQL and a fresh Redis, and exits as it does.
// Usage: with_servers COMMAND [ARGUMENT...]
// The command finds them in VALIDATES_POSTGRES (a connection string) and VALIDATES_REDIS (a URL).

#include "support/servers.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

int main(int count, char** words) try {
  if (count < 2) throw std::invalid_argument{"usage: with_servers COMMAND [ARGUMENT...]"};
  const support::PostgresServer postgres;
  const support::RedisServer redis{support::RedisServer::durable()};

  std::string env = "env";
  std::string conninfo = "VALIDATES_POSTGRES=" + postgres.conninfo();
  std::string url = "VALIDATES_REDIS=" + redis.url();
  std::vector<char*> command{env.data(), conninfo.data(), url.data()};
  command.insert(command.end(), words + 1, words + count + 1);

  pid_t child = 0;
  const int error = posix_spawnp(&child, env.c_str(), nullptr, nullptr, command.data(), environ);
  if (error != 0) throw std::system_error{error, std::generic_category(), env};
  int status = 0;
  if (waitpid(child, &status, 0) != child) throw std::runtime_error{"the command was lost"};
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
} catch (const std::exception& error) {
  std::cerr << "with_servers: " << error.what() << '\n';
  return 1;
}
