#include "lab/boot.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/files.h"
#include "lab/addressing.h"
#include "lab/daemon.h"
#include "lab/kinds.h"
#include "lab/seed.h"
#include "lab/ssh_files.h"

namespace slipway::lab {
namespace {

constexpr Duration kBootLimit = 3min;
constexpr size_t kConsoleLinesShown = 20;

Status CopyExtent(const Fd& from, const Fd& to, off_t start, off_t end, const Context& context) {
  constexpr off_t kPiece = off_t{16} << 20;
  if (lseek(to.get(), start, SEEK_SET) < 0) return SystemError("cannot seek");
  while (start < end) {
    TRY(context.Check());
    const ssize_t count = sendfile(to.get(), from.get(), &start, std::min(end - start, kPiece));
    if (count == 0) return Refused("it became shorter");
    if (count < 0 && errno != EINTR) return SystemError("cannot write");
  }
  return {};
}

Status ProbeSsh(const Network& network, const IpAddress& address, const Context& context) {
  TRY_ASSIGN(const Fd connection, network.Connect(address, 22, context.WithTimeout(1s)));
  std::array<char, 4> greeting{};
  TRY_ASSIGN(const size_t count, ReadSome(connection.get(), greeting, context.WithTimeout(5s)));
  if (std::string_view(greeting.data(), count) != "SSH-") return Unavailable("sshd sent no greeting");
  return {};
}

}  // namespace

Status CopySparse(const std::string& from, const std::string& to, const Context& context) {
  const Fd source(open(from.c_str(), O_RDONLY | O_CLOEXEC));
  if (!source.valid()) return SystemError("cannot read " + from);
  const std::string partial = to + ".partial";
  const Fd target(open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!target.valid() || ftruncate(target.get(), lseek(source.get(), 0, SEEK_END)) != 0) {
    return SystemError("cannot write " + partial);
  }
  off_t hole = 0;
  for (off_t data = 0; (data = lseek(source.get(), hole, SEEK_DATA)) >= 0;) {
    hole = lseek(source.get(), data, SEEK_HOLE);
    TRY(CopyExtent(source, target, data, hole, context).Within("copying " + from));
  }
  if (errno != ENXIO) return SystemError("cannot read " + from);  // ENXIO: only a hole is left.
  if (std::rename(partial.c_str(), to.c_str()) != 0) return SystemError("cannot write " + to);
  return {};
}

Status WriteSeed(const State& state, const MachineRecord& machine) {
  Seed seed{.machine = machine};
  TRY_ASSIGN(seed.networks, state.Networks());
  TRY(CheckMachine(machine.spec, seed.networks, {}));
  TRY_ASSIGN(seed.host_key, ReadFile(state.MachineFile(machine.spec.name, kHostKey)));
  TRY_ASSIGN(seed.authorized_key, ReadFile(state.PathOf(kClientKey) + ".pub"));
  TRY_ASSIGN(seed.machine_id, ReadFile("/proc/sys/kernel/random/uuid"));
  std::erase(seed.machine_id, '-');
  return StoreSeed(machine.images, state.MachineFile(machine.spec.name, "seed.img"), RenderSeed(seed));
}

Status Boot(const State& state, const Network& network, const MachineRecord& machine,
            const Context& context) {
  const std::string& name = machine.spec.name;
  if (DaemonIsRunning(state.PidFile(name))) return {};
  TRY_ASSIGN(const auto command, MachineCommand(machine));
  if (const std::string disk = state.MachineFile(name, "disk.img"); !Exists(disk)) {
    TRY(CopySparse(machine.images.root, disk, context));
  }
  TRY(WriteSeed(state, machine));
  TRY(RemoveAll(state.MachineFile(name, "uml")));  // UML's own pid file, which it trusts too much.
  TRY(network.Plug(name, context));
  TRY_ASSIGN(const Fd network_namespace, network.Open());
  // UML takes the top of its address space from its environment. With PATH alone, init crashes.
  return StartDaemon({.argv = command,
                      .environment = {"PATH=/usr/bin:/bin", "HOME=/"},
                      .directory = state.MachineDirectory(name),
                      .log = state.ConsoleFile(name),
                      .network_namespace = network_namespace.get()},
                     state.PidFile(name), context);
}

Status WaitForSsh(const State& state, const Network& network, const MachineSpec& machine,
                  const Context& context) {
  const Context boot = context.WithTimeout(kBootLimit);
  Status waited = WaitUntil(boot, 50ms, [&]() -> Status {
    if (!DaemonIsRunning(state.PidFile(machine.name))) return Refused("its process has ended");
    return ProbeSsh(network, machine.addresses.at(0), boot);
  });
  if (waited.ok() || waited.Is(ErrorKind::kCancelled)) return waited;
  return Error{
      waited.error().kind,
      fmt::format("{} did not boot: {}. Its console ends with:{}", machine.name, waited.error().message,
                  LastLines(state.ConsoleFile(machine.name), kConsoleLinesShown))};
}

}  // namespace slipway::lab
