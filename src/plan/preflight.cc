#include "plan/preflight.h"

#include "base/text.h"
#include "base/units.h"
#include "model/daemon_config.h"
#include "model/paths.h"
#include "model/pki.h"

namespace slipway::plan {
namespace {

constexpr std::int64_t kDataRoom = std::int64_t{2} << 30;
constexpr std::int64_t kControlPlaneMemory = std::int64_t{1700} << 20;
constexpr Version kOldestKernelForNftables{5, 13, 0};

Version KernelVersion(const std::string& release) {
  const std::vector<std::string> parts =
      Split(release.substr(0, release.find_first_not_of("0123456789.")), '.');
  const auto number = [&](size_t i) {
    return static_cast<int>(i < parts.size() ? ParseInteger(parts[i]).value_or(0) : 0);
  };
  return {number(0), number(1), number(2)};
}

std::string Rounded(std::int64_t milliseconds) {
  return FormatDuration(Duration(std::abs(milliseconds) / 1000 * 1000));
}

class HostChecks {
 public:
  HostChecks(const model::Desired& desired, const std::string& name, const model::ObservedHost& observed,
             std::vector<Finding>& findings)
      : desired_(desired),
        wanted_(desired.hosts.at(name)),
        observed_(observed),
        facts_(observed.report.facts),
        findings_(findings) {}

  void Run(const std::string& issuer, std::int64_t issuer_ahead_ms) {
    CheckClock(issuer, issuer_ahead_ms);
    CheckSystem();
    CheckPorts();
    CheckDisk();
    if (wanted_.Find(model::kVirtualAddress) != nullptr) CheckVirtualAddress(*desired_.virtual_address);
    // A host that was adopted keeps kubeadm's files when it is emptied.
    const bool adopted = desired_.adoption && (wanted_.host.runtime_folder || !wanted_.host.is_node());
    if (!observed_.report.Claim() && observed_.report.components.empty() && !facts_.cluster_traces.empty() &&
        !adopted) {
      Block("it already runs, or has run, part of another cluster: " + Join(facts_.cluster_traces, "; ") +
            ". Remove that first. To take over a cluster that kubeadm made, see `slipway adopt`");
    }
    if (const model::Component* kubelet = wanted_.Find(model::kKubelet)) CheckNode(*kubelet);
  }

 private:
  void Block(std::string text) { findings_.push_back({wanted_.host.name, std::move(text)}); }
  void Warn(std::string text) { findings_.push_back({wanted_.host.name, std::move(text), false}); }
  bool IsNew(std::string_view component) const {
    return wanted_.Find(component) != nullptr && observed_.report.Find(component) == nullptr;
  }

  void CheckClock(const std::string& issuer, std::int64_t issuer_ahead_ms) {
    const std::int64_t ahead = observed_.clock_ahead_ms;
    const std::string advice = fmt::format(
        "and certificates allow for {}. Set the time there, and have NTP keep it", Rounded(kMargin));
    if (std::abs(ahead) > kMargin) {
      Block(fmt::format("its clock is {} {} this computer's, {}", Rounded(ahead),
                        ahead > 0 ? "ahead of" : "behind", advice));
    } else if (issuer_ahead_ms - ahead > kMargin) {
      Block(fmt::format("its clock is {} behind that of {}, {}", Rounded(issuer_ahead_ms - ahead), issuer,
                        advice));
    }
  }

  void CheckSystem() {
    if (!facts_.systemd) Block("it does not run systemd");
    if (!facts_.firewall.empty() && IsNew(model::kBase)) {
      const bool own_network = wanted_.Find(model::kPodNetwork) != nullptr;
      Warn(fmt::format(
          "{} is on, and Slipway does not open it. It must forward pods' traffic, and let the other hosts "
          "reach {}/tcp, 2379/tcp, 2380/tcp, 7447/tcp, 7448/tcp, 10250/tcp and {}{}",
          facts_.firewall, desired_.api_port,
          own_network ? fmt::format("{}/udp", desired_.wireguard ? model::kWireGuardPort : model::kVxlanPort)
                      : "the pod network's ports",
          desired_.virtual_address
              ? fmt::format(", and {}/udp for the virtual address", model::kVirtualAddressPort)
              : ""));
    }
    for (const IpAddress& address : wanted_.host.addresses) {
      if (std::ranges::count(facts_.addresses, address, &model::LinkAddress::address) > 0) continue;
      Block(
          fmt::format("none of its links has the address {}. If that is only how SSH reaches it, give it as "
                      "sshAddress, and the host's own as address",
                      address.ToString()));
    }
    if (IsNew(model::kApiServer) && facts_.memory_bytes < kControlPlaneMemory) {
      Warn(fmt::format("it has {} of memory, and a control plane wants 2 GiB",
                       DescribeBytes(facts_.memory_bytes)));
    }
  }

  void CheckPorts() {
    for (const model::Component& component : wanted_.components) {
      const model::ComponentReport* found = observed_.report.Find(component.name);
      if (!component.service || (found != nullptr && !found->current.service)) continue;
      for (const int port : component.service->ports) {
        const bool has_it =
            found != nullptr && (!found->settled || Contains(found->current.service->ports, port));
        if (!has_it && Contains(facts_.listening_ports, port)) {
          Block(fmt::format("port {} is in use, and {} needs it", port, component.name));
        }
      }
    }
  }

  void CheckVirtualAddress(const IpAddress& floating) {
    for (const model::LinkAddress& own : facts_.addresses) {
      if (own.address == floating && own.prefix != floating.bits()) {
        Block(fmt::format("{} is one of its own addresses, and cannot be apiServer.virtualAddress",
                          floating.ToString()));
      }
      if (!Contains(wanted_.host.addresses, own.address) || own.address.family() != floating.family())
        continue;
      const IpRange link = IpRange::Around(own.address, std::clamp(own.prefix, 0, own.address.bits()));
      if (link.Contains(floating)) continue;
      Block(fmt::format(
          "apiServer.virtualAddress {} is not on its link, {}. Where the control-plane hosts share no "
          "link, use a load balancer",
          floating.ToString(), link.ToString()));
    }
  }

  void CheckDisk() {
    std::int64_t programs = 0;
    for (const model::Artifact& artifact : MissingArtifacts(wanted_, observed_.report))
      programs += artifact.size;
    const std::int64_t data = IsNew(model::kEtcd) || IsNew(model::kContainerd) ? kDataRoom : 0;
    const auto require = [&](std::string_view folder, std::int64_t free, std::int64_t needed) {
      if (free >= needed) return;
      Block(fmt::format("the disk of {} has {} free, and needs {}", folder, DescribeBytes(free),
                        DescribeBytes(needed)));
    };
    if (!facts_.one_file_system) require(model::kInstallFolder, facts_.install_free_bytes, programs);
    require("/var/lib", facts_.data_free_bytes, data + (facts_.one_file_system ? programs : 0));
  }

  void CheckNode(const model::Component& kubelet) {
    if (!facts_.cgroup_v2) {
      Block("it uses cgroup v1. Boot it with systemd.unified_cgroup_hierarchy=1");
    } else {
      for (const char* controller : {"cpu", "memory", "pids"}) {
        if (Contains(facts_.cgroup_controllers, controller)) continue;
        Block(
            fmt::format("its kernel lacks the {} cgroup controller, or was booted with it off", controller));
      }
    }
    const bool uses_resolver = std::ranges::any_of(kubelet.files, [](const model::File& file) {
      return std::ranges::count(file.content, model::kResolverValue, &model::Piece::reference) > 0;
    });
    if (facts_.resolver.empty() && uses_resolver) {
      Block(
          "its resolver lists no server that pods could reach, so cluster DNS would forward to itself. Give "
          "it a real name server, or set kubelet.resolvConf");
    }
    CheckFirewall();
    if (desired_.direct_routing) CheckNeighbours();
    if (!facts_.swap.empty() && IsNew(model::kKubelet)) {
      Warn("it has swap (" + Join(facts_.swap, "; ") +
           "). That stays as it is: the kubelet is set to tolerate it, "
           "and gives none to pods");
    }
  }

  // If this host shares a link with one node and all others do too, they all share it.
  void CheckNeighbours() {
    const auto first =
        std::ranges::find_if(desired_.hosts, [](const auto& entry) { return entry.second.host.is_node(); });
    for (const model::LinkAddress& own : facts_.addresses) {
      if (!Contains(wanted_.host.addresses, own.address)) continue;
      const IpRange link = IpRange::Around(own.address, std::clamp(own.prefix, 0, own.address.bits()));
      for (const IpAddress& other : first->second.host.addresses) {
        if (other.family() != link.family() || link.Contains(other)) continue;
        Block(fmt::format(
            "direct routing needs all nodes on one link, and {} ({}) is not in this host's {}. Set "
            "network.routing to vxlan",
            first->first, other.ToString(), link.ToString()));
      }
    }
  }

  void CheckFirewall() {
    const bool nftables = desired_.nftables;
    const std::string program = nftables ? "nft" : "iptables";
    const std::string package = nftables ? "nftables" : "iptables";
    if (!Contains(facts_.programs, program) && !Contains(wanted_.Find(model::kBase)->packages, package)) {
      Block(
          fmt::format("{} is not installed, and Services need it. Install {}, which os.packages can do, or "
                      "choose the other kubeProxy.mode",
                      program, package));
    }
    if (nftables && KernelVersion(facts_.kernel) < kOldestKernelForNftables) {
      Block(fmt::format(
          "its kernel is {}, and kube-proxy's nftables mode needs 5.13. Set kubeProxy.mode to iptables",
          facts_.kernel));
    }
  }

  static constexpr std::int64_t kMargin = model::kBackdateSeconds * 1000;
  const model::Desired& desired_;
  const model::DesiredHost& wanted_;
  const model::ObservedHost& observed_;
  const model::Facts& facts_;
  std::vector<Finding>& findings_;
};

}  // namespace

std::string ArtifactKey(const model::Artifact& artifact) {
  if (!artifact.sha256.empty()) return artifact.sha256;
  return artifact.component + '/' + artifact.version + '/' + artifact.arch + '/' + artifact.name;
}

std::vector<model::Artifact> MissingArtifacts(const model::DesiredHost& host,
                                              const model::HostReport& report) {
  std::set<std::string> have(report.artifacts.begin(), report.artifacts.end());
  std::vector<model::Artifact> missing;
  const auto need = [&](const model::Artifact& artifact) {
    if (have.insert(ArtifactKey(artifact)).second) missing.push_back(artifact);
  };
  const auto add = [&](const std::vector<model::Component>& components) {
    for (const model::Component& component : components) {
      std::ranges::for_each(component.images, need);
      std::ranges::for_each(component.binaries, need, &model::Binary::artifact);
    }
  };
  add(host.components);
  for (const auto& entry : host.interim) add(entry.second);
  return missing;
}

std::vector<Finding> Preflight(const model::Desired& desired,
                               const std::map<std::string, model::ObservedHost>& hosts) {
  // The signer whose clock is furthest ahead, of those that are not blamed for their own.
  std::string issuer;
  std::int64_t issuer_ahead_ms = 0;
  for (const auto& [name, host] : hosts) {
    if (!desired.hosts.contains(name)) continue;
    if (desired.hosts.at(name).host.signs && host.clock_ahead_ms > issuer_ahead_ms &&
        host.clock_ahead_ms <= model::kBackdateSeconds * 1000) {
      issuer = name;
      issuer_ahead_ms = host.clock_ahead_ms;
    }
  }
  std::vector<Finding> findings;
  std::map<std::string, std::string> boots;
  for (const auto& [name, host] : hosts) {
    if (host.presence != model::Presence::kPresent || !desired.hosts.contains(name)) continue;
    HostChecks(desired, name, host, findings).Run(issuer, issuer_ahead_ms);
    const auto [twin, fresh] = boots.emplace(host.report.facts.boot_id, name);
    if (!fresh && !twin->first.empty())
      findings.push_back({name, "it is the same machine as " + twin->second});
  }
  return findings;
}

}  // namespace slipway::plan
