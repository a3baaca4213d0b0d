#include "observe/bundled.h"

#include <gmock/gmock.h>

#include "crypto/digest.h"
#include "doc/json.h"
#include "model/pulled_image.h"
#include "observe/desire.h"
#include "plan/plan.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::observe {
namespace {

using model::Artifact;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using ::testing::UnorderedElementsAre;

Artifact WithDigest(Artifact artifact) {
  artifact.sha256 = crypto::Sha256(artifact.component + artifact.version + artifact.arch + artifact.name);
  return artifact;
}

// Upstream has every program, and a bundle only what it lists.
class Source final : public clients::ArtifactSource {
 public:
  Source(std::vector<Artifact> index, bool is_bundle) : index_(std::move(index)), is_bundle_(is_bundle) {}
  Result<std::vector<Artifact>> Index(const Context& /*context*/) override { return index_; }
  Result<Version> NewestKubernetes(const Context& /*context*/) override { return NotFound("none"); }
  Result<Artifact> Describe(const Artifact& wanted, const Context& /*context*/) override {
    if (is_bundle_ && std::ranges::count(index_, WithDigest(wanted)) == 0)
      return NotFound("no {}", wanted.name);
    return WithDigest(wanted);
  }
  Result<std::string> Fetch(const Artifact& /*artifact*/, const Context& /*context*/) override {
    return NotFound("none");
  }
  bool IsBundle() const override { return is_bundle_; }

 private:
  std::vector<Artifact> index_;
  bool is_bundle_;
};

spec::Spec File(const std::string& more = "", const std::string& version = "1.34.3", int workers = 1) {
  const spec::LoadResult loaded = spec::LoadText(fmt::format(R"(
apiVersion: slipway/v1
name: site
kubernetes: {{version: {}}}
apiServer: {{runAs: pod}}
pools:
  control: {{roles: [control-plane, etcd], count: 1}}
  held: {{roles: [worker], count: {}, kubernetes: {{version: 1.33.4}}}}
{})",
                                                             version, workers, more));
  if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
  return *loaded.spec;
}

std::vector<Artifact> Pack(const spec::Spec& spec, const std::set<std::string>& arches = {"amd64"},
                           const std::vector<Artifact>& index = {}) {
  Source upstream(index, false);
  std::vector<Artifact> all = Must(ArtifactsToBundle(spec, arches, {}, upstream, Context()));
  for (Artifact& artifact : all) artifact = WithDigest(artifact);
  return all;
}

Result<model::Desired> DesireFrom(const std::vector<Artifact>& index, const spec::Spec& spec,
                                  const model::Observed& observed = {}) {
  Source bundle(index, true);
  return Desire(spec, observed, bundle, Context());
}

std::vector<std::string> Images(const std::vector<Artifact>& artifacts) {
  std::vector<std::string> images;
  for (const Artifact& artifact : artifacts) {
    if (!artifact.image.empty()) images.push_back(artifact.image.substr(artifact.image.rfind('/') + 1));
  }
  return images;
}

TEST(Bundled, HoldsWhatEveryPoolRunsOnEveryArchitecture) {
  EXPECT_THAT(Images(Pack(File())), UnorderedElementsAre("pause:3.10.1", "pause:3.10", "coredns:v1.12.1",
                                                         "kube-apiserver:v1.34.3"));
  const std::vector<Artifact> both = Pack(File(), {"amd64", "arm64"});
  EXPECT_EQ(both.size(), 2 * Pack(File()).size());
  EXPECT_EQ(std::ranges::count(both, "kubelet", &Artifact::name), 4);
  EXPECT_EQ(std::ranges::count(both, "slipway", &Artifact::name), 2);
}

TEST(Bundled, PullsOnlyWhatTheSourceLacks) {
  const Artifact pause{"pause", "1.0.0", "amd64", "image.tar", "", 1, "r.test/pause:1.0.0"};
  const auto packed = Pack(File("artifacts: {images: {coredns: 'dns:2'}}"), {"amd64"}, {WithDigest(pause)});
  EXPECT_THAT(Images(packed), UnorderedElementsAre("pause:1.0.0", "dns:2", "kube-apiserver:v1.34.3"));
  EXPECT_EQ(std::ranges::count_if(packed, model::IsPulled), 2);
  EXPECT_OK(DesireFrom(packed, File("artifacts: {images: {coredns: 'docker.io/library/dns:2'}}")));
}

TEST(Bundled, GivesHostsTheirImagesAndLeavesNothingForALaterPlan) {
  const model::Desired desired = Must(DesireFrom(Pack(File()), File()));
  EXPECT_THAT(Images(desired.hosts.at("held-1").Find(model::kContainerd)->images),
              UnorderedElementsAre("pause:3.10.1", "pause:3.10", "coredns:v1.12.1"));
  EXPECT_THAT(Images(desired.hosts.at("control-1").Find(model::kContainerd)->images),
              UnorderedElementsAre("pause:3.10.1", "pause:3.10", "kube-apiserver:v1.34.3"));
  const model::Observed observed = plan::AsIfApplied(desired, true);
  Source upstream({}, false);
  EXPECT_EQ(plan::MakePlan(Must(Desire(File(), observed, upstream, Context())), observed).steps.size(), 0);
}

TEST(Bundled, LoadsTheNewImageBeforeAnUpgradeRestartsItsPod) {
  const model::Observed observed = plan::AsIfApplied(Must(DesireFrom(Pack(File()), File())), true);
  const spec::Spec newer = File("", "1.34.4");
  const model::Desired desired = Must(DesireFrom(Pack(newer), newer, observed));
  EXPECT_THAT(
      Images(desired.catalog.artifacts),
      UnorderedElementsAre("pause:3.10.1", "pause:3.10", "coredns:v1.12.1", "kube-apiserver:v1.34.4"));
  const model::Plan plan = plan::MakePlan(desired, observed);
  const auto step_of = [&](std::string_view target) {
    for (const model::Step& step : plan.steps) {
      if (step.host == "control-1" && step.target == target) return step;
    }
    throw std::runtime_error(doc::ToPrettyJson(plan.ToValue()));
  };
  std::set<std::string> before{step_of(model::kApiServer).id};
  for (size_t known = 0; std::exchange(known, before.size()) != before.size();) {
    for (const model::Step& step : plan.steps) {
      if (before.contains(step.id)) before.insert(step.after.begin(), step.after.end());
    }
  }
  EXPECT_THAT(before, ::testing::Contains(step_of(model::kContainerd).id));
}

TEST(Bundled, WarnsOfAPolicyThatIgnoresIt) {
  const spec::Spec spec = File("artifacts: {imagePullPolicy: Always}");
  EXPECT_THAT(Must(DesireFrom(Pack(spec), spec)).warnings,
              ::testing::Contains(HasSubstr("in spite of the bundle")));
}

TEST(Bundled, IsRefusedForWhatItLacks) {
  std::vector<Artifact> packed = Pack(File());
  EXPECT_THAT(MessageOf(DesireFrom(packed, File("etcd: {runAs: pod}"))),
              HasSubstr("/etcd:3.6.14-0 for amd64"));

  // The cluster's own build, which a new host needs and an old one has.
  model::Observed observed = plan::AsIfApplied(Must(DesireFrom(packed, File())), true);
  std::erase_if(packed, [](const Artifact& artifact) { return artifact.name == "runc"; });
  EXPECT_OK(DesireFrom(packed, File(), observed));
  observed.hosts["held-2"].presence = model::Presence::kAbsent;
  EXPECT_THAT(MessageOf(DesireFrom(packed, File("", "1.34.3", 2), observed)),
              HasSubstr("runc of runc 1.4.3 for amd64, as the cluster has it"));
}

}  // namespace
}  // namespace slipway::observe
