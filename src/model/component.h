// A host's desired state is a list of components. Each is made true, and undone, on its own.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/shared.h"
#include "model/artifact.h"
#include "model/values.h"

namespace slipway::model {

// Text, or a reference to a value. Being apart, no text can be mistaken for a reference.
struct Piece {
  std::string text;
  std::string reference;

  bool operator==(const Piece&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("text", self.text), field("reference", self.reference);
  }
};

struct File {
  std::string path;
  Shared<std::vector<Piece>> content;
  int mode = 0644;
  bool restarts = true;  // Whether the service must restart to see a change.
  bool foreign = false;  // The user chose the path, so what was there is kept, and put back when this goes.

  void Append(std::initializer_list<Piece> pieces);
  // The content with <name> where each reference is.
  std::string Display() const;
  // Those of its references that are neither the host's nor the operator's.
  std::set<std::string> ClusterValues() const;
  bool operator==(const File&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("path", self.path), field("content", self.content), field("mode", self.mode);
    field("restarts", self.restarts), field("foreign", self.foreign);
  }
};

// A link from `path` to the artifact in the host's store.
struct Binary {
  std::string path;
  Artifact artifact;
  bool restarts = true;

  bool operator==(const Binary&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("path", self.path), field("artifact", self.artifact), field("restarts", self.restarts);
  }
};

// A leaf certificate, whose key is made on the host. Its files are CertificatePath(name) and KeyPath(name).
struct Leaf {
  std::string name;
  Ca issuer = Ca::kKubernetes;
  std::string common_name;
  std::vector<std::string> groups;
  std::vector<std::string> dns_names;
  std::vector<IpAddress> addresses;
  bool server = false;
  bool client = false;

  bool operator==(const Leaf&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("issuer", self.issuer), field("commonName", self.common_name);
    field("groups", self.groups), field("dnsNames", self.dns_names), field("addresses", self.addresses);
    field("server", self.server), field("client", self.client);
  }
};

// An HTTP server as a host reaches it.
struct Endpoint {
  HostPort address;
  std::optional<Ca> trust;  // Plain HTTP without one.
  std::string leaf;         // The client certificate, if any.

  auto operator<=>(const Endpoint&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("address", self.address), field("trust", self.trust), field("leaf", self.leaf);
  }
};

enum class ProbeKind { kHttp, kTcp, kSocket, kFile, kRunning };
constexpr std::array<std::string_view, 5> EnumNames(ProbeKind /*tag*/) {
  return {"http", "tcp", "socket", "file", "running"};
}

// Healthy means: `path` at the endpoint gives 200, the endpoint or the Unix socket at `path` accepts a
// connection, the file at `path` exists, or merely that the unit is active.
struct Probe {
  ProbeKind kind = ProbeKind::kHttp;
  std::string path;
  std::optional<Endpoint> endpoint;

  bool operator==(const Probe&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("kind", self.kind), field("path", self.path), field("endpoint", self.endpoint);
  }
};

// The systemd unit that is named after its component.
struct Service {
  Probe health;
  std::vector<int> ports;                                   // TCP ports that must be free for it.
  std::vector<std::string> wanted_by{"multi-user.target"};  // The units that start it at boot.
  bool runs_once = false;  // It does its work and exits, and counts as running once that has succeeded.

  bool operator==(const Service&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("health", self.health), field("ports", self.ports), field("wantedBy", self.wanted_by);
    field("runsOnce", self.runs_once);
  }
};

// A user's unit is a component of the unit's whole name. None of Slipway's own has a dot.
inline bool IsUsersUnit(std::string_view component) { return component.find('.') != std::string_view::npos; }
inline std::string UnitOf(std::string_view component) {
  return std::string(component) + (IsUsersUnit(component) ? "" : ".service");
}

// A device that the component's service mounts. It is formatted first, if it is blank.
struct Disk {
  std::string device;
  std::string filesystem;
  std::string folder;

  bool operator==(const Disk&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("device", self.device), field("filesystem", self.filesystem), field("folder", self.folder);
  }
};

// A port, as its own host reaches it, that presents one of the component's leaves.
struct TlsPort {
  std::string leaf;
  HostPort address;

  bool operator==(const TlsPort&) const = default;
  static void Fields(auto& self, auto&& field) { field("leaf", self.leaf), field("address", self.address); }
};

// A person's SSH key.
struct Login {
  std::string name;
  std::string key;        // "TYPE BASE64"
  bool observer = false;  // It reaches only an agent that changes nothing and shows no secret.

  bool operator==(const Login&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("key", self.key), field("observer", self.observer);
  }
};

// The keys that may log in to one account.
struct Access {
  std::string user;
  std::vector<Login> logins;

  bool operator==(const Access&) const = default;
  static void Fields(auto& self, auto&& field) { field("user", self.user), field("logins", self.logins); }
};

struct Component {
  std::string name;
  std::vector<File> files;
  Shared<std::vector<Binary>> binaries;
  std::vector<Artifact> images;  // Loaded into containerd.
  std::vector<std::string> modules;
  std::map<std::string, std::string> sysctls;
  std::vector<Leaf> leaves;
  std::optional<Service> service;
  std::vector<std::string> packages;  // Of the distribution. They are installed after the files are written.
  std::optional<Disk> disk;
  std::vector<TlsPort> tls_ports;
  std::optional<Access> access;
  // The digest of what each reference with kGivenPrefix stands for. No plan may show one.
  std::map<std::string, std::string> given;
  // What the planner compares to tell whether a change can be rolled out.
  std::map<std::string, std::string> traits;
  // A digest of each setting that was read to make this. It explains a difference and never is one.
  Shared<std::map<std::string, std::string>> settings;

  std::string unit() const { return UnitOf(name); }
  std::vector<Artifact> Artifacts() const;
  // The cluster's values that the host needs for this component.
  std::set<std::string> References() const;
  // Whether that key of the file gives one of its `given` values.
  bool GivesUnder(const std::string& setting) const;
  // Equal for components that leave a host in the same state.
  std::string Digest() const;

  static void Fields(auto& self, auto&& field) {
    field("name", self.name), field("files", self.files), field("binaries", self.binaries);
    field("images", self.images), field("modules", self.modules), field("sysctls", self.sysctls);
    field("leaves", self.leaves), field("service", self.service), field("settings", self.settings);
    field("packages", self.packages), field("disk", self.disk), field("given", self.given);
    field("traits", self.traits), field("tlsPorts", self.tls_ports), field("access", self.access);
  }
};

// The components, in the order in which a host starts them.
inline constexpr std::string_view kBase = "base";
inline constexpr std::string_view kEtcd = "etcd";
inline constexpr std::string_view kApiServer = "kube-apiserver";
inline constexpr std::string_view kApiProxy = "slipway-proxy";
inline constexpr std::string_view kControllerManager = "kube-controller-manager";
inline constexpr std::string_view kScheduler = "kube-scheduler";
inline constexpr std::string_view kCni = "cni";
inline constexpr std::string_view kContainerd = "containerd";
inline constexpr std::string_view kPodNetwork = "slipway-network";
inline constexpr std::string_view kKubelet = "kubelet";
inline constexpr std::string_view kKubeProxy = "kube-proxy";
inline constexpr std::string_view kVirtualAddress = "slipway-address";
inline constexpr std::string_view kNodeExporter = "node-exporter";
inline constexpr std::string_view kSigner = "slipway-signer";
// In the signer's place on the other hosts of etcd and the control plane, which need it to take turns.
inline constexpr std::string_view kPeer = "slipway-peer";
inline constexpr std::string_view kRenewer = "slipway-renewer";
inline constexpr std::string_view kAccess = "access";
inline constexpr std::string_view kHelm = "helm";
inline constexpr std::string_view kProjects = "slipway-projects";
// There is one for each data disk, named after its folder. They come right after `base`.
inline constexpr std::string_view kDiskPrefix = "slipway-disk-";

// The name of the component that mounts a disk there.
std::string DiskComponent(std::string_view folder);

// Whether disrupting the component takes the cluster's permit.
bool IsControlPlane(std::string_view component);

// The clients that the agent uses on the operator's behalf.
inline constexpr std::string_view kAgentEtcdLeaf = "agent-etcd";
inline constexpr std::string_view kAgentApiLeaf = "agent-admin";
inline constexpr int kEtcdClientPort = 2379;
inline constexpr int kEtcdPeerPort = 2380;
Endpoint LocalEtcd();
Endpoint LocalApiServer(int port);

}  // namespace slipway::model
