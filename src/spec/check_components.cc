// The components' ports and timings.
#include <array>

#include "spec/cross_checks.h"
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
    {{2379, 2381}, "etcd"},
    {{kLocalProxyPort, kLocalProxyPort}, "each host's proxy to the API"},
    {{10248, 10259}, "the kubelet and the other components"},
});

const UsedPorts* FirstClash(const PortRange& ports) {
  for (const UsedPorts& used : kUsedPorts) {
    if (used.ports.Overlaps(ports)) return &used;
  }
  return nullptr;
}

void CheckPorts(const Draft& draft, Diagnostics& out) {
  const auto api = draft.Get(kApiServerPort);
  if (const UsedPorts* used = api ? FirstClash({api->value, api->value}) : nullptr) {
    out.AddError(api->where(), fmt::format("apiServer.port {} clashes with {}", api->value, used->Label()),
                 "choose another port");
  }

  const auto node_ports = draft.Get(kNetworkNodePorts);
  if (!node_ports) return;
  const PortRange range = *PortRange::Parse(node_ports->value);
  std::optional<UsedPorts> clash;
  if (api && range.Overlaps({api->value, api->value})) clash = {{api->value, api->value}, "apiServer.port"};
  if (const UsedPorts* used = FirstClash(range)) clash = *used;
  if (!clash) return;
  out.AddError(node_ports->given != nullptr ? node_ports->where() : api->where(),
               fmt::format("network.nodePorts ({}) covers {}", node_ports->value, clash->Label()),
               "a Service could take that port from the host: keep them apart");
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
  CheckEtcdTimings(draft, out);
}

}  // namespace slipway::spec
