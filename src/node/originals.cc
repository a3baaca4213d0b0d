#include "node/originals.h"

#include "base/text.h"
#include "node/edits.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

constexpr std::string_view kOriginals = "originals.json";

Status UnlessRefused(const Status& status) {
  return status.Is(ErrorKind::kRefused) || status.Is(ErrorKind::kNotFound) ? Status() : status;
}

}  // namespace

Result<OriginalFile> ReadOriginal(Files& files, const std::string& path) {
  const Result<FileInfo> info = files.Stat(path);
  if (info.Is(ErrorKind::kNotFound)) return OriginalFile();
  TRY(info);
  if (info->kind == FileInfo::Kind::kLink) return OriginalFile{.link_target = info->link_target};
  if (info->kind != FileInfo::Kind::kFile) {
    return Refused("{} is {}, and a file cannot take its place", path,
                   info->kind == FileInfo::Kind::kFolder ? "a folder" : "a device, pipe or socket");
  }
  TRY_ASSIGN(const std::string content, files.Read(path));
  return OriginalFile{
      .content = Base64(content), .mode = info->mode, .owner = info->owner, .group = info->group};
}

Result<std::unique_ptr<Guard>> LockOriginals(Files& files, const Context& context) {
  return files.Lock("originals", context);
}

Result<Originals> LoadOriginals(Files& files) {
  TRY_ASSIGN(auto stored, HostStore(files).Load<Originals>(kOriginals));
  return std::move(stored).value_or(Originals());
}

Status SaveOriginals(Files& files, const Originals& originals) {
  return HostStore(files).Save(kOriginals, originals);
}

Status RememberOriginals(const System& system, const model::Component& component, const Context& context) {
  auto paths = OwnedPaths(component);
  std::erase_if(paths, [](const auto& entry) { return !entry.second.foreign; });
  if (paths.empty() && component.sysctls.empty()) return {};
  TRY_ASSIGN(const auto guard, LockOriginals(system.files, context));
  TRY_ASSIGN(Originals originals, LoadOriginals(system.files));
  const size_t before = originals.files.size() + originals.sysctls.size();
  for (const auto& [path, owned] : paths) {
    if (originals.files.contains(path)) continue;
    TRY_ASSIGN(originals.files[path], ReadOriginal(system.files, path));
  }
  for (const auto& [name, wanted] : component.sysctls) {
    if (const auto value = system.machine.ReadSysctl(name); value.ok())
      originals.sysctls.emplace(name, *value);
  }
  if (originals.files.size() + originals.sysctls.size() == before) return {};
  return SaveOriginals(system.files, originals);
}

Status InstallPackages(const System& system, const std::vector<std::string>& names, const Context& context) {
  if (names.empty()) return {};
  TRY_ASSIGN(auto guard, LockOriginals(system.files, context));
  TRY_ASSIGN(const auto missing, system.machine.MissingPackages(names, context));
  if (missing.empty()) return {};
  TRY_ASSIGN(Originals originals, LoadOriginals(system.files));
  for (const std::string& name : missing) {
    if (!Contains(originals.absent_packages, name)) originals.absent_packages.push_back(name);
  }
  TRY(SaveOriginals(system.files, originals));
  guard.reset();
  return system.machine.InstallPackages(missing, context);
}

Status PutBack(Files& files, const std::string& path, const OriginalFile& original) {
  // We never wrote a folder, so someone else has taken the path since.
  if (const auto now = files.Stat(path); now.ok() && now->kind == FileInfo::Kind::kFolder) return {};
  if (!original.link_target.empty()) return files.Link(path, original.link_target);
  if (!original.content) return files.Remove(path);
  const std::optional<std::string> content = DecodeBase64(*original.content);
  if (!content)
    return Refused("the copy of what {} held in {} is damaged", path, HostStore::PathOf(kOriginals));
  if (original.owner == 0 && original.group == 0) return files.Write(path, *content, original.mode);
  // Not for a moment may someone else's set-ID program be root's.
  constexpr int kSetId = 06000;
  TRY(files.Write(path, *content, original.mode & ~kSetId));
  return files.SetOwner(path, original.owner, original.group, original.mode);
}

Status PutBackSysctl(Machine& machine, const std::string& name, const std::string& value) {
  if (machine.ReadSysctl(name).ValueOr("") == value) return {};
  return UnlessRefused(machine.WriteSysctl(name, value));
}

Status ResumeOriginalUnit(Services& services, const std::string& unit, const Context& context) {
  return UnlessRefused(services.Restart(unit, context));
}

}  // namespace slipway::node
