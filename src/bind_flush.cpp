// R can hand a file to the system, but cannot wait until the disk has it.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#ifdef _WIN32
#include <io.h>
#define fsync _commit
#endif

// False if the disk has refused the file's contents. Some file systems cannot be asked to flush.
// [[Rcpp::export(rng = false)]]
bool flush_to_disk(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY);
  if (file < 0) return false;
  const bool flushed = fsync(file) == 0 || errno == EINVAL || errno == ENOTSUP;
  return close(file) == 0 && flushed;
}
