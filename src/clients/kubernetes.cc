#include "clients/kubernetes.h"

#include "base/percent.h"
#include "base/text.h"
#include "model/protocol.h"

namespace slipway::clients {

Result<doc::Value> Kubernetes::Send(const std::string& method, const std::string& target,
                                    const std::string& content_type, const doc::Value& body,
                                    const Context& context, std::string_view only_kind) {
  model::Http request{model::LocalApiServer(port_), method, target, content_type,
                      body.is_null() ? "" : doc::ToJson(body)};
  if (!only_kind.empty())
    request.accept = fmt::format("application/json;as={};g=meta.k8s.io;v=v1,application/json", only_kind);
  Error last = Unavailable("no API server is known to be healthy");
  const size_t first = last_good_;
  for (size_t tried = 0; tried < hosts_.size(); ++tried) {
    const size_t index = (first + tried) % hosts_.size();
    const auto reply = fleet_.Call(hosts_[index], request, context, 30s);
    if (reply.Is(ErrorKind::kCancelled)) return reply.error();
    if (!reply.ok()) {
      last = Unavailable("the API on {}: {}", hosts_[index], reply.error().message);
      continue;
    }
    Result<doc::Value> answer = doc::ParseJson(reply->body);
    if (reply->status / 100 == 2) {
      last_good_ = index;
      return std::move(answer).Within(target);
    }
    if (answer.ok() && reply->status == 429) {
      for (const doc::Value& cause : (*answer)["details"]["causes"].list()) {
        if (cause["reason"].text() == "DisruptionBudget") return Unavailable("{}", cause["message"].text());
      }
    }
    const std::string why = answer.ok() ? (*answer)["message"].text() : std::string(Trim(reply->body));
    last = Unavailable("the API on {} answers {}: {}", hosts_[index], reply->status, why);
    if (reply->status == 409) break;
    if (reply->status == 404) return Error{ErrorKind::kNotFound, last.message};
    if (reply->status < 500 && reply->status != 429) return Error{ErrorKind::kRefused, last.message};
  }
  return last;
}

Result<doc::Value> Kubernetes::Get(const std::string& path, const Context& context) {
  auto object = Send("GET", path, "", {}, context);
  if (object.Is(ErrorKind::kNotFound)) return doc::Value();
  return object;
}

Result<doc::Value> Kubernetes::GetMetadata(const std::string& path, const Context& context) {
  const auto object = Send("GET", path, "", {}, context, "PartialObjectMetadata");
  if (object.Is(ErrorKind::kNotFound)) return doc::Value();
  TRY(object);
  return (*object)["metadata"];
}

Result<std::vector<doc::Value>> Kubernetes::List(const std::string& path, const Context& context,
                                                 Detail detail) {
  std::vector<doc::Value> items;
  const std::string first = path + (path.find('?') == std::string::npos ? "?" : "&") + "limit=500";
  std::string next;
  do {
    const std::string query = next.empty() ? "" : "&continue=" + PercentEncode(next);
    TRY_ASSIGN(const doc::Value page, Send("GET", first + query, "", {}, context,
                                           detail == kMetadata ? "PartialObjectMetadataList" : ""));
    for (const doc::Value& item : page["items"].list()) {
      items.push_back(item);
      items.back().Member("metadata").Erase("managedFields");
    }
    next = page["metadata"]["continue"].text();
  } while (!next.empty());
  return items;
}

Status Kubernetes::Apply(const std::string& path, const doc::Value& object, const Context& context) {
  TRY(ApplyAs("slipway", path, object, context));
  return {};
}

Result<doc::Value> Kubernetes::ApplyAs(const std::string& manager, const std::string& path,
                                       const doc::Value& object, const Context& context) {
  return Send("PATCH", path + "?fieldManager=" + manager + "&force=true", "application/apply-patch+yaml",
              object, context);
}

Status Kubernetes::MergePatch(const std::string& path, const doc::Value& patch, const Context& context) {
  TRY(Send("PATCH", path + "?fieldManager=slipway", "application/merge-patch+json", patch, context));
  return {};
}

Status Kubernetes::Delete(const std::string& path, const Context& context) {
  const auto deleted = Send("DELETE", path + "?propagationPolicy=Background", "", {}, context);
  if (!deleted.Is(ErrorKind::kNotFound)) TRY(deleted);
  return {};
}

Status Kubernetes::Evict(const doc::Value& pod, const Context& context) {
  const doc::Value& metadata = pod["metadata"];
  // A StatefulSet's next pod has the same name, and may be on another node.
  const doc::Value eviction = doc::Object(
      {{"apiVersion", "policy/v1"},
       {"kind", "Eviction"},
       {"metadata", doc::Object({{"name", metadata["name"]}, {"namespace", metadata["namespace"]}})},
       {"deleteOptions", doc::Object({{"preconditions", doc::Object({{"uid", metadata["uid"]}})}})}});
  const std::string path = fmt::format("/api/v1/namespaces/{}/pods/{}/eviction", metadata["namespace"].text(),
                                       metadata["name"].text());
  const auto evicted = Send("POST", path, "application/json", eviction, context);
  if (!evicted.Is(ErrorKind::kNotFound)) TRY(evicted);
  return {};
}

}  // namespace slipway::clients
