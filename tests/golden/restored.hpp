#pragma once

#include <validates/lock/redis.hpp>

#include "golden/recording.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"

#include <hiredis/hiredis.h>
#include <catch2/catch.hpp>

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace golden {

using Texts = std::vector<std::string>;

inline std::string read_dump(const std::string& version, const std::string& name) {
  const std::ifstream file{std::filesystem::path{__FILE__}.parent_path() / "data" / version / name};
  REQUIRE(file.is_open());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// The words of a line that dump_redis.lua wrote, without their quotes and escapes.
inline Texts words_of(const std::string& line) {
  Texts words;
  std::istringstream rest{line};
  for (std::string quoted; rest >> quoted;) {
    std::string& word = words.emplace_back();
    for (std::size_t at = 0; at < quoted.size(); ++at) {
      if (quoted[at] == '\\') {
        word += static_cast<char>(std::stoi(quoted.substr(at + 2, 2), nullptr, 16));
        at += 3;
      } else if (quoted[at] != '"') {
        word += quoted[at];
      }
    }
  }
  return words;
}

/// Runs the dump's commands, with each key moved to the database's namespace.
inline void load_redis(const support::Database& database, const std::string& dump) {
  const std::string url = database.url();
  const std::unique_ptr<redisContext, void (*)(redisContext*)> connection{
      redisConnect("127.0.0.1", std::stoi(url.substr(url.rfind(':') + 1))), redisFree};
  std::istringstream lines{dump};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) continue;
    Texts words = words_of(line);
    words.at(1).replace(1, std::string{key_namespace}.size(), database.name());
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string& word : words) {
      starts.push_back(word.data());
      sizes.push_back(word.size());
    }
    const std::unique_ptr<void, void (*)(void*)> reply{
        redisCommandArgv(connection.get(), static_cast<int>(words.size()), starts.data(),
                         sizes.data()),
        freeReplyObject};
    if (!reply || static_cast<const redisReply*>(reply.get())->type == REDIS_REPLY_ERROR)
      FAIL("Redis did not take " << line);
  }
}

/// A fresh database that holds the data of one folder in `data`.
class Restored {
 public:
  Restored(const std::string& version, const std::string& kind) {
    if (kind == "redis") {
      load_redis(redis_.emplace(kind), read_dump(version, "redis.txt"));
    } else {
      sql_.emplace(kind)(read_dump(version, kind + ".sql"));
    }
  }

  validates::Store& store() { return sql_ ? sql_->store() : redis_->store(); }

  /// Only the kind "redis" has these.
  [[nodiscard]] validates::RedisLeases redis_leases() const {
    return validates::RedisLeases{redis_->url(),
                                  {.key_namespace = redis_->name(),
                                   .timeout = std::chrono::seconds{30},
                                   .accept_data_loss = true}};
  }

 private:
  std::optional<support::SharedSql> sql_;
  std::optional<support::Database> redis_;
};

}  // namespace golden
