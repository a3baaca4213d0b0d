// A lab's network namespace, with its bridge and one tap per machine. Nothing outside it is ever changed.
#pragma once

#include <string>
#include <vector>

#include "base/fd.h"
#include "lab/lab.h"

namespace slipway::lab {

// Says what is missing if this process cannot run machines.
Status CheckCanRunMachines();

// The nftables script that replaces any partition with one around `machines`; with none, it only heals.
std::string PartitionRules(const std::vector<std::string>& machines);

// Every change can be repeated. The caller keeps changes to the same link apart.
class Network {
 public:
  explicit Network(const Lab& lab);

  bool exists() const;
  // Makes the namespace and the bridge, and gives the bridge exactly these networks.
  Status Ensure(const std::vector<IpRange>& networks, const Context& context) const;
  Status Delete(const Context& context) const;
  Status Plug(const std::string& machine, const Context& context) const;
  Status Unplug(const std::string& machine, const Context& context) const;
  Status Partition(const std::vector<std::string>& machines, const Context& context) const;

  // For setns.
  Result<Fd> Open() const;
  // Moves the calling thread, and so those that it starts later, into the namespace.
  Status Enter() const;
  // A non-blocking TCP connection from inside the namespace.
  Result<Fd> Connect(const IpAddress& address, int port, const Context& context) const;
  std::vector<std::string> Inside(const std::vector<std::string>& command) const;

 private:
  Result<bool> HasLink(const std::string& link, const Context& context) const;
  Status Configure(const std::string& ip_commands, const Context& context) const;
  std::string name_;
  std::string path_;
};

}  // namespace slipway::lab
