#include "support/stores.hpp"

#include <validates/store/memory.hpp>
#include <validates/store/sqlite.hpp>

#include "support/temp_dir.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>

namespace support {

std::vector<std::string> store_kinds() { return {"memory", "sqlite"}; }

std::vector<std::string> persistent_store_kinds() { return {"sqlite"}; }

struct Database::State {
  std::string kind;
  TempDir directory;
  std::mutex mutex;
  std::unique_ptr<validates::Store> store;
};

Database::Database(const std::string& kind) : state_{std::make_unique<State>()} {
  if (std::ranges::count(store_kinds(), kind) == 0) {
    throw std::invalid_argument{"no store is called " + kind};
  }
  state_->kind = kind;
}

Database::~Database() = default;

validates::Store& Database::store() {
  const std::scoped_lock lock{state_->mutex};
  if (!state_->store) {
    state_->store = state_->kind == "memory" ? std::make_unique<validates::MemoryStore>() : open();
  }
  return *state_->store;
}

std::unique_ptr<validates::Store> Database::open() const {
  if (state_->kind != "sqlite") throw std::logic_error{state_->kind + " is not persistent"};
  return std::make_unique<validates::SqliteStore>(state_->directory.path() / "test.db");
}

}  // namespace support
