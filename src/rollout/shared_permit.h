// Lets steps that disrupt one host side by side hold the cluster's one permit together.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "base/result.h"

namespace slipway::rollout {

// Thread-safe. The calls take turns, so that one step cannot give back what another has just taken.
class SharedPermit {
 public:
  Status Join(const std::string& host, const std::function<Status()>& take) {
    const std::scoped_lock held(mutex_);
    TRY(take());
    ++sharers_[host];
    return {};
  }

  // Only the last to leave calls `give_back`. A step that never leaves keeps the permit taken.
  Status Leave(const std::string& host, const std::function<Status()>& give_back) {
    const std::scoped_lock held(mutex_);
    return --sharers_.at(host) == 0 ? give_back() : Status();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, int> sharers_;
};

}  // namespace slipway::rollout
