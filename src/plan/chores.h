// The plans of `backup`, `reboot` and `etcd`, none of which changes what the file describes. Pure.
#pragma once

#include <array>
#include <set>

#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"

namespace slipway::plan {

model::Plan MakeBackupPlan(const model::Desired& desired, const model::Observed& observed);

// If an earlier run has not come to all that it was for, only those that are left of `hosts` reboot. With
// `only_required`, only those whose updates ask for it.
model::Plan MakeRebootPlan(const model::Desired& desired, const model::Observed& observed,
                           const std::set<std::string>& hosts, bool only_required);

enum class EtcdChore { kCompact, kDefrag, kRecoverSpace };
constexpr std::array<std::string_view, 3> EnumNames(EtcdChore /*tag*/) {
  return {"compact", "defrag", "recover-space"};
}
model::Plan MakeEtcdPlan(const model::Desired& desired, const model::Observed& observed, EtcdChore chore);

// As HostReport::reboot_round, from every host that has it.
std::map<std::string, std::string> RebootRoundUnderWay(const model::Observed& observed);

}  // namespace slipway::plan
