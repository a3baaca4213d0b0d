#include "node/network/node_watch.h"

#include "base/percent.h"
#include "base/text.h"
#include "doc/json.h"

namespace slipway::node {
namespace {

constexpr int kPageSize = 500;
constexpr int kGone = 410;
constexpr Duration kListTimeout = 2min;
constexpr Duration kPatchTimeout = 10s;
// How long past its time a silent server is waited for.
constexpr Duration kPatience = 15s;
constexpr size_t kMaxEventSize = size_t{16} << 20;

Peer PeerOf(const doc::Value& node) {
  Peer peer{.key = node["metadata"]["annotations"][kKeyAnnotation].text()};
  for (const std::string& text : node["spec"]["podCIDRs"].texts()) {
    if (const auto range = IpRange::Parse(text); range.ok()) peer.pods.push_back(*range);
  }
  for (const doc::Value& entry : node["status"]["addresses"].list()) {
    const auto address = IpAddress::Parse(entry["address"].text());
    if (address.ok() && entry["type"].text() == "InternalIP") peer.addresses.push_back(*address);
  }
  return peer;
}

net::HttpRequest NodesRequest(const std::string& query) {
  return {.target = "/api/v1/nodes?" + query, .headers = {{"Accept", "application/json"}}};
}

Error Rejection(const net::HttpResponse& response) {
  const doc::Value status = doc::ParseJson(response.body).ValueOr({});
  return Unavailable("the API server answered {} {}", response.status, status["message"].text());
}

}  // namespace

Status PublishKey(const ApiStream& api, const std::string& node, const std::string& key,
                  const Context& context) {
  doc::Value patch;
  patch.Member("metadata").Member("annotations").Set(kKeyAnnotation, key);
  const net::HttpRequest request{
      .method = "PATCH",
      .target = "/api/v1/nodes/" + PercentEncode(node),
      .headers = {{"Accept", "application/json"}, {"Content-Type", "application/merge-patch+json"}},
      .body = doc::ToJson(patch)};
  const auto discard = [](std::string_view /*piece*/) { return Status(); };
  TRY_ASSIGN(const net::HttpResponse response, api(request, discard, context.WithTimeout(kPatchTimeout)));
  return response.successful() ? Status() : Rejection(response);
}

Status NodeWatch::Follow(Duration period, const Context& context) {
  if (version_.empty()) return List(context.WithTimeout(kListTimeout)).Within("cannot list the nodes");
  return Watch(period, context.WithTimeout(period + kPatience)).Within("cannot watch the nodes");
}

Status NodeWatch::List(const Context& context) {
  Peers peers;
  // Version 0 is served from the API server's cache, which spares etcd when every host starts at once.
  for (std::string position = "resourceVersion=0";;) {
    std::string body;
    const auto collect = [&body](std::string_view piece) -> Status {
      body += piece;
      return {};
    };
    net::HttpRequest request = NodesRequest(fmt::format("limit={}&{}", kPageSize, position));
    request.stall_timeout = kPatience;
    TRY_ASSIGN(const net::HttpResponse response, api_(request, collect, context));
    if (!response.successful()) return Rejection(response);
    TRY_ASSIGN(const doc::Value page, doc::ParseJson(body));
    // Anything else, taken for an empty list, would remove every route.
    const std::string& version = page["metadata"]["resourceVersion"].text();
    if (version.empty()) return Unavailable("the answer is not a list");
    for (const doc::Value& node : page["items"].list()) peers[node["metadata"]["name"].text()] = PeerOf(node);

    const std::string& next = page["metadata"]["continue"].text();
    if (next.empty()) {
      version_ = version;
      peers_ = std::move(peers);
      changed_(peers_);
      return {};
    }
    position = "continue=" + PercentEncode(next);
  }
}

Status NodeWatch::Watch(Duration period, const Context& context) {
  const net::HttpRequest request =
      NodesRequest(fmt::format("watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                               std::max<std::int64_t>(period / 1s, 1), PercentEncode(version_)));
  std::string pending;
  const auto take = [&](std::string_view piece) { return TakeEvents(pending.append(piece)); };
  TRY_ASSIGN(const net::HttpResponse response, api_(request, take, context));
  if (response.status == kGone) version_.clear();
  return response.successful() ? Status() : Rejection(response);
}

// Takes the whole lines of `pending`, each of which is an event.
Status NodeWatch::TakeEvents(std::string& pending) {
  const size_t end = pending.rfind('\n');
  if (end == std::string::npos)
    return pending.size() > kMaxEventSize ? Unavailable("an event has no end") : Status();
  const std::vector<std::string> lines = Lines(std::string_view(pending).substr(0, end));
  pending.erase(0, end + 1);

  bool any_changed = false;
  for (const std::string& line : lines) {
    const Result<bool> changed = Apply(doc::ParseJson(line).ValueOr({}));
    if (!changed.ok()) {
      // Whether our version is too old or the event made no sense, only a new list is to be trusted.
      version_.clear();
      return changed.error();
    }
    any_changed = any_changed || *changed;
  }
  if (any_changed) changed_(peers_);
  return {};
}

Result<bool> NodeWatch::Apply(const doc::Value& event) {
  const std::string& type = event["type"].text();
  const doc::Value& object = event["object"];
  if (type == "ERROR") return Unavailable("{}", object["message"].text());
  version_ = object["metadata"]["resourceVersion"].text();
  if (version_.empty()) return Unavailable("an event has no version");
  if (type == "BOOKMARK") return false;

  const std::string& name = object["metadata"]["name"].text();
  if (type == "DELETED") return peers_.erase(name) > 0;
  const Peer peer = PeerOf(object);
  return std::exchange(peers_[name], peer) != peer;
}

}  // namespace slipway::node
