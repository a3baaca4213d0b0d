#include "node/network/node_watch.h"

#include "base/percent.h"
#include "controllers/list_watch.h"
#include "doc/json.h"

namespace slipway::node {
namespace {

constexpr Duration kPatchTimeout = 10s;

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

Error Rejection(const net::HttpResponse& response) {
  const doc::Value status = doc::ParseJson(response.body).ValueOr({});
  return Unavailable("the API server answered {} {}", response.status, status["message"].text());
}

controllers::Fetch FetchNodes(const ApiStream& api, bool watches) {
  return [&api, watches](const std::string& query, const net::BodySink& sink, int& status,
                         const Context& context) -> Status {
    net::HttpRequest request{.target = "/api/v1/nodes?" + query, .headers = {{"Accept", "application/json"}}};
    if (!watches) request.stall_timeout = controllers::kPatience;
    TRY_ASSIGN(const net::HttpResponse response, api(request, sink, context));
    status = response.status;
    return response.successful() ? Status() : Rejection(response);
  };
}

// Whether a Peer changed.
bool Apply(const controllers::Change& change, Peers& peers) {
  const std::string& name = change.object["metadata"]["name"].text();
  if (change.deleted) return peers.erase(name) > 0;
  const Peer peer = PeerOf(change.object);
  return std::exchange(peers[name], peer) != peer;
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
  if (version_.empty()) return List(context).Within("cannot list the nodes");
  const auto take = [this](const std::vector<controllers::Change>& changes) {
    bool any_changed = false;
    for (const controllers::Change& change : changes) any_changed |= Apply(change, peers_);
    if (any_changed) changed_(peers_);
  };
  return controllers::WatchFrom(FetchNodes(api_, /*watches=*/true), version_, period, take, context)
      .Within("cannot watch the nodes");
}

Status NodeWatch::List(const Context& context) {
  Peers peers;
  const auto take = [&peers](const doc::Value& node) {
    peers[node["metadata"]["name"].text()] = PeerOf(node);
  };
  // The cache spares etcd when every host starts at once.
  TRY_ASSIGN(version_, controllers::ListPages(FetchNodes(api_, /*watches=*/false),
                                              controllers::ListSource::kServersCache, take, context));
  peers_ = std::move(peers);
  changed_(peers_);
  return {};
}

}  // namespace slipway::node
