// Checks one backend of the balancer again and again, on a thread of its own.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "net/balancer.h"

namespace slipway::net {

struct CheckReport {
  enum class Verdict { kReady, kNotReady, kSilent };
  Verdict verdict = Verdict::kSilent;
  std::string reason;
  // Looked up here, so that the event loop never waits for DNS. Empty if that failed.
  std::vector<IpAddress> addresses;
  bool accepts = false;  // It is silent, but its host still takes connections.
};

class BackendChecker {
 public:
  // Starts at once. `options` must outlive this. `wake` is called, on the checker's thread, after each check.
  BackendChecker(HostPort backend, const BalancerOptions& options, std::function<void()> wake);
  ~BackendChecker();

  // The reports since the last call, oldest first.
  std::vector<CheckReport> TakeReports();
  // From the start of one check to the start of the next.
  void SetInterval(Duration interval);
  // Returns at once; the destructor waits.
  void Stop();

 private:
  void Run();
  CheckReport Check(Duration timeout, bool decisive) const;

  const HostPort backend_;
  const BalancerOptions& options_;
  const std::function<void()> wake_;
  const Context running_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Duration interval_;
  std::vector<CheckReport> reports_;
  std::thread thread_;
};

}  // namespace slipway::net
