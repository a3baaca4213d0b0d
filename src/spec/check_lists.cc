// Records of one list that are for the same thing.
#include <algorithm>
#include <array>
#include <map>

#include "base/path.h"
#include "base/text.h"
#include "spec/cross_checks.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

// The ends of the paths of the members that no two records of a list may share.
constexpr auto kIdentifying = std::to_array<std::string_view>(
    {"files[].path", "units[].name", "disks[].folder", "oidc[].issuer", "credentials[].host",
     "credentialProviders[].name", "LoadBalancers[].name", "volumes[].name", "volumes[].folder",
     "namedCertificates[].names", "auth.providers[].name", "auth.roles[].role", "auth.clients[].id"});

void CheckRepeats(const Draft& draft, Diagnostics& out) {
  std::map<std::string, SourceRange> first_uses;
  for (const Use& use : draft.uses()) {
    if (std::ranges::none_of(kIdentifying,
                             [&](std::string_view end) { return use.setting.path.ends_with(end); })) {
      continue;
    }
    const std::string list = use.key.substr(0, use.key.rfind('['));
    const std::span<const Given> items = use.given.children.empty()
                                             ? std::span<const Given>(&use.given, 1)
                                             : std::span<const Given>(use.given.children);
    for (const Given& item : items) {
      // Docker Hub has two names.
      const std::string identity =
          item.leaf.text() == "registry-1.docker.io" ? "docker.io" : item.leaf.text();
      const auto [first, added] = first_uses.emplace(list + " " + identity, item.where);
      if (added) continue;
      out.AddError(item.where, fmt::format("{}: {} is given twice", list, Quoted(item.leaf.text())),
                   fmt::format("the first is on line {}; keep one of them", out.LineOf(first->second)));
    }
  }
}

void CheckMirrors(const Draft& draft, Diagnostics& out) {
  std::set<std::string> seen;
  for (const Use* url : draft.UsesOf(kMirrorUrl)) {
    const Given* registry = url->parent.Child("registry");
    if (registry == nullptr || registry->bad) continue;
    const PlainUrl parsed = *PlainUrl::Parse(url->given.leaf.text());
    if (!seen.insert(
                 fmt::format("{} {} {}{}", url->pool, registry->leaf.text(), parsed.authority, parsed.path))
             .second) {
      out.AddError(url->given.where, fmt::format("{} has this mirror twice", registry->leaf.text()),
                   "keep one of them");
    }
  }
}

// A file there would be hidden by the disk, or would keep it from being mounted.
void CheckFilesOffDisks(const Draft& draft, Diagnostics& out) {
  std::map<std::pair<std::string, std::string>, const Use*> folders;
  for (const Use& use : draft.uses()) {
    if (use.setting.path.ends_with("disks[].folder") || &use.setting == &kPoolVolumeFolder ||
        &use.setting == &kEtcdDataDir) {
      folders.emplace(std::pair(use.pool, use.given.leaf.text()), &use);
    }
  }
  for (const Use& file : draft.uses()) {
    if (!file.setting.path.ends_with("files[].path")) continue;
    for (const auto& [place, folder] : folders) {
      if (!file.SharesHostsWith(*folder) || !IsWithin(file.given.leaf.text(), place.second)) continue;
      out.AddError(file.given.where, fmt::format("{} is inside {} ({})", file.key, folder->key, place.second),
                   "Slipway writes nothing among your data: choose another path");
      break;
    }
  }
}

// Of two files, one cannot be the other's folder; and a mirror has a file of its own.
void CheckFilePlaces(const Draft& draft, Diagnostics& out) {
  std::multimap<std::string, const Use*> places;
  for (const Use* registry : draft.UsesOf(kMirrorRegistry)) {
    const std::string& name = registry->given.leaf.text();
    places.emplace(fmt::format("/etc/containerd/certs.d/{}/hosts.toml", name == "*" ? "_default" : name),
                   registry);
  }
  for (const Use& use : draft.uses()) {
    if (use.setting.path.ends_with("files[].path")) places.emplace(use.given.leaf.text(), &use);
  }
  for (const auto& [path, use] : places) {
    if (&use->setting == &kMirrorRegistry) continue;
    for (size_t end = path.size(); end > 0; end = path.rfind('/', end - 1)) {
      const auto [first, last] = places.equal_range(path.substr(0, end));
      const auto other = std::find_if(first, last, [&, &path = path, use = use](const auto& entry) {
        return use->SharesHostsWith(*entry.second) &&
               (entry.first != path || &entry.second->setting == &kMirrorRegistry);
      });
      if (other == last) continue;
      out.AddError(use->given.where,
                   fmt::format("{} clashes with the file of {}", use->key, other->second->key),
                   "keep one of them");
    }
  }
}

// A host's disks come from up to four places, and the later wins for the same folder.
class DiskChecker {
 public:
  DiskChecker(const Draft& draft, Diagnostics& out) : draft_(draft), out_(out) {}

  void CheckPool(const Given& pool) {
    Devices devices;
    Lay(draft_.Find(kOsDisks.path), devices);
    Lay(pool.Child("disks"), devices);
    const Given* roles = pool.Child("roles");
    const Given* device = ForPool(kEtcdDataDisk, pool);
    if (device != nullptr && roles != nullptr && Contains(roles->Canonical().texts(), "etcd")) {
      const Given* folder = ForPool(kEtcdDataDir, pool);
      const auto [other, added] = devices.emplace(
          folder != nullptr ? folder->leaf.text() : std::string(kEtcdDataDir.default_value), device);
      if (!added) Report(*device, "etcd's folder already has a disk", *other->second);
    }
    CheckDevices(devices);
    const Given* hosts = pool.Child("hosts");
    for (const Given& host :
         hosts != nullptr ? std::span<const Given>(hosts->children) : std::span<const Given>()) {
      if (host.Child("disks") == nullptr) continue;
      Devices own = devices;
      Lay(host.Child("disks"), own);
      CheckDevices(own);
    }
  }

 private:
  using Devices = std::map<std::string, const Given*>;  // By folder.

  const Given* ForPool(const Declaration& setting, const Given& pool) const {
    const Given* etcd = pool.Child("etcd");
    const Given* given =
        etcd != nullptr ? etcd->Child(setting.path.substr(setting.path.find('.') + 1)) : nullptr;
    if (given == nullptr) given = draft_.Find(setting.path);
    return given != nullptr && !given->bad ? given : nullptr;
  }

  static void Lay(const Given* list, Devices& devices) {
    if (list == nullptr) return;
    for (const Given& disk : list->children) {
      const Given* folder = disk.Child("folder");
      const Given* device = disk.Child("device");
      if (folder != nullptr && device != nullptr && !folder->bad && !device->bad)
        devices[folder->leaf.text()] = device;
    }
  }

  void CheckDevices(const Devices& devices) {
    std::map<std::string, const Given*> seen;
    for (const auto& [folder, device] : devices) {
      const auto [other, added] = seen.emplace(device->leaf.text(), device);
      if (!added) Report(*device, device->leaf.text() + " would be mounted twice", *other->second);
    }
  }

  void Report(const Given& device, const std::string& message, const Given& other) {
    if (!reported_.insert(&device).second) return;
    out_.AddError(device.where, message,
                  fmt::format("the other is on line {}; keep one of them", out_.LineOf(other.where)));
  }

  const Draft& draft_;
  Diagnostics& out_;
  std::set<const Given*> reported_;
};

}  // namespace

void CheckLists(const Draft& draft, Diagnostics& out) {
  CheckRepeats(draft, out);
  CheckMirrors(draft, out);
  CheckFilesOffDisks(draft, out);
  CheckFilePlaces(draft, out);
  const Given* pools = draft.Find("pools");
  if (pools == nullptr) return;
  DiskChecker disks(draft, out);
  for (const Given& pool : pools->children) disks.CheckPool(pool);
}

}  // namespace slipway::spec
