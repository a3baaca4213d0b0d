// Backups, and pools that are held at another version.
#include "base/text.h"
#include "spec/cross_checks.h"
#include "spec/upkeep_rules.h"

namespace slipway::spec {
namespace {

void CheckBackups(const Draft& draft, Diagnostics& out) {
  const auto interval = draft.Get(kBackupInterval);
  if (interval && interval->value > 0s && interval->value < 1min)
    out.AddError(interval->where(), "backup.interval is less than 1m", "give at least that, or 0 for none");
  for (const Use* bucket : draft.UsesOf(kBackupS3Bucket)) {
    for (const auto* key : {&kBackupS3AccessKey, &kBackupS3SecretKey}) {
      if (draft.Find(key->path) != nullptr || draft.InDoubt(key->path)) continue;
      out.AddError(bucket->given.key, fmt::format("a bucket needs {}", key->path),
                   fmt::format("give it as in {}", key->example));
    }
  }
}

void CheckHeldPools(const Draft& draft, Diagnostics& out) {
  const auto cluster = draft.Get(kKubernetesVersion);
  for (const Use* held : draft.UsesOf(kPoolKubernetesVersion)) {
    const Given* roles = draft.Find(PoolKey(kPoolRoles, held->pool));
    if (roles == nullptr || roles->bad) continue;
    const std::vector<std::string> names = roles->Canonical().texts();
    if (Contains(names, "control-plane") || !Contains(names, "worker")) {
      out.AddError(held->given.key, held->key + ": only workers can be held at another version", "remove it");
    } else if (cluster && cluster->value) {
      if (const auto problem =
              CheckHeldVersion(*kPoolKubernetesVersion.decode(held->given.leaf), *cluster->value))
        out.AddError(held->given.where, held->key + ": " + problem->message, problem->hint);
    }
  }
}

}  // namespace

void CheckUpkeep(const Draft& draft, Diagnostics& out) {
  CheckBackups(draft, out);
  CheckHeldPools(draft, out);
}

}  // namespace slipway::spec
