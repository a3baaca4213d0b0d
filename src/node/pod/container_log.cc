#include "node/pod/container_log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace slipway::node {
namespace {

constexpr size_t kMostAtOnce = size_t{4} << 20;

// A record is "TIME STREAM TAG TEXT", where the tag P says that the line goes on in the next.
void AddRecord(std::string_view record, std::string& text) {
  std::string_view tag;
  for (int field = 0; field < 3; ++field) {
    tag = record.substr(0, record.find(' '));
    record.remove_prefix(std::min(record.size(), tag.size() + 1));
  }
  text += record;
  if (!tag.starts_with('P')) text += '\n';
}

}  // namespace

std::string ContainerLog::Read() {
  std::string text;
  struct stat named{};
  struct stat held{};
  // Asked before the old file is drained, so that its last lines are not missed.
  const bool is_new = stat(path_.c_str(), &named) == 0 &&
                      (!file_.valid() || (fstat(file_.get(), &held) == 0 && held.st_ino != named.st_ino));
  if (Drain(text) && is_new) {
    file_ = Fd(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    unfinished_.clear();
    Drain(text);
  }
  return text;
}

bool ContainerLog::Drain(std::string& text) {
  std::array<char, 16384> buffer;
  while (file_.valid()) {
    if (text.size() > kMostAtOnce) return false;
    const ssize_t count = read(file_.get(), buffer.data(), buffer.size());
    if (count <= 0) break;
    unfinished_.append(buffer.data(), static_cast<size_t>(count));
    size_t start = 0;
    for (size_t end = unfinished_.find('\n'); end != std::string::npos; end = unfinished_.find('\n', start)) {
      AddRecord(std::string_view(unfinished_).substr(start, end - start), text);
      start = end + 1;
    }
    unfinished_.erase(0, start);
  }
  return true;
}

}  // namespace slipway::node
