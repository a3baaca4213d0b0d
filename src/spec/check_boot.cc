// What provider boot needs of the rest of the file, and what Flatcar does.
#include "base/text.h"
#include "model/boot.h"
#include "spec/cross_checks.h"

namespace slipway::spec {
namespace {

bool HasRole(const Given& pool, std::string_view role) {
  const Given* roles = pool.Child("roles");
  return roles != nullptr && Contains(roles->Canonical().texts(), role);
}

// A pool's own value, or else the cluster's. Null if neither is given.
const Given* InForce(const Draft& draft, const Declaration& setting, const Given& pool) {
  const Given* own = draft.Find(PoolKey(setting, pool.name));
  return own != nullptr ? own : draft.Find(setting.path);
}

void CheckOpenPools(const Draft& draft, const Census& census, Diagnostics& out) {
  for (const Use* use : draft.UsesOf(kPoolMaxCount)) {
    const Given* roles = use->parent.Child("roles");
    if (census.provider && census.provider != "boot") {
      out.AddError(use->given.key,
                   fmt::format("{} has no effect with provider {}", use->key, *census.provider),
                   "set machines.provider to boot, or remove it");
    } else if (roles != nullptr && !roles->bad &&
               roles->Canonical().texts() != std::vector<std::string>{"worker"}) {
      out.AddError(use->given.key, "a pool without fixed hosts can have only the role worker",
                   "list the hosts of etcd, the control plane and the CA by name");
    }
  }
}

void CheckFlatcarPool(const Draft& draft, const Given& pool, bool signers_apart, std::set<const Given*>& said,
                      Diagnostics& out) {
  const Given* family = InForce(draft, kOsFamily, pool);
  if (family == nullptr || family->leaf.text() != "flatcar") return;
  if (const Given* packages = InForce(draft, kOsPackages, pool);
      packages != nullptr && said.insert(packages).second)
    out.AddError(packages->key,
                 fmt::format("pool {} runs Flatcar, which has no package manager", Quoted(pool.name)),
                 "remove os.packages for it");
  for (const Use& use : draft.uses()) {
    if (use.setting.path.ends_with("files[].path") && (use.pool.empty() || use.pool == pool.name) &&
        use.given.leaf.text().starts_with("/usr/") && said.insert(&use.given).second)
      out.AddError(use.given.where,
                   fmt::format("pool {} runs Flatcar, whose /usr is read-only", Quoted(pool.name)),
                   "choose a path in /etc or /opt");
  }
  const Given* wipes = InForce(draft, kFlatcarReprovision, pool);
  if (wipes == nullptr || !wipes->leaf.flag()) return;
  const bool signs = HasRole(pool, "ca") || (HasRole(pool, "control-plane") && !signers_apart);
  if ((signs || HasRole(pool, "etcd")) && said.insert(wipes).second) {
    out.AddError(wipes->where,
                 fmt::format("reprovisioning pool {} would wipe {} at every boot", Quoted(pool.name),
                             signs ? "the CAs' keys" : "etcd's data"),
                 "set it only for pools that hold neither");
  }
}

}  // namespace

void CheckBoot(const Draft& draft, const Census& census, Diagnostics& out) {
  CheckOpenPools(draft, census, out);
  const Given* pools = draft.Find("pools");
  if (pools == nullptr || !census.provider) return;
  const bool apart =
      std::ranges::any_of(pools->children, [](const Given& pool) { return HasRole(pool, "ca"); });
  std::set<const Given*> said;
  for (const Given& pool : pools->children) CheckFlatcarPool(draft, pool, apart, said, out);
  for (const Use& use : draft.uses()) {
    const bool boots = census.provider == "boot";
    if (boots && (&use.setting == &kPkiCaKey || &use.setting == &kPkiCfsslAuthKey)) {
      out.AddError(use.given.key,
                   use.key + " would have to be in a boot config, which others may be able to read",
                   "let the first signer make the CAs");
    } else if (!boots && use.setting.path.ends_with("units[].name") &&
               use.given.leaf.text() == model::kBootUnit) {
      out.AddError(use.given.where, fmt::format("{} is one of Slipway's units", Quoted(model::kBootUnit)),
                   "only provider boot lets you give your own");
    } else if (!boots && &use.setting == &kFlatcarReprovision && use.given.leaf.flag()) {
      out.AddError(
          use.given.key,
          fmt::format("{} needs provider boot, since a wiped host must come back by itself", use.key),
          "remove it");
    }
  }
}

}  // namespace slipway::spec
