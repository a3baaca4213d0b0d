// The service of projects on the hosts, and the order of its objects. What they then do is for the lab.
#include "sim/story.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;

constexpr const char* kProjects = "projects: {enabled: true, requests: {message: Ask us.}}";
constexpr const char* kSigner = "/etc/slipway/slipway-projects/services-signer.pem";
constexpr const char* kBundle = "/etc/slipway/slipway-projects/services-ca.crt";

const model::Step& StepFor(const Report& report, std::string_view end_of_target) {
  for (const model::Step& step : report.plan.steps) {
    if (step.target.value_or("").ends_with(end_of_target)) return step;
  }
  throw std::runtime_error(fmt::format("no step is for {}", end_of_target));
}

using Projects = ClusterStory;

TEST_F(Projects, NobodyMayMakeNamespacesWithoutThePolicyThatJudgesThem) {
  constexpr std::string_view kGrant = "clusterrolebindings/slipway-project-applicant";
  constexpr std::string_view kPolicy = "validatingadmissionpolicybindings/slipway-project-requests";
  const Report on = alice.Apply(file.With(kProjects));
  ASSERT_TRUE(Succeeds(on));
  EXPECT_THAT(StepFor(on, kGrant).after, Contains(StepFor(on, kPolicy).id));
  EXPECT_THAT(on.stopped, IsEmpty());
  EXPECT_TRUE(IsWhole(world, file.With(kProjects)));

  const Report off = alice.Apply(file);
  ASSERT_TRUE(Succeeds(off));
  EXPECT_THAT(StepFor(off, kPolicy).after, Contains(StepFor(off, kGrant).id));
  EXPECT_FALSE(world["cp-1"].disk.Has(kSigner));
  EXPECT_TRUE(IsWhole(world, file));
}

TEST_F(Projects, ANewServiceCaReachesEveryControllerWithNoRestart) {
  const spec::Spec spec = file.With(kProjects);
  ASSERT_TRUE(Succeeds(alice.Apply(spec)));
  const std::string old_bundle = world["cp-1"].disk.Text(kBundle);
  const Report report = alice.Rotate(spec, "ca services");
  ASSERT_TRUE(Succeeds(report));
  EXPECT_THAT(report.stopped, IsEmpty());
  for (const char* host : {"cp-1", "cp-2", "cp-3"}) {
    const std::string signer = world[host].disk.Text(kSigner);
    const crypto::Certificate ca = testing::Must(crypto::Certificate::FromPem(signer));
    EXPECT_TRUE(ca.Matches(testing::Must(crypto::PrivateKey::FromPem(signer))));
    EXPECT_EQ(world[host].disk.Text(kBundle), ca.ToPem());
    EXPECT_NE(world[host].disk.Text(kBundle), old_bundle);
  }
  EXPECT_FALSE(world["worker-1"].disk.Has(kSigner));
  EXPECT_TRUE(IsWhole(world, spec));
}

}  // namespace
}  // namespace slipway::sim
