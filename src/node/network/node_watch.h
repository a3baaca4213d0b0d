// Following the cluster's Nodes through the API.
#pragma once

#include <functional>
#include <string>

#include "doc/value.h"
#include "net/http.h"
#include "node/network/routes.h"

namespace slipway::node {

// As net::HttpClient::Stream, to the API server.
using ApiStream =
    std::function<Result<net::HttpResponse>(const net::HttpRequest&, const net::BodySink&, const Context&)>;

// Sets kKeyAnnotation on a Node.
Status PublishKey(const ApiStream& api, const std::string& node, const std::string& key,
                  const Context& context);

class NodeWatch {
 public:
  // `changed` is called after each list, and after events that change a Peer.
  NodeWatch(ApiStream api, std::function<void(const Peers&)> changed)
      : api_(std::move(api)), changed_(std::move(changed)) {}

  // Lists the Nodes if it has no place in their history, and otherwise watches them for about `period`. Call
  // it again and again, after a failure too: it goes on from where it was.
  Status Follow(Duration period, const Context& context);

 private:
  Status List(const Context& context);

  ApiStream api_;
  std::function<void(const Peers&)> changed_;
  Peers peers_;
  std::string version_;
};

}  // namespace slipway::node
