#include "backup/retention.h"

#include <sys/stat.h>

#include <charconv>
#include <ctime>

#include "base/text.h"
#include "base/units.h"

namespace slipway::backup {
namespace {

std::optional<Stored> Recognise(const std::string& name, std::int64_t size, const std::string& cluster_name) {
  const std::vector<std::string> parts = Split(name, '_');
  std::tm time{};
  if (parts.size() < 3 || strptime(parts[2].c_str(), "%Y%m%dT%H%M%SZ", &time) == nullptr) return std::nullopt;
  Manifest described{.cluster_name = cluster_name, .cluster_id = parts[1], .made_at = timegm(&time)};
  if (const std::string& last = parts.back(); last.starts_with('e'))
    std::from_chars(last.data() + 1, last.data() + last.size(), described.epoch);
  // A copy that somebody has renamed is theirs to keep.
  if (NameFor(described) != name) return std::nullopt;
  return Stored{name, described.cluster_id, described.made_at, size, described.epoch};
}

}  // namespace

std::string NameFor(const Manifest& manifest) {
  std::string time = FormatTime(manifest.made_at);
  std::erase_if(time, [](char c) { return c == '-' || c == ':'; });
  if (manifest.epoch > 1) time += fmt::format("_e{}", manifest.epoch);
  return fmt::format("{}_{}_{}.tar.age", manifest.cluster_name, manifest.cluster_id, time);
}

Result<std::vector<Stored>> ListBackups(Store& store, const std::string& cluster_name,
                                        const Context& context) {
  TRY_ASSIGN(const auto files, store.List(context));
  std::vector<Stored> found;
  for (const auto& [name, size] : files) {
    if (auto backup = Recognise(name, size, cluster_name)) found.push_back(std::move(*backup));
  }
  std::ranges::stable_sort(found, std::greater(), &Stored::made_at);
  return found;
}

Result<std::vector<std::string>> Deposit(Store& store, const std::string& path, const Manifest& manifest,
                                         size_t keep, const Context& context) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return SystemError("cannot read " + path);
  const std::string name = NameFor(manifest);
  TRY(store.Put(name, path, context));
  TRY_ASSIGN(const std::vector<Stored> all, ListBackups(store, manifest.cluster_name, context));
  const auto fresh = std::ranges::find(all, name, &Stored::name);
  if (fresh == all.end() || fresh->size != file.st_size)
    return Unavailable("the store took {}, but does not list it with its {} bytes", name, file.st_size);

  // Counting from this one, backups from a clock that was ahead cannot push out the true ones.
  std::vector<Stored> earlier(fresh + 1, all.end());
  // Hosts that have missed a restore may go on storing backups of the old data.
  std::ranges::stable_sort(earlier, std::greater(), &Stored::epoch);
  std::vector<std::string> removed;
  size_t kept = 1;
  for (const Stored& older : earlier) {
    if (older.cluster_id != manifest.cluster_id || older.epoch > manifest.epoch || older.size == 0 ||
        kept++ < keep)
      continue;
    TRY(store.Remove(older.name, context).Within(name + " is stored, but an old backup stays"));
    removed.push_back(older.name);
  }
  return removed;
}

}  // namespace slipway::backup
