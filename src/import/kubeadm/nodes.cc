// An InitConfiguration or a JoinConfiguration: one host.
#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "doc/json.h"
#include "import/component_settings.h"
#include "import/components.h"
#include "import/kubeadm/parts.h"
#include "import/listed_hosts.h"

namespace slipway::imports::kubeadm {
namespace {

using enum KeyStatus;

constexpr auto kRules = std::to_array<KeyRule>({
    {"localAPIEndpoint.bindPort controlPlane.localAPIEndpoint.bindPort", kMapped, "apiServer.port"},
    {"nodeRegistration.imagePullPolicy", kMapped, "artifacts.imagePullPolicy"},
    {"bootstrapTokens discovery caCertPath", kObsolete,
     "Slipway enrols hosts over SSH, with no bootstrap token"},
    {"certificateKey controlPlane.certificateKey", kObsolete, "the cluster's keys reach its hosts over SSH"},
    {"dryRun timeouts nodeRegistration.ignorePreflightErrors nodeRegistration.imagePullSerial", kObsolete,
     "it steers only a run of kubeadm"},
    {"skipPhases", kUnsupported, "Slipway sets up every part of a cluster, kube-proxy and CoreDNS included"},
    {"patches", kUnsupported, "an import cannot read the patches; give what they change as settings"},
});

// What `kubeadm config print` writes where it knows no address.
constexpr std::string_view kPlaceholder = "1.2.3.4";

bool IsControlPlaneTaint(const InputKey& taint) {
  const std::string key = taint["key"].Text();
  return key == "node-role.kubernetes.io/control-plane" || key == "node-role.kubernetes.io/master";
}

struct Node {
  InputKey document;
  bool controls = false;
  std::vector<Argument> flags;  // Of its kubelet, but for those that name the host.
  std::vector<Argument> own_flags;

  InputKey Taints() const { return document["nodeRegistration.taints"]; }
  const InputKey* OwnFlag(std::string_view name) const {
    const auto found = std::ranges::find(own_flags, name, &Argument::name);
    return found == own_flags.end() ? nullptr : &found->value;
  }
};

Node ReadNode(Conversion& conversion, const InputKey& document) {
  Node node{.document = document,
            .controls = document["kind"].Text() == "InitConfiguration" ||
                        document["controlPlane"].input().kind == Input::Kind::kMap};
  for (Argument& flag : Arguments(conversion, document["nodeRegistration.kubeletExtraArgs"]))
    (flag.name == "node-ip" || flag.name == "hostname-override" ? node.own_flags : node.flags)
        .push_back(std::move(flag));
  return node;
}

doc::Value ControlRoles(const Conversion& conversion) {
  return conversion.Get("etcd.external").is_null() ? doc::Array({"control-plane", "etcd"})
                                                   : doc::Array({"control-plane"});
}

doc::Value RolesOf(const Conversion& conversion, const Node& node) {
  if (!node.controls) return doc::Array({"worker"});
  doc::Value roles = ControlRoles(conversion);
  // With no list, kubeadm taints the node.
  if (node.Taints().input().kind == Input::Kind::kList &&
      std::ranges::none_of(node.Taints().Children(), IsControlPlaneTaint))
    roles.Append("worker");
  return roles;
}

void MapTaints(Conversion& conversion, const Node& node, const std::string& pool) {
  if (node.controls && node.Taints().Value() == doc::Array())
    conversion.Used(node.Taints().source(), pool + ".roles");
  for (const InputKey& taint : node.Taints().Children()) {
    if (node.controls && IsControlPlaneTaint(taint)) {
      ReportUsed(conversion, taint, pool + ".roles");
    } else if (taint["key"].IsSet() && !taint.Value().is_null()) {
      const std::string text =
          spec::Taint{taint["key"].Text(), taint["value"].Text(), taint["effect"].Text()}.ToString();
      for (const char* part : {"key", "value", "effect"}) {
        if (taint[part].IsSet()) conversion.MapItem(taint[part].source(), pool + ".taints", text);
      }
    }
  }
}

void MapAddress(Conversion& conversion, const Node& node, const std::string& key) {
  const InputKey advertised =
      node.document[node.document["controlPlane"].Exists() ? "controlPlane.localAPIEndpoint.advertiseAddress"
                                                           : "localAPIEndpoint.advertiseAddress"];
  const auto names_one = [](const InputKey& address) {
    return address.IsSet() && address.Text() != kPlaceholder && !IsWildcardAddress(address.Text());
  };
  const InputKey* node_ip = node.OwnFlag("node-ip");
  if (node_ip != nullptr && names_one(*node_ip)) MapLeaf(conversion, *node_ip, key);
  if (!names_one(advertised)) {
    ReportRest(conversion, advertised, kObsolete, "it stands for no particular address");
  } else if (Contains(conversion.Get(key).texts(), advertised.Text())) {
    conversion.Used(advertised.source(), key);
  } else {
    MapLeaf(conversion, advertised, key);
  }
}

void MapHost(Conversion& conversion, const Node& node, const std::string& pool) {
  const size_t index = conversion.Get("pools." + pool + ".hosts").list().size();
  const std::string key = fmt::format("pools.{}.hosts[{}]", pool, index);
  const InputKey name = node.document["nodeRegistration.name"];
  for (const InputKey* given : {&name, node.OwnFlag("hostname-override")}) {
    if (given != nullptr && given->IsSet())
      conversion.Map(given->source(), key + ".name", Lower(given->Text()));
  }
  conversion.Fill(key + ".name", fmt::format("{}-{}", pool, index + 1));
  MapAddress(conversion, node, key + ".address");
  for (const Argument& flag : node.own_flags)
    ReportRest(conversion, flag.value, kObsolete, "Slipway sets it from the host's name and address");
}

}  // namespace

void MapNodes(Conversion& conversion, std::span<const InputKey> nodes) {
  // Hosts that are set up alike share a pool.
  std::map<std::string, std::string> pools;
  std::map<bool, int> pools_of_kind;
  for (const InputKey& document : nodes) {
    const Node node = ReadNode(conversion, document);
    const doc::Value roles = RolesOf(conversion, node);
    doc::Value likeness = doc::Array({roles});
    for (const InputKey& taint : node.Taints().Children()) {
      if (!node.controls || !IsControlPlaneTaint(taint)) likeness.Append(taint.Value());
    }
    for (const Argument& flag : node.flags) likeness.Append(doc::Array({flag.name, flag.value.Text()}));
    std::string& pool = pools[doc::ToJson(likeness)];
    if (pool.empty()) {
      const int number = ++pools_of_kind[node.controls];
      pool = fmt::format("{}{}", node.controls ? "control" : "workers",
                         number > 1 ? std::to_string(number) : "");
    }

    conversion.Fill("pools." + pool + ".roles", roles);
    MapHost(conversion, node, pool);
    MapTaints(conversion, node, "pools." + pool);
    for (const auto& [name, value] : node.flags)
      MapFlag(conversion, value.source(), "kubelet", name, value.Text(), pool);
    const InputKey socket = document["nodeRegistration.criSocket"];
    ReportRest(conversion, socket, socket.Text().ends_with("containerd.sock") ? kObsolete : kUnsupported,
               "the container runtime is always containerd");
    if (conversion.Get("apiServer.endpoint").is_null())
      MapLeaf(conversion, document["discovery.bootstrapToken.apiServerEndpoint"], "apiServer.endpoint");
    ApplyRules(conversion, document, kRules);
  }
  conversion.Fill("pools.control", doc::Object({{"roles", ControlRoles(conversion)},
                                                {"hosts", doc::Array({HostAt("control-1", "")})}}));
  AddEmptyWorkers(conversion);
}

}  // namespace slipway::imports::kubeadm
