// The steady client's requests. It honours Retry-After, sends a request again if the connection was closed in
// good order before any answer, and retries nothing else.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "net/http.h"
#include "steady/entry.h"

namespace slipway::steady {

struct TrafficOptions {
  std::string name;
  HostPort server;
  std::optional<net::TlsOptions> tls;
  std::string token_file;  // Read for every request, since a pod's token is replaced.
  std::string ca_file;     // The same: connections are made anew when it has changed.
  std::string kube_namespace;
  int requests_per_second = 12;
  Duration request_timeout = 30s;
};

// Creates ConfigMaps and reads them back until `pace` ends, then lets the requests under way finish. `record`
// gets every outcome and then the closing line, one call at a time.
void RunTraffic(const TrafficOptions& options, const std::function<void(const Entry&)>& record,
                const Context& pace);

}  // namespace slipway::steady
