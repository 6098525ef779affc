#pragma once

#include <pthread.h>
#include <sys/mman.h>

namespace support {

/// Lets its parties go on together, whether they are threads or processes.
class Barrier {
 public:
  explicit Barrier(int parties) {
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(barrier_, &shared, static_cast<unsigned>(parties));
  }
  Barrier(const Barrier&) = delete;
  Barrier& operator=(const Barrier&) = delete;
  ~Barrier() { ::munmap(barrier_, sizeof *barrier_); }

  void wait() const { pthread_barrier_wait(barrier_); }

 private:
  pthread_barrier_t* barrier_ = static_cast<pthread_barrier_t*>(
      ::mmap(nullptr, sizeof *barrier_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
};

}  // namespace support
