#include "plan/only.h"

#include <gtest/gtest.h>

#include <random>

#include "base/text.h"
#include "support/testing.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;
using testing::MessageOf;
using testing::Must;
using Ids = std::vector<std::string>;
using Names = std::set<std::string>;

Ids IdsOf(const std::vector<Step>& steps) {
  Ids ids;
  ids.reserve(steps.size());
  for (const Step& step : steps) ids.push_back(step.id);
  return ids;
}

// For each step, all that come before it. Throws if a step is after one that is missing or later.
std::map<std::string, Names> Ancestors(const model::Plan& plan) {
  std::map<std::string, Names> ancestors;
  for (const Step& step : plan.steps) {
    Names all(step.after.begin(), step.after.end());
    for (const std::string& id : step.after) all.insert(ancestors.at(id).begin(), ancestors.at(id).end());
    ancestors[step.id] = all;
  }
  return ancestors;
}

class OnlyTest : public ::testing::Test {
 protected:
  OnlyTest() {
    for (const char* name : {"c1", "c2"}) Host(name, "control", {"kube-apiserver", "kubelet"});
    for (const char* name : {"w1", "w2", "w3"}) Host(name, "workers", {"kubelet"});
    Host("e1", "etcd", {"etcd"});
    plan_.record.hosts["old"].host.pool = "leaving";
  }
  void Host(const std::string& name, const std::string& pool, const Ids& components) {
    desired_.hosts[name].host.pool = pool;
    for (const std::string& component : components)
      desired_.hosts[name].components.push_back({.name = component});
  }
  std::string Add(Action action, const std::string& host, std::string_view target, Impact impact, Ids after) {
    Step step{.action = action, .host = host, .impact = impact, .after = std::move(after)};
    if (!target.empty()) step.target = target;
    step.after.push_back(record_);
    return plan_.Add(step);
  }
  std::string Restart(const std::string& host, std::string_view target, Ids after = {}) {
    return Add(Action::kRestart, host, target, Impact::kRestart, std::move(after));
  }
  std::string Roll(const std::string& host, Ids after = {}) {
    return Add(Action::kAwaitNode, host, "kubelet", Impact::kNone,
               {Restart(host, "kubelet", std::move(after))});
  }
  model::Plan Part(const Ids& names) const { return Only(plan_, Must(Select(names, desired_, plan_))); }

  model::Desired desired_;
  model::Plan plan_;
  const std::string record_ = plan_.Add({.action = Action::kWriteRecord});
};

TEST_F(OnlyTest, NamesOfOneKindAddUpAndKindsIntersect) {
  Add(Action::kUninstall, "w1", "node-exporter", Impact::kLive, {});
  const auto hosts = [&](const Ids& names) { return Must(Select(names, desired_, plan_)).hosts; };
  EXPECT_EQ(hosts({"control", "w1"}), (Names{"c1", "c2", "w1"}));
  EXPECT_EQ(hosts({"component/etcd", "kube-apiserver"}), (Names{"c1", "c2", "e1"}));
  EXPECT_EQ(hosts({"c1", "workers", "kube-apiserver"}), Names{"c1"});
  EXPECT_EQ(hosts({"leaving"}), Names{"old"});
  EXPECT_EQ(hosts({"node-exporter"}), Names{"w1"});
}

TEST_F(OnlyTest, RefusesNamesThatAreUnknownOrAmbiguous) {
  const auto error = [&](const std::string& name) { return MessageOf(Select({name}, desired_, plan_)); };
  EXPECT_EQ(error("etcd"), "'etcd' is ambiguous\nhint: write pool/etcd or component/etcd");
  EXPECT_EQ(error("kublet"), "no host, pool or component is named 'kublet'\nhint: did you mean 'kubelet'?");
  EXPECT_EQ(error("pool/worker"), "no pool is named 'worker'\nhint: did you mean 'pool/workers'?");
  EXPECT_EQ(error("host/kubelet"), "no host is named 'kubelet'");
  EXPECT_EQ(error(""), "no host, pool or component is named ''");
  EXPECT_TRUE(error("node/w1").starts_with("'node/' is no kind of name"));
  Host("solo", "solo", {});
  EXPECT_OK(Select({"solo"}, desired_, plan_));
}

TEST_F(OnlyTest, ReconnectsARolloutThroughWhatIsDeferred) {
  const std::string others = Add(Action::kSendArtifacts, "w2", "", Impact::kLive, {});
  Roll("w3", {Roll("w2", {Roll("w1"), others})});
  const model::Plan part = Part({"w1", "w3"});
  EXPECT_EQ(IdsOf(part.deferred), (Ids{others, "w2/restart/kubelet", "w2/await-node/kubelet"}));
  EXPECT_TRUE(Ancestors(part).at("w3/restart/kubelet").contains("w1/await-node/kubelet"));
}

TEST_F(OnlyTest, OneKeptHostStillTriesAChangeFirst) {
  const std::string first = Roll("w1");
  Roll("w2", {first});
  Roll("w3", {first});
  EXPECT_TRUE(Ancestors(Part({"w2", "w3"})).at("w3/restart/kubelet").contains("w2/await-node/kubelet"));
  EXPECT_FALSE(Ancestors(Part({"workers"})).at("w3/restart/kubelet").contains("w2/await-node/kubelet"));
}

TEST_F(OnlyTest, AComponentTakesCertificatesOnlyIfItNeedsThem) {
  const std::string needed = Add(Action::kIssueCertificates, "c1", "", Impact::kLive, {});
  Add(Action::kIssueCertificates, "c2", "", Impact::kLive, {});
  const std::string restart = Restart("c1", "kube-apiserver", {needed});
  EXPECT_EQ(IdsOf(Part({"kube-apiserver"}).steps), (Ids{record_, needed, restart}));
}

TEST_F(OnlyTest, WaitingNeedsNoRecord) {
  const std::string wait = Add(Action::kAwait, "w1", "kubelet", Impact::kNone, {});
  Roll("w2");
  EXPECT_EQ(IdsOf(Part({"w1"}).steps), Ids{wait});
  EXPECT_TRUE(Part({"w3"}).steps.empty());
}

TEST_F(OnlyTest, DefersWhatNeedsADeferredRemovalOrApiRestart) {
  const std::string restarts = Restart("c2", "kube-apiserver", {Restart("c1", "kube-apiserver")});
  Add(Action::kUpdate, "w1", model::kApiProxy, Impact::kLive, {restarts});
  const std::string drain = Add(Action::kDrain, "old", "", Impact::kDrain, {});
  const std::string leave = Add(Action::kLeaveEtcd, "old", "", Impact::kDelete, {drain, restarts});
  Add(Action::kForget, "old", "", Impact::kLive, {leave});
  EXPECT_EQ(IdsOf(Part({"old", "w1", "c2"}).steps), (Ids{record_, restarts, drain}));
  EXPECT_TRUE(Part({"old", "w1", "control"}).deferred.empty());
  EXPECT_FALSE(Contains(IdsOf(Part({"component/etcd", "kube-apiserver"}).steps), leave));
}

TEST_F(OnlyTest, DefersWhatUsesAServiceWhoseRepairIsDeferred) {
  Add(Action::kStart, "w1", "kubelet", Impact::kLive, {Restart("w1", "containerd")});
  EXPECT_TRUE(Part({"kubelet"}).steps.empty());
  EXPECT_TRUE(Part({"w1"}).deferred.empty());
}

TEST_F(OnlyTest, VotersComeAndGoOnlyInTheirOrder) {
  const std::string leave = Add(Action::kLeaveEtcd, "old", "", Impact::kDelete, {});
  Add(Action::kJoinEtcd, "e1", "", Impact::kLive, {leave});
  Add(Action::kRetire, "c2", "", Impact::kDelete,
      {Add(Action::kRetire, "old", "", Impact::kDelete, {leave})});
  EXPECT_TRUE(Part({"e1", "c2"}).steps.empty());
  EXPECT_TRUE(Part({"e1", "c2", "old"}).deferred.empty());
}

TEST_F(OnlyTest, LeavesAForbiddenPlanAlone) {
  Add(Action::kRefuse, "w2", "", Impact::kForbidden, {});
  EXPECT_EQ(Part({"w1"}).ToValue(), plan_.ToValue());
}

model::Plan AnyPlan(std::mt19937& random) {
  using enum Action;
  const std::vector<std::pair<Action, Impact>> kinds{
      {kRestart, Impact::kRestart}, {kRestart, Impact::kRestart},  {kAwaitNode, Impact::kNone},
      {kUpdate, Impact::kLive},     {kInstall, Impact::kLive},     {kDrain, Impact::kDrain},
      {kRetire, Impact::kLive},     {kLeaveEtcd, Impact::kDelete}, {kAwait, Impact::kNone}};
  const std::array targets{model::kApiServer, model::kApiProxy, model::kKubelet};
  model::Plan plan;
  const std::string record = plan.Add({.action = kWriteRecord});
  for (size_t n = random() % 30; n > 0; --n) {
    const auto [action, impact] = kinds[random() % kinds.size()];
    Step step{.action = action,
              .host = fmt::format("h{}", random() % 4),
              .target = std::string(targets.at(random() % targets.size())),
              .impact = impact,
              .id = fmt::format("step-{}", n),
              .after = {record}};
    for (size_t k = random() % 3; k > 0; --k)
      step.after.push_back(plan.steps[random() % plan.steps.size()].id);
    plan.steps.push_back(step);
  }
  return plan;
}

TEST(OnlyProperty, GivesAGraphThatKeepsItsOrderAndDisruptsOnlyWhatIsSelected) {
  for (unsigned seed = 1; seed <= 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const model::Plan plan = AnyPlan(random);
    Selection selection;
    for (size_t n = 1 + random() % 5; n > 0; --n) selection.hosts.insert(fmt::format("h{}", random() % 4));
    if (random() % 3 == 0) selection.components = {"kubelet", std::string(model::kApiProxy)};
    const model::Plan part = Only(plan, selection);

    Ids all = IdsOf(part.deferred);
    for (const Step& step : part.steps) all.push_back(step.id);
    ASSERT_TRUE(std::ranges::is_permutation(all, IdsOf(plan.steps)));
    const auto before = Ancestors(plan);
    const auto after = Ancestors(part);
    ASSERT_EQ(after.contains(plan.steps[0].id), part.impact() != Impact::kNone);
    for (const Step& step : part.steps) {
      for (const std::string& id : before.at(step.id))
        ASSERT_TRUE(!after.contains(id) || after.at(step.id).contains(id)) << step.id << " after " << id;
      for (const Step& left : part.deferred) {
        if (left.action != Action::kDrain || left.host != step.host) continue;
        ASSERT_FALSE(before.at(step.id).contains(left.id));
      }
      if (step.impact < Impact::kRestart) continue;
      ASSERT_TRUE(selection.hosts.contains(*step.host));
      ASSERT_TRUE(selection.components.empty() || step.action == Action::kLeaveEtcd ||
                  selection.components.contains(*step.target));
    }
    if (part.steps.size() > 1) {
      ASSERT_EQ(Only(plan, {{"h0", "h1", "h2", "h3"}}).impact(), plan.impact());
    }
  }
}

}  // namespace
}  // namespace slipway::plan
