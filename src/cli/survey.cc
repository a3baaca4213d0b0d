#include "cli/survey.h"

#include "base/text.h"
#include "cli/belonging.h"
#include "clients/kubernetes.h"
#include "doc/codec.h"
#include "model/pki.h"
#include "observe/observe.h"
#include "plan/addon_change.h"
#include "plan/nodes.h"
#include "plan/refusals.h"
#include "plan/skew.h"
#include "render/layout.h"
#include "render/upkeep.h"

namespace slipway::cli {
namespace {

using doc::Object;
using doc::Value;

constexpr size_t kMostAdvice = 8;

class Survey {
 public:
  explicit Survey(const model::Observed& observed) : observed_(observed), record_(*observed.record) {}

  Value Run(const spec::Spec& spec, size_t network_policies) {
    if (!IsOfFile(spec, record_.stamp))
      problems_.emplace_back("these hosts belong to another cluster than the file's");
    if (record_.stamp.phase != model::Phase::kFounded)
      problems_.emplace_back("creation has not finished; run `slipway apply`");
    if (record_.restore) Problem("a restore has not finished", "Run `slipway apply` to finish the restore.");
    if (record_.adoption && !record_.adoption->hosts.empty()) {
      Problem("the adoption has not finished, and what is still kubeadm's is not shown",
              "Run `slipway apply` to finish the adoption.");
    } else {
      if (spec.Get(spec::kEtcdExternalEndpoints).empty()) JudgeEtcd(render::EtcdQuota(spec));
      if (!observed_.kubernetes) problems_.emplace_back("no API server answers");
    }
    JudgeUpgrade();
    const std::string dns(model::kDnsDeploymentPath);
    if (observed_.kubernetes && !(observed_.kubernetes->objects.contains(dns) &&
                                  plan::IsAvailable(observed_.kubernetes->objects.at(dns)))) {
      Problem("no CoreDNS pod is ready", "See `kubectl -n kube-system describe pods -l k8s-app=kube-dns`.");
    }
    const std::string plugin = spec.Get(spec::kNetworkPlugin);
    const bool bare_flannel =
        plugin == "flannel" && !spec.GivenAt("addons.flannel.values.netpol.enabled").flag();
    if (network_policies > 0 && (plugin == "builtin" || bare_flannel)) {
      warnings_.push_back(fmt::format("the {} pod network enforces no NetworkPolicy, and the cluster has {}",
                                      plugin, network_policies));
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
    const Value backup = Backups(spec);
    const Value addons = Addons();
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
                   {"addons", addons},
                   {"caExpiry", ca_expiry},
                   {"rotation", rotation},
                   {"backup", backup},
                   {"advice", advice_},
                   {"problems", problems_},
                   {"warnings", warnings_}});
  }

 private:
  // Past this many, more of the same tell nothing.
  void Advise(std::string advice) {
    if (advice_.size() < kMostAdvice && !Contains(advice_, advice)) advice_.push_back(std::move(advice));
  }
  void Problem(std::string text, std::string advice) {
    problems_.push_back(std::move(text));
    Advise(std::move(advice));
  }

  void JudgeEtcd(std::int64_t quota) {
    const std::string make_room =
        "Run `slipway etcd recover-space`, or raise etcd.quotaBackendBytes and apply.";
    if (!observed_.etcd) {
      Problem("etcd has no quorum", "Bring etcd's members back; " + plan::HowToRecover(observed_) + ".");
    } else if (observed_.etcd->full) {
      Problem("etcd is full, and takes no writes", make_room);
    } else if (5 * observed_.etcd->size > 4 * quota) {
      warnings_.push_back(fmt::format("etcd has used {} of its {}", DescribeBytes(observed_.etcd->size),
                                      DescribeBytes(quota)));
      Advise(make_room);
    }
  }

  void JudgeUpgrade() {
    for (const auto& [release, component] :
         {std::pair("kubernetes", model::kApiServer), std::pair("etcd", model::kEtcd)}) {
      const auto span = plan::SpanOf(observed_, component);
      const std::string& wanted = record_.catalog.versions.at(release);
      if (!span || span->oldest.ToString() == wanted) continue;
      warnings_.push_back(fmt::format("the upgrade of {} to {} has not finished: {} is still running",
                                      release, wanted, span->oldest.ToString()));
      Advise("Run `slipway apply` to finish the upgrade.");
    }
  }

  Value Backups(const spec::Spec& spec) {
    if (spec.Get(spec::kBackupRecipients).empty()) {
      warnings_.emplace_back("there are no backups, since the file has no backup.recipients");
      return {};
    }
    model::BackupNote best;
    for (const auto& [name, host] : observed_.hosts) {
      const model::BackupNote note =
          host.superseded ? model::BackupNote() : host.report.backups.value_or(model::BackupNote());
      if (note.made_at > best.made_at) std::tie(best.name, best.made_at) = std::tie(note.name, note.made_at);
      best.off_hosts_at = std::max(best.off_hosts_at, note.off_hosts_at);
      if (!note.problem.empty())
        warnings_.push_back(name + ": its last attempt at a backup failed: " + note.problem);
    }
    const std::int64_t now = std::max(latest_clock_, best.made_at);
    const std::int64_t interval = spec.Get(spec::kBackupInterval) / 1s;
    const auto is_overdue = [&](std::int64_t made_at) {
      return made_at == 0 || (interval > 0 && now - made_at > 2 * interval + 600);
    };
    if (is_overdue(best.made_at)) {
      warnings_.emplace_back(best.made_at == 0 ? "no backup has been made yet"
                                               : "the scheduled backup is overdue");
      Advise("Run `slipway backup`, which says why if it fails.");
    }
    if (is_overdue(best.off_hosts_at)) {
      warnings_.push_back(best.off_hosts_at == 0 ? "no backup is stored off the hosts"
                                                 : "the last backup that is stored off the hosts is from " +
                                                       FormatTime(best.off_hosts_at));
      if (!spec.Get(spec::kBackupS3Bucket)) Advise("Give backup.s3, or a network mount as backup.folder.");
    }
    Value status = Object();
    if (best.made_at > 0)
      status = Object(
          {{"name", best.name}, {"madeAt", FormatTime(best.made_at)}, {"ageSeconds", now - best.made_at}});
    if (best.off_hosts_at > 0) status.Set("offHostsAt", FormatTime(best.off_hosts_at));
    return status;
  }

  void JudgeNode(const std::string& name, const Value& node) {
    if (plan::HasOurCordon(node))
      warnings_.push_back(name + ": a run that is under way, or was cut short, has cordoned it");
    if (!node["metadata"]["labels"][model::kRebootingLabel].is_null())
      warnings_.push_back(fmt::format("{}: it has the label {}, so it has its turn to reboot and others wait",
                                      name, model::kRebootingLabel));
  }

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
        Problem(what + " has expired", "Run `slipway apply`, which issues certificates that are overdue.");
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
      // The renewer restarts a kubelet by the time that a quarter of its certificate's life is left.
      const bool may_lag =
          port.component == model::kKubelet && port.not_after - now > record_.pki.policy.leaf_lifetime / 5;
      if (!port.problem.empty()) {
        warnings_.push_back(what + " no certificate: " + port.problem);
      } else if (port.not_after < now) {
        problems_.push_back(what + " a certificate that has expired");
      } else if (!port.current && !may_lag) {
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

  Value Addons() {
    Value addons = Object();
    if (!observed_.kubernetes) return addons;
    const model::AddonsView& view = observed_.kubernetes->addons;
    for (const auto& [name, found] : view.installed) {
      const model::AddonNote& note = found.note;
      if (note.removed) continue;
      std::vector<std::string> troubles = found.drift;
      if (note.unfinished) troubles.emplace_back("a change has not finished");
      const model::ObservedRelease* release = plan::FindRelease(view, note.space, note.release);
      if (note.chart && !view.only_notes && (release == nullptr || release->status != "deployed"))
        troubles.push_back("its release is " + (release != nullptr ? release->status : "gone"));
      for (const std::string& trouble : troubles)
        warnings_.push_back(fmt::format("add-on {}: {}", name, trouble));
      if (!troubles.empty()) Advise("Run `slipway apply` to mend the add-ons.");
      addons.Set(name, Object({{"namespace", note.space},
                               {"version", note.chart ? note.chart->version : Value()},
                               {"settled", troubles.empty()}}));
    }
    return addons;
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
    const auto problem = [&](const std::string& text, const std::string& advice) {
      Problem(host.name + ": " + text, advice);
    };
    const auto see_logs = [&](std::string_view service) {
      return fmt::format("See `slipway logs {} {}`. `slipway apply` mends what is stopped or has drifted.",
                         host.name, service);
    };
    Value status = Object({{"name", host.name},
                           {"roles", doc::Encode(host.roles)},
                           {"addresses", doc::Encode(host.addresses)},
                           {"reachable", seen.presence == model::Presence::kPresent}});
    if (seen.unknown()) {
      problem(seen.problem, fmt::format("Bring {} back, or take it out of the file and apply.", host.name));
    } else if (seen.superseded) {
      problem("it has missed a restore", fmt::format("Run `slipway apply` to take {} in afresh.", host.name));
    } else if (!seen.report.enrolment ||
               seen.report.enrolment->stamp.cluster_id != record_.stamp.cluster_id) {
      problem("it is not in the cluster; see `slipway plan`",
              fmt::format("Run `slipway apply` to bring {} in.", host.name));
    }
    for (const auto& [name, component] : seen.report.components) {
      if (component.current.service)
        status.Member("services").Set(name, component.healthy() ? "healthy" : component.problem);
      if (!component.healthy() && !seen.superseded) problem(name + ": " + component.problem, see_logs(name));
      for (const model::Drift& drift : component.drift) warnings_.push_back(host.name + ": " + drift.what);
    }
    ShowCertificates(host.name, seen, status);
    if (host.Has(model::Role::kEtcd)) status.Set("etcd", EtcdRole(host));
    if (status["etcd"].text() == "absent" || status["etcd"].text() == "learner")
      problem("it has no vote in etcd", fmt::format("Run `slipway apply` to have {} join etcd.", host.name));
    if (host.is_node() && observed_.kubernetes) {
      const auto& nodes = observed_.kubernetes->nodes;
      const std::string why = plan::NodeProblem(nodes.contains(host.name) ? nodes.at(host.name) : Value());
      status.Set("node", why.empty() ? "Ready" : "NotReady");
      if (!why.empty())
        problem("its Node: " + why, seen.unknown() ? advice_.back() : see_logs(model::kKubelet));
      if (nodes.contains(host.name)) JudgeNode(host.name, nodes.at(host.name));
    }
    if (seen.report.reboot_required) {
      warnings_.push_back(host.name + ": its updates ask for a reboot");
      Advise("Run `slipway reboot --required`, or leave it to os.updates.");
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
  std::vector<std::string> advice_;
};

size_t CountNetworkPolicies(const model::Observed& observed, clients::Fleet& fleet, const Context& context) {
  if (!observed.kubernetes) return 0;
  const std::vector<std::string> hosts = observed.HostsWithHealthy(model::kApiServer);
  clients::Kubernetes api(fleet, hosts, observe::RunningApiPort(observed, hosts.at(0)));
  return api.List("/apis/networking.k8s.io/v1/networkpolicies", context).ValueOr({}).size();
}

}  // namespace

doc::Value SurveyCluster(const spec::Spec& spec, const model::Observed& observed, clients::Fleet& fleet,
                         const Context& context) {
  if (observed.record) return Survey(observed).Run(spec, CountNetworkPolicies(observed, fleet, context));
  std::vector<std::string> problems{"no host that answers holds a cluster's record"};
  for (const auto& [name, host] : observed.hosts) {
    if (host.unknown()) problems.push_back(name + ": " + host.problem);
  }
  std::vector<std::string> advice{
      "`slipway apply` creates a cluster, and `slipway restore` brings back one that is lost."};
  if (problems.size() > 1)
    advice.insert(advice.begin(), "A host that does not answer may hold one, so reach those first.");
  return Object(
      {{"name", spec.Get(spec::kName)}, {"healthy", false}, {"problems", problems}, {"advice", advice}});
}

}  // namespace slipway::cli
