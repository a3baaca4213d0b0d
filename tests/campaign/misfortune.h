// What goes wrong with hosts in a trial, and how it is put right.
#pragma once

#include <set>
#include <string>

#include "campaign/site.h"

namespace slipway::campaign {

class Misfortune {
 public:
  Misfortune(Site& site, Dice& dice) : site_(site), world_(site.world), dice_(dice) {}

  // A host dies, loses power for a moment, drops off the operator's network, or fills its disk. Half the time
  // it is `near`, if that is a host. Says what has happened, as the others do.
  std::string StrikeHost(const std::string& near);
  // The agent there is killed within its next few changes, as by a want of memory.
  std::string KillAgent(const std::string& name);
  // A host is wiped or deleted, or its address goes to another cluster's machine. Only a worker, unless the
  // cluster is `whole` and can spare a member.
  std::string LoseHost(bool whole);
  // All that can be is as it was. A machine that is another cluster's stays so.
  void Mend();

  bool IsOver() const;
  const std::set<std::string>& failed() const { return failed_; }

 private:
  Site& site_;
  sim::World& world_;
  Dice& dice_;
  std::set<std::string> failed_;
};

}  // namespace slipway::campaign
