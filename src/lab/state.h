// What a lab keeps on disk, and the locks on it.
//
//   lab.json             the format and the networks: the first file written and the last removed
//   ssh/                 the client's key, configuration and known hosts
//   forwarder.*          the API forwarder's settings, process and log
//   machines/NAME/       machine.json, host_key, disk.img, seed.img, pid, console.log
#pragma once

#include <string>
#include <vector>

#include "base/fd.h"
#include "lab/lab.h"

namespace slipway::lab {

struct MachineRecord {
  MachineSpec spec;
  Images images;
  Duration clock_offset{0};
};

// An exclusive lock on a folder, held until the descriptor closes or its process ends. kNotFound if the
// folder is missing or was removed during the wait. Take a lab's before any of its machines'.
Result<Fd> LockDirectory(const std::string& path, const Context& context);

bool Exists(const std::string& path);
// Lab and machine names become file names, host names and words in configuration files.
Status CheckName(std::string_view kind, const std::string& name);

class State {
 public:
  // Refuses a name or a path that cannot be used, and a folder that holds something other than a lab that we
  // can read. The lab need not exist.
  static Result<State> Open(const Lab& lab);

  const std::string& directory() const { return directory_; }
  std::string PathOf(std::string_view file) const { return fmt::format("{}/{}", directory_, file); }
  std::string MachineDirectory(const std::string& machine) const { return PathOf("machines/" + machine); }
  std::string MachineFile(const std::string& machine, std::string_view file) const {
    return fmt::format("{}/{}", MachineDirectory(machine), file);
  }
  std::string PidFile(const std::string& machine) const { return MachineFile(machine, "pid"); }
  std::string ConsoleFile(const std::string& machine) const { return MachineFile(machine, "console.log"); }

  // kNotFound if there is no lab.
  Result<std::vector<IpRange>> Networks() const;
  Status SaveNetworks(const std::vector<IpRange>& networks) const;

  // Half-made and half-removed machines too.
  Result<std::vector<std::string>> MachineFolders() const;
  Result<std::vector<MachineRecord>> Machines() const;
  Result<MachineRecord> LoadMachine(const std::string& machine) const;
  Status SaveMachine(const MachineRecord& record) const;
  // Both can be interrupted and done again.
  Status DeleteMachine(const std::string& machine) const;
  Status Delete() const;

 private:
  State(std::string name, std::string directory) : name_(std::move(name)), directory_(std::move(directory)) {}
  std::string name_;
  std::string directory_;
};

}  // namespace slipway::lab
