#include "apply/apply.h"

#include "apply/effects.h"
#include "observe/dependants.h"
#include "observe/deprecations.h"
#include "observe/desire.h"
#include "observe/inheritance.h"
#include "observe/observe.h"
#include "observe/projects.h"
#include "plan/plan.h"
#include "plan/rotation.h"
#include "plan/skew.h"
#include "render/layout.h"

namespace slipway::apply {

Status Desire(const spec::Spec& spec, const observe::World& world, Prepared& prepared,
              const Context& context) {
  TRY_ASSIGN(prepared.desired, observe::Desire(spec, prepared.observed, world.artifacts, context));
  observe::AssumeSecretsAreUnchanged(prepared.desired, prepared.observed);
  return observe::FindLoginKeys(prepared.desired, world, prepared.observed, context);
}

Result<Prepared> Prepare(const spec::Spec& spec, const observe::World& world, const Context& context) {
  Prepared prepared;
  TRY_ASSIGN(prepared.observed, Observe(spec, world, observe::Depth::kCluster, context));
  TRY(observe::FindInheritance(spec, world.fleet, prepared.observed, context));
  TRY(Desire(spec, world, prepared, context));
  TRY(observe::CheckNoProjectIsTrusted(spec, prepared.observed, world.fleet, context));
  const auto servers = plan::SpanOf(prepared.observed, model::kApiServer);
  if (servers &&
      servers->oldest.minor < Version::Parse(prepared.desired.catalog.versions.at("kubernetes"))->minor) {
    if (const Status found = observe::FindDeprecatedApis(world.fleet, prepared.observed, context);
        !found.ok())
      prepared.desired.warnings.push_back("cannot tell which deprecated APIs are in use, from " +
                                          found.error().message);
  }
  prepared.plan = plan::MakePlan(prepared.desired, prepared.observed);
  return prepared;
}

Result<Prepared> PrepareChore(const spec::Spec& spec, const Planner& planner, const observe::World& world,
                              const Context& context) {
  Prepared prepared;
  TRY_ASSIGN(prepared.observed, Observe(spec, world, observe::Depth::kCluster, context));
  TRY_ASSIGN(prepared.desired, observe::DesireOffline(spec, prepared.observed, {}));
  TRY_ASSIGN(prepared.plan, planner(prepared.desired, prepared.observed));
  return prepared;
}

Result<Prepared> PrepareReplace(const spec::Spec& spec, const std::string& host, const observe::World& world,
                                const Context& context) {
  if (!render::ListedHosts(spec).contains(host))
    return NotFound("{} has no host named '{}'", spec.file_name(), host);
  const model::Host listed = render::ListedHosts(spec).at(host);
  // Its token may have been rotated, and it could then not come back.
  if (spec.Get(spec::kPoolMaxCount, listed.pool))
    return Refused("{} has joined by itself\nhint: drain and delete its machine, and boot another", host);
  if (!listed.ssh_address.empty()) world.provider.ExpectNewSystem(listed.ssh_address);
  Prepared prepared;
  TRY_ASSIGN(prepared.observed, Observe(spec, world, observe::Depth::kCluster, context));
  if (!prepared.observed.record) return NotFound("no host that answers holds a cluster's record");
  plan::AssumeEmptied(host, prepared.observed);
  TRY(Desire(spec, world, prepared, context));
  prepared.plan = plan::MakePlan(prepared.desired, prepared.observed);
  return prepared;
}

Result<Prepared> PrepareRotation(const spec::Spec& spec, const model::Rotation& asked, bool drop_old,
                                 const observe::World& world, const Context& context) {
  Prepared prepared;
  model::Observed& observed = prepared.observed;
  TRY_ASSIGN(observed, Observe(spec, world, observe::Depth::kCluster, context));
  TRY(Desire(spec, world, prepared, context));
  if (observed.kubernetes) {
    clients::Kubernetes api(world.fleet, observed.HostsWithHealthy(model::kApiServer),
                            prepared.desired.api_port);
    TRY(observe::FindDependants(asked, api, observed, context));
  }
  prepared.plan = plan::MakeRotationPlan(prepared.desired, observed, asked, drop_old);
  return prepared;
}

Result<Prepared> PrepareDestroy(const spec::Spec& spec, const observe::World& world, const Context& context) {
  Prepared prepared;
  TRY_ASSIGN(prepared.observed, Observe(spec, world, observe::Depth::kHosts, context));
  if (prepared.observed.cloud) TRY(observe::FindLeftovers(world, prepared.observed, context));
  prepared.plan = plan::MakeDestroyPlan(spec.Get(spec::kName), spec.Get(spec::kId), prepared.observed);
  return prepared;
}

}  // namespace slipway::apply
