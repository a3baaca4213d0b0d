#include "node/pki/daemons.h"

#include <thread>

#include "net/server.h"
#include "net/socket.h"
#include "node/complaint.h"
#include "node/host_store.h"
#include "node/pki/identity.h"
#include "node/pki/kubelet_client.h"
#include "node/pki/kubelet_server.h"
#include "node/pki/leaves.h"
#include "node/pki/peer_service.h"
#include "node/pki/renewal.h"
#include "node/pki/spread.h"
#include "node/pki/wire.h"
#include "node/turn.h"
#include "node/upkeep/upkeep.h"

namespace slipway::node {
namespace {

constexpr Duration kBootPatience = 60s;
constexpr Duration kBootGlance = 20s;
constexpr Duration kFirstRetry = 5s;
constexpr Duration kLongestRetry = 60s;
constexpr Duration kKubeletGlance = 15s;
constexpr size_t kPeersAtOnce = 8;
constexpr size_t kMaxMetricsRequest = 8192;

void AnswerScrape(Files& files, std::int64_t last_success, Fd socket, const Context& context) {
  const auto stream = net::PlainStream(std::move(socket));
  const auto request = net::ReadUntil(*stream, "\r\n\r\n", kMaxMetricsRequest, context);
  if (!request.ok()) return;
  const bool known = request->starts_with("GET /metrics ") || request->starts_with("GET /metrics?");
  const Result<std::string> metrics = known ? ExpiryMetrics(files, last_success) : NotFound("see /metrics");
  const std::string body = metrics.ok() ? *metrics : metrics.error().message + "\n";
  const char* status = metrics.ok() ? "200 OK" : known ? "500 Internal Server Error" : "404 Not Found";
  std::ignore = stream->Write(fmt::format("HTTP/1.1 {}\r\nContent-Type: text/plain; version=0.0.4\r\n"
                                          "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
                                          status, body.size(), body),
                              context);
}

// Apart from renewing, which must go on while a restart waits for its turn.
void KeepSpreading(const System& system, const Context& context) {
  Complaint complaint(system.machine);
  Status spread;
  while (context.Sleep(spread.ok() ? kFirstRetry : kLongestRetry / 2).ok()) {
    spread = Spread(system, kPeersAtOnce, context);
    complaint.Report(spread);
  }
}

void KeepKubeletServerCurrent(const System& system, const Context& context) {
  Complaint complaint(system.machine);
  KubeletServer kubelet(system, kPeersAtOnce);
  while (context.Sleep(kKubeletGlance).ok())
    complaint.Report(kubelet.RestartIfDue(context).Within("the kubelet's certificate"));
}

}  // namespace

Status RunPeerDaemon(const System& system, std::string_view component, const HostPort& listen,
                     const Context& context) {
  TRY_ASSIGN(const Fd listener, net::Listen(listen));
  PeerService service(system);
  const auto answer = [&](Fd socket, const std::string& from, const Context& exchange) {
    const Result<Credentials> own = IdentityCredentials(system.files);
    const Status status = own.ok() ? AnswerOverTls(std::move(socket), *own,
                                                   std::bind_front(&PeerService::Answer, &service), exchange)
                                   : own.error();
    if (status.Is(ErrorKind::kRefused) || status.Is(ErrorKind::kNotFound))
      system.machine.Log(component, fmt::format("refused {}: {:.300}", from, status.error().message));
  };
  system.machine.Log(component, "listening on " + listen.ToString());
  return net::Serve(listener, {}, answer, context);
}

Status RunRenewerDaemon(const System& system, const model::RenewerConfig& config, const Context& context) {
  std::atomic<std::int64_t> last_success = 0;
  std::vector<Fd> listeners;
  for (const HostPort& address : config.metrics) {
    TRY_ASSIGN(listeners.emplace_back(), net::Listen(address));
  }
  const auto scrape = [&](Fd socket, const std::string& /*from*/, const Context& exchange) {
    AnswerScrape(system.files, last_success, std::move(socket), exchange);
  };
  std::vector<std::jthread> threads;
  threads.emplace_back([&] { KeepSpreading(system, context); });
  threads.emplace_back([&] { KeepKubeletClientCurrent(system.files, context); });
  threads.emplace_back([&] { KeepKubeletServerCurrent(system, context); });
  threads.emplace_back([&] { KeepBackingUp(system, context); });
  threads.emplace_back([&] { KeepMaintaining(system, kPeersAtOnce, context); });
  for (const Fd& listener : listeners)
    threads.emplace_back([&] { std::ignore = net::Serve(listener, {}, scrape, context); });

  Complaint complaint(system.machine);
  Duration retry = kFirstRetry;
  for (Duration wait{}; context.Sleep(wait).ok();) {
    const Result<Duration> renewed = Renew(system, context);
    complaint.Report(renewed.ok() ? Status() : renewed.error());
    if (renewed.ok()) last_success = context.clock().UnixSeconds();
    wait = renewed.ok() ? *renewed : retry;
    retry = renewed.ok() ? kFirstRetry : std::min(2 * retry, kLongestRetry);
    if (config.metrics_file.empty()) continue;
    if (const auto metrics = ExpiryMetrics(system.files, last_success); metrics.ok())
      std::ignore = system.files.Write(config.metrics_file, *metrics, 0644);
  }
  return config.metrics_file.empty() ? Status() : system.files.Remove(config.metrics_file);
}

Status RenewIfLacking(const System& system, const Context& context) {
  if (!LacksCertificates(system.files, context).ValueOr(false)) {
    // The cluster may have been restored while this host was off.
    const auto enrolment = HostStore(system.files).Load<model::Enrolment>(HostStore::kEnrolment).ValueOr({});
    if (enrolment && TakesTurns(*enrolment)) std::ignore = Renew(system, context.WithTimeout(kBootGlance));
    return {};
  }
  const Context bounded = context.WithTimeout(kBootPatience);
  return WaitUntil(bounded, 1s, [&]() -> Status {
    TRY(Renew(system, bounded));
    return {};
  });
}

Result<std::string> ExpiryMetrics(Files& files, std::int64_t last_success) {
  TRY_ASSIGN(const model::Values values, HostStore(files).Values());
  TRY_ASSIGN(const auto leaves, ReportLeaves(files, values));
  std::string text;
  const auto begin = [&text](std::string_view name, std::string_view help) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
    return name;
  };
  std::string_view metric =
      begin("slipway_certificate_expiry_timestamp_seconds", "When the certificate ends.");
  for (const auto& [name, found] : leaves) {
    text += fmt::format("{}{{certificate=\"{}\",ca=\"{}\"}} {}\n", metric, name,
                        doc::NameOf(found.leaf.issuer), found.not_after);
  }
  metric =
      begin("slipway_ca_expiry_timestamp_seconds", "When the CA ends, in the edition that this host has.");
  for (const auto& [name, not_after] : CaExpiry(values))
    text += fmt::format("{}{{ca=\"{}\"}} {}\n", metric, name, not_after);
  metric = begin("slipway_renewal_last_success_timestamp_seconds",
                 "When a signer last answered and nothing was left to renew, or 0.");
  text += fmt::format("{} {}\n", metric, last_success);
  const std::optional<model::BackupConfig> backups = LoadUpkeep(files).ValueOr({}).backup;
  if (!backups) return text;
  TRY_ASSIGN(const model::BackupNote note, LoadBackupNote(files));
  const auto add = [&](std::string_view name, std::string_view help, std::int64_t value) {
    begin(name, help);
    text += fmt::format("{} {}\n", name, value);
  };
  add("slipway_backup_last_success_timestamp_seconds", "When the last good backup was made, or 0.",
      note.made_at);
  add("slipway_backup_off_hosts_timestamp_seconds", "The same for those that are stored off the hosts.",
      note.off_hosts_at);
  add("slipway_backup_interval_seconds", "How often one is due, or 0 if only on demand.",
      backups->interval_seconds);
  return text;
}

}  // namespace slipway::node
