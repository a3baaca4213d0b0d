#include "node/linux/devices.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "node/linux/paths.h"

namespace slipway::node {
namespace {

constexpr off_t kEdge = off_t{1} << 20;
// sb_inprogress. ext4 needs no such flag, since its superblock is written last.
constexpr size_t kXfsInProgressByte = 126;

// MAJOR:MINOR, or empty.
std::string NumberOf(const std::string& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0 || !S_ISBLK(info.st_mode)) return "";
  return fmt::format("{}:{}", major(info.st_rdev), minor(info.st_rdev));
}

bool IsOf(const Mount& mount, const std::string& root, const std::string& device) {
  const std::string number = NumberOf(root + device);
  if (!number.empty()) return mount.device_number == number;
  return RealPath(root + mount.source) == RealPath(root + device);
}

// Its serial number, or failing that where it is plugged in.
std::string HardwareOf(const std::string& root, const std::string& number) {
  if (number.empty()) return "";
  std::string folder = RealPath(root + "/sys/dev/block/" + number);
  const std::string partition(Trim(ReadFile(folder + "/partition").ValueOr("")));
  if (!partition.empty()) folder = ParentOf(folder);
  for (const char* name :
       {"/wwid", "/device/wwid", "/serial", "/device/serial", "/dm/uuid", "/loop/backing_file"}) {
    const std::string id(Trim(ReadFile(folder + name).ValueOr("")));
    if (!id.empty()) return Hex(id) + partition;
  }
  return ParentOf(folder) + partition;
}

Result<std::string> ReadAt(const Fd& fd, off_t offset, off_t size) {
  std::string bytes(static_cast<size_t>(size), '\0');
  const ssize_t count = pread(fd.get(), bytes.data(), bytes.size(), offset);
  if (count != size) return SystemError("cannot read it", count < 0 ? errno : EIO);
  return bytes;
}

Status ReadSignatures(const std::string& root, const std::string& device, DeviceInfo& found,
                      const Context& context) {
  constexpr int kNothingFound = 2;
  constexpr int kAmbivalent = 8;
  const std::string blkid = FindProgram(root, "blkid");
  if (blkid.empty()) return Refused("the host has no blkid, so what {} holds cannot be told", device);
  TRY_ASSIGN(const Finished probed, Run({blkid, "-p", "-o", "export", root + device}, context));
  if (probed.status == kAmbivalent) {
    found.signature = "several signatures";
  } else if (probed.status != 0 && (probed.status != kNothingFound || !Trim(probed.errors).empty())) {
    return Refused("blkid cannot tell what {} holds: {}", device, Trim(probed.errors));
  }
  for (const std::string& line : Lines(probed.output)) {
    const std::string value = line.substr(line.find('=') + 1);
    if (line.starts_with("TYPE=")) found.signature = value;
    if (line.starts_with("UUID=")) found.uuid = value;
    if (line.starts_with("PTTYPE=")) found.partition_table = value;
  }
  return {};
}

}  // namespace

Result<DeviceInfo> ExamineBlockDevice(const std::string& root, const std::string& device,
                                      const Context& context) {
  const std::string path = root + device;
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) return Refused("the host has no device {}", device);
  if (!S_ISBLK(info.st_mode) && (root.empty() || !S_ISREG(info.st_mode)))
    return Refused("{} is not a block device", device);

  DeviceInfo found;
  // The kernel refuses this while it, or a partition of it, is mounted or held by anything.
  if (S_ISBLK(info.st_mode)) found.in_use = !Fd(open(path.c_str(), O_RDONLY | O_EXCL | O_CLOEXEC)).valid();
  TRY_ASSIGN(const std::vector<Mount> mounts, Mounts(root));
  for (const Mount& mount : mounts) found.in_use |= IsOf(mount, root, device);

  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t size = fd.valid() ? lseek(fd.get(), 0, SEEK_END) : -1;
  if (size < 0) return SystemError("cannot read " + device);
  if (size < kEdge) return Refused("{} has only {} bytes", device, size);
  TRY_ASSIGN(const std::string start, ReadAt(fd, 0, kEdge).Within(device));
  TRY_ASSIGN(const std::string end, ReadAt(fd, size - kEdge, kEdge).Within(device));
  found.zeroed = start.find_first_not_of('\0') == std::string::npos && end == start;
  found.unfinished = start.starts_with("XFSB") && start[kXfsInProgressByte] != 0;
  found.identity = fmt::format("{} {}", size, HardwareOf(root, NumberOf(path)));
  TRY(ReadSignatures(root, device, found, context));
  return found;
}

Status MakeFilesystem(const std::string& root, const model::Disk& disk, const std::string& uuid,
                      const Context& context) {
  const bool xfs = disk.filesystem == "xfs";
  if (!xfs && disk.filesystem != "ext4")
    return Refused("cannot make a filesystem of type {}", disk.filesystem);
  const std::string mkfs = FindProgram(root, "mkfs." + disk.filesystem);
  if (mkfs.empty()) {
    return Refused("the host has no mkfs.{} to format {} with; install {}", disk.filesystem, disk.device,
                   xfs ? "xfsprogs" : "e2fsprogs");
  }
  // Even when forced this far, neither touches a device that is in use.
  TRY(RunChecked(
          {mkfs, "-q", xfs ? "-f" : "-F", xfs ? "-m" : "-U", xfs ? "uuid=" + uuid : uuid, root + disk.device},
          context)
          .Within("cannot format " + disk.device));
  return {};
}

Result<std::string> SourceMountedOn(const std::string& root, const std::string& folder,
                                    const std::string& device) {
  TRY_ASSIGN(const std::vector<Mount> mounts, Mounts(root));
  const std::string point = RealPath(root + folder);
  const auto top =
      std::find_if(mounts.rbegin(), mounts.rend(), [&](const Mount& mount) { return mount.point == point; });
  if (top == mounts.rend()) return "";
  if (!device.empty() && IsOf(*top, root, device)) return device;
  // Its name at the time may since have gone to another device.
  return top->source.empty() || top->source == device ? "the device " + top->device_number : top->source;
}

}  // namespace slipway::node
