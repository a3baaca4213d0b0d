// The order in which a change reaches the hosts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/desired.h"

namespace slipway::plan {

using Ids = std::vector<std::string>;

inline Ids operator+(Ids first, const Ids& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline bool OnlyWorks(const model::Host& host) { return host.roles == std::vector{model::Role::kWorker}; }

// Hosts of etcd and the control plane go one at a time. Then each pool of workers has one host try the change
// before its others, of which a tenth of all workers go at a time. Workers must be given last.
class Turns {
 public:
  explicit Turns(const model::Desired& desired, Ids start = {});

  // What the host's next step waits for.
  Ids Before(const model::Host& host);
  // The step that was asked about has been added, and ends with these.
  void Done(const Ids& steps);

 private:
  size_t width_;
  Ids alone_;  // The last step of a host that went by itself: no worker, or the first of its pool.
  std::vector<Ids> lanes_;
  size_t lane_ = 0;
  std::map<std::string, Ids> tried_;  // By pool.
  const model::Host* host_ = nullptr;
  bool pioneer_ = false;
};

}  // namespace slipway::plan
