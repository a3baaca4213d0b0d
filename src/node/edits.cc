#include "node/edits.h"

#include "model/daemon_config.h"
#include "model/paths.h"

namespace slipway::node {
namespace {

// The link that `systemctl enable` would make, without the reload that it would cost.
std::string EnablingLink(const model::Component& component) {
  return model::In(model::kUnitFolder, "multi-user.target.wants/" + component.unit());
}

Result<std::string> Fill(const model::File& file, const model::Values& values) {
  std::string content;
  for (const model::Piece& piece : file.content) {
    if (!piece.reference.empty() && !values.contains(piece.reference)) {
      return Refused("{} needs {}, which the host lacks", file.path, piece.reference);
    }
    content += piece.reference.empty() ? piece.text : values.at(piece.reference);
  }
  return content;
}

void CheckFile(Files& files, const model::File& file, const model::Values& values, std::vector<Edit>& edits) {
  const Result<std::string> content = Fill(file, values);
  const auto info = files.Stat(file.path);
  model::Drift drift{.restarts = file.restarts};
  if (!info.ok()) {
    drift.what = file.path + " is missing";
  } else if (const auto found = files.Read(file.path); !content.ok() || !found.ok() || *found != *content) {
    drift.what = file.path + " has other content";
  } else if (info->mode != file.mode) {
    drift = {fmt::format("{} has mode {:04o}", file.path, info->mode), false};
  } else {
    return;
  }
  edits.push_back({drift, [&files, content, path = file.path, mode = file.mode](const Context&) -> Status {
                     TRY(content);
                     return files.Write(path, *content, mode);
                   }});
}

void CheckLink(Files& files, const std::string& path, const std::string& target, const model::Drift& drift,
               std::vector<Edit>& edits) {
  if (const auto info = files.Stat(path); info.ok() && info->link_target == target) return;
  edits.push_back({drift, [&files, path, target](const Context&) -> Status {
                     TRY(files.Stat(target).Within(path));
                     return files.Link(path, target);
                   }});
}

}  // namespace

model::Values WithHostValues(model::Values values, const model::Facts& facts, const IpAddress& address) {
  if (!facts.resolver.empty()) values.emplace(model::kResolverValue, facts.resolver);
  for (const model::LinkAddress& link : facts.addresses) {
    if (link.address != address) continue;
    values.emplace(model::kLinkMtuValue, std::to_string(link.mtu));
    values.emplace(model::kVxlanMtuValue, std::to_string(link.mtu - model::VxlanOverhead(address.family())));
  }
  return values;
}

std::vector<Edit> FindEdits(const System& system, const model::Values& values,
                            const model::Component& component) {
  std::vector<Edit> edits;
  for (const model::Binary& binary : component.binaries) {
    CheckLink(system.files, binary.path, model::In(model::kStoreFolder, binary.artifact.sha256),
              {binary.path + " is not the installed program", binary.restarts}, edits);
  }
  for (const model::File& file : component.files) CheckFile(system.files, file, values, edits);
  for (const auto& [name, value] : component.sysctls) {
    if (system.machine.ReadSysctl(name).ValueOr("") == value) continue;
    edits.push_back({{fmt::format("{} is not {}", name, value), false},
                     [&machine = system.machine, name, value](const Context&) {
                       return machine.WriteSysctl(name, value);
                     }});
  }
  // Last, so that a power cut never leaves a unit that starts without its files.
  if (component.service) {
    CheckLink(system.files, EnablingLink(component), model::In(model::kUnitFolder, component.unit()),
              {component.unit() + " would not start at boot", false}, edits);
  }
  return edits;
}

std::map<std::string, bool> OwnedPaths(const model::Component& component) {
  std::map<std::string, bool> paths;
  for (const model::File& file : component.files) paths[file.path] = file.restarts;
  for (const model::Binary& binary : component.binaries) paths[binary.path] = binary.restarts;
  if (component.service) paths[EnablingLink(component)] = false;
  return paths;
}

}  // namespace slipway::node
