// Add-ons, against a stand-in for Helm. The lab scenario `charts` runs the real one.
#include "base/files.h"
#include "model/helm.h"
#include "model/projects.h"
#include "sim/addon_story.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;

class Addons : public Story {
 protected:
  void SetUp() override { world = RunningCluster(file = SmallCluster()); }

  Report Apply(const std::string& addons) { return alice.Apply(file.With("addons: " + addons)); }
  Report Plan(const std::string& addons) { return alice.Plan(file.With("addons: " + addons)); }
  void Reach(const std::string& addons) {
    ASSERT_TRUE(Succeeds(Apply(addons)));
    ASSERT_TRUE(IsWhole(world, file.With("addons: " + addons)));
  }
  bool Has(const std::string& path) { return EtcdOf(world).objects.contains(path); }
  doc::Value& At(const std::string& path) { return EtcdOf(world).objects.at(path); }
  std::string Page() { return At(kPage)["data"]["text"].text(); }

  static model::Step StepFor(const Report& report, const std::string& addon) {
    const auto step = std::ranges::find(report.plan.steps, addon, &model::Step::target);
    if (step == report.plan.steps.end()) throw std::runtime_error("no step for it in:\n" + report.shown);
    return *step;
  }
  static Strings Order(const Report& report) {
    Strings order;
    for (const Request& request : report.requests) {
      if (request.step.find("-addon/") != std::string::npos && !slipway::Contains(order, request.step))
        order.push_back(request.step);
    }
    return order;
  }
  std::string SecretFile(const std::string& text) {
    EXPECT_OK(WriteFileAtomically(folder / "secret", text, 0600));
    return fmt::format("{{file: {}}}", (folder / "secret").string());
  }

  const testing::TempDir folder;
};

TEST_F(Addons, AChartIsInstalledChangedAndRemoved) {
  Reach(Web("one"));
  EXPECT_EQ(Page(), "one");
  const model::Step change = StepFor(Plan(Web("two")), "web");
  EXPECT_EQ(change.impact, Impact::kLive);
  EXPECT_EQ(change.reason, "addons.web.values changed");
  EXPECT_THAT(change.details, ElementsAre("change its values", R"(  - objects[0].data.text: "one")",
                                          R"(  + objects[0].data.text: "two")"));
  Reach(Web("two"));
  EXPECT_EQ(Page(), "two");

  EXPECT_THAT(StepFor(Plan("{}"), "web").details,
              AllOf(Contains("delete ConfigMap page"), Contains("keep PersistentVolumeClaim data")));
  Reach("{}");
  EXPECT_FALSE(Has(kPage) || Has(kGadget));
  EXPECT_TRUE(Has(kClaim) && Has(kGadgetCrd) && Has("/api/v1/namespaces/web"));
  EXPECT_FALSE(world["cp-1"].disk.Has(model::kHelmKubeconfig));

  EXPECT_EQ(Plan(kPurge).plan.impact(), Impact::kDelete);
  Reach(kPurge);
  EXPECT_FALSE(Has(kClaim) || Has(kGadgetCrd) || Has(kNote));
  EXPECT_TRUE(Has("/api/v1/namespaces/web"));
}

TEST_F(Addons, ComeWithANewCluster) {
  const ClusterFile whole = ClusterFile().With("addons: " + Web("one"));
  for (const unsigned seed : {0, 1, 2}) {
    world = EmptyHostsFor(whole);
    ASSERT_TRUE(Succeeds(Operator{.world = world, .order_seed = seed}.Apply(whole)));
    EXPECT_TRUE(IsWhole(world, whole));
    EXPECT_EQ(Page(), "one");
  }
}

TEST_F(Addons, ComeAfterWhatTheyNeedAndGoBeforeIt) {
  const std::string chain = "{a: {needs: c, manifests: '" + ConfigMap("a") + "'}, b: {manifests: '" +
                            ConfigMap("b") + "'}, c: {needs: b, manifests: '" + ConfigMap("c") + "'}}";
  alice.order_seed = 3;
  EXPECT_THAT(Order(Apply(chain)),
              ElementsAre("cluster/install-addon/b", "cluster/install-addon/c", "cluster/install-addon/a"));
  EXPECT_FALSE(world["cp-1"].disk.Has(model::kHelmKubeconfig));
  EXPECT_THAT(Order(Apply("{}")),
              ElementsAre("cluster/remove-addon/a", "cluster/remove-addon/c", "cluster/remove-addon/b"));
}

TEST_F(Addons, AFailedUpdateIsRolledBackAndTheNextApplyGoesOn) {
  Reach(Web("one"));
  EXPECT_THAT(Apply(Web("two", "broken: no pod starts")).errors, HasSubstr("no pod starts"));
  EXPECT_EQ(Page(), "one");
  EXPECT_THAT(StepFor(Plan(Web("one")), "web").reason, HasSubstr("an earlier change failed"));
  Reach(Web("one"));
}

TEST_F(Addons, AFailedInstallationIsMendedOrRemoved) {
  EXPECT_FALSE(Apply(Web("one", "broken: no pod starts")).ok());
  const World failed = world;
  EXPECT_THAT(StepFor(Plan(Web("one")), "web").reason, HasSubstr("its release is failed"));
  Reach(Web("one"));
  world = failed;
  Reach("{}");
  EXPECT_FALSE(Has(kPage));
}

TEST_F(Addons, DriftIsShownAndMended) {
  Reach(Web("one"));
  EtcdOf(world).objects.erase(kPage);
  At(kGadget).Member("metadata").Erase("managedFields");
  EXPECT_THAT(StepFor(Plan(Web("one")), "web").drift,
              ElementsAre("ConfigMap page has been deleted", "Gadget.slipway.test first has been edited"));
  Reach(Web("one"));
  EXPECT_EQ(Page(), "one");
}

TEST_F(Addons, SomeoneElsesReleaseIsTakenOverOnlyAsAReplacement) {
  Reach(Web("one"));
  At(kNote).Member("data").Set("note.json", "damaged");
  EXPECT_EQ(StepFor(Plan(Web("two")), "web").impact, Impact::kReplace);
  Reach(Web("two"));
}

TEST_F(Addons, ASecretReachesTheChartAndNothingElse) {
  const auto with = [&](const std::string& password, const std::string& values = "") {
    return Web("one", values,
               "secretValues: [{key: " + std::string(values.empty() ? "password" : "broken") +
                   ", value: " + SecretFile(password) + "}]");
  };
  Reach(with("first-password\n"));
  const Report changed = Apply(with("second-password\r\n"));
  EXPECT_EQ(StepFor(changed, "web").reason, "addons.web.secretValues changed");
  EXPECT_THAT(changed.shown + doc::ToJson(changed.plan.ToValue()) + doc::ToJson(At(kNote)),
              Not(HasSubstr("-password")));
  EXPECT_THAT(Apply(with("third-password", "a: b")).errors, HasSubstr("UPGRADE FAILED: (hidden)"));
}

TEST_F(Addons, ASecretInAManifestIsHiddenAndCompared) {
  const auto with = [&](const std::string& password) {
    return "{login: {manifests: [" +
           SecretFile("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: " + password +
                      "}}") +
           "]}}";
  };
  Reach(with("first-password"));
  const Report changed = Apply(with("second-password"));
  EXPECT_THAT(StepFor(changed, "login").details, Contains("change Secret login"));
  EXPECT_THAT(changed.shown + doc::ToJson(changed.plan.ToValue()), Not(HasSubstr("-password")));
  EXPECT_EQ(At("/api/v1/namespaces/default/secrets/login")["data"]["a"].text(), Base64("second-password"));
}

TEST_F(Addons, AnObjectThatLeavesIsDeletedUnlessAnotherAddonTakesIt) {
  Reach("{a: {manifests: ['" + ConfigMap("x") + "', '" + ConfigMap("z") + "']}}");
  At("/api/v1/namespaces/default/configmaps/x").Set("status", "the first");
  Reach("{b: {manifests: '" + ConfigMap("x") + "'}}");
  EXPECT_EQ(At("/api/v1/namespaces/default/configmaps/x")["status"].text(), "the first");
  EXPECT_FALSE(Has("/api/v1/namespaces/default/configmaps/z"));
  Reach("{b: {namespace: other, manifests: '" + ConfigMap("x") + "'}}");
  EXPECT_FALSE(Has("/api/v1/namespaces/default/configmaps/x"));
  EXPECT_TRUE(Has("/api/v1/namespaces/other/configmaps/x"));
}

TEST_F(Addons, AnObjectThatMovesSurvivesAnyLostReply) {
  const std::string path = "/api/v1/namespaces/default/configmaps/x";
  Reach("{a: {manifests: '" + ConfigMap("x") + "'}}");
  At(path).Set("status", "the first");
  const World before = world;
  const std::string moved = "{b: {manifests: '" + ConfigMap("x") + "'}}";
  const std::vector<Request> requests = Apply(moved).requests;
  ASSERT_GT(std::ranges::count(requests, "cluster/remove-addon/a", &Request::step), 0);
  for (size_t n = 0; n < requests.size(); ++n) {
    if (requests[n].step != "cluster/remove-addon/a") continue;
    world = before;
    Operator{.world = world, .fault = Fault{Fault::Kind::kLoseReply, n}}.Apply(file.With("addons: " + moved));
    Reach(moved);
    EXPECT_EQ(At(path)["status"].text(), "the first") << "at request " << n;
  }
}

TEST_F(Addons, SomeoneElsesCrdIsNeitherChangedNorPurged) {
  EtcdOf(world).objects[kGadgetCrd] = doc::Object({{"metadata", doc::Object({{"name", "theirs"}})}});
  Reach(Web("one"));
  Reach(kPurge);
  EXPECT_EQ(At(kGadgetCrd)["metadata"]["name"].text(), "theirs");
}

TEST_F(Addons, SomeoneElsesObjectIsNeverDeleted) {
  const std::string path = "/api/v1/namespaces/default/configmaps/x";
  EtcdOf(world).objects[path] = doc::Object({{"metadata", doc::Object({{"name", "x"}})}});
  Reach("{a: {manifests: '" + ConfigMap("x") + "'}}");
  EXPECT_FALSE(At(path)["data"].is_null());
  Reach("{}");
  EXPECT_TRUE(At(path)["data"].is_null());
}

TEST_F(Addons, AVolumeThatTheChartNoLongerMakesStaysUntilAPurge) {
  Reach(Web("one"));
  Reach("{web: {chart: web, repository: 'https://charts.test', version: 1.0.0}}");
  EXPECT_TRUE(Has(kClaim) && !Has(kPage));
  Reach(kPurge);
  EXPECT_FALSE(Has(kClaim));
}

TEST_F(Addons, AChartStaysOutOfSomeonesProject) {
  EtcdOf(world)
      .objects["/api/v1/namespaces/web"]
      .Member("metadata")
      .Member("annotations")
      .Set(model::kRequesterAnnotation, "dana");
  EXPECT_THAT(Apply(Web("one")).errors, HasSubstr("a project that dana requested"));
  EXPECT_FALSE(Has(kPage) || Has(kNote));
}

TEST_F(Addons, CannotGiveWhatSlipwayKeeps) {
  const std::string binding =
      "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "
      "slipway-admins}}";
  EXPECT_THAT(RefusalOf(file.With("addons: {a: {namespace: kube-system, manifests: ['" +
                                  ConfigMap("coredns") + "', '" + binding + "']}}")),
              AllOf(HasSubstr("Slipway itself and a give ConfigMap coredns"), HasSubstr("slipway-admins")));
}

TEST_F(Addons, AreRefusedWhereTheyCouldNotSettle) {
  EXPECT_THAT(RefusalOf(file.With("addons: {a: {manifests: '" + ConfigMap("x") + "'}, b: {manifests: '" +
                                  ConfigMap("x") + "'}}")),
              HasSubstr("both a and b give ConfigMap x"));
  Reach(Web("one"));
  EXPECT_THAT(RefusalOf(file.With("addons: " + Web("one", "", "namespace: other"))),
              HasSubstr("cannot move"));
  At(kNote).Member("data").Set("note.json", R"({"format": 2})");
  EXPECT_THAT(RefusalOf(file), HasSubstr("web was installed by a newer Slipway"));
}

TEST_F(Addons, AKindThatTheApiLacksIsNamed) {
  EXPECT_THAT(
      Apply("{a: {manifests: '{apiVersion: slipway.test/v1, kind: Gadget, metadata: {name: x}}'}}").errors,
      HasSubstr("the API has no kind Gadget in slipway.test/v1"));
  Reach("{}");
}

TEST_F(Addons, AnObserverSeesWhatTheFileChanges) {
  Reach(Web("one"));
  alice.observer = true;
  EXPECT_THAT(StepsOf(Plan(Web("one"))), IsEmpty());
  EXPECT_EQ(StepFor(Plan(Web("two")), "web").reason, "addons.web.values changed");
}

TEST_F(Addons, FollowTheControlPlaneAsItGrows) {
  Reach(Web("one"));
  file.control = 3;
  AddGivenHosts(world, file);
  Reach(Web("two"));
  ASSERT_TRUE(Succeeds(alice.Replace(file.With("addons: " + Web("two")), "cp-1")));
  Reach(Web("three"));
}

TEST_F(Addons, SurviveARotationOfEveryKey) {
  Reach(Web("one"));
  ASSERT_TRUE(Succeeds(alice.Rotate(file.With("addons: " + Web("one")), "all", true)));
  Reach(Web("two"));
}

}  // namespace
}  // namespace slipway::sim
