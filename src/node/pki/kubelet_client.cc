#include "node/pki/kubelet_client.h"

#include "net/http.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

constexpr Duration kRequestTimeout = 20s;

Status HaveKubeletDialled(Files& files, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  TRY_ASSIGN(const StoredComponent server, store.LoadComponent(std::string(model::kApiServer)));
  if (!enrolment || !server.good) return {};
  TRY_ASSIGN(model::Values values, store.Values());
  net::TlsOptions tls{.ca_pem = values[TrustValue(model::Ca::kKubernetes)]};
  TRY_ASSIGN(tls.certificate_pem, files.Read(model::CertificatePath(model::kAgentApiLeaf)));
  TRY_ASSIGN(tls.key_pem, files.Read(model::KeyPath(model::kAgentApiLeaf)));
  // Only an upgrade is sure to get a connection of its own.
  const net::HttpRequest request{.target = "/api/v1/nodes/" + enrolment->host + "/proxy/healthz",
                                 .headers = {{"Connection", "Upgrade"}, {"Upgrade", "SPDY/3.1"}}};
  TRY(net::HttpClient(server.good->service->health.endpoint->address, tls).Send(request, context));
  return {};
}

}  // namespace

void KeepKubeletClientCurrent(Files& files, const Context& context) {
  const auto version = [&] {
    return files.Stat(model::CertificatePath("api-kubelet-client")).ValueOr({}).version;
  };
  for (std::string known = version(); context.Sleep(1s).ok();) {
    if (const std::string now = version(); std::exchange(known, now) == now) continue;
    // The agent's own certificate may be half renewed, and the server remembers the file for a second.
    // Failing that, it looks by itself within five minutes.
    if (context.Sleep(1s).ok()) std::ignore = HaveKubeletDialled(files, context.WithTimeout(kRequestTimeout));
  }
}

}  // namespace slipway::node
