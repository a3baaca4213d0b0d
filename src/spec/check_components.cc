// The components' ports, timings, and other settings that must fit each other.
#include <array>

#include "base/text.h"
#include "model/daemon_config.h"
#include "model/projects.h"
#include "spec/cross_checks.h"
#include "spec/project_settings.h"
#include "spec/rules.h"
#include "spec/spec.h"

namespace slipway::spec {
namespace {

constexpr int kHeartbeatsPerElection = 5;

struct UsedPorts {
  PortRange ports;
  std::string_view user;

  std::string Label() const {
    if (ports.first == ports.last) return fmt::format("{} ({})", ports.first, user);
    return fmt::format("{}-{} ({})", ports.first, ports.last, user);
  }
};

constexpr std::array kUsedPorts = std::to_array<UsedPorts>({
    {{22, 22}, "sshd"},
    {{2378, 2381}, "etcd"},
    {{kLocalProxyPort, kLocalProxyPort}, "each host's proxy to the API"},
    {{model::kSignerPort, model::kRenewerPort}, "the signer and the renewal of certificates"},
    {{10248, 10259}, "the kubelet and the other components"},
});

constexpr UsedPorts kWebhookPort{{model::kProjectsPort, model::kProjectsPort}, "the webhook of projects"};

const UsedPorts* FirstClash(const Draft& draft, const PortRange& ports) {
  for (const UsedPorts& used : kUsedPorts) {
    if (used.ports.Overlaps(ports)) return &used;
  }
  const auto projects = draft.Get(kProjectsEnabled);
  return projects && projects->value && kWebhookPort.ports.Overlaps(ports) ? &kWebhookPort : nullptr;
}

void CheckPorts(const Draft& draft, Diagnostics& out) {
  const auto api = draft.Get(kApiServerPort);
  if (const UsedPorts* used = api ? FirstClash(draft, {api->value, api->value}) : nullptr) {
    out.AddError(api->where(), fmt::format("apiServer.port {} clashes with {}", api->value, used->Label()),
                 "choose another port");
  }

  const auto node_ports = draft.Get(kNetworkNodePorts);
  if (!node_ports) return;
  const PortRange range = *PortRange::Parse(node_ports->value);
  std::optional<UsedPorts> clash;
  if (api && range.Overlaps({api->value, api->value})) clash = {{api->value, api->value}, "apiServer.port"};
  if (const UsedPorts* used = FirstClash(draft, range)) clash = *used;
  if (!clash) return;
  out.AddError(node_ports->given != nullptr ? node_ports->where() : api->where(),
               fmt::format("network.nodePorts ({}) covers {}", node_ports->value, clash->Label()),
               "a Service could take that port from the host: keep them apart");
}

// Those that the file chooses for other things than the API and Services.
void CheckChosenPorts(const Draft& draft, Diagnostics& out) {
  std::vector<std::pair<UsedPorts, const Declaration*>> taken;
  if (const auto api = draft.Get(kApiServerPort))
    taken.push_back({{{api->value, api->value}, kApiServerPort.path}, nullptr});
  if (const auto range = draft.Get(kNetworkNodePorts)) {
    taken.push_back({{*PortRange::Parse(range->value), kNetworkNodePorts.path}, nullptr});
  }
  const auto exporter = draft.Get(kOsNodeExporterPort);
  if (exporter && exporter->given == nullptr && !draft.UsesOf(kOsNodeExporterEnabled).empty()) {
    taken.push_back({{{exporter->value, exporter->value}, kOsNodeExporterPort.path}, &kOsNodeExporterPort});
  }
  const auto check = [&](const Use& use, int port, SourceRange where, int usual) {
    const UsedPorts* clash = port == usual ? nullptr : FirstClash(draft, {port, port});
    for (const auto& [other, setting] : taken) {
      // Pools do not share hosts, but two listeners of one list do.
      if ((setting != &use.setting || setting == &kEtcdMetricsUrls) && other.ports.Overlaps({port, port}))
        clash = &other;
    }
    if (clash != nullptr) {
      out.AddError(where, fmt::format("{} {} clashes with {}", use.key, port, clash->Label()),
                   "choose another port");
    }
    taken.push_back({{{port, port}, use.setting.path}, &use.setting});
  };
  for (const Use& use : draft.uses()) {
    const int port = static_cast<int>(use.given.leaf.integer());
    if (&use.setting == &kEtcdMetricsPort) check(use, port, use.given.where, 2381);
    if (&use.setting == &kPkiMetricsPort) check(use, port, use.given.where, model::kRenewerPort);
    if (&use.setting == &kKubeletPort) check(use, port, use.given.where, 10250);
    if (&use.setting == &kOsNodeExporterPort) check(use, port, use.given.where, 0);
    if (&use.setting != &kEtcdMetricsUrls) continue;
    for (const Given& url : use.given.children)
      check(use, PlainUrl::Parse(url.leaf.text())->server.port, url.where, 0);
  }
}

void CheckTls(const Draft& draft, Diagnostics& out) {
  const auto algorithm = draft.Get(kPkiKeyAlgorithm);
  const std::string for_http2 =
      fmt::format("TLS_ECDHE_{}_WITH_AES_128_GCM_SHA256",
                  algorithm && algorithm->value.starts_with("rsa") ? "RSA" : "ECDSA");
  for (const auto* setting : {&kEtcdCipherSuites, &kApiServerTlsCipherSuites}) {
    const auto suites = draft.Get(*setting);
    if (!suites || suites->value.empty() || Contains(suites->value, for_http2)) continue;
    out.AddError(suites->where(), fmt::format("{} lacks {}", setting->path, for_http2),
                 "add it: HTTP/2 needs it with the cluster's certificates");
  }
  for (const auto* setting : {&kEtcdClientAuth, &kEtcdPeerAuth}) {
    const auto on = draft.Get(*setting);
    if (!on || on->value) continue;
    out.Add({Severity::kWarning, on->where(),
             fmt::format("with {} off, whoever reaches etcd's ports controls the cluster", setting->path)});
  }
  for (const Use* token : draft.UsesOf(kApiServerAuditWebhookToken)) {
    const Given* url = token->parent.Child("url");
    if (url == nullptr || !url->leaf.text().starts_with("http://")) continue;
    out.AddError(token->given.key, token->key + " would not be sent over plain http", "use an https URL");
  }
}

void CheckPods(const Draft& draft, Diagnostics& out) {
  const auto is_pod = [&](const Use& use) {
    return use.given.name == "runAs" && use.given.leaf.text() == "pod";
  };
  if (std::ranges::none_of(draft.uses(), is_pod)) return;
  for (const Use& use : draft.uses()) {
    const bool moves_pods =
        (&use.setting == &kKubeletConfig && use.given.leaf.map().contains("staticPodPath")) ||
        (&use.setting == &kKubeletExtraArgs && use.given.Child("pod-manifest-path") != nullptr);
    const Given* roles = use.pool.empty() ? nullptr : draft.Find("pools." + use.pool + ".roles");
    if (moves_pods && (roles == nullptr || roles->Canonical() != doc::Array({"worker"}))) {
      out.AddError(use.given.key, use.key + " moves the folder of static pods, which `runAs: pod` needs",
                   "set it only for pools of workers");
    }
    if (&use.setting == &kApiServerRunAs && is_pod(use) && !draft.UsesOf(kProxyPassword).empty()) {
      out.AddError(use.given.where,
                   "as a pod, the API server would show proxy.password to all who may read its Pod",
                   "run it as a unit, or use a proxy that needs no password");
    }
  }
}

void CheckBinding(const Draft& draft, Diagnostics& out) {
  const auto bind = draft.Get(kApiServerBindAddress);
  if (!bind || bind->value != "host" || draft.UsesOf(kApiServerVirtualAddress).empty()) return;
  out.AddError(bind->where(),
               "bound to the host's own address, no API server would answer at apiServer.virtualAddress",
               "remove one of them");
}

void CheckEtcdVersion(const Draft& draft, Diagnostics& out) {
  constexpr Version kOldest{3, 5, 8};
  const auto version = draft.Get(kEtcdVersion);
  if (!version || version->value.value_or(kOldest) >= kOldest) return;
  out.AddError(version->where(), "an etcd before 3.5.8 fails requests whenever a member stops",
               "use a later one");
}

void CheckEtcdTimings(const Draft& draft, Diagnostics& out) {
  const auto heartbeat = draft.Get(kEtcdHeartbeatInterval);
  const auto election = draft.Get(kEtcdElectionTimeout);
  if (!heartbeat || !election || election->value >= kHeartbeatsPerElection * heartbeat->value) return;
  out.AddError(
      election->given != nullptr ? election->where() : heartbeat->where(),
      fmt::format("etcd.electionTimeout ({}) is less than {} times etcd.heartbeatInterval ({})",
                  FormatDuration(election->value), kHeartbeatsPerElection, FormatDuration(heartbeat->value)),
      fmt::format("raise the timeout to at least {}, or shorten the interval",
                  FormatDuration(kHeartbeatsPerElection * heartbeat->value)));
}

}  // namespace

void CheckComponents(const Draft& draft, Diagnostics& out) {
  CheckPorts(draft, out);
  CheckChosenPorts(draft, out);
  CheckEtcdVersion(draft, out);
  CheckEtcdTimings(draft, out);
  CheckTls(draft, out);
  CheckPods(draft, out);
  CheckBinding(draft, out);
}

}  // namespace slipway::spec
