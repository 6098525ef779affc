#include <validates/form/options.hpp>

#include <chrono>

namespace validates {

FormZone utc_offset(std::chrono::minutes offset) {
  return [offset](std::chrono::local_seconds time) {
    return std::chrono::sys_seconds{time.time_since_epoch() - offset};
  };
}

}  // namespace validates
