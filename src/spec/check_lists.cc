// Records of one list that are for the same thing.
#include <algorithm>
#include <array>
#include <map>

#include "base/path.h"
#include "spec/cross_checks.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

// The ends of the paths of the members that no two records of a list may share.
constexpr auto kIdentifying =
    std::to_array<std::string_view>({"files[].path", "units[].name", "disks[].device", "disks[].folder",
                                     "oidc[].issuer", "credentials[].host", "namedCertificates[].names"});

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
      const auto [first, added] = first_uses.emplace(list + " " + item.leaf.text(), item.where);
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
    if (use.setting.path.ends_with("disks[].folder") || &use.setting == &kEtcdDataDir) {
      folders.emplace(std::pair(use.pool, use.given.leaf.text()), &use);
    }
  }
  for (const Use& file : draft.uses()) {
    if (!file.setting.path.ends_with("files[].path")) continue;
    for (const auto& [place, folder] : folders) {
      const bool same_hosts = file.pool.empty() || place.first.empty() || file.pool == place.first;
      if (!same_hosts || !IsWithin(file.given.leaf.text(), place.second)) continue;
      out.AddError(file.given.where, fmt::format("{} is inside {} ({})", file.key, folder->key, place.second),
                   "Slipway writes nothing among your data: choose another path");
      break;
    }
  }
}

}  // namespace

void CheckLists(const Draft& draft, Diagnostics& out) {
  CheckRepeats(draft, out);
  CheckMirrors(draft, out);
  CheckFilesOffDisks(draft, out);
}

}  // namespace slipway::spec
