// Making sure that an etcd which someone else runs is empty at first, and stays the same one.
#include "apply/effects.h"
#include "base/text.h"
#include "model/traits.h"

namespace slipway::apply {
namespace {

Result<doc::Value> AskMember(Run& run, const HostPort& member, const doc::Value& range,
                             const Context& context) {
  const model::ExternalEtcd& etcd = *run.desired.external_etcd;
  const model::Http request{{member},           "POST",          "/v3/kv/range", "application/json",
                            doc::ToJson(range), etcd.credentials};
  TRY_ASSIGN(const auto reply,
             run.fleet.Call(run.Answering(model::Role::kControlPlane).at(0), request, context, 20s));
  doc::Value answer = doc::ParseJson(reply.body).ValueOr({});
  if (reply.status == 200 && answer["header"]["cluster_id"].is_text()) return answer;
  return Unavailable(
      "its JSON gateway answers {} ({:.200}); the gateway must be on, and etcd's own certificate must "
      "be good for clients too",
      reply.status, Trim(reply.body));
}

Result<doc::Value> CountKeys(Run& run, const HostPort& member, const Context& context) {
  const std::string folder = EtcdKeyFolder(run.desired.etcd_prefix);
  // '0' is the character after '/'.
  return AskMember(
      run, member,
      doc::Object({{"key", Base64(folder + "/")}, {"range_end", Base64(folder + "0")}, {"count_only", true}}),
      context);
}

// Those that an API server was given before, and that were therefore asked then.
std::vector<std::string> AdmittedMembers(const Run& run) {
  std::vector<std::string> urls;
  for (const auto& [name, host] : run.observed.hosts) {
    const model::ComponentReport* server = host.report.Find(model::kApiServer);
    if (server == nullptr) continue;
    for (const std::string& url : Words(TraitOf(server->current, model::kExternalEtcdTrait)))
      urls.push_back(url);
  }
  return urls;
}

}  // namespace

std::string EtcdKeyFolder(const std::string& prefix) {
  std::string folder;
  for (const std::string& part : Split(prefix, '/')) {
    if (!part.empty()) folder += "/" + part;
  }
  return folder;
}

Result<doc::Value> ReadEtcdRange(Run& run, const doc::Value& range, const Context& context) {
  Result<doc::Value> answer = Unavailable("no etcd member answers");
  for (const std::string& host : run.Answering(model::Role::kEtcd)) {
    if (!answer.ok()) answer = clients::Etcd(run.fleet, host).Range(range, context);
  }
  for (const HostPort& member :
       run.desired.external_etcd ? run.desired.external_etcd->endpoints : std::vector<HostPort>()) {
    if (!answer.ok()) answer = AskMember(run, member, range, context);
  }
  return answer;
}

Result<std::string> AdmitExternalEtcd(Run& run, const Context& context) {
  const model::ExternalEtcd& etcd = *run.desired.external_etcd;
  const std::vector<std::string> admitted = AdmittedMembers(run);
  std::string cluster_id = run.record().etcd_cluster_id;
  for (const HostPort& member : etcd.endpoints) {
    if (!cluster_id.empty() && Contains(admitted, member.Url())) continue;
    const Result<doc::Value> answer = CountKeys(run, member, context);
    TRY(context.Check());
    if (!answer.ok())
      return Unavailable("cannot tell which etcd {} is: {}", member.Url(), answer.error().message);
    const std::string& its_id = (*answer)["header"]["cluster_id"].text();
    if (cluster_id.empty()) cluster_id = its_id;
    if (its_id != cluster_id) {
      return Refused("{} is a member of the etcd {}, and the cluster's is {}", member.Url(), its_id,
                     cluster_id);
    }
    if (run.stamp().phase == model::Phase::kFounding && !(*answer)["count"].is_null()) {
      return Refused(
          "the external etcd already has {} keys under {}, which a cluster with new keys could not read. "
          "Run `slipway destroy`, which leaves that etcd alone, and choose another apiServer.etcdPrefix",
          (*answer)["count"].text(), EtcdKeyFolder(run.desired.etcd_prefix));
    }
  }
  return cluster_id;
}

}  // namespace slipway::apply
