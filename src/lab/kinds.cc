#include "lab/kinds.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "lab/addressing.h"

namespace slipway::lab {
namespace {

constexpr std::string_view kQemu = "qemu-system-x86_64";
// Several times what a seed needs, so that a new one fits the disk that a running machine has.
constexpr size_t kQemuSeedSize = size_t{16} << 10;

bool IsQemu(const Images& images) { return !images.initramfs.empty(); }

// Its paths must be relative: UML has short buffers, and splits at spaces and commas.
std::vector<std::string> UmlCommand(const MachineRecord& machine) {
  const std::string& name = machine.spec.name;
  return {machine.images.kernel,
          "seccomp=on",  // Several times faster than ptrace.
          fmt::format("mem={}M", machine.spec.memory_bytes >> 20),
          "ubd0=disk.img",
          "ubd1r=seed.img",
          "root=/dev/ubda",
          "rootfstype=ext4",
          "rw",
          "init=/usr/lib/lab/init",
          fmt::format("vec0:transport=tap,ifname={},mac={},gro=1", TapName(name), MacAddress(name)),
          "dummy.numdummies=0",
          "con=null",
          "con0=null,fd:1",
          "uml_dir=.",
          "umid=uml",
          "TERM=dumb"};
}

Result<std::string> FindQemu() {
  for (const std::string& folder : Split(EnvironmentVariable("PATH").value_or("/usr/bin"), ':')) {
    std::string path = fmt::format("{}/{}", folder, kQemu);
    if (path.starts_with('/') && access(path.c_str(), X_OK) == 0) return path;
  }
  return Refused("a machine with an initramfs needs {} on the PATH: Debian's package is qemu-system-x86",
                 kQemu);
}

bool UsesKvm() {
  return !EnvironmentVariable("SLIPWAY_LAB_EMULATE") &&
         HasHardwareVirtualisation(ReadFile("/proc/cpuinfo").ValueOr("")) &&
         Fd(open("/dev/kvm", O_RDWR | O_CLOEXEC)).valid();
}

Result<std::vector<std::string>> QemuCommand(const MachineRecord& machine) {
  const std::string& name = machine.spec.name;
  const std::vector<std::pair<std::string, std::string>> options{
      {"-machine", "q35"},
      {"-accel", UsesKvm() ? "kvm" : "tcg"},
      {"-cpu", "max"},
      {"-m", fmt::format("{}M", machine.spec.memory_bytes >> 20)},
      {"-sandbox", "on"},
      {"-display", "none"},
      {"-chardev", "stdio,id=console,signal=off"},
      {"-serial", "chardev:console"},
      {"-kernel", machine.images.kernel},
      {"-initrd", machine.images.initramfs},
      {"-append", "console=ttyS0 TERM=dumb"},
      // As with UML, a finished write outlives the process, and none waits for this computer's disk.
      {"-drive", "file=disk.img,format=raw,if=virtio,cache=unsafe"},
      {"-drive", "file=seed.img,format=raw,if=virtio,readonly=on"},
      {"-netdev", fmt::format("tap,id=link,ifname={},script=no,downscript=no", TapName(name))},
      {"-device", fmt::format("virtio-net-pci,netdev=link,mac={},romfile=", MacAddress(name))},
      {"-device", "pvpanic"},  // A kernel's panic ends the process.
  };
  TRY_ASSIGN(const std::string qemu, FindQemu());
  std::vector<std::string> argv{qemu, "-nodefaults", "-no-user-config"};
  for (const auto& [option, value] : options) argv.insert(argv.end(), {option, value});
  return argv;
}

}  // namespace

Status CheckImages(const Images& images) {
  if (access(images.kernel.c_str(), IsQemu(images) ? R_OK : X_OK) != 0) {
    return SystemError("cannot run the lab's kernel " + images.kernel);
  }
  if (access(images.root.c_str(), R_OK) != 0) {
    return SystemError("cannot read the lab's image " + images.root);
  }
  if (IsQemu(images) && access(images.initramfs.c_str(), R_OK) != 0) {
    return SystemError("cannot read the lab's initramfs " + images.initramfs);
  }
  return {};
}

bool CanBootDiskOf(const Images& images, const Images& origin) {
  // A disk of QEMU's has the modules of one kernel, and the other kind's devices have other names.
  return IsQemu(images) == IsQemu(origin) && (!IsQemu(images) || images.root == origin.root);
}

Status StoreSeed(const Images& images, const std::string& path, std::string seed) {
  if (!IsQemu(images)) return WriteFileAtomically(path, seed, 0600);
  // QEMU keeps its disks open through a reboot, and would not see a file that was replaced.
  seed.resize(std::max(seed.size(), kQemuSeedSize), '\n');
  const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!file.valid() || pwrite(file.get(), seed.data(), seed.size(), 0) != std::ssize(seed)) {
    return SystemError("cannot write " + path);
  }
  return {};
}

Result<std::vector<std::string>> MachineCommand(const MachineRecord& machine) {
  if (IsQemu(machine.images)) return QemuCommand(machine);
  return UmlCommand(machine);
}

// Some virtual machines have a /dev/kvm without it, which runs only kernels that were built for that.
bool HasHardwareVirtualisation(std::string_view cpuinfo) {
  return std::ranges::any_of(Lines(cpuinfo), [](const std::string& line) {
    const std::vector<std::string> words = Words(line);
    return line.starts_with("flags") && (Contains(words, "vmx") || Contains(words, "svm"));
  });
}

}  // namespace slipway::lab
