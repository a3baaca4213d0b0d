// Properties of the planner alone. What its steps do is tested in tests/sim.
#include "plan/plan.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "base/text.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "plan/skew.h"
#include "render/render.h"
#include "render/versions.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::plan {
namespace {

using doc::Array;
using doc::Object;
using testing::Must;

int Below(int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); }

doc::Value Pool(const std::string& name, const doc::Value& roles, int count, int subnet) {
  doc::Value pool = Object({{"roles", roles}});
  for (int n = 1; n <= count; ++n) {
    pool.Member("hosts").Append(
        Object({{"name", fmt::format("{}-{}", name, n)}, {"address", fmt::format("10.0.{}.{}", subnet, n)}}));
  }
  return pool;
}

doc::Value FileOf(int control, int etcd, int workers, std::string_view provider = "ssh") {
  doc::Value pools;
  pools.Set("cp",
            Pool("cp", etcd > 0 ? Array({"control-plane"}) : Array({"control-plane", "etcd"}), control, 1));
  if (etcd > 0) pools.Set("etcd", Pool("etcd", Array({"etcd"}), etcd, 2));
  if (workers > 0) pools.Set("worker", Pool("worker", Array({"worker"}), workers, 3));
  if (provider == "local") {
    for (const auto& [name, pool] : doc::Value::Map(pools.map())) {
      pools.Set(name, Object({{"roles", pool["roles"]}, {"count", pool["hosts"].list().size()}}));
    }
  }
  return Object({{"apiVersion", "slipway/v1"},
                 {"name", "test"},
                 {"machines", Object({{"provider", provider}})},
                 {"pools", pools}});
}

doc::Value AnyFile() {
  const int etcd = Below(2) * (1 + 2 * Below(2));
  const int control = etcd > 0 ? 1 + Below(3) : 1 + 2 * Below(3);
  return FileOf(control, etcd, Below(4));
}

model::Desired Desire(const std::string& text, const model::Observed& observed = {}) {
  const spec::LoadResult loaded = spec::LoadText(text);
  if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
  const auto running = observed.record ? std::optional(observed.record->catalog) : std::nullopt;
  auto layout =
      Must(render::Resolve(*loaded.spec, observed, render::ChooseVersions(*loaded.spec, running, {})));
  model::Desired desired = render::Render(*loaded.spec, layout);
  layout.route = FindRoute(desired, observed, {});
  return layout.route.empty() ? desired : render::Render(*loaded.spec, layout);
}

void DegradeComponent(model::ComponentReport& report) {
  const bool serves = report.current.service.has_value();
  if (Below(3) == 0) report.drift.push_back({"a file has other content", serves});
  if (Below(3) == 0) report.settled = false;
  if (serves && Below(3) == 0) report.restart_owed = true;
  if (serves && Below(3) == 0) {
    report.running = Below(2) == 0;
    report.problem = "it does not answer";
  }
}

void Degrade(model::Observed& observed) {
  const auto any_of = [](auto& map) { return std::next(map.begin(), Below(static_cast<int>(map.size()))); };
  auto& [name, host] = *any_of(observed.hosts);
  model::HostReport& report = host.report;
  const int fault = Below(14);
  if (fault == 0) host = {.problem = "no route to host"};
  if (fault == 1) report = {.facts = report.facts};
  if (fault == 2) report.leaves.clear();
  if (fault == 3) report.artifacts.clear();
  if (fault == 4) report.etcd_data.reset();
  if (fault == 5) report.permit = {.host = name, .component = "etcd", .taken_by = "alice"};
  if (fault == 6) observed.etcd.reset();
  if (fault == 7) observed.kubernetes.reset();
  if (fault == 8 && !report.components.empty()) report.components.erase(any_of(report.components));
  if (fault > 8 && !report.components.empty()) DegradeComponent(any_of(report.components)->second);
}

void AssertWellFormed(const model::Plan& plan) {
  std::set<std::string> earlier;
  for (const model::Step& step : plan.steps) {
    RC_LOG() << step.id << " after " << Join(step.after, " ") << "\n";
    RC_ASSERT(!step.reason.empty());
    RC_ASSERT(plan.forbidden() == (step.action == model::Action::kRefuse));
    RC_ASSERT(!plan.unreachable.contains(step.host.value_or("")));
    for (const std::string& id : step.after) RC_ASSERT(earlier.contains(id));
    RC_ASSERT(earlier.insert(step.id).second);
  }
}

TEST(Planner, AnAppliedWorldGivesAnEmptyPlan) {
  EXPECT_TRUE(rc::check([] {
    const model::Desired desired = Desire(doc::ToYaml(AnyFile()));
    RC_ASSERT(MakePlan(desired, AsIfApplied(desired, Below(2) == 0)).steps.empty());
  }));
}

TEST(Planner, StepsHaveUniqueIdsAndReasonsAndWaitOnlyForEarlierSteps) {
  EXPECT_TRUE(rc::check([] {
    doc::Value file = AnyFile();
    model::Observed observed = AsIfApplied(Desire(doc::ToYaml(file)), false);
    if (Below(2) == 0)
      doc::Merge(file,
                 *doc::ParseYaml("{etcd: {quotaBackendBytes: 4Gi}, network: {nodePorts: 31000-32767}}"));
    const model::Desired desired = Desire(doc::ToYaml(file), observed);
    for (int round = 0; round < 6; ++round) {
      Degrade(observed);
      AssertWellFormed(MakePlan(desired, observed));
    }
  }));
}

// Whether `id` cannot start before `earlier` has succeeded.
bool WaitsFor(const model::Plan& plan, const std::string& id, const std::string& earlier) {
  std::set<std::string> after{earlier};
  for (const model::Step& step : plan.steps) {
    if (std::ranges::any_of(step.after, [&](const std::string& one) { return after.contains(one); }))
      after.insert(step.id);
  }
  return id != earlier && after.contains(id);
}

model::Plan PlanEdit(doc::Value file, std::string_view edit,
                     const std::function<void(model::Observed&)>& upset = {}) {
  model::Observed observed = AsIfApplied(Desire(doc::ToYaml(file)), false);
  if (upset) upset(observed);
  doc::Merge(file, Must(doc::ParseYaml(edit)));
  return MakePlan(Desire(doc::ToYaml(file), observed), observed);
}

TEST(Planner, EachPoolHasOneHostTryAChangeFirst) {
  doc::Value file = FileOf(1, 0, 40);
  file.Member("pools").Set("a", Pool("a", Array({"worker"}), 1, 4));
  const model::Plan plan =
      PlanEdit(file, "pools: {a: {kubelet: {maxPods: 50}}, worker: {kubelet: {maxPods: 60}}}");
  for (int n = 2; n <= 40; ++n) {
    EXPECT_TRUE(WaitsFor(plan, fmt::format("worker-{}/restart/kubelet", n), "worker-1/await-node/kubelet"))
        << n;
  }
  EXPECT_FALSE(WaitsFor(plan, "worker-11/restart/kubelet", "worker-10/restart/kubelet"));
}

TEST(Planner, AChangeGoesNoFurtherWhileAHostThatHasItIsNotReady) {
  doc::Value edited = FileOf(1, 0, 2);
  doc::Merge(edited, Must(doc::ParseYaml("pools: {worker: {kubelet: {maxPods: 60}}}")));
  const model::Observed changed = AsIfApplied(Desire(doc::ToYaml(edited)), false);
  const model::Plan plan = PlanEdit(FileOf(1, 0, 2), doc::ToYaml(edited), [&](model::Observed& observed) {
    observed.hosts.at("worker-1") = changed.hosts.at("worker-1");
    observed.kubernetes->nodes.at("worker-1").Erase("status");
  });
  EXPECT_TRUE(WaitsFor(plan, "worker-2/restart/kubelet", "worker-1/await-node"));
}

TEST(Planner, WhatAPodNeedsToBePulledComesBeforeIt) {
  constexpr std::string_view kEdit = "{etcd: {runAs: pod}, proxy: {https: 'http://proxy.example'}}";
  EXPECT_TRUE(WaitsFor(PlanEdit(FileOf(3, 0, 0), kEdit), "cp-1/restart/etcd", "cp-1/restart/containerd"));
  const model::Plan repair = PlanEdit(FileOf(3, 0, 0), kEdit, [](model::Observed& observed) {
    observed.hosts.at("cp-2").report.components.at("etcd").problem = "it does not answer";
  });
  EXPECT_TRUE(WaitsFor(repair, "cp-2/restart/etcd", "cp-2/restart/containerd"));
}

TEST(Planner, EveryControllerIsUpgradedBeforeAnyNodeIsTouched) {
  doc::Value file = FileOf(3, 0, 0);
  file.Member("kubernetes").Set("version", "1.33.4");
  const model::Plan plan = PlanEdit(file, "kubernetes: {version: 1.34.3}");
  for (const std::string host : {"cp-1", "cp-2", "cp-3"}) {
    for (const std::string part : {"kube-controller-manager", "kube-scheduler"})
      EXPECT_TRUE(WaitsFor(plan, host + "/cordon", "cp-3/restart/" + part)) << host << " " << part;
  }
}

TEST(Planner, AnUpgradeNeverWantsThePermitForTwoHostsAtOnce) {
  EXPECT_TRUE(rc::check([] {
    doc::Value file = AnyFile();
    file.Member("kubernetes").Set("version", fmt::format("1.{}.1", 32 + Below(3)));
    const model::Plan plan = PlanEdit(file, "kubernetes: {version: 1.34.3}", Degrade);
    AssertWellFormed(plan);
    std::vector<const model::Step*> permitted;
    for (const model::Step& step : plan.steps) {
      if (!Contains(step.preconditions, model::Precondition::kPermit)) continue;
      for (const model::Step* earlier : permitted)
        RC_ASSERT(earlier->host == step.host || WaitsFor(plan, step.id, earlier->id));
      permitted.push_back(&step);
    }
  }));
}

TEST(Planner, ARebuiltServerCannotLeaveForAnotherEtcd) {
  doc::Value file = FileOf(3, 0, 0);
  doc::Merge(file, Must(doc::ParseYaml("{pools: {cp: {roles: control-plane}}, etcd: {external: {endpoints: "
                                       "'https://a:1', ca: {env: CA}}}}")));
  const model::Plan plan = PlanEdit(file, "etcd: {external: {endpoints: 'https://b:1'}}",
                                    [](model::Observed& observed) { AssumeEmptied("cp-2", observed); });
  ASSERT_TRUE(plan.forbidden());
  EXPECT_TRUE(plan.steps.at(0).reason.starts_with("none of its etcd endpoints would stay"))
      << plan.steps.at(0).reason;
}

TEST(Planner, TheOrderOfPoolsAndHostsIsIrrelevant) {
  EXPECT_TRUE(rc::check([] {
    doc::Value file = AnyFile();
    const auto plan_of = [](const std::string& text) {
      const model::Desired desired = Desire(text);
      model::Observed observed;
      AssumeNewHostsAreEmpty(desired, observed);
      const model::Plan plan = MakePlan(desired, observed);
      AssertWellFormed(plan);
      RC_ASSERT(!plan.forbidden());
      return doc::ToJson(plan.ToValue()) + doc::ToJson(doc::Encode(plan.record.hosts));
    };
    const std::string ordered = doc::ToYaml(file);
    std::string pools;
    for (auto [name, pool] : file["pools"].map()) {
      doc::Value::List hosts = pool["hosts"].list();
      std::rotate(hosts.begin(), hosts.begin() + Below(static_cast<int>(hosts.size())), hosts.end());
      pool.Set("hosts", hosts);
      pools.insert(0, fmt::format("  {}: {}\n", name, doc::ToJson(pool)));
    }
    file.Erase("pools");
    RC_ASSERT(plan_of("pools:\n" + pools + doc::ToYaml(file)) == plan_of(ordered));
  }));
}

}  // namespace
}  // namespace slipway::plan
