// What the host had before Slipway changed things that are not its own, so that it can be put back.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "node/system.h"

namespace slipway::node {

// With neither content nor a link's target, there was nothing.
struct OriginalFile {
  std::optional<std::string> content;  // Base64.
  std::string link_target;
  int mode = 0;
  std::int64_t owner = 0;
  std::int64_t group = 0;

  static void Fields(auto& self, auto&& field) {
    field("content", self.content), field("linkTarget", self.link_target), field("mode", self.mode);
    field("owner", self.owner), field("group", self.group);
  }
};

// One for the whole host, since a file may move between components. An entry is made before the first change
// and dropped after it was put back, so what has no entry is left as it is.
struct Originals {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::map<std::string, OriginalFile> files;
  std::map<std::string, std::string> sysctls;
  std::vector<std::string> absent_packages;  // So Slipway installed them.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("files", self.files), field("sysctls", self.sysctls);
    field("absentPackages", self.absent_packages);
  }
};

// Held around every read-then-write of them, and while anything is put back.
Result<std::unique_ptr<Guard>> LockOriginals(Files& files, const Context& context);
Result<Originals> LoadOriginals(Files& files);
Status SaveOriginals(Files& files, const Originals& originals);

// Makes the entries that the component's foreign paths and sysctls lack.
Status RememberOriginals(const System& system, const model::Component& component, const Context& context);
// Installs those that are missing, having remembered that they were.
Status InstallPackages(const System& system, const std::vector<std::string>& names, const Context& context);

Result<OriginalFile> ReadOriginal(Files& files, const std::string& path);
Status PutBack(Files& files, const std::string& path, const OriginalFile& original);
// One that is gone, or that the kernel lets go only one way, is passed over: the next boot sees to it.
Status PutBackSysctl(Machine& machine, const std::string& name, const std::string& value);
// Restarts a unit that ran before it was taken over. If it fails with its own files, that is not our failure.
Status ResumeOriginalUnit(Services& services, const std::string& unit, const Context& context);

}  // namespace slipway::node
