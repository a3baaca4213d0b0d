#include "node/network/daemon.h"

#include "base/files.h"
#include "base/text.h"
#include "node/network/firewall.h"
#include "node/network/kernel.h"
#include "node/network/node_watch.h"

namespace slipway::node {
namespace {

constexpr Duration kResyncInterval = 30s;
// Looking at iptables takes processes, so it is done less often.
constexpr Duration kIptablesResyncInterval = 5min;
constexpr Duration kRepairInterval = 2s;
constexpr Duration kApiRetryInterval = 500ms;
constexpr Duration kFirewallTimeout = 1min;

Status Check(const model::NetworkConfig& config) {
  if (!config.wireguard && config.routing != "direct" && config.routing != "vxlan" &&
      config.routing != "cloud")
    return Refused("unknown routing '{}'", config.routing);
  if (config.firewall != "nftables" && config.firewall != "iptables") {
    return Refused("unknown firewall '{}'", config.firewall);
  }
  if (config.addresses.empty() || config.own_pods.empty() || config.all_pods.empty()) {
    return Refused("the host's addresses and the pod ranges must be given");
  }
  return {};
}

// The API server, reached with whatever the certificate files hold now.
class Api {
 public:
  Api(const model::NetworkConfig& config, std::string certificate_file, std::string key_file)
      : config_(config), certificate_file_(std::move(certificate_file)), key_file_(std::move(key_file)) {}

  Result<net::HttpResponse> Stream(const net::HttpRequest& request, const net::BodySink& sink,
                                   const Context& context) {
    net::TlsOptions tls;
    TRY_ASSIGN(tls.ca_pem, ReadFile(config_.trust_file));
    TRY_ASSIGN(tls.certificate_pem, ReadFile(certificate_file_));
    TRY_ASSIGN(tls.key_pem, ReadFile(key_file_));
    if (std::string files = tls.ca_pem + tls.certificate_pem + tls.key_pem; !client_ || files != files_) {
      files_ = std::move(files);
      client_.emplace(config_.api, std::move(tls));
    }
    Result<net::HttpResponse> response = client_->Stream(request, sink, context);
    // A new connection lets the proxy choose another server than one that is overloaded or shutting down.
    if (response.ok() && response->status >= 429) client_.reset();
    return response;
  }

 private:
  const model::NetworkConfig& config_;
  std::string certificate_file_, key_file_;
  std::string files_;
  std::optional<net::HttpClient> client_;
};

class Daemon {
 public:
  Daemon(const model::NetworkConfig& config, const std::function<void(std::string_view)>& log,
         const Context& context, std::string_view ready_file)
      : config_(config), log_(log), context_(context), ready_file_(ready_file) {}

  // One thread does it all: each watch lasts until the next resync is due.
  void Run() {
    Api api(config_, config_.certificate_file, config_.key_file);
    NodeWatch watch(std::bind_front(&Api::Stream, &api), [this](const Peers& peers) { Adopt(peers); });
    while (context_.Check().ok()) {
      if (Now() >= next_sync_) Sync();
      const Duration began = Now();
      const Status followed = watch.Follow(next_sync_ - began + 1s, context_);
      Report("api", ProblemsOf(followed));
      std::ignore = context_.Sleep(followed.ok() ? began + kApiRetryInterval - Now() : kApiRetryInterval);
    }
  }

 private:
  Duration Now() const { return context_.clock().Monotonic(); }

  static std::vector<std::string> ProblemsOf(const Status& status) {
    if (status.ok() || status.Is(ErrorKind::kCancelled)) return {};
    return {status.error().message};
  }

  // Logs each problem once for as long as it lasts.
  void Report(const std::string& topic, std::vector<std::string> problems) {
    std::vector<std::string>& known = problems_[topic];
    for (const std::string& problem : problems) {
      if (!Contains(known, problem)) log_(problem);
    }
    known = std::move(problems);
  }

  void Adopt(const Peers& peers) {
    RoutePlan plan = PlanRoutes(config_, peers);
    Report("nodes", std::move(plan.warnings));
    const auto own = peers.find(config_.host);
    const auto published =
        config_.wireguard && own != peers.end() ? std::optional(own->second.key) : std::nullopt;
    if (routes_ == plan.routes && published_key_ == published) return;
    published_key_ = published;
    if (routes_ != plan.routes) {
      routes_ = std::move(plan.routes);
      log_(fmt::format("{} to other nodes ({})", Counted(routes_->size(), "route"),
                       config_.wireguard ? "wireguard" : config_.routing));
    }
    Sync();
  }

  void Sync() {
    const Status routed = SyncRoutes();
    const Status announced = SyncKey();
    const Status filtered = SyncFirewall();
    Report("routing", ProblemsOf(routed));
    Report("key", ProblemsOf(announced));
    Report("firewall", ProblemsOf(filtered));
    const bool synced = routed.ok() && announced.ok() && filtered.ok();
    if (synced && routes_ && published_key_ == key_ && !ready_)
      Report("readiness", ProblemsOf(BecomeReady()));
    next_sync_ = Now() + (synced ? kResyncInterval : kRepairInterval);
  }

  Status SyncRoutes() {
    if (config_.wireguard) {
      // Before the API answers too, so that pods which start first after a boot send nothing in the clear.
      TRY_ASSIGN(const std::string key, PrepareWireGuard(config_));
      key_ = Base64(key);
    }
    // Until the API has answered, the routes of our last run are the best that there are.
    if (!routes_) return {};
    TRY_ASSIGN(std::vector<std::string> failures, InstallRoutes(config_, *routes_));
    Report("routes", std::move(failures));
    return {};
  }

  Status SyncKey() {
    if (!key_ || !routes_ || published_key_ == key_) return {};
    if (!published_key_)
      return Unavailable("cannot publish the WireGuard key until the Node {} exists", config_.host);
    Api api(config_, config_.wireguard->node_certificate_file, config_.wireguard->node_key_file);
    TRY(PublishKey(std::bind_front(&Api::Stream, &api), config_.host, *key_, context_)
            .Within("cannot publish the WireGuard key"));
    log_("published the WireGuard key " + *key_);
    return {};
  }

  Status SyncFirewall() {
    if (firewall_installed_at_) {
      const bool in_place = config_.firewall == "nftables"
                                ? HasOurNftablesTable()
                                : Now() - *firewall_installed_at_ < kIptablesResyncInterval;
      if (in_place) return {};
    }
    TRY(InstallFirewallRules(config_, context_.WithTimeout(kFirewallTimeout)));
    firewall_installed_at_ = Now();
    return {};
  }

  Status BecomeReady() {
    TRY(WriteFileAtomically(ready_file_, "", 0644));
    ready_ = true;
    log_("ready");
    Report("old rules",
           ProblemsOf(RemoveOtherFirewallRules(config_, context_.WithTimeout(kFirewallTimeout))));
    return {};
  }

  const model::NetworkConfig& config_;
  const std::function<void(std::string_view)>& log_;
  const Context& context_;
  std::string ready_file_;
  std::optional<std::vector<PodRoute>> routes_;
  // Our public key as the kernel has it, and as the watch shows it if our Node exists. Only with WireGuard.
  std::optional<std::string> key_, published_key_;
  std::optional<Duration> firewall_installed_at_;
  Duration next_sync_{};
  bool ready_ = false;
  std::map<std::string, std::vector<std::string>> problems_;
};

}  // namespace

Status RunNetworkDaemon(const model::NetworkConfig& config, const std::function<void(std::string_view)>& log,
                        const Context& context, std::string_view ready_file) {
  TRY(Check(config));
  Daemon(config, log, context, ready_file).Run();
  return {};
}

}  // namespace slipway::node
