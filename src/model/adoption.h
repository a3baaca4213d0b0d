// A cluster that kubeadm made: what is found on its hosts, and the requests that take them over.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "model/observed.h"
#include "model/protocol.h"

namespace slipway::model {

struct InheritedProgram {
  std::string manifest;  // Empty if it is a unit.
  std::string image;
  std::map<std::string, std::vector<std::string>> flags;  // Without dashes. etcd's variables are among them.
  std::vector<std::string> variables;                     // Only their names.
  std::map<std::string, std::string> files;               // By flag, for those that name one with no secret.

  // The last value, as the program would take it.
  std::string Flag(const std::string& name, const std::string& otherwise = "") const {
    return flags.contains(name) ? flags.at(name).back() : otherwise;
  }
  static void Fields(auto& self, auto&& field) {
    field("manifest", self.manifest), field("image", self.image), field("flags", self.flags);
    field("variables", self.variables), field("files", self.files);
  }
};

// How its API servers encrypt, without the keys.
struct InheritedEncryption {
  std::string provider = "identity";  // The one that writes Secrets.
  std::vector<std::string> other_resources;

  static void Fields(auto& self, auto&& field) {
    field("provider", self.provider), field("otherResources", self.other_resources);
  }
};

// It holds no key.
struct InheritedHost {
  bool begun = false;  // A takeover was cut short here, so the rest says nothing.
  std::map<std::string, InheritedProgram> programs;  // By component.
  doc::Value kubelet_config;
  std::string static_pod_folder;
  std::vector<std::string> other_static_pods;
  // containerd's settings as "TABLE.KEY", without quotes. A password is there, and empty.
  std::map<std::string, std::string> runtime;
  std::string ca;                           // The cluster's, as PEM.
  std::vector<std::string> api_names;       // In the API server's certificate.
  std::map<std::string, std::string> keys;  // The digest of each value that ReadInheritedKeys would give.
  InheritedEncryption encryption;
  std::optional<EtcdData> etcd_data;
  std::vector<std::string> obstacles;  // Why it cannot be taken over.

  // nullptr if it does not run it.
  const InheritedProgram* Find(std::string_view component) const {
    const auto found = programs.find(std::string(component));
    return found == programs.end() ? nullptr : &found->second;
  }
  std::string RuntimeFolder() const;
  static void Fields(auto& self, auto&& field) {
    field("begun", self.begun), field("programs", self.programs), field("kubeletConfig", self.kubelet_config);
    field("staticPodFolder", self.static_pod_folder), field("otherStaticPods", self.other_static_pods);
    field("runtime", self.runtime), field("ca", self.ca), field("apiNames", self.api_names);
    field("keys", self.keys), field("encryption", self.encryption), field("obstacles", self.obstacles);
    field("etcdData", self.etcd_data);
  }
};

// What its API and its etcd say. An object that does not exist is null.
struct InheritedCluster {
  std::map<std::string, doc::Value> nodes;
  doc::Value kubeadm_config;  // The ClusterConfiguration.
  doc::Value proxy_config;    // The KubeProxyConfiguration.
  doc::Value dns_deployment;
  std::string dns_address;
  std::string version;  // Of the API server that was asked, as it spells it.
  std::string etcd_version;
  std::string etcd_cluster_id;
  std::string etcd_leader_id;
  doc::Value etcd_members;  // As the gateway lists them.

  EtcdView Etcd() const;
  static void Fields(auto& self, auto&& field) {
    field("nodes", self.nodes), field("kubeadmConfig", self.kubeadm_config);
    field("proxyConfig", self.proxy_config), field("dnsDeployment", self.dns_deployment);
    field("dnsAddress", self.dns_address), field("version", self.version);
    field("etcdVersion", self.etcd_version), field("etcdClusterId", self.etcd_cluster_id);
    field("etcdLeaderId", self.etcd_leader_id), field("etcdMembers", self.etcd_members);
  }
};

struct Inheritance {
  std::map<std::string, InheritedHost> hosts;  // Those that answer and are not taken over yet.
  std::optional<InheritedCluster> cluster;     // While one of those has an API server that answers.

  // The first that has an API server, or nullptr.
  const InheritedHost* FirstServer() const;
};

// The `id` of the file that may adopt the cluster with this CA. Empty if that is no certificate.
std::string AdoptionId(std::string_view ca_pem);
// From "v1.33.4+patched", "3.5.16-0" or "containerd://1.7.24~ds1".
std::optional<Version> VersionIn(std::string_view text);
// Those of a Node's addresses that have the type.
std::vector<IpAddress> AddressesOf(const doc::Value& node, std::string_view type = "InternalIP");
std::vector<IpRange> PodRangesOf(const doc::Value& node);
// Whether the last of the components that replace kubeadm's has been seen healthy there.
bool IsTakenOver(const Host& host, const HostReport& report);

inline constexpr std::string_view kProxyDaemonSetPath =
    "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy";
inline constexpr std::string_view kProxyConfigPath = "/api/v1/namespaces/kube-system/configmaps/kube-proxy";

// These three change nothing.
struct SurveyHost : Nothing {
  static constexpr std::string_view kMethod = "survey-host";
  using Reply = InheritedHost;
};
struct SurveyCluster : Nothing {
  static constexpr std::string_view kMethod = "survey-cluster";
  using Reply = InheritedCluster;
};
// The CAs and keys that the host has, as the cluster's values.
struct ReadInheritedKeys : Nothing {
  static constexpr std::string_view kMethod = "read-inherited-keys";
  using Reply = Values;
};

// kubeadm's API server closes its port without warning, and clients find a new one open before it is ready.
struct Detour {
  IpAddress own;
  IpAddress other;
  int port = 0;
  IpAddress service;  // Of the API, for pods on this host.
  bool nftables = false;

  static void Fields(auto& self, auto&& field) {
    field("own", self.own), field("other", self.other), field("port", self.port);
    field("service", self.service), field("nftables", self.nftables);
  }
};

// Puts the components in the place of kubeadm's. If one fails, the host goes back to its kubeadm files. It
// sees either through even if the session ends.
struct TakeOver {
  static constexpr std::string_view kMethod = "take-over";
  using Reply = Nothing;
  Stamp stamp;
  std::vector<Component> components;
  Values given;
  std::optional<Detour> detour;

  static void Fields(auto& self, auto&& field) {
    field("stamp", self.stamp), field("components", self.components), field("given", self.given);
    field("detour", self.detour);
  }
};

// Undoes that, for a fault that only the API shows.
struct GiveBack {
  static constexpr std::string_view kMethod = "give-back";
  using Reply = Nothing;
  Stamp stamp;
  std::optional<Detour> detour;

  static void Fields(auto& self, auto&& field) { field("stamp", self.stamp), field("detour", self.detour); }
};

// Restarts the API server with its new connections sent elsewhere meanwhile. The load balancer that kubeadm's
// guide sets up checks /healthz, which gives no warning of a restart.
struct ConvergeUnderDetour {
  static constexpr std::string_view kMethod = "converge-under-detour";
  using Reply = Nothing;
  Converge converge;
  Detour detour;

  static void Fields(auto& self, auto&& field) {
    field("converge", self.converge), field("detour", self.detour);
  }
};

}  // namespace slipway::model
