// The server that this host's API server asks for defaults, and that the agent asks for health.
#pragma once

#include "controllers/inputs.h"
#include "controllers/mirror.h"
#include "net/http.h"
#include "net/stream.h"

namespace slipway::controllers {

struct WebhookSources {
  std::function<std::shared_ptr<const Inputs>()> inputs;
  const Mirror& namespaces;
  const Mirror& configurations;  // Of mutating webhooks.
};

// One whose body has a Content-Length, as the API server sends it.
Result<net::HttpRequest> ReadHttpRequest(net::Stream& stream, const Context& context);

// Until the context ends. It asks no client who it is: it listens on loopback, and changes nothing.
Status ServeWebhook(const Fd& listener, const WebhookSources& sources, const Context& context);

}  // namespace slipway::controllers
