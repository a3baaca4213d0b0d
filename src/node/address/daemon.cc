#include "node/address/daemon.h"

#include <poll.h>

#include <mutex>
#include <set>
#include <thread>

#include "base/files.h"
#include "base/text.h"
#include "node/address/announce.h"
#include "node/address/heartbeat_socket.h"

namespace slipway::node {
namespace {

constexpr Duration kProbeInterval = 500ms;
constexpr Duration kProbeTimeout = 2s;
constexpr Duration kReloadInterval = 1s;
// Outlasts any stall that the peers put up with.
constexpr Duration kLifetime = 4s;
constexpr Duration kRenewInterval = 500ms;
// Announcements come with each renewal until a killed holder's address has lapsed, and are rare after that.
constexpr Duration kAnnounceBurst = kLifetime + 1s;
// For a rival whose claim never reached us.
constexpr Duration kReminderInterval = 5s;
constexpr size_t kMaxStrangers = 16;
constexpr int kFarewells = 3;

Status Check(const model::VirtualAddressConfig& config) {
  if (config.address.IsUnspecified() || config.own.IsUnspecified() || config.peers.empty()) {
    return Refused("the virtual address, the host's own and its peers' must be given");
  }
  std::vector<IpAddress> hosts = config.peers;
  hosts.push_back(config.own);
  for (const IpAddress& host : hosts) {
    if (host == config.address || host.family() != config.address.family()) {
      return Refused("a host at {} cannot share the virtual address {}", host.ToString(),
                     config.address.ToString());
    }
  }
  return {};
}

// Probes the API server on a thread of its own, so that a slow answer delays no heartbeat.
class Prober {
 public:
  Prober(net::BackendCheck check, HostPort api, const Context& context)
      : check_(std::move(check)),
        api_(std::move(api)),
        context_(context.Child()),
        thread_([this] { Run(); }) {}
  ~Prober() {
    context_.Cancel();
    thread_.join();
  }

  // With the reason of the last probe, if that failed.
  std::pair<ApiHealth, Status> Verdict() const {
    const std::lock_guard lock(mutex_);
    return {history_.health(), last_};
  }

 private:
  void Run() {
    do {
      Status status = check_(api_, context_.WithTimeout(kProbeTimeout));
      const std::lock_guard lock(mutex_);
      history_.Add(status.ok());
      last_ = std::move(status);
    } while (context_.Sleep(kProbeInterval).ok());
  }

  net::BackendCheck check_;
  HostPort api_;
  Context context_;
  mutable std::mutex mutex_;
  ProbeHistory history_;
  Status last_;
  std::thread thread_;
};

class Daemon {
 public:
  Daemon(const AddressDaemonOptions& options, model::VirtualAddressConfig config, Netlink netlink,
         HeartbeatSocket socket, const Context& context)
      : options_(options),
        config_(std::move(config)),
        netlink_(std::move(netlink)),
        socket_(std::move(socket)),
        context_(context),
        election_(config_.own, Now()) {}

  Status Run() {
    // A run that was killed may have left the address. Opening the announcer shows that we have the rights.
    TRY(FindLink());
    TRY(netlink_.Remove(assigned_));
    const auto trust = [file = config_.trust_file] { return ReadFile(file).ValueOr(""); };
    const Prober prober(options_.check ? options_.check : net::ReadyzCheck(trust), config_.api, context_);
    while (context_.Check().ok()) {
      Step(prober);
      std::ignore = WaitFor(socket_.fd(), POLLIN,
                            context_.WithTimeout(std::min(next_heartbeat_ - Now(), kHeartbeatInterval)));
    }
    election_.Withdraw();
    Release("stopping");
    for (int i = 0; i < kFarewells; ++i) SendHeartbeats();
    return {};
  }

 private:
  Duration Now() const { return context_.clock().Monotonic(); }

  // Whether `next` has come; if so, it moves on.
  bool Due(Duration& next, Duration interval) const {
    if (Now() < next) return false;
    next = Now() + interval;
    return true;
  }

  // Logs each problem once for as long as it lasts.
  void Report(const std::string& topic, const Status& status) {
    const std::string problem = status.ok() ? "" : topic + ": " + status.error().message;
    if (std::exchange(problems_[topic], problem) != problem && !status.ok()) options_.log(problem);
  }

  void Step(const Prober& prober) {
    if (Due(next_reload_, kReloadInterval)) Report("keeping the last list of peers", Reload());
    election_.EnterEpoch(config_.epoch);
    Listen();
    const auto [health, probed] = prober.Verdict();
    if (health != ApiHealth::kUnsure) Report("the API server is not ready", probed);

    const Heartbeat before = election_.state();
    if (election_.Step(Now(), health)) burst_until_ = Now() + kAnnounceBurst;
    // The others would not hear of it if a host that they do not list took the address.
    if (!Contains(config_.peers, config_.own)) election_.Withdraw();
    if (election_.state().holds) {
      const Status held = Hold();
      Report("standing back", held);
      if (!held.ok()) election_.Withdraw();
    }
    if (!election_.state().holds)
      Release(health == ApiHealth::kFailing ? "the API server is not ready" : "giving way");

    if (Due(next_heartbeat_, kHeartbeatInterval) || election_.state() != before) SendHeartbeats();
    if (election_.state().stands && !ready_) Report("readiness", BecomeReady());
  }

  Status Reload() {
    TRY_ASSIGN(model::VirtualAddressConfig current, options_.config());
    TRY(Check(current));
    if (current.address != config_.address || current.own != config_.own)
      return Refused("a new address takes a restart");
    config_.peers = std::move(current.peers);
    config_.epoch = current.epoch;
    return {};
  }

  void Listen() {
    for (const auto& [sender, heartbeat] : socket_.Receive()) {
      if (sender == config_.own) continue;
      if (Contains(config_.peers, sender)) {
        election_.Hear(sender, heartbeat);
      } else if (election_.state().holds && strangers_.size() < kMaxStrangers) {
        strangers_.insert(sender);
      }
    }
  }

  void SendHeartbeats() {
    for (const IpAddress& peer : config_.peers) {
      if (peer != config_.own) Report(peer.ToString(), socket_.Send(peer, election_.state()));
    }
    // A host that joins may start before our file lists it. It has no say, but must know that the address is
    // taken.
    for (const IpAddress& stranger : strangers_) std::ignore = socket_.Send(stranger, election_.state());
    strangers_.clear();
  }

  Status FindLink() {
    TRY_ASSIGN(const Link link, LinkWith(netlink_, config_.own));
    assigned_ = {link.index, config_.address, config_.address.bits()};
    TRY_ASSIGN(announcer_, Announcer::Open(link, config_.own, config_.address));
    return {};
  }

  Status Hold() {
    if (!Due(next_renewal_, kRenewInterval) && holding_) return {};
    if (!holding_) TRY(FindLink());
    TRY(netlink_.Lease(assigned_, kLifetime));
    if (Due(next_reminder_, kReminderInterval) || Now() < burst_until_)
      Report(config_.address.ToString(), announcer_->Announce());
    if (!std::exchange(holding_, true)) options_.log("holding " + config_.address.ToString());
    return {};
  }

  // If the address cannot be removed, it lapses.
  void Release(std::string_view reason) {
    if (!std::exchange(holding_, false)) return;
    Report("releasing", netlink_.Remove(assigned_));
    options_.log(fmt::format("released {}: {}", config_.address.ToString(), reason));
  }

  Status BecomeReady() {
    TRY(WriteFileAtomically(options_.ready_file, "", 0644));
    ready_ = true;
    options_.log("ready");
    return {};
  }

  const AddressDaemonOptions& options_;
  model::VirtualAddressConfig config_;
  Netlink netlink_;
  HeartbeatSocket socket_;
  const Context& context_;
  Election election_;
  AssignedAddress assigned_;
  std::optional<Announcer> announcer_;
  std::set<IpAddress> strangers_;
  Duration next_heartbeat_{}, next_reload_{}, next_renewal_{}, next_reminder_{}, burst_until_{};
  bool holding_ = false, ready_ = false;
  std::map<std::string, std::string> problems_;
};

}  // namespace

Status RunAddressDaemon(const AddressDaemonOptions& options, const Context& context) {
  TRY_ASSIGN(model::VirtualAddressConfig config, options.config());
  TRY(Check(config));
  TRY_ASSIGN(Netlink netlink, Netlink::Open());
  TRY_ASSIGN(HeartbeatSocket socket, HeartbeatSocket::Open(config.own, config.address));
  return Daemon(options, std::move(config), std::move(netlink), std::move(socket), context).Run();
}

}  // namespace slipway::node
