#include "node/health.h"

#include "base/text.h"
#include "model/paths.h"

namespace slipway::node {
namespace {

constexpr Duration kProbeTimeout = 10s;
constexpr Duration kProbeInterval = 400ms;
constexpr int kExitsTolerated = 2;
constexpr Duration kLongestStop = 15s;

// A health page lists every check; only the failing ones are of interest.
std::string FailingChecks(const std::string& page) {
  std::vector<std::string> failing;
  for (const std::string& line : Lines(page)) {
    if (line.starts_with("[-]")) failing.push_back(line.substr(3, line.find(' ') - 3));
  }
  if (failing.empty()) return std::string(Trim(page).substr(0, 200));
  return "waiting for " + Join(failing, ", ");
}

Status ProbeOnce(const System& system, const model::Values& values, const model::Probe& probe,
                 const Context& context) {
  // Every caller has just seen the unit run.
  if (probe.kind == model::ProbeKind::kRunning) return {};
  if (probe.kind == model::ProbeKind::kSocket) return system.machine.CanConnectToSocket(probe.path, context);
  if (probe.kind == model::ProbeKind::kFile) {
    return system.files.Stat(probe.path).ok() ? Status()
                                              : Unavailable("it has not reported that it is ready");
  }
  if (!probe.endpoint) return Refused("the probe has no address");
  if (probe.kind == model::ProbeKind::kTcp)
    return system.machine.CanConnect(probe.endpoint->address, context);
  TRY_ASSIGN(const auto reply,
             SendAsHost(system, values, {.endpoint = *probe.endpoint, .target = probe.path}, context));
  if (reply.status == 200) return {};
  return Unavailable("{} gives {}: {}", probe.path, reply.status, FailingChecks(reply.body));
}

}  // namespace

Result<model::Http::Reply> SendAsHost(const System& system, const model::Values& values,
                                      const model::Http& request, const Context& context) {
  if (request.credentials) return system.machine.Send(request, *request.credentials, context);
  const model::Endpoint& endpoint = request.endpoint;
  Credentials credentials;
  if (endpoint.trust) {
    const auto trust = values.find(TrustValue(*endpoint.trust));
    if (trust == values.end()) return Unavailable("the host lacks {}", TrustValue(*endpoint.trust));
    credentials.trust = trust->second;
  }
  if (!endpoint.leaf.empty()) {
    TRY_ASSIGN(credentials.certificate, system.files.Read(model::CertificatePath(endpoint.leaf)));
    TRY_ASSIGN(credentials.key, system.files.Read(model::KeyPath(endpoint.leaf)));
  }
  return system.machine.Send(request, credentials, context);
}

Status Probe(const System& system, const model::Values& values, const model::Probe& probe,
             const Context& context) {
  Status status = ProbeOnce(system, values, probe, context.WithTimeout(kProbeTimeout));
  if (status.ok() || status.Is(ErrorKind::kCancelled)) return status;
  return Unavailable("{}", status.error().message);
}

Status AwaitHealthy(const System& system, const model::Values& values, const model::Component& component,
                    Duration steady, const Context& context) {
  const Context bounded = context.WithTimeout(std::chrono::seconds(model::kHealthTimeoutSeconds));
  std::string run;
  int exits = 0;
  std::optional<Duration> healthy_since;
  Duration last_seen = context.clock().Monotonic();
  return WaitUntil(bounded, kProbeInterval, [&]() -> Status {
    TRY_ASSIGN(const std::string current, system.services.Invocation(component.unit(), bounded));
    if (!run.empty() && current != run) ++exits;
    if (current != run) healthy_since.reset();
    run = current;
    if (!run.empty()) last_seen = context.clock().Monotonic();
    // A run can be too short to be seen, which looks like one long stop.
    if (exits > kExitsTolerated || context.clock().Monotonic() - last_seen > kLongestStop) {
      return Refused("it keeps exiting");
    }
    if (run.empty()) return Unavailable("it is not running");
    TRY(Probe(system, values, component.service->health, bounded));
    const Duration now = context.clock().Monotonic();
    if (!healthy_since) healthy_since = now;
    return now - *healthy_since >= steady ? Status() : Unavailable("it has only just become healthy");
  });
}

}  // namespace slipway::node
