// A lab: real machines on this computer, each a User-Mode Linux or QEMU process with its own kernel, systemd
// and sshd, on a bridge in a network namespace that has no route out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/context.h"

namespace slipway::lab {

struct Images {
  std::string kernel;     // Must stay where it is: every boot runs it.
  std::string root;       // Copied for each new disk, and never changed.
  std::string initramfs;  // Only for QEMU. Must stay, like the kernel.
};

// The images that `./dev artifacts` linked into the user's cache, QEMU's before UML's; kNotFound if it has
// not.
Result<Images> CachedImages();

struct MachineSpec {
  std::string name;                  // Also its host name.
  std::vector<IpAddress> addresses;  // At most one of each family, inside the lab's networks.
  std::int64_t memory_bytes = std::int64_t{2} << 30;
  bool operator==(const MachineSpec&) const = default;
};

struct Machine {
  MachineSpec spec;  // What it booted with, if it is running.
  bool running = false;
};

// A handle that holds no state of its own: any number of threads and processes may use one lab at once, and
// any call may be killed at any point and made again. Changing a lab needs root. Naming a machine that does
// not exist is kNotFound, except to Start and Remove.
class Lab {
 public:
  // Touches nothing. The state is in $SLIPWAY_LAB_DIR/NAME, by default ~/.local/state/slipway/lab/NAME.
  static Lab Named(const std::string& name);
  const std::string& name() const { return name_; }
  const std::string& directory() const { return directory_; }

  // Sorted by name; empty where there is no lab. Changes nothing and starts no process.
  Result<std::vector<Machine>> List() const;

  // Creates the lab if it is absent. Takes one range, or one of each family; the bridge gets the first usable
  // address of each (At(1)). Refuses ranges that would strand a machine.
  Status EnsureNetwork(const std::vector<IpRange>& networks, const Context& context) const;

  // Creates the machine if it is absent, powers it on if it is off, and returns when its sshd answers. A
  // machine that is off takes the new spec, and the new images if they can boot its disk; one that is running
  // refuses a different spec.
  Status Start(const MachineSpec& spec, const Images& images, const Context& context) const;
  // A power cut.
  Status PowerOff(const std::string& machine, const Context& context) const;
  // These three return when sshd answers.
  Status PowerOn(const std::string& machine, const Context& context) const;
  // An orderly shutdown and a new boot.
  Status Reboot(const std::string& machine, const Context& context) const;
  // A fresh disk and machine ID, with the same addresses and host key.
  Status Wipe(const std::string& machine, const Context& context) const;
  // Sets the clock to real time plus `offset`, which may be negative: now, and at every later boot.
  Status SetClock(const std::string& machine, Duration offset, const Context& context) const;
  // Powers off and deletes. Absent is success.
  Status Remove(const std::string& machine, const Context& context) const;

  // Cuts these machines off from all the others, replacing any earlier partition. They still reach each
  // other, and the operator and the API forwarder still reach every machine. It lasts through power cuts.
  Status Partition(const std::vector<std::string>& machines, const Context& context) const;
  Status Heal(const Context& context) const;

  // Leaves no process, namespace, disk or state, even of a half-made lab. Absent is success.
  Status Destroy(const Context& context) const;

  // The start of a command line for the system's OpenSSH client that reaches the lab: append options, a
  // machine's address or name, and a command. It logs in as root unless given `-l admin`, checks host keys
  // strictly, and ignores the user's own ssh configuration.
  std::vector<std::string> SshCommand() const;
  // The path of an ssh configuration that does the same from outside the lab's namespace.
  Result<std::string> SshConfigForOutside() const;
  // The command line that runs `command` inside the lab's network namespace.
  std::vector<std::string> InNamespace(const std::vector<std::string>& command) const;
  // What the machine has printed on its console since it was last powered on.
  Result<std::string> Console(const std::string& machine) const;

  // Makes sure that a detached `slipway lab --name NAME forward` listens on 127.0.0.1 and balances over the
  // healthy ones of these API servers. Returns its port, which stays the same for the life of the lab.
  Result<int> EnsureApiForwarder(const std::vector<HostPort>& api_servers, const Context& context) const;
  // nullopt when the forwarder is not running. Changes nothing.
  Result<std::optional<int>> ApiPort() const;
  // The forwarder's work. Moves the calling thread into the lab's namespace, and runs until cancelled.
  Status RunApiForwarder(const Context& context) const;

 private:
  Lab(std::string name, std::string directory) : name_(std::move(name)), directory_(std::move(directory)) {}
  std::string name_;
  std::string directory_;
};

}  // namespace slipway::lab
