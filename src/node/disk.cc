#include "node/disk.h"

#include "base/text.h"
#include "base/units.h"
#include "crypto/digest.h"
#include "node/formatting_note.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

std::string MakeUuid() {
  const std::string hex = Hex(crypto::RandomBytes(16));
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                     hex.substr(17, 3), hex.substr(20));
}

bool IsBlank(const DeviceInfo& found) {
  return found.signature.empty() && found.partition_table.empty() && found.zeroed && !found.in_use;
}

// A filesystem that was completed is never made again, even by us: it may have been used since.
bool IsCutShort(const DeviceInfo& found, const model::Disk& disk, const std::optional<Formatting>& begun) {
  if (!begun || begun->device != disk.device || begun->identity != found.identity) return false;
  if (found.in_use || !found.partition_table.empty()) return false;
  return found.signature.empty() || (found.unfinished && found.uuid == begun->uuid);
}

std::string Describe(const DeviceInfo& found) {
  if (!found.partition_table.empty()) return fmt::format("has a {} partition table", found.partition_table);
  if (!found.signature.empty())
    return fmt::format("holds {}{}", found.unfinished ? "unfinished " : "", found.signature);
  return found.in_use ? "is in use" : "holds data of an unknown kind";
}

// Whether the tree has nothing but what a reset set aside of etcd's data.
bool HoldsOnlyAsides(Files& files, const std::string& folder) {
  const Result<std::vector<std::string>> names = files.List(folder);
  return names.ok() && !names->empty() && std::ranges::all_of(*names, [&](const std::string& name) {
           return name.starts_with("member.aside-") || HoldsOnlyAsides(files, model::In(folder, name));
         });
}

Status ClearFolder(const System& system, const model::Disk& disk, const Context& context) {
  TRY_ASSIGN(const std::string source, system.machine.MountedOn(disk.folder, disk.device));
  if (source == disk.device) return {};
  if (!source.empty())
    return Refused("{} is mounted on {}, where {} should go; nothing was changed", source, disk.folder,
                   disk.device);
  // A member that is rebuilt onto a new disk has left its old data just there.
  if (HoldsOnlyAsides(system.files, disk.folder)) {
    return system.files.Rename(disk.folder,
                               disk.folder + ".aside-" + FormatTime(context.clock().UnixSeconds()));
  }
  TRY_ASSIGN(const auto names, ListOrNothing(system.files, disk.folder));
  for (const std::string& name : names) {
    if (name == "lost+found" && system.files.List(model::In(disk.folder, name)).ValueOr({name}).empty())
      continue;
    return Refused("{} is not empty, and mounting {} there would hide {}; nothing was changed", disk.folder,
                   disk.device, name);
  }
  return {};
}

}  // namespace

Status PrepareDisk(const System& system, const std::string& component, const model::Disk& disk,
                   const Context& context) {
  // Two components may name one device in two ways.
  TRY_ASSIGN(const auto guard, system.files.Lock("disks", context));
  HostStore store(system.files);
  const std::string note = fmt::format("formatting/{}.json", component);
  TRY_ASSIGN(const auto begun, store.Load<Formatting>(note));
  TRY_ASSIGN(const DeviceInfo found, system.machine.ExamineDevice(disk.device, context));
  TRY(ClearFolder(system, disk, context));

  const bool cut_short = IsCutShort(found, disk, begun);
  if (cut_short || IsBlank(found)) {
    const Formatting intent =
        cut_short ? *begun
                  : Formatting{.device = disk.device, .identity = found.identity, .uuid = MakeUuid()};
    TRY(store.Save(note, intent));
    if (Status status = system.machine.Format(disk, intent.uuid, context); !status.ok()) {
      // With nothing to finish, the note must not stay to vouch for what someone puts there later.
      const auto after = system.machine.ExamineDevice(disk.device, context);
      if (after.ok() && IsBlank(*after)) TRY(system.files.Remove(HostStore::PathOf(note)));
      return status;
    }
  } else if (found.signature != disk.filesystem || !found.partition_table.empty() || found.unfinished) {
    return Refused("{} {}, so it is neither blank nor {}; nothing was changed", disk.device, Describe(found),
                   disk.filesystem);
  }
  TRY(system.files.Remove(HostStore::PathOf(note)));
  return system.files.Stat(disk.folder).ok() ? Status() : system.files.MakeFolder(disk.folder, 0755);
}

}  // namespace slipway::node
