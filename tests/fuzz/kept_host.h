// The control-plane host of the first release's set, in memory. Whatever a request asks of its system
// succeeds and does nothing: the simulated world would throw at most of what a fuzzer sends.
#pragma once

#include <memory>

#include "node/system.h"
#include "sim/disk.h"

namespace slipway::fuzz {

// Stands at the time of the set. Sleeping takes long strides, so that a wait soon ends.
class KeptClock final : public Clock {
 public:
  Duration Monotonic() const override { return now_; }
  Duration Wall() const override { return 1'806'048'074s; }
  void Sleep(Duration duration) override { now_ += duration + 20s; }

 private:
  Duration now_ = 1h;
};

struct KeptHost {
  KeptHost();
  node::System system() const { return *system_; }

  sim::Disk disk;
  int changes = 0;  // To its files, its services and its machine.

 private:
  std::shared_ptr<node::System> system_;
};

// The set has only the stored state, so programs, certificates and the files that requests read are added.
const sim::Disk& KeptDisk();
const model::Record& KeptRecord();
inline const std::string kKeptHostName = "cp-3";

}  // namespace slipway::fuzz
