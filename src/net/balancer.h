// The local API proxy: passes TCP connections on to whichever API servers are ready.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/fd.h"

namespace slipway::net {

// Succeeds if the backend is ready. A failure means that it is silent if the context's time ran out or the
// host is unreachable, and otherwise that it answers but is not ready. Called from one thread per backend.
using BackendCheck = std::function<Status(const HostPort&, const Context&)>;

struct BalancerOptions {
  // Asked again every `refresh_interval`. A backend that leaves the list keeps its open connections.
  std::function<std::vector<HostPort>()> backends;
  // Asked after that: whether they are load balancers. Unlike a draining API server, one of those will not
  // end its connections in good order, so once it leaves the list they are closed here, between two requests.
  std::function<bool()> lists_balancers;
  BackendCheck check;
  // This host's own API server: takes every new connection while it is listed and ready.
  std::optional<HostPort> preferred;

  Duration refresh_interval = 1s;
  Duration check_interval = 2s;
  Duration eager_check_interval = 500ms;  // While no backend is ready.
  Duration check_timeout = 2s;
  // After this many silent checks in a row, with no traffic from it either, a backend's connections are cut,
  // provided that another is ready. It takes three times as many while its host accepts connections.
  int timeouts_before_cut = 3;
  // How long a connect may take before the next backend is tried.
  Duration connect_timeout = 1s;
  // How long a new connection waits for a ready backend before unready ones that still answer are tried.
  Duration hold_time = 3s;

  // Hears of each change in a backend's health, one line at a time and from one thread.
  std::function<void(std::string_view)> log;
};

// Serves until `context` ends, which is success. New connections are spread evenly over the ready backends. A
// backend that says it is not ready keeps its open connections, since a draining API server ends them itself.
// Closes, half-closes and resets are passed on as what they are. To spare an idle host, it looks at `context`
// only when a signal or traffic wakes it, and every `refresh_interval`.
Status RunBalancer(Fd listener, BalancerOptions options, const Context& context);

// An anonymous GET /readyz over a kept-alive TLS connection. The server must prove the name "kubernetes" by
// `ca_pem`, which is asked at every check so that the CA can change; while that is empty, any server is
// accepted. `name` may give another for it to prove.
BackendCheck ReadyzCheck(std::function<std::string()> ca_pem, std::function<std::string()> name = nullptr);

}  // namespace slipway::net
