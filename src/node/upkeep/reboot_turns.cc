// A control-plane host hands out turns to reboot, and drains for the nodes, which have no right to.
#include "base/text.h"
#include "model/desired.h"
#include "node/host_store.h"
#include "node/pki/peers.h"
#include "node/turn.h"
#include "node/upkeep/upkeep.h"
#include "plan/nodes.h"
#include "plan/turns.h"
#include "rollout/eviction.h"

namespace slipway::node {
namespace {

using Reply = model::RebootTurn::Reply;

// Apart from an operator's, which the next apply would lift.
constexpr std::string_view kCordonMark = "slipway.dev/cordoned-to-reboot";
// The agent sends a request to its own API server, whatever the port.
constexpr int kAnyApiPort = 443;

size_t CountHosts(const model::Record& record, const std::function<bool(const model::Host&)>& counts) {
  return std::ranges::count_if(
      record.hosts, [&](const auto& entry) { return !entry.second.retired && counts(entry.second.host); });
}

// Empty if the host may go. Only hosts of one pool of workers go side by side.
Result<std::string> WhoIsInTheWay(clients::Kubernetes& api, const model::Record& record,
                                  const model::Host& host, const model::RebootTurn& request,
                                  const Context& context) {
  TRY_ASSIGN(const auto nodes,
             api.List(fmt::format("/api/v1/nodes?labelSelector={}", model::kRebootingLabel), context));
  const size_t pool_size =
      CountHosts(record, [&](const model::Host& other) { return other.pool == host.pool; });
  size_t room = plan::OnlyWorks(host) ? model::HostsAtOnce(request.max_unavailable, pool_size) : 1;
  for (const doc::Value& node : nodes) {
    const doc::Value& pool = node["metadata"]["labels"][model::kRebootingLabel];
    if (!pool.is_null() && (pool.text() != host.pool || --room == 0))
      return node["metadata"]["name"].text() + " has its turn";
  }
  return "";
}

Result<Reply> GiveBack(clients::Kubernetes& api, const doc::Value& node, const model::RebootTurn& request,
                       const Context& context) {
  const doc::Value& boot_id = node["status"]["nodeInfo"]["bootID"];
  if (!plan::IsReady(node) || (boot_id.is_text() && boot_id.text() != request.boot_id))
    return Reply{true, "its Node is not Ready yet"};
  doc::Value patch;
  patch.Member("metadata").Member("labels").Set(model::kRebootingLabel, {});
  patch.Member("metadata").Member("annotations").Set(kCordonMark, {});
  if (!node["metadata"]["annotations"][kCordonMark].is_null()) patch.Member("spec").Set("unschedulable", {});
  TRY(api.MergePatch(clients::NodePath(node["metadata"]["name"].text()), patch, context));
  return Reply();
}

doc::Value TurnPatch(const model::Host& host, const doc::Value& node) {
  doc::Value patch;
  patch.Member("metadata").Member("labels").Set(model::kRebootingLabel, host.pool);
  if (node["spec"]["unschedulable"].flag()) return patch;
  patch.Member("metadata").Member("annotations").Set(kCordonMark, "true");
  patch.Member("spec").Set("unschedulable", true);
  return patch;
}

}  // namespace

Result<Reply> AnswerRebootTurn(const System& system, const model::Record& record, const model::Host& asking,
                               const model::RebootTurn& request, const Context& context) {
  TRY_ASSIGN(const auto enrolment, HostStore(system.files).Load<model::Enrolment>(HostStore::kEnrolment));
  if (!enrolment) return Refused("this host is not enrolled");
  TRY_ASSIGN(const auto peers, OpenPeers(system, *enrolment, 1));
  clients::Kubernetes api(*peers, {enrolment->host}, kAnyApiPort);
  TRY_ASSIGN(const doc::Value node, api.Get(clients::NodePath(asking.name), context));
  const bool has_turn = !node["metadata"]["labels"][model::kRebootingLabel].is_null();
  if (request.done) return has_turn ? GiveBack(api, node, request, context) : Reply();
  if (node.is_null()) return Reply{false, "it has no Node"};
  if (!has_turn) {
    TRY_ASSIGN(std::string other, WhoIsInTheWay(api, record, asking, request, context));
    if (!other.empty()) return Reply{false, other};
    // The lock keeps out both an operator's run and another host that is handing out a turn.
    const auto writer =
        LockCluster(*peers, *enrolment, "letting " + asking.name + " reboot", context.Child());
    if (!writer.ok()) return Reply{false, writer.error().message};
    TRY_ASSIGN(other, WhoIsInTheWay(api, record, asking, request, context));
    if (!other.empty()) return Reply{false, other};
    TRY(api.MergePatch(clients::NodePath(asking.name), TurnPatch(asking, node), context));
  }
  const auto works = [](const model::Host& host) { return host.Has(model::Role::kWorker); };
  if (works(asking) && CountHosts(record, works) == 1) return Reply{true};
  const Status emptied = rollout::EvictPods(api, asking.name, context);
  return Reply{true, emptied.ok() ? "" : emptied.error().message};
}

}  // namespace slipway::node
