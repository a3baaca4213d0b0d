// The steps that begin a rotation's stages, and those that make the next one safe.
#include "plan/rotation.h"

#include "apply/effects.h"
#include "apply/retries.h"
#include "base/text.h"
#include "base/units.h"
#include "crypto/digest.h"
#include "model/keys.h"
#include "observe/dependants.h"
#include "plan/nodes.h"

namespace slipway::apply {
namespace {

using model::Stage;

constexpr Duration kDnsTimeout = 5min;
// Until then, a container that starts again may still find the old CA in its volume.
constexpr Duration kVolumeRefresh = 90s;
// A kubelet that has restarted writes its pods' tokens at once, and their clients look once a minute.
constexpr Duration kTokenReload = 90s;

// Pods' start times come from the hosts' clocks, so a rotation's times must too.
Result<std::int64_t> ClusterTime(Run& run, const Context& context) {
  const std::string host = run.Answering(model::Role::kControlPlane).at(0);
  TRY_ASSIGN(const std::int64_t milliseconds, run.fleet.Call(host, model::ReadClock(), context).Within(host));
  return milliseconds / 1000;
}

model::Rotation Current(const Run& run) { return run.record().pki.rotation.value_or(*run.plan.rotation); }

// The controller manager gives each namespace its copy, once it has won its election again.
Status CheckPublished(Run& run, const Context& context) {
  TRY_ASSIGN(const auto wanted,
             crypto::Certificate::AllFromPem(run.values.at(TrustValue(model::Ca::kKubernetes))));
  TRY_ASSIGN(const auto copies,
             run.api().List("/api/v1/configmaps?fieldSelector=metadata.name%3Dkube-root-ca.crt", context));
  for (const doc::Value& copy : copies) {
    if (copy["data"]["ca.crt"].text().find(wanted.back().ToPem()) != std::string::npos) continue;
    const std::string& space = copy["metadata"]["namespace"].text();
    // One that is being deleted gets no new copy, and no new pod.
    TRY_ASSIGN(const doc::Value owner, run.api().Get("/api/v1/namespaces/" + space, context));
    if (owner["metadata"]["deletionTimestamp"].is_null())
      return Unavailable("the namespace {} does not have the new CA yet", space);
  }
  return {};
}

}  // namespace

Status Rotate(Run& run, const model::Step& step, const Context& context) {
  model::Record record = run.record();
  model::Rotation rotation = run.plan.rotation->only_certificates() ? *run.plan.rotation : Current(run);
  rotation.stage = *step.stage;
  TRY_ASSIGN(rotation.since, ClusterTime(run, context));
  if (rotation.stage == Stage::kDrop && rotation.encryption) TRY(CheckNoSecretIsOld(run, step, context));
  if (rotation.stage == Stage::kTrust && rotation.Replaces(model::Ca::kKubernetes))
    record.pki.policy = run.desired.pki;
  for (const auto& entry : record.values) {
    if (!run.values.contains(entry.first) && !rotation.only_certificates())
      return Unavailable("no host that answers has given {}", entry.first);
  }
  model::Values values = run.values;
  TRY_ASSIGN(const model::Values fresh,
             model::MakeFreshValues(record.stamp.cluster_name, record.pki.policy, rotation, values,
                                    run.desired.supplied, rotation.since));
  model::BeginStage(rotation, fresh, record.pki, values);
  if (values != run.values) record.values.clear();
  for (const auto& [name, value] : values) record.values[name] = crypto::Sha256(value);
  TRY(PinIdentities(run, step.items, {.anew = true}, record, context));
  ++record.stamp.generation;
  run.values = std::move(values);
  return run.Commit(std::move(record), step, context);
}

Status RestartDns(Run& run, const model::Step& step, const Context& context) {
  if (Current(run).published_at == 0) {
    TRY(run.Retry(step, kDnsTimeout, context, [&] { return CheckPublished(run, context); }));
    TRY(run.Wait(step, kVolumeRefresh, context));
    TRY_ASSIGN(const std::int64_t now, ClusterTime(run, context));
    TRY(run.Amend(step, context, [&](model::Record& record) { record.pki.rotation->published_at = now; }));
  }
  // The same for every attempt, so that its pods are replaced once.
  const std::int64_t published_at = Current(run).published_at;
  const doc::Value patch = clients::RestartPatch("slipway.dev/ca-published", FormatTime(published_at));
  const std::string path(model::kDnsDeploymentPath);
  TRY(PatchObject(run, step, path, patch, context));
  return run.Retry(step, kDnsTimeout, context, [&]() -> Status {
    TRY_ASSIGN(
        const auto pods,
        run.api().List("/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app%3Dkube-dns", context));
    // One on a host that is off cannot be seen to end, and is not Ready.
    const bool old_one_serves = std::ranges::any_of(pods, [&](const doc::Value& pod) {
      return plan::IsReady(pod) && pod["metadata"]["deletionTimestamp"].is_null() &&
             !doc::Includes(pod["metadata"], patch["spec"]["template"]["metadata"]);
    });
    return old_one_serves ? Unavailable("an old CoreDNS pod is still in use") : Status();
  });
}

Status AwaitClients(Run& run, const model::Step& step, const Context& context) {
  const model::Rotation rotation = Current(run);
  TRY_ASSIGN(const std::int64_t now, ClusterTime(run, context));
  const std::int64_t passed = std::clamp<std::int64_t>(now - rotation.since, 0, model::kReloadSeconds);
  const Duration for_certificates =
      rotation.cas.empty() ? 0s : std::chrono::seconds(model::kReloadSeconds - passed);
  return run.Wait(step, std::max<Duration>(for_certificates, rotation.service_account ? kTokenReload : 0s),
                  context);
}

Status CheckDependants(Run& run, const model::Step& step, const Context& context) {
  model::Rotation rotation = Current(run);
  rotation.service_account &= rotation.stage == Stage::kRefresh;
  model::Observed seen{.kubernetes = model::KubernetesView()};
  TRY(run.Retry(step, kApiTimeout, context,
                [&] { return observe::FindDependants(rotation, run.api(), seen, context); }));
  const std::vector<std::string> names = plan::Dependants(rotation, seen);
  if (names.empty()) return {};
  return Refused("these have come since the plan was made. See to them, or give --drop-old:\n{}",
                 Join(names, "\n"));
}

// The controller manager fills in a token that is missing.
Status ReissueTokens(Run& run, const model::Step& step, const Context& context) {
  const doc::Value patch = doc::Object({{"data", doc::Object({{"token", doc::Value()}})}});
  return run.Retry(step, kApiTimeout, context, [&]() -> Status {
    TRY_ASSIGN(const auto tokens, observe::FindTokens(run.api(), context));
    for (const model::Dependant& token : plan::Predating(tokens, Current(run).since)) {
      const Status patched = run.api().MergePatch(token.path, patch, context);
      if (!patched.ok() && !patched.Is(ErrorKind::kNotFound)) return patched.error().Within(token.name);
    }
    return {};
  });
}

}  // namespace slipway::apply
