#include "clients/etcd.h"

#include "base/text.h"
#include "model/protocol.h"

namespace slipway::clients {

Result<doc::Value> Etcd::Post(std::string_view path, const doc::Value& body, const Context& context) {
  const model::Http request{.endpoint = model::LocalEtcd(),
                            .method = "POST",
                            .target = fmt::format("/v3/{}", path),
                            .content_type = "application/json",
                            .body = doc::ToJson(body)};
  TRY_ASSIGN(const auto reply, fleet_.Call(host_, request, context, 20s).Within("etcd on " + host_));
  doc::Value answer = doc::ParseJson(reply.body).ValueOr({});
  if (reply.status == 200) return answer;
  const std::string message =
      answer["message"].is_text() ? answer["message"].text() : std::string(Trim(reply.body));
  // These are gRPC's codes for "not found", "failed precondition", "unavailable" and "unknown".
  const std::int64_t code = answer["code"].integer();
  const ErrorKind kind = code == 5                              ? ErrorKind::kNotFound
                         : code == 9 || code == 14 || code == 2 ? ErrorKind::kUnavailable
                                                                : ErrorKind::kRefused;
  return Error{kind, fmt::format("etcd on {}: {}", host_, message)};
}

Result<model::EtcdView> Etcd::View(const Context& context) {
  TRY_ASSIGN(const doc::Value list,
             Post("cluster/member/list", doc::Object({{"linearizable", true}}), context));
  TRY_ASSIGN(const doc::Value status, Post("maintenance/status", doc::Object(), context));
  model::EtcdView view{.cluster_id = list["header"]["cluster_id"].text(),
                       .leader_id = status["leader"].text()};
  for (const doc::Value& member : list["members"].list()) {
    view.members.push_back({.id = member["ID"].text(),
                            .name = member["name"].text(),
                            .peer_url = Join(member["peerURLs"].texts(), ","),
                            .learner = member["isLearner"].flag(),
                            .started = !member["clientURLs"].list().empty()});
  }
  return view;
}

Status Etcd::AddLearner(const std::string& peer_url, const Context& context) {
  TRY(Post("cluster/member/add", doc::Object({{"peerURLs", doc::Array({peer_url})}, {"isLearner", true}}),
           context));
  return {};
}

Status Etcd::Promote(const std::string& member_id, const Context& context) {
  TRY(Post("cluster/member/promote", doc::Object({{"ID", member_id}}), context));
  return {};
}

Status Etcd::Remove(const std::string& member_id, const Context& context) {
  const auto removed = Post("cluster/member/remove", doc::Object({{"ID", member_id}}), context);
  if (!removed.Is(ErrorKind::kNotFound)) TRY(removed);
  return {};
}

Status Etcd::MoveLeader(const std::string& member_id, const Context& context) {
  TRY(Post("maintenance/transfer-leadership", doc::Object({{"targetID", member_id}}), context));
  return {};
}

}  // namespace slipway::clients
