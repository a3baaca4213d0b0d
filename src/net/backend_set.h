// What the balancer knows of its backends, and the choices that follow from it. It does no input or output.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "net/backend_checker.h"

namespace slipway::net {

class BackendSet {
 public:
  // One address of one backend.
  struct Route {
    HostPort backend;
    IpAddress address;
    auto operator<=>(const Route&) const = default;
  };

  // `options` must outlive this.
  explicit BackendSet(const BalancerOptions& options) : options_(options) {}

  // A backend that is no longer listed stays known, and checked, until its last connection has closed.
  void SetListed(const std::vector<HostPort>& listed);
  bool Knows(const HostPort& backend) const { return backends_.contains(backend); }
  // `heard` says whether any of its connections has carried data from it since the report before.
  void Record(const HostPort& backend, const CheckReport& report, bool heard);
  void Opened(const HostPort& backend);
  void Closed(const HostPort& backend);

  bool AnyReady() const;
  // Whether one has missed its last check, and may be overloaded.
  bool AnySilent() const;
  // Whether its connections should be cut.
  bool IsLost(const HostPort& backend) const;
  // The best route that is not among `tried`. Only a `desperate` caller is offered a backend that is not
  // ready.
  std::optional<Route> Choose(const std::set<Route>& tried, bool desperate) const;

 private:
  // From best to worst. A ready backend that misses one check is only doubtful: it may just be busy.
  enum class Health { kReady, kDoubtful, kNotReady, kUnchecked, kSilent };
  // Counts events, to say which of two came first.
  using Moment = std::uint64_t;

  struct Backend {
    bool listed = false;
    Health health = Health::kUnchecked;
    std::vector<IpAddress> addresses;
    int connections = 0;
    int silent_checks = 0;
    Moment silent_since = 0;
    bool has_accepted = false;  // Since then.
    Moment last_ready = 0;
    Moment last_chosen = 0;
  };

  const BalancerOptions& options_;
  std::map<HostPort, Backend> backends_;
  Moment now_ = 0;
};

}  // namespace slipway::net
