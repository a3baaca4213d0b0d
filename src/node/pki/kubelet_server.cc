#include "node/pki/kubelet_server.h"

#include "base/units.h"
#include "model/paths.h"
#include "model/pki.h"
#include "node/host_store.h"
#include "node/pki/peers.h"
#include "node/pki/renewal.h"
#include "node/reconciler.h"
#include "node/turn.h"

namespace slipway::node {
namespace {

constexpr Duration kLongestRestart = 5min;

// From half to three quarters of the lifetime, so that hosts that were made together restart apart.
std::int64_t RestartTime(crypto::Validity shown, crypto::Validity renewed, double chance) {
  const std::int64_t lifetime =
      std::min(shown.not_after - shown.not_before, renewed.not_after - renewed.not_before) -
      model::kBackdateSeconds;
  return shown.not_before + model::kBackdateSeconds +
         static_cast<std::int64_t>(static_cast<double>(lifetime) * (2 + chance) / 4);
}

}  // namespace

Status KubeletServer::RestartIfDue(const Context& context) {
  HostStore store(system_.files);
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(std::string(model::kKubelet)));
  if (!enrolment || !stored.good || stored.good->tls_ports.empty()) return {};
  TRY_ASSIGN(std::string run, system_.services.Invocation(stored.good->unit(), context));
  if (run.empty()) return {};

  const model::TlsPort& port = stored.good->tls_ports.front();
  TRY_ASSIGN(const std::string pem, system_.files.Read(model::CertificatePath(port.leaf)));
  TRY_ASSIGN(const crypto::Certificate renewed, crypto::Certificate::FromPem(pem));
  if (run != run_) {
    TRY_ASSIGN(const std::string key, system_.files.Read(model::KeyPath(port.leaf)));
    TRY_ASSIGN(shown_, system_.machine.Presented(port.address, {.certificate = pem, .key = key}, context));
    run_ = std::move(run);
  }
  if (shown_ == renewed) return {};
  if (context.clock().UnixSeconds() <
      RestartTime(shown_.validity(), renewed.validity(), ChanceOf(enrolment->host)))
    return {};
  if (shown_.ToDer() == restarted_for_) return Refused("it shows the same certificate after a restart");
  const Context bounded = context.WithTimeout(kLongestRestart);
  if (!TakesTurns(*enrolment)) return Restart(bounded);
  TRY_ASSIGN(const auto peers, OpenPeers(system_, *enrolment, width_));
  return InTurn(*peers, *enrolment, {"restarting its kubelet", model::kKubelet}, bounded,
                std::bind_front(&KubeletServer::Restart, this));
}

Status KubeletServer::Restart(const Context& context) {
  const std::string unit = model::UnitOf(model::kKubelet);
  TRY_ASSIGN(const auto guard, LockComponent(system_.files, std::string(model::kKubelet), context));
  // An apply may have restarted or stopped it meanwhile.
  TRY_ASSIGN(const std::string run, system_.services.Invocation(unit, context));
  if (run != run_) return {};
  system_.machine.Log(model::kRenewer,
                      "restarting the kubelet, whose port shows a certificate that ends at " +
                          FormatTime(shown_.validity().not_after));
  TRY(system_.services.Restart(unit, context));
  restarted_for_ = shown_.ToDer();
  return {};
}

}  // namespace slipway::node
