#include "lab/lab.h"

#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "lab/addressing.h"
#include "lab/boot.h"
#include "lab/daemon.h"
#include "lab/forwarder.h"
#include "lab/kinds.h"
#include "lab/network.h"
#include "lab/ssh_files.h"
#include "lab/state.h"

namespace slipway::lab {
namespace {

std::string UserDirectory(const std::string& variable, std::string_view under_home) {
  const std::string home = EnvironmentVariable("HOME").value_or("/root");
  return EnvironmentVariable(variable).value_or(fmt::format("{}/{}", home, under_home));
}

// One spelling for each place, whether or not it exists yet: the namespace is named after it.
std::string Canonical(const std::string& path) {
  std::error_code failure;
  std::string canonical =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  return failure ? path : canonical;
}

Result<std::vector<MachineSpec>> Specs(const State& state) {
  TRY_ASSIGN(const auto records, state.Machines());
  std::vector<MachineSpec> specs;
  specs.reserve(records.size());
  for (const MachineRecord& record : records) specs.push_back(record.spec);
  return specs;
}

Images Canonical(const Images& images) {
  return {.kernel = Canonical(images.kernel),
          .root = Canonical(images.root),
          .initramfs = images.initramfs.empty() ? "" : Canonical(images.initramfs)};
}

// A machine under its lock.
struct Held {
  State state;
  MachineRecord record;
  Fd lock;
};

// Also repairs what a killed command, or a restart of this computer, left undone.
Result<Held> Hold(const Lab& lab, const std::string& machine, const Context& context) {
  TRY_ASSIGN(State state, State::Open(lab));
  TRY(state.LoadMachine(machine));
  TRY(CheckCanRunMachines());
  TRY_ASSIGN(const Fd lab_lock, LockDirectory(state.directory(), context));
  TRY_ASSIGN(Fd lock, LockDirectory(state.MachineDirectory(machine), context));
  TRY_ASSIGN(MachineRecord record, state.LoadMachine(machine));
  if (!DaemonIsRunning(state.PidFile(machine))) {
    TRY_ASSIGN(const auto networks, state.Networks());
    TRY(Network(lab).Ensure(networks, context));
  }
  TRY(WriteSshFiles(lab, state, context));
  return Held{std::move(state), std::move(record), std::move(lock)};
}

Status Register(const State& state, const MachineSpec& spec, const Images& images, const Context& context) {
  TRY(state.Networks());
  TRY_ASSIGN(const Fd lab_lock, LockDirectory(state.directory(), context));
  TRY_ASSIGN(const auto networks, state.Networks());
  TRY_ASSIGN(const auto others, Specs(state));
  TRY(CheckMachine(spec, networks, others));
  TRY(MakeDirectories(state.MachineDirectory(spec.name), 0700));
  TRY_ASSIGN(const Fd lock, LockDirectory(state.MachineDirectory(spec.name), context));
  MachineRecord record = state.LoadMachine(spec.name).ValueOr({});
  if (DaemonIsRunning(state.PidFile(spec.name))) {
    if (record.spec == spec) return {};
    return Refused("{} is running with other addresses or memory: power it off first", spec.name);
  }
  record.spec = spec;
  TRY(CheckImages(images));
  if (!Exists(state.MachineFile(spec.name, "disk.img")) || CanBootDiskOf(Canonical(images), record.images)) {
    record.images = Canonical(images);
  }
  TRY(EnsureKey(state.MachineFile(spec.name, kHostKey), context));
  return state.SaveMachine(record);
}

// The lock is let go for the wait, so that a machine can lose power while it boots.
Status BootAndWait(const Lab& lab, Held held, const Context& context) {
  const Network network(lab);
  TRY(Boot(held.state, network, held.record, context).Within(held.record.spec.name));
  held.lock.Close();
  return WaitForSsh(held.state, network, held.record.spec, context);
}

// Needs the lab's lock.
Status Dismantle(const State& state, const std::string& machine, const Context& context) {
  TRY_ASSIGN(const Fd lock, LockDirectory(state.MachineDirectory(machine), context));
  TRY(KillDaemon(state.PidFile(machine), context).Within(machine));
  return state.DeleteMachine(machine);
}

std::vector<std::string> OnMachine(const Lab& lab, const std::string& machine, const std::string& script) {
  std::vector<std::string> argv = lab.SshCommand();
  argv.insert(argv.end(), {machine, script});
  return argv;
}

Result<std::string> BootId(const Lab& lab, const std::string& machine, const Context& context) {
  auto id =
      RunChecked(OnMachine(lab, machine, "cat /proc/sys/kernel/random/boot_id"), context.WithTimeout(30s));
  if (id.Is(ErrorKind::kRefused)) return Unavailable("{}", id.error().message);
  return id;
}

Status SetRunningClock(const Lab& lab, const std::string& machine, Duration offset, const Context& context) {
  // The time is sent only once the shell is ready for it, so that the login's length is not an error in it.
  TRY_ASSIGN(Process ssh, Process::Start(OnMachine(lab, machine, "echo; read -r now && date -s \"@$now\"")));
  std::array<char, 1024> buffer{};
  TRY_ASSIGN(const size_t ready, ReadSome(ssh.output().get(), buffer, context));
  if (ready > 0) {
    const auto now = (context.clock().Wall() + offset).count();
    TRY(WriteAll(ssh.input().get(), fmt::format("{}.{:03}\n", now / 1000, now % 1000), context));
  }
  TRY_ASSIGN(const int status, ssh.Wait(context));
  if (status == 0) return {};
  const size_t count = ReadSome(ssh.errors().get(), buffer, context).ValueOr(0);
  return Refused("{}", Trim({buffer.data(), count}));
}

}  // namespace

Result<Images> CachedImages() {
  const std::string folder = UserDirectory("XDG_CACHE_HOME", ".cache") + "/slipway/lab";
  if (const std::string qemu = folder + "/qemu"; Exists(qemu)) {
    return Images{.kernel = qemu + "/kernel", .root = qemu + "/root.img", .initramfs = qemu + "/initramfs"};
  }
  Images images{.kernel = folder + "/kernel", .root = folder + "/root.img"};
  if (Exists(images.kernel) && Exists(images.root)) return images;
  return NotFound(
      "there is no kernel and root image for local machines in {}: `./dev artifacts --lab-only` "
      "in Slipway's source tree makes them",
      folder);
}

Lab Lab::Named(const std::string& name) {
  const std::string labs = EnvironmentVariable("SLIPWAY_LAB_DIR")
                               .value_or(UserDirectory("XDG_STATE_HOME", ".local/state") + "/slipway/lab");
  return {name, std::filesystem::path(Canonical(labs)) / name};
}

Result<std::vector<Machine>> Lab::List() const {
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY_ASSIGN(const auto specs, Specs(state));
  std::vector<Machine> machines;
  machines.reserve(specs.size());
  for (const MachineSpec& spec : specs) machines.push_back({spec, DaemonIsRunning(state.PidFile(spec.name))});
  return machines;
}

Status Lab::EnsureNetwork(const std::vector<IpRange>& networks, const Context& context) const {
  TRY(CheckNetworks(networks));
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY(CheckCanRunMachines());
  TRY(MakeDirectories(directory_, 0700));
  TRY_ASSIGN(const Fd lock, LockDirectory(directory_, context));
  const std::vector<IpRange> old = state.Networks().ValueOr({});
  if (old != networks) {
    TRY_ASSIGN(const auto specs, Specs(state));
    for (const MachineSpec& spec : specs) {
      for (const IpAddress& address : spec.addresses) {
        if (NetworkOf(address, networks) == NetworkOf(address, old)) continue;
        return Refused("cannot change the lab's network while {} has the address {} in it", spec.name,
                       address.ToString());
      }
    }
    TRY(state.SaveNetworks(networks));
  }
  TRY(Network(*this).Ensure(networks, context));
  return WriteSshFiles(*this, state, context);
}

Status Lab::Start(const MachineSpec& spec, const Images& images, const Context& context) const {
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY(CheckCanRunMachines());
  TRY(Register(state, spec, images, context));
  return PowerOn(spec.name, context);
}

Status Lab::PowerOff(const std::string& machine, const Context& context) const {
  TRY_ASSIGN(const Held held, Hold(*this, machine, context));
  return KillDaemon(held.state.PidFile(machine), context).Within(machine);
}

Status Lab::PowerOn(const std::string& machine, const Context& context) const {
  TRY_ASSIGN(Held held, Hold(*this, machine, context));
  return BootAndWait(*this, std::move(held), context);
}

Status Lab::Reboot(const std::string& machine, const Context& context) const {
  TRY_ASSIGN(Held held, Hold(*this, machine, context));
  held.lock.Close();
  if (!DaemonIsRunning(held.state.PidFile(machine)))
    return Refused("{} is off: power it on instead", machine);
  const Context limited = context.WithTimeout(5min);
  TRY_ASSIGN(const std::string before, BootId(*this, machine, limited));
  // 255 is ssh's own failure: the machine may go down before it has answered.
  TRY_ASSIGN(const Finished asked,
             Run(OnMachine(*this, machine, "systemctl reboot"), limited.WithTimeout(1min)));
  if (asked.status != 0 && asked.status != 255) return Refused("{}: {}", machine, Trim(asked.errors));
  return WaitUntil(limited, 250ms, [&]() -> Status {
    TRY(WaitForSsh(held.state, Network(*this), held.record.spec, limited));
    TRY_ASSIGN(const std::string now, BootId(*this, machine, limited));
    return now == before ? Unavailable("{} has not shut down", machine) : Status();
  });
}

Status Lab::Wipe(const std::string& machine, const Context& context) const {
  TRY_ASSIGN(Held held, Hold(*this, machine, context));
  TRY(CheckImages(held.record.images));
  TRY(KillDaemon(held.state.PidFile(machine), context).Within(machine));
  TRY(RemoveAll(held.state.MachineFile(machine, "disk.img")));
  return BootAndWait(*this, std::move(held), context);
}

Status Lab::SetClock(const std::string& machine, Duration offset, const Context& context) const {
  // The kernel keeps time in 64 bits of nanoseconds since 1970.
  constexpr Duration kYear = 24h * 365;
  if (const Duration target = context.clock().Wall() + offset; target < kYear || target > 260 * kYear) {
    return Refused("a machine's clock must be between the years 1971 and 2229");
  }
  TRY_ASSIGN(Held held, Hold(*this, machine, context));
  held.record.clock_offset = offset;
  TRY(held.state.SaveMachine(held.record));
  TRY(WriteSeed(held.state, held.record));
  if (!DaemonIsRunning(held.state.PidFile(machine))) return {};
  held.lock.Close();
  return SetRunningClock(*this, machine, offset, context.WithTimeout(1min))
      .Within("cannot set the clock of " + machine);
}

Status Lab::Remove(const std::string& machine, const Context& context) const {
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY(CheckName("machine", machine));
  if (state.Networks().Is(ErrorKind::kNotFound)) return {};
  TRY_ASSIGN(const Fd lock, LockDirectory(directory_, context));
  if (Exists(state.MachineDirectory(machine))) TRY(Dismantle(state, machine, context));
  TRY(Network(*this).Unplug(machine, context));
  return WriteSshFiles(*this, state, context);
}

Status Lab::Partition(const std::vector<std::string>& machines, const Context& context) const {
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY_ASSIGN(const auto networks, state.Networks());
  TRY_ASSIGN(const Fd lock, LockDirectory(directory_, context));
  for (const std::string& machine : machines) TRY(state.LoadMachine(machine));
  const Network network(*this);
  TRY(network.Ensure(networks, context));
  return network.Partition(machines, context);
}

Status Lab::Heal(const Context& context) const { return Partition({}, context); }

Status Lab::Destroy(const Context& context) const {
  TRY_ASSIGN(const State state, State::Open(*this));
  const auto lock = LockDirectory(directory_, context);
  if (lock.Is(ErrorKind::kNotFound)) return {};
  TRY(lock);
  TRY(StopForwarder(state, context));
  TRY_ASSIGN(const auto machines, state.MachineFolders());
  for (const std::string& machine : machines) TRY(Dismantle(state, machine, context));
  TRY(Network(*this).Delete(context));
  return state.Delete();
}

std::vector<std::string> Lab::SshCommand() const {
  return InNamespace({"ssh", "-F", fmt::format("{}/{}", directory_, kInsideConfig)});
}

Result<std::string> Lab::SshConfigForOutside() const {
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY(state.Networks());
  return state.PathOf(kOutsideConfig);
}

std::vector<std::string> Lab::InNamespace(const std::vector<std::string>& command) const {
  return Network(*this).Inside(command);
}

Result<std::string> Lab::Console(const std::string& machine) const {
  TRY_ASSIGN(const State state, State::Open(*this));
  TRY(state.LoadMachine(machine));
  TRY_ASSIGN(std::string text, ReadFile(state.ConsoleFile(machine)));
  std::erase(text, '\r');
  return text;
}

}  // namespace slipway::lab
