#pragma once

#include <validates/detail/store/operating_system.hpp>
#include <validates/impl/store/sqlite/fault.hpp>
#include <validates/store/store_error.hpp>

#include <string>

#ifdef VALIDATES_HAS_FORK

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <system_error>
#include <vector>

namespace validates::store::detail::sqlite {

/// Lists the descriptors that this process has open on a file. The file is not opened for this,
/// because closing any descriptor of a file drops all of the process's POSIX locks on it.
inline std::vector<int> descriptors_of(const std::string& path) {
  std::vector<int> descriptors;
  struct stat wanted{};
  if (::stat(path.c_str(), &wanted) != 0) return descriptors;
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator{"/dev/fd", unlisted}) {
    const std::string name = entry.path().filename().string();
    int descriptor = -1;
    std::from_chars(name.data(), name.data() + name.size(), descriptor);
    struct stat found{};
    if (::fstat(descriptor, &found) == 0 && found.st_dev == wanted.st_dev &&
        found.st_ino == wanted.st_ino)
      descriptors.push_back(descriptor);
  }
  return descriptors;
}

/// Takes a POSIX read lock through any of a file's descriptors, without waiting.
inline bool take_read_lock(const std::vector<int>& descriptors, off_t start, off_t length) {
  struct flock range{};
  range.l_type = F_RDLCK;
  range.l_whence = SEEK_SET;
  range.l_start = start;
  range.l_len = length;
  for (const int descriptor : descriptors) {
    if (::fcntl(descriptor, F_SETLK, &range) == 0) return true;
  }
  return false;
}

/// Makes sure that this process holds the two locks that tell other processes that a database's WAL
/// is in use. The caller must have a connection that has read the database in WAL mode.
///
/// SQLite takes those locks once for each process, and notes that in memory. A forked child
/// inherits the note but not the locks, so the last other process to close the database would
/// delete the WAL with the child's commits in it. Taking a lock that the process already holds
/// changes nothing.
///
/// Throws `StoreError` if the WAL index that the process inherited has been deleted or closed
/// already.
inline void restore_file_locks(const std::string& path) {
  // These offsets are part of SQLite's file format: the SHARED lock's range in the database, and
  // the byte of the WAL index that every process with a connection keeps locked.
  constexpr off_t shared_range_start = 0x4000'0002;
  constexpr off_t shared_range_length = 510;
  constexpr off_t index_in_use_byte = 128;

  const std::vector<int> database = descriptors_of(path);
  if (database.empty()) return;  // This system does not list descriptors.
  const std::string index = path + "-shm";
  // A lone connection without an index file has a VFS that keeps the index in memory.
  if (database.size() == 1 && ::access(index.c_str(), F_OK) != 0) return;
  // The database is locked first, since that keeps the WAL index from being deleted.
  if (take_read_lock(database, shared_range_start, shared_range_length) &&
      take_read_lock(descriptors_of(index), index_in_use_byte, 1))
    return;
  throw fault(path, StoreError::Cause::other,
              "this process has a connection to it whose WAL is lost, as happens to one "
              "inherited through fork; close the database before the fork");
}

}  // namespace validates::store::detail::sqlite

#else

namespace validates::store::detail::sqlite {

/// A process that cannot have been forked has lost no locks.
inline void restore_file_locks(const std::string& /*path*/) {}

}  // namespace validates::store::detail::sqlite

#endif
