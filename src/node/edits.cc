#include "node/edits.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "model/daemon_config.h"
#include "model/paths.h"
#include "model/traits.h"

namespace slipway::node {
namespace {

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
  } else if (info->kind == FileInfo::Kind::kFolder || info->kind == FileInfo::Kind::kSpecial) {
    drift.what = file.path + " is not a file";
  } else if (const auto found = files.Read(file.path); !content.ok() || !found.ok() || *found != *content) {
    drift.what = file.path + " has other content";
  } else if (info->mode != file.mode) {
    drift = {fmt::format("{} has mode {:04o}", file.path, info->mode), false};
  } else {
    return;
  }
  edits.push_back({drift,
                   [&files, content, path = file.path, mode = file.mode](const Context&) -> Status {
                     TRY(content);
                     return files.Write(path, *content, mode);
                   },
                   IsSystemds(file.path)});
}

void CheckLink(Files& files, const std::string& path, const std::string& target, const model::Drift& drift,
               std::vector<Edit>& edits) {
  if (const auto info = files.Stat(path); info.ok() && info->link_target == target) return;
  edits.push_back({drift, [&files, path, target](const Context&) -> Status {
                     TRY(files.Stat(target).Within(path));
                     return files.Link(path, target);
                   }});
}

// A unit that the component only adds drop-ins to has its file elsewhere, and any link to it will do.
void CheckEnabled(Files& files, const model::Component& component, const std::string& link,
                  std::vector<Edit>& edits) {
  const std::string unit = component.unit();
  const std::string ours = model::In(model::kUnitFolder, unit);
  const model::Drift drift{unit + " would not start at boot", false};
  if (std::ranges::count(component.files, ours, &model::File::path) > 0) {
    CheckLink(files, link, ours, drift, edits);
  } else if (!files.Stat(link).ok()) {
    edits.push_back({drift, [&files, link, unit](const Context&) -> Status {
                       const std::string target = FindUnitFile(files, unit);
                       if (target.empty()) return Refused("the host has no unit {}", unit);
                       return files.Link(link, target);
                     }});
  }
}

}  // namespace

model::Values WithHostValues(model::Values values, const model::Facts& facts, const IpAddress& address) {
  if (!facts.resolver.empty()) values.emplace(model::kResolverValue, facts.resolver);
  for (const model::LinkAddress& link : facts.addresses) {
    if (link.address != address) continue;
    values.emplace(model::kLinkMtuValue, std::to_string(link.mtu));
    values.emplace(model::kVxlanMtuValue, std::to_string(link.mtu - model::VxlanOverhead(address.family())));
    values.emplace(model::kWireGuardMtuValue,
                   std::to_string(link.mtu - model::WireGuardOverhead(address.family())));
  }
  return values;
}

std::vector<Edit> FindFileEdits(const System& system, const model::Values& values,
                                const model::Component& component) {
  std::vector<Edit> edits;
  for (const model::Binary& binary : component.binaries) {
    CheckLink(system.files, binary.path, model::In(model::kStoreFolder, binary.artifact.sha256),
              {binary.path + " is not the installed program", binary.restarts}, edits);
  }
  for (const model::File& file : component.files) CheckFile(system.files, file, values, edits);
  return edits;
}

std::vector<Edit> FindSettingEdits(const System& system, const model::Component& component) {
  std::vector<Edit> edits;
  for (const auto& [name, value] : component.sysctls) {
    if (Words(system.machine.ReadSysctl(name).ValueOr("")) == Words(value)) continue;
    edits.push_back({{fmt::format("{} is not {}", name, value), false},
                     [&machine = system.machine, name, value](const Context&) {
                       return machine.WriteSysctl(name, value);
                     }});
  }
  for (const std::string& link : EnablingLinks(component)) CheckEnabled(system.files, component, link, edits);
  return edits;
}

bool RunsOldProgram(Services& services, const model::Component& component) {
  std::vector<std::string> digests;
  std::vector<std::string> names;
  for (const model::Binary& binary : component.binaries) {
    if (!binary.restarts) continue;
    digests.push_back(binary.artifact.sha256);
    names.push_back(binary.path.substr(binary.path.rfind('/') + 1));
  }
  if (!component.service || digests.empty()) return false;
  // Only a program of that name or from our own folder counts, so that no helper is taken for it.
  bool ours = false;
  for (const std::string& path : services.Programs(component.unit())) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (Contains(digests, name) || name.starts_with("systemd") || name == "mountpoint") return false;
    ours |= crypto::IsSha256(name) || Contains(names, name) ||
            path.find(model::In(model::kInstallFolder, "")) != std::string::npos;
  }
  return ours;
}

std::map<std::string, OwnedPath> OwnedPaths(const model::Component& component) {
  std::map<std::string, OwnedPath> paths;
  for (const model::File& file : component.files) paths[file.path] = {file.restarts, file.foreign};
  for (const auto& trait : component.traits) {
    if (trait.first.starts_with(model::kKeepsTrait))
      paths[trait.first.substr(model::kKeepsTrait.size())] = {.foreign = true};
  }
  for (const model::Binary& binary : component.binaries) paths[binary.path] = {binary.restarts};
  for (const std::string& link : EnablingLinks(component))
    paths[link] = {.foreign = model::IsUsersUnit(component.name)};
  return paths;
}

std::vector<std::string> EnablingLinks(const model::Component& component) {
  std::vector<std::string> links;
  if (!component.service) return links;
  for (const std::string& target : component.service->wanted_by)
    links.push_back(model::In(model::kUnitFolder, target + ".wants/" + component.unit()));
  return links;
}

std::string FindUnitFile(Files& files, const std::string& unit) {
  std::vector<std::string> names{unit};
  if (const size_t at = unit.find('@'); at != std::string::npos)
    names.push_back(unit.substr(0, at + 1) + unit.substr(unit.rfind('.')));
  for (const std::string& name : names) {
    for (const char* prefix : {"/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"}) {
      std::string path = fmt::format("{}/systemd/system/{}", prefix, name);
      if (files.Stat(path).ok()) return path;
    }
  }
  return "";
}

}  // namespace slipway::node
