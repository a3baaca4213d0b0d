#include "apply/addon_objects.h"

#include "doc/yaml.h"
#include "support/testing.h"

namespace slipway::apply {
namespace {

doc::Value Yaml(std::string_view text) { return testing::Must(doc::ParseYaml(text)); }

TEST(RolloutProblem, IsEmptyOnlyOnceEveryPodIsNewAndAvailable) {
  for (const auto& [workload, problem] : std::initializer_list<std::pair<const char*, const char*>>{
           {"{kind: Deployment, metadata: {generation: 2}, status: {observedGeneration: 1}}",
            "its controller has not seen the change"},
           {"{kind: Deployment, spec: {replicas: 2}, status: {updatedReplicas: 1, availableReplicas: 2}}",
            "1 of 2 pods are up to date"},
           {"{kind: Deployment, spec: {replicas: 1}, status: {replicas: 2, updatedReplicas: 1, "
            "availableReplicas: 1}}",
            "its new pods are not all available"},
           {"{kind: Deployment, spec: {replicas: 0}}", ""},
           {"{kind: DaemonSet, status: {desiredNumberScheduled: 3, updatedNumberScheduled: 3, "
            "numberAvailable: 2}}",
            "2 of 3 pods are available"},
           {"{kind: StatefulSet, spec: {replicas: 1, updateStrategy: {type: OnDelete}}, status: "
            "{availableReplicas: 1}}",
            ""},
       }) {
    EXPECT_EQ(RolloutProblem(Yaml(workload)), problem) << workload;
  }
}

TEST(WithoutVersion, KeepsTheGroupAndTheName) {
  EXPECT_EQ(WithoutVersion("/apis/a.test/v1beta1/things/v1"), WithoutVersion("/apis/a.test/v1/things/v1"));
  EXPECT_NE(WithoutVersion("/apis/a.test/v1/things/x"), WithoutVersion("/apis/b.test/v1/things/x"));
  EXPECT_NE(WithoutVersion("/api/v1/namespaces/a"), WithoutVersion("/api/v1/nodes/a"));
}

TEST(Secrets, AreBoundAsTextAndHiddenInEachForm) {
  const model::Addon addon{.secrets = {{"<given/a>", "it's: \"so\"\nsecond line"}}};
  EXPECT_EQ(WithSecrets(Yaml("{a: [<given/a>, 1]}"), addon),
            Yaml(R"({a: ["it's: \"so\"\nsecond line", 1]})"));
  EXPECT_EQ(WithoutSecrets("bad: second line, aXQnczogInNvIgpzZWNvbmQgbGluZQ==", addon),
            "bad: (hidden), (hidden)");
}

}  // namespace
}  // namespace slipway::apply
