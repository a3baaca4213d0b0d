#include "spec/starter.h"

#include "base/text.h"
#include "doc/yaml.h"

namespace slipway::spec {
namespace {

constexpr std::string_view kLocalPools = R"(pools:
  control:
    roles: [control-plane, etcd]
    count: 3 # With 3, the cluster survives the loss of one. 1 is enough to try things out.
  workers:
    roles: [worker]
    count: 2
)";

constexpr std::string_view kSshPools =
    R"(  # Your ssh config, agent and known hosts apply. The login is root or may use sudo.
  # ssh:
  #   user: admin
pools:
  # Replace these addresses with your hosts'.
  control:
    roles: [control-plane, etcd]
    hosts:
      - {name: cp-1, address: 192.0.2.11}
      - {name: cp-2, address: 192.0.2.12}
      - {name: cp-3, address: 192.0.2.13}
  workers:
    roles: [worker]
    hosts:
      - {name: worker-1, address: 192.0.2.21}
      - {name: worker-2, address: 192.0.2.22}
)";

constexpr std::string_view kHetznerPools =
    R"(  hetzner: # The API token comes from HCLOUD_TOKEN.
    sshKeys: [mykey] # Replace this with the name of your key in the project.
    apiLoadBalancers:
      - {name: main, location: nbg1}
pools:
  control:
    roles: [control-plane, etcd]
    count: 3
    type: cpx22
    locations: [nbg1, fsn1, hel1]
  workers:
    roles: [worker]
    count: 2
    type: cpx32
    locations: [nbg1, fsn1]
network:
  pods: 10.10.0.0/15
  services: 10.9.0.0/16
)";

std::string_view PoolsFor(const std::string& provider) {
  if (provider == "hetzner") return kHetznerPools;
  return provider == "ssh" ? kSshPools : kLocalPools;
}

std::string Scalar(const std::string& text) { return std::string(Trim(doc::ToYaml(text))); }

}  // namespace

std::string StarterFile(const Starter& starter) {
  const std::string backup =
      starter.backup_recipient.empty()
          ? ""
          : fmt::format(
                "backup: # They stay on the control-plane hosts until you add `s3`.\n  recipients: [{}]\n",
                starter.backup_recipient);
  return fmt::format(R"(# `slipway explain KEY` documents any setting, and `slipway apply` builds the cluster.
apiVersion: slipway/v1
name: {}
id: {} # Ties this file to one cluster. Give a copy of the file another.
kubernetes:
  version: {}
machines:
  provider: {}
{}{})",
                     Scalar(starter.name), Scalar(starter.id), starter.kubernetes_version.ToString(),
                     Scalar(starter.provider), PoolsFor(starter.provider), backup);
}

}  // namespace slipway::spec
