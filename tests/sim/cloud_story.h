// What the stories of a cluster on Hetzner Cloud share.
#pragma once

#include "doc/yaml.h"
#include "sim/cloud.h"
#include "sim/story.h"

namespace slipway::sim {

inline constexpr std::string_view kCloudFile = R"(
apiVersion: slipway/v1
name: cloud
id: k3v9x2m7q4w8
machines:
  provider: hetzner
  hetzner:
    sshKeys: [mykey]
    apiLoadBalancers: [{name: nbg, location: nbg1}]
    ingressLoadBalancers: [{name: web, location: nbg1}]
pools:
  control: {roles: [control-plane, etcd], count: 3, type: cpx22, locations: [nbg1, fsn1, hel1]}
  workers: {roles: [worker], count: 2, type: cpx32, locations: [nbg1, fsn1]}
network: {pods: 10.10.0.0/15, services: 10.9.0.0/16}
)";

// That file with these merged into it, as YAML.
inline spec::Spec CloudFile(const Strings& edits = {}) {
  doc::Value file = testing::Must(doc::ParseYaml(kCloudFile));
  for (const std::string& edit : edits) doc::Merge(file, testing::Must(doc::ParseYaml(edit)));
  return SpecOf(doc::ToYaml(file));
}
inline std::string Hetzner(const std::string& settings) { return "machines: {hetzner: {" + settings + "}}"; }

class CloudStory : public Story {
 protected:
  void TearDown() override {
    Story::TearDown();
    EXPECT_THAT(cloud.api().violations(), IsEmpty());
  }

  // Also expects that nothing is left to plan, and lets the cluster settle.
  Report Reach(const spec::Spec& spec) {
    Report report = alice.Apply(spec);
    EXPECT_TRUE(Succeeds(report));
    world.Settle();
    EXPECT_TRUE(IsWhole(world, spec));
    return report;
  }

  // Expects apply to refuse with no change to the project either.
  std::string Refusal(const spec::Spec& spec) {
    const doc::Value before = cloud.api().State();
    std::string errors = RefusalOf(spec);
    EXPECT_TRUE(cloud.api().State() == before) << "a refused apply changed the project";
    return errors;
  }

  doc::Value::List All(const std::string& kind) { return cloud.api().State()[kind].list(); }
  // Null if there is none.
  doc::Value Named(const std::string& kind, const std::string& name) {
    for (const doc::Value& item : All(kind)) {
      if (item["labels"]["slipway.dev/name"].text() == name) return item;
    }
    return {};
  }
  doc::Value Server(const std::string& host) { return Named("servers", host); }
  doc::Value Node(const std::string& host) { return EtcdOf(world).objects.at("/api/v1/nodes/" + host); }
  static std::string PathOf(const std::string& kind, const doc::Value& item) {
    return fmt::format("/{}/{}", kind, item["id"].integer());
  }

  doc::Value Console(const std::string& method, const std::string& path, const std::string& yaml = "") {
    return cloud.api().Console(method, path,
                               yaml.empty() ? doc::Value() : testing::Must(doc::ParseYaml(yaml)));
  }
  // One that carries no label of ours.
  doc::Value AddStranger(const std::string& name) {
    return Console("POST", "/servers",
                   "{name: " + name + ", server_type: cpx22, image: debian-13, location: nbg1}")["server"];
  }

  World second, third;  // For other clusters in the project.
  Cloud cloud{{&world, &second, &third}};
};

}  // namespace slipway::sim
