#include <validates/store/redis.hpp>

#include <validates/impl/store/redis/client.hpp>

#include <memory>
#include <string_view>

namespace validates {

RedisStore::RedisStore(std::string_view url, const RedisOptions& options)
    : ForwardingStore{std::make_unique<store::detail::redis::Client>(url, options)} {}

}  // namespace validates
