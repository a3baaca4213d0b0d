// Counts the requests that a 90-server cluster's infrastructure takes, and those of a plan when nothing has
// changed. The provider, the planner and the executor are the real ones, with all their threads, and talk
// HTTP to the stand-in in real time. Its servers are not machines, so no step on a host is run.
#include <cstdlib>

#include "apply/apply.h"
#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "hetzner/server.h"
#include "machines/hetzner/first_boot.h"
#include "machines/hetzner/provider.h"
#include "observe/desire.h"
#include "observe/observe.h"
#include "plan/cloud.h"
#include "plan/plan.h"
#include "spec/load.h"

namespace slipway {
namespace {

constexpr size_t kServers = 90;
constexpr std::string_view kFile = R"(
apiVersion: slipway/v1
name: bench
id: k3v9x2m7q4w8
machines:
  provider: hetzner
  hetzner:
    sshKeys: [mykey]
    apiLoadBalancers: [{name: nbg, location: nbg1}]
    ingressLoadBalancers: [{name: web, type: lb31, location: nbg1}]
pools:
  control: {roles: [control-plane, etcd], count: 3, type: cpx22, locations: [nbg1, fsn1, hel1]}
  workers: {roles: [worker], count: 87, type: cpx32, locations: [nbg1, fsn1, hel1]}
network: {pods: 10.10.0.0/15, services: 10.9.0.0/16}
)";

std::string SomeKey() {
  using machines::hetzner::SshString;
  return "ssh-ed25519 " + Base64(SshString("ssh-ed25519") + SshString(crypto::RandomBytes(32)));
}

// One run of the executable, as far as the cloud goes.
class Command {
 public:
  Command(const spec::Spec& spec, const std::string& cache)
      : spec_(spec),
        provider_(machines::hetzner::Open(
            spec, clients::HetznerFromEnvironment(), [](const auto&... /*any*/) { return SomeKey(); },
            cache)) {}

  Result<apply::Prepared> Prepare(const Context& context) {
    apply::Prepared prepared;
    TRY_ASSIGN(prepared.observed, observe::Observe(spec_, world_, observe::Depth::kCluster, context));
    TRY_ASSIGN(prepared.desired, observe::DesireOffline(spec_, prepared.observed, {}));
    return prepared;
  }

  Status MakeInfrastructure(const Context& context) {
    TRY_ASSIGN(apply::Prepared prepared, Prepare(context));
    prepared.plan = plan::MakePlan(prepared.desired, prepared.observed);
    if (prepared.plan.forbidden()) return Refused("{}", prepared.plan.steps[0].reason);
    std::erase_if(prepared.plan.steps, [](const model::Step& step) {
      return !step.IsGround() && step.action != model::Action::kCreateMachine;
    });
    rollout::Progress quiet;
    const rollout::Outcome outcome = apply::Execute(prepared, world_, "bench", quiet, context);
    if (!outcome.failures.empty()) return outcome.failures[0].error.Within(outcome.failures[0].step.id);
    return outcome.ok() ? Status() : Refused("some steps did not run");
  }

  Status FindNothingToDo(const Context& context) {
    TRY_ASSIGN(apply::Prepared prepared, Prepare(context));
    const auto ready = std::ranges::count_if(prepared.observed.machines.value(),
                                             [](const auto& entry) { return entry.second.running; });
    const bool unchanged =
        plan::PlanGround(prepared.desired, prepared.observed, plan::Ground::kAll, prepared.plan).empty();
    return std::cmp_equal(ready, kServers) && unchanged ? Status()
                                                        : Refused("the infrastructure is not whole");
  }

 private:
  spec::Spec spec_;
  std::unique_ptr<machines::Provider> provider_;
  std::unique_ptr<clients::ArtifactSource> artifacts_ = clients::OpenArtifactSource("", "");
  clients::Fleet fleet_{[](const auto&... /*any*/) { return Refused("it is not a machine"); }, 64};
  observe::World world_{*provider_, fleet_, *artifacts_};
};

Status Measure() {
  fake::Hetzner api(Clock::Real(), {.openapi_path = fake::Hetzner::FindOpenApi()});
  api.Console("POST", "/ssh_keys", doc::Object({{"name", "mykey"}, {"public_key", SomeKey()}}));
  const fake::Server server(api);
  setenv("HCLOUD_ENDPOINT", server.endpoint().c_str(), 1);
  setenv("HCLOUD_TOKEN", std::string(fake::Hetzner::kToken).c_str(), 1);
  const spec::LoadResult loaded = spec::LoadText(kFile);
  if (!loaded.spec) return Refused("{}", loaded.diagnostics.Format());
  TRY_ASSIGN(const ScratchFolder cache, ScratchFolder::Make());
  const Context context = Context().WithTimeout(30min);

  TRY(Command(*loaded.spec, cache.PathOf("cache")).MakeInfrastructure(context));
  const size_t creation = api.calls().size();
  TRY(Command(*loaded.spec, cache.PathOf("cache")).FindNothingToDo(context));
  if (!api.violations().empty()) return Refused("{}", Join(api.violations(), "\n"));
  fmt::print("{} {}\n", creation, api.calls().size() - creation);
  return {};
}

}  // namespace
}  // namespace slipway

int main() {  // NOLINT(bugprone-exception-escape): the stand-in throws when it is misused
  const slipway::Status measured = slipway::Measure();
  if (!measured.ok()) fmt::print(stderr, "{}\n", measured.error().message);
  return measured.ok() ? 0 : 1;
}
