#include "clients/etcd.h"

#include "base/text.h"
#include "model/protocol.h"

namespace slipway::clients {
namespace {

constexpr Duration kRewriteTimeout = 15min;

}  // namespace

Result<doc::Value> Etcd::Post(std::string_view path, const doc::Value& body, const Context& context,
                              Duration timeout) {
  const model::Http request{.endpoint = model::LocalEtcd(),
                            .method = "POST",
                            .target = fmt::format("/v3/{}", path),
                            .content_type = "application/json",
                            .body = doc::ToJson(body)};
  TRY_ASSIGN(const auto reply, fleet_.Call(host_, request, context, timeout).Within("etcd on " + host_));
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
  TRY_ASSIGN(const model::EtcdStatus status, OwnStatus(context));
  model::EtcdView view{.cluster_id = list["header"]["cluster_id"].text(),
                       .leader_id = status.leader_id,
                       .full = status.full(),
                       .size = status.size};
  for (const doc::Value& member : list["members"].list())
    view.members.push_back(model::EtcdMember::From(member));
  return view;
}

Result<model::EtcdStatus> Etcd::OwnStatus(const Context& context) {
  TRY_ASSIGN(const doc::Value status, Post("maintenance/status", doc::Object(), context));
  const auto number = [](const doc::Value& text) { return ParseInteger(text.text()).value_or(0); };
  return model::EtcdStatus{.member_id = status["header"]["member_id"].text(),
                           .leader_id = status["leader"].text(),
                           .version = status["version"].text(),
                           .revision = number(status["header"]["revision"]),
                           .size = number(status["dbSize"]),
                           .size_in_use = number(status["dbSizeInUse"]),
                           .errors = status["errors"].texts()};
}

Status Etcd::Compact(const Context& context) {
  TRY_ASSIGN(const model::EtcdStatus status, OwnStatus(context));
  const doc::Value request = doc::Object({{"revision", std::to_string(status.revision)}, {"physical", true}});
  const auto compacted = Post("kv/compaction", request, context, kRewriteTimeout);
  if (compacted.ok() || compacted.error().message.ends_with("has been compacted")) return {};
  return compacted.error();
}

Status Etcd::Defragment(const Context& context) {
  TRY_ASSIGN(const model::EtcdStatus status, OwnStatus(context));
  if (status.leader_id == status.member_id) {
    TRY_ASSIGN(const model::EtcdView view, View(context));
    // If nobody takes over, writes wait as reads do.
    for (const model::EtcdMember& other : view.members) {
      if (other.id != status.member_id && !other.learner && MoveLeader(other.id, context).ok()) break;
    }
  }
  TRY(Post("maintenance/defragment", doc::Object(), context, kRewriteTimeout));
  return {};
}

Status Etcd::Disarm(const Context& context) {
  TRY_ASSIGN(const doc::Value raised, Post("maintenance/alarm", doc::Object({{"action", "GET"}}), context));
  for (doc::Value alarm : raised["alarms"].list()) {
    if (alarm["alarm"].text() != "NOSPACE") continue;
    alarm.Set("action", "DEACTIVATE");
    TRY(Post("maintenance/alarm", alarm, context));
  }
  return {};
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

Result<std::int64_t> ReadEtcdFolder(
    const std::string& folder, doc::Value options,
    const std::function<Result<doc::Value>(const doc::Value& range)>& read,
    const std::function<void(const std::string& key, const std::string& value)>& take) {
  // '0' is the character after '/'.
  options.Set("range_end", Base64(folder + "0"));
  for (std::string from = folder + "/";;) {
    options.Set("key", Base64(from));
    TRY_ASSIGN(const doc::Value page, read(options));
    for (const doc::Value& entry : page["kvs"].list()) {
      const std::string key = DecodeBase64(entry["key"].text()).value_or("");
      if (!key.starts_with(folder + "/"))
        return Refused("etcd has answered with a key that was not asked for");
      take(key.substr(folder.size() + 1), DecodeBase64(entry["value"].text()).value_or(""));
      from = key + '\0';
    }
    if (!page["more"].flag() || page["kvs"].list().empty())
      return ParseInteger(page["header"]["revision"].text()).value_or(0);
  }
}

}  // namespace slipway::clients
