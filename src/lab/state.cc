#include "lab/state.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.h"
#include "doc/codec.h"
#include "doc/json.h"

namespace slipway::lab {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kLabFile = "lab.json";
constexpr std::string_view kMachineFile = "machine.json";

Result<doc::Value> ReadJson(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadFile(path));
  return doc::ParseJson(text).Within(path);
}

template <class T>
Result<std::vector<T>> ParseEach(const doc::Value& list, const std::string& path) {
  std::vector<T> items;
  for (const std::string& text : list.texts()) {
    TRY_ASSIGN(const T item, T::Parse(text).Within(path));
    items.push_back(item);
  }
  if (items.empty()) return Refused("{} lists no addresses", path);
  return items;
}

Result<std::vector<std::string>> ListIfPresent(const std::string& directory) {
  auto names = ListDirectory(directory);
  if (names.Is(ErrorKind::kNotFound)) return std::vector<std::string>();
  return names;
}

}  // namespace

Result<Fd> LockDirectory(const std::string& path, const Context& context) {
  Fd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder.valid()) return SystemError("cannot open " + path);
  TRY(WaitUntil(context.WithTimeout(5min), 10ms, [&]() -> Status {
    if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) return {};
    if (errno == EWOULDBLOCK) return Unavailable("another command is still using {}", path);
    return SystemError("cannot lock " + path);
  }));
  struct stat held{}, current{};
  if (fstat(folder.get(), &held) != 0 || stat(path.c_str(), &current) != 0 || held.st_ino != current.st_ino) {
    return NotFound("another command has removed {}", path);
  }
  return folder;
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

Status CheckName(std::string_view kind, const std::string& name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789-.";
  constexpr size_t kLongest = 63;
  if (name.empty() || name.size() > kLongest || name.find_first_not_of(kAllowed) != std::string::npos ||
      name.front() == '-' || name.front() == '.') {
    return Refused("'{}' cannot name a {}: use up to {} lower-case letters, digits, hyphens and dots", name,
                   kind, kLongest);
  }
  return {};
}

Result<State> State::Open(const Lab& lab) {
  TRY(CheckName("lab", lab.name()));
  State state(lab.name(), lab.directory());
  if (state.directory_.find_first_of("\"\\$\n") != std::string::npos) {
    return Refused(
        "ssh cannot be configured for a lab in {}: set SLIPWAY_LAB_DIR to a path with no double quote, "
        "backslash, dollar sign or newline",
        state.directory_);
  }
  TRY_ASSIGN(const auto entries, ListIfPresent(state.directory_));
  const auto file = ReadJson(state.PathOf(kLabFile));
  if (file.Is(ErrorKind::kNotFound)) {
    // Destroying the lab would delete whatever this is.
    for (const std::string& entry : entries) {
      if (entry.starts_with(kPendingPrefix) || !Exists(state.PathOf(entry))) continue;
      return Refused("{} is not a lab, and is not empty: move it, or set SLIPWAY_LAB_DIR", state.directory_);
    }
    return state;
  }
  TRY(file);
  if (const auto format = (*file)["format"].integer(); format != kFormat) {
    return Refused("the lab in {} has format {}, and this Slipway reads format {}: use the one that made it",
                   state.directory_, format, kFormat);
  }
  return state;
}

Result<std::vector<IpRange>> State::Networks() const {
  const std::string path = PathOf(kLabFile);
  if (!Exists(path)) return NotFound("there is no lab named '{}' in {}", name_, ParentOf(directory_));
  TRY_ASSIGN(const doc::Value file, ReadJson(path));
  return ParseEach<IpRange>(file["networks"], path);
}

Status State::SaveNetworks(const std::vector<IpRange>& networks) const {
  const doc::Value file = doc::Object({{"format", kFormat}, {"networks", doc::Encode(networks)}});
  return WriteFileAtomically(PathOf(kLabFile), doc::ToPrettyJson(file), 0600);
}

Result<std::vector<std::string>> State::MachineFolders() const { return ListIfPresent(PathOf("machines")); }

Result<std::vector<MachineRecord>> State::Machines() const {
  TRY_ASSIGN(const auto names, MachineFolders());
  std::vector<MachineRecord> records;
  for (const std::string& name : names) {
    auto record = LoadMachine(name);
    if (record.Is(ErrorKind::kNotFound)) continue;
    TRY(record);
    records.push_back(std::move(*record));
  }
  return records;
}

Result<MachineRecord> State::LoadMachine(const std::string& machine) const {
  TRY(CheckName("machine", machine));
  const std::string path = MachineFile(machine, kMachineFile);
  if (!Exists(path)) return NotFound("the lab '{}' has no machine named '{}'", name_, machine);
  TRY_ASSIGN(const doc::Value file, ReadJson(path));
  TRY_ASSIGN(auto addresses, ParseEach<IpAddress>(file["addresses"], path));
  return MachineRecord{.spec = {.name = machine,
                                .addresses = std::move(addresses),
                                .memory_bytes = file["memoryBytes"].integer()},
                       .images = {.kernel = file["kernel"].text(),
                                  .root = file["root"].text(),
                                  .initramfs = file["initramfs"].text()},
                       .clock_offset = Duration(file["clockOffsetMs"].integer())};
}

Status State::SaveMachine(const MachineRecord& record) const {
  doc::Value file = doc::Object({{"addresses", doc::Encode(record.spec.addresses)},
                                 {"memoryBytes", record.spec.memory_bytes},
                                 {"kernel", record.images.kernel},
                                 {"root", record.images.root},
                                 {"clockOffsetMs", record.clock_offset.count()}});
  if (!record.images.initramfs.empty()) file.Set("initramfs", record.images.initramfs);
  return WriteFileAtomically(MachineFile(record.spec.name, kMachineFile), doc::ToPrettyJson(file), 0600);
}

Status State::DeleteMachine(const std::string& machine) const {
  // The disk goes first, so that a later machine of this name cannot inherit it.
  TRY(RemoveAll(MachineFile(machine, "disk.img")));
  TRY(RemoveAll(MachineFile(machine, kMachineFile)));
  return RemoveAll(MachineDirectory(machine));
}

Status State::Delete() const {
  TRY_ASSIGN(const auto entries, ListIfPresent(directory_));
  for (const std::string& entry : entries) {
    if (entry != kLabFile) TRY(RemoveAll(PathOf(entry)));
  }
  return RemoveAll(directory_);
}

}  // namespace slipway::lab
