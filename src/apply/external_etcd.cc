// Founding a cluster on an etcd that someone else runs.
#include "apply/effects.h"
#include "base/text.h"

namespace slipway::apply {
namespace {

// As the API server makes it.
std::string KeyFolder(const std::string& prefix) {
  std::string folder;
  for (const std::string& part : Split(prefix, '/')) {
    if (!part.empty()) folder += "/" + part;
  }
  return folder;
}

Result<doc::Value> CountKeys(Run& run, const HostPort& member, const Context& context) {
  const model::ExternalEtcd& etcd = *run.desired.external_etcd;
  const std::string folder = KeyFolder(etcd.prefix);
  // '0' is the character after '/'.
  const doc::Value range =
      doc::Object({{"key", Base64(folder + "/")}, {"range_end", Base64(folder + "0")}, {"count_only", true}});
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

}  // namespace

Result<std::string> AdmitExternalEtcd(Run& run, const Context& context) {
  const model::ExternalEtcd& etcd = *run.desired.external_etcd;
  std::vector<std::string> problems;
  for (const HostPort& member : etcd.endpoints) {
    const Result<doc::Value> answer = CountKeys(run, member, context);
    TRY(context.Check());
    if (!answer.ok()) {
      problems.push_back(member.Url() + ": " + answer.error().message);
      continue;
    }
    if (run.stamp().phase == model::Phase::kFounding && !(*answer)["count"].is_null()) {
      return Refused(
          "the external etcd already has {} keys under {}, which a cluster with new keys could not read. "
          "Run `slipway destroy`, which leaves that etcd alone, and choose another apiServer.etcdPrefix",
          (*answer)["count"].text(), KeyFolder(etcd.prefix));
    }
    return (*answer)["header"]["cluster_id"].text();
  }
  return Unavailable("cannot tell whether the external etcd is empty: {}", Join(problems, "; "));
}

}  // namespace slipway::apply
