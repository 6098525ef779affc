// Fills three stores with the part `catalog` of the golden data, and prints the cursors that they
// give. `record` builds it against a release's headers, so it uses only the public API.
// Usage: golden_catalog_writer SQLITE_FILE POSTGRES_CONNINFO REDIS_URL

#include <validates/store/postgres.hpp>
#include <validates/store/redis.hpp>
#include <validates/store/sqlite.hpp>

#include "catalog.hpp"
#include "recording.hpp"

#include <exception>
#include <iostream>
#include <string>

namespace {

using namespace golden;

void write_catalog(validates::Store& store, const std::string& kind) {
  const Products products{store, "products"};
  products.create_table();
  for (int id = 1; id <= product_count; ++id)
    require(products.insert(product(id), key_of_product(id)).applied(), "a product");
  std::cout << kind << " by_price " << by_price(products).page({.size = 3}).next.value() << '\n'
            << kind << " by_name "
            << by_name(products).page({.size = 1, .descending = true}).next.value() << '\n';
}

}  // namespace

int main(int count, char** words) try {
  require(count == 4, "reading the arguments SQLITE_FILE POSTGRES_CONNINFO REDIS_URL");
  validates::SqliteStore sqlite{words[1]};
  write_catalog(sqlite, "sqlite");
  validates::PostgresStore postgres{words[2]};
  write_catalog(postgres, "postgres");
  validates::RedisStore redis{words[3], {.key_namespace = key_namespace}};
  write_catalog(redis, "redis");
} catch (const std::exception& error) {
  std::cerr << "golden_catalog_writer: " << error.what() << '\n';
  return 1;
}
