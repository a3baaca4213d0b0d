// etcd: its members, and the chores that free space in it.
#include "base/parallel.h"
#include "base/text.h"
#include "cli/change.h"
#include "cli/commands.h"
#include "clients/etcd.h"
#include "doc/codec.h"
#include "observe/observe.h"
#include "plan/chores.h"
#include "render/layout.h"
#include "render/upkeep.h"

namespace slipway::cli {
namespace {

doc::Value DescribeMember(const std::string& host, const Result<model::EtcdStatus>& status) {
  if (!status.ok()) return doc::Object({{"host", host}, {"problems", doc::Array({status.error().message})}});
  return doc::Object({{"host", host},
                      {"role", status->leader_id.empty()                ? "no leader"
                               : status->leader_id == status->member_id ? "leader"
                                                                        : "follower"},
                      {"version", status->version},
                      {"revision", status->revision},
                      {"size", status->size},
                      {"sizeInUse", status->size_in_use},
                      {"full", status->full()},
                      {"problems", status->errors}});
}

void ShowMembers(const doc::Value& status) {
  std::vector<std::vector<std::string>> rows{
      {"HOST", "ROLE", "VERSION", "REVISION", "SIZE", "IN USE", "OF QUOTA"}};
  std::string problems;
  bool full = false;
  for (const doc::Value& member : status["members"].list()) {
    const std::string& host = member["host"].text();
    const std::int64_t size = member["size"].integer();
    rows.push_back({host, "unknown", "-", "-", "-", "-", "-"});
    if (!member["role"].is_null()) {
      rows.back() = {host,
                     member["role"].text(),
                     member["version"].text(),
                     std::to_string(member["revision"].integer()),
                     DescribeBytes(size),
                     DescribeBytes(member["sizeInUse"].integer()),
                     fmt::format("{}%", 100 * size / status["quota"].integer())};
    }
    for (const std::string& text : member["problems"].texts())
      problems += fmt::format("problem: {}: {}\n", host, Trim(text));
    full |= member["full"].flag();
  }
  Print(Table(rows));
  Print(problems, Colour::kRed);
  if (full)
    Print(
        "etcd takes no writes. Run `slipway etcd recover-space`, or raise etcd.quotaBackendBytes and "
        "apply.\n");
}

Result<int> ShowEtcd(const Options& options, const spec::Spec& spec, const Cluster& cluster,
                     const Context& context) {
  TRY(observe::FindHosts(spec, cluster.world(), context));
  std::vector<std::string> hosts;
  for (const auto& [name, host] : render::ListedHosts(spec)) {
    if (host.Has(model::Role::kEtcd)) hosts.push_back(name);
  }
  if (hosts.empty()) return Refused("the cluster's etcd is not one that Slipway runs");
  clients::Fleet& fleet = cluster.world().fleet;
  doc::Value::List members(hosts.size());
  ForEachParallel(hosts.size(), fleet.width(), [&](size_t i) {
    members[i] = DescribeMember(hosts[i], clients::Etcd(fleet, hosts[i]).OwnStatus(context));
  });
  const bool healthy = std::ranges::all_of(
      members, [](const doc::Value& member) { return member["problems"].list().empty(); });
  (options.json() ? PrintJson : ShowMembers)(
      doc::Object({{"healthy", healthy}, {"quota", render::EtcdQuota(spec)}, {"members", members}}));
  return healthy ? 0 : 1;
}

}  // namespace

Result<int> Etcd(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  const Cluster cluster(spec);
  const auto chore = doc::EnumNamed<plan::EtcdChore>(options.subject);
  if (!chore) return ShowEtcd(options, spec, cluster, context);
  const auto planner = [&](const model::Desired& desired, const model::Observed& observed) {
    model::Plan plan = plan::MakeEtcdPlan(desired, observed, *chore);
    std::erase_if(plan.unreachable,
                  [&](const auto& entry) { return !desired.hosts.at(entry.first).host.is_peer(); });
    return plan;
  };
  return Change(
      options, cluster, "", [&] { return apply::PrepareChore(spec, planner, cluster.world(), context); },
      context);
}

}  // namespace slipway::cli
