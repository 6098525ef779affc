#pragma once

#include <validates/store/forwarding_store.hpp>

namespace validates {

/// Keeps tables in the memory of one process. It gives the same guarantees as any other store,
/// except durability. In a forked child, every call on an inherited store throws `StoreError`.
class MemoryStore final : public ForwardingStore {
 public:
  MemoryStore();
};

}  // namespace validates
