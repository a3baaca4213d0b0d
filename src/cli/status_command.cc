// status: gathers one JSON value, and shows people the same.
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "clients/kubernetes.h"
#include "doc/codec.h"
#include "model/pki.h"
#include "observe/observe.h"
#include "plan/nodes.h"
#include "render/layout.h"

namespace slipway::cli {
namespace {

using doc::Object;
using doc::Value;

class Survey {
 public:
  explicit Survey(const model::Observed& observed) : observed_(observed), record_(*observed.record) {}

  Value Run(const spec::Spec& spec, size_t network_policies) {
    if (record_.stamp.cluster_name != spec.Get(spec::kName) ||
        record_.stamp.cluster_id != spec.Get(spec::kId).value_or(record_.stamp.cluster_id)) {
      problems_.emplace_back("these hosts belong to another cluster than the file's");
    }
    if (record_.stamp.phase != model::Phase::kFounded)
      problems_.emplace_back("creation has not finished; run `slipway apply`");
    const bool own_etcd = spec.Get(spec::kEtcdExternalEndpoints).empty();
    if (own_etcd && !observed_.etcd) problems_.emplace_back("etcd has no quorum");
    if (!observed_.kubernetes) problems_.emplace_back("no API server answers");
    const std::string dns(model::kDnsDeploymentPath);
    if (observed_.kubernetes && !(observed_.kubernetes->objects.contains(dns) &&
                                  plan::IsAvailable(observed_.kubernetes->objects.at(dns)))) {
      problems_.emplace_back("no CoreDNS pod is ready");
    }
    if (network_policies > 0 && spec.Get(spec::kNetworkPlugin) == "builtin") {
      warnings_.push_back(fmt::format(
          "the builtin pod network enforces no NetworkPolicy, and the cluster has {}", network_policies));
    }
    Value hosts = doc::Array();
    const auto in_file = render::ListedHosts(spec);
    for (const auto& [name, listed] : in_file) {
      hosts.Append(OfHost(record_.hosts.contains(name) ? record_.hosts.at(name).host : listed));
    }
    for (const auto& entry : observed_.hosts) {
      if (!in_file.contains(entry.first))
        warnings_.push_back(entry.first + ": it is not in the file, so `slipway apply` would remove it");
    }
    const Value ca_expiry = CaExpiry();
    Value rotation;
    if (const auto& begun = record_.pki.rotation) {
      rotation = Object({{"command", begun->command}, {"stage", doc::NameOf(begun->stage)}});
      warnings_.push_back(
          fmt::format("`slipway rotate {}` is at the stage `{}`", begun->command, doc::NameOf(begun->stage)));
    }
    return Object({{"name", record_.stamp.cluster_name},
                   {"id", record_.stamp.cluster_id},
                   {"generation", record_.stamp.generation},
                   {"versions", doc::Encode(record_.catalog.versions)},
                   {"healthy", problems_.empty()},
                   {"hosts", hosts},
                   {"caExpiry", ca_expiry},
                   {"rotation", rotation},
                   {"problems", problems_},
                   {"warnings", warnings_}});
  }

 private:
  std::string EtcdRole(const model::Host& host) const {
    if (!observed_.etcd) return "unknown";
    const model::EtcdMember* member = observed_.etcd->MemberAt(host);
    if (member == nullptr) return "absent";
    return member->learner ? "learner" : member->id == observed_.etcd->leader_id ? "leader" : "follower";
  }

  // By the host's own clock, which is the one that its services go by.
  void ShowCertificates(const std::string& host, const model::ObservedHost& seen, Value& status) {
    const std::int64_t now = observed_.now + seen.clock_ahead_ms / 1000;
    for (const auto& [name, leaf] : seen.report.leaves) {
      const std::string what = host + ": the certificate " + name;
      status.Member("certificates").Set(name, FormatTime(leaf.not_after));
      if (leaf.not_after < now) {
        problems_.push_back(what + " has expired");
      } else if (now >= record_.pki.policy.OverdueTime(leaf.validity())) {
        warnings_.push_back(fmt::format("{} was not renewed, and expires at {}; see `slipway logs {} {}`",
                                        what, FormatTime(leaf.not_after), host, model::kRenewer));
      }
    }
    for (const model::PortReport& port : seen.report.ports) {
      Value shown = Object(
          {{"component", port.component}, {"port", port.port.address.port}, {"certificate", port.port.leaf}});
      if (port.problem.empty()) {
        doc::Merge(shown, Object({{"notAfter", FormatTime(port.not_after)},
                                  {"sha256", port.fingerprint},
                                  {"current", port.current}}));
      } else {
        shown.Set("problem", port.problem);
      }
      status.Member("presented").Append(std::move(shown));
      const std::string what =
          fmt::format("{}: {} on port {} presents", host, port.component, port.port.address.port);
      if (!port.problem.empty()) {
        warnings_.push_back(what + " no certificate: " + port.problem);
      } else if (port.not_after < now) {
        problems_.push_back(what + " a certificate that has expired");
      } else if (!port.current) {
        warnings_.push_back(what + " another certificate than its file has, which expires at " +
                            FormatTime(port.not_after));
      }
    }
    for (const auto& [name, not_after] : seen.report.ca_expiry) {
      std::int64_t& earliest = ca_expiry_.emplace(name, not_after).first->second;
      earliest = std::min(earliest, not_after);
    }
    latest_clock_ = std::max(latest_clock_, now);
  }

  // Of the oldest edition that any host has.
  Value CaExpiry() {
    Value times = Object();
    for (const auto& [name, not_after] : ca_expiry_) {
      times.Set(name, FormatTime(not_after));
      const std::string warning = WarningOfCaEnd(record_.pki, name, not_after, latest_clock_);
      if (not_after < latest_clock_) {
        problems_.push_back("the " + name + " CA has expired");
      } else if (!warning.empty()) {
        warnings_.push_back(warning);
      }
    }
    return times;
  }

  Value OfHost(const model::Host& host) {
    const model::ObservedHost& seen = observed_.hosts.at(host.name);
    const size_t problems_before = problems_.size();
    const auto problem = [&](const std::string& text) { problems_.push_back(host.name + ": " + text); };
    Value status = Object({{"name", host.name},
                           {"roles", doc::Encode(host.roles)},
                           {"addresses", doc::Encode(host.addresses)},
                           {"reachable", seen.presence == model::Presence::kPresent}});
    if (seen.unknown()) {
      problem(seen.problem);
    } else if (!seen.report.enrolment ||
               seen.report.enrolment->stamp.cluster_id != record_.stamp.cluster_id) {
      problem("it is not in the cluster; see `slipway plan`");
    }
    for (const auto& [name, component] : seen.report.components) {
      if (component.current.service)
        status.Member("services").Set(name, component.healthy() ? "healthy" : component.problem);
      if (!component.healthy()) problem(name + ": " + component.problem);
      for (const model::Drift& drift : component.drift) warnings_.push_back(host.name + ": " + drift.what);
    }
    ShowCertificates(host.name, seen, status);
    if (host.Has(model::Role::kEtcd)) status.Set("etcd", EtcdRole(host));
    if (status["etcd"].text() == "absent" || status["etcd"].text() == "learner")
      problem("it has no vote in etcd");
    if (host.is_node() && observed_.kubernetes) {
      const auto& nodes = observed_.kubernetes->nodes;
      const std::string why = plan::NodeProblem(nodes.contains(host.name) ? nodes.at(host.name) : Value());
      status.Set("node", why.empty() ? "Ready" : "NotReady");
      if (!why.empty()) problem("its Node: " + why);
    }
    status.Set("healthy", problems_.size() == problems_before);
    return status;
  }

  const model::Observed& observed_;
  const model::Record& record_;
  std::map<std::string, std::int64_t> ca_expiry_;
  std::int64_t latest_clock_ = 0;
  std::vector<std::string> problems_;
  std::vector<std::string> warnings_;
};

// The times are in one zone, so they sort as text.
std::string Earliest(const Value& times) {
  std::string earliest;
  for (const auto& [name, time] : times.map()) {
    if (earliest.empty() || time.text() < earliest) earliest = time.text();
  }
  return earliest.empty() ? "-" : earliest;
}

// "5 of 6 current"
std::string Presented(const Value& host) {
  const Value::List& ports = host["presented"].list();
  const auto current = std::ranges::count_if(ports, [](const Value& port) { return port["current"].flag(); });
  return ports.empty() ? "-" : fmt::format("{} of {} current", current, ports.size());
}

void Show(const Value& status) {
  const bool healthy = status["healthy"].flag();
  Print(fmt::format("Cluster {} ({}), Kubernetes {}: ", status["name"].text(), status["id"].text(),
                    status["versions"]["kubernetes"].text()));
  Print(healthy ? "healthy\n\n" : "NOT healthy\n\n", healthy ? Colour::kGreen : Colour::kRed);
  std::vector<std::vector<std::string>> rows{
      {"HOST", "ROLES", "ADDRESS", "STATE", "NODE", "ETCD", "CERTIFICATES UNTIL", "PORTS PRESENT"}};
  const auto or_dash = [](const Value& value) { return value.is_null() ? "-" : value.text(); };
  for (const Value& host : status["hosts"].list()) {
    rows.push_back(
        {host["name"].text(), Join(host["roles"].texts(), ","), Join(host["addresses"].texts(), ","),
         !host["reachable"].flag() ? "unreachable"
         : host["healthy"].flag()  ? "healthy"
                                   : "unhealthy",
         or_dash(host["node"]), or_dash(host["etcd"]), Earliest(host["certificates"]), Presented(host)});
  }
  Print(Table(rows) + fmt::format("\nThe CAs last until {}.\n", Earliest(status["caExpiry"])));
  for (const Value& text : status["warnings"].list())
    Print("warning: " + text.text() + "\n", Colour::kYellow);
  for (const Value& text : status["problems"].list())
    Print("problem: " + Hang(text.text(), "  ") + "\n", Colour::kRed);
}

size_t CountNetworkPolicies(const model::Observed& observed, const Cluster& cluster, const Context& context) {
  if (!observed.kubernetes) return 0;
  const std::vector<std::string> hosts = observed.HostsWithHealthy(model::kApiServer);
  clients::Kubernetes api(cluster.world().fleet, hosts, observe::RunningApiPort(observed, hosts.at(0)));
  return api.List("/apis/networking.k8s.io/v1/networkpolicies", context).ValueOr({}).size();
}

}  // namespace

Result<int> ShowStatus(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  TRY_ASSIGN(const model::Observed observed,
             Observe(spec, cluster.world(), observe::Depth::kHealth, context));
  if (!observed.record) {
    std::vector<std::string> problems{"no host that answers holds a cluster's record"};
    for (const auto& [name, host] : observed.hosts) {
      if (host.unknown()) problems.push_back(name + ": " + host.problem);
    }
    if (options.json())
      PrintJson(Object({{"name", spec.Get(spec::kName)}, {"healthy", false}, {"problems", problems}}));
    return NotFound("{}", Join(problems, "\n  "));
  }
  const Value status = Survey(observed).Run(spec, CountNetworkPolicies(observed, cluster, context));
  (options.json() ? PrintJson : Show)(status);
  return status["healthy"].flag() ? 0 : 1;
}

}  // namespace slipway::cli
