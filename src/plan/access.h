// Taking people's keys away, without taking the operator's.
#pragma once

#include "model/observed.h"
#include "model/plan.h"

namespace slipway::plan {

// As ssh prints it, of "TYPE BASE64".
std::string SshFingerprint(const std::string& key);
// The keys that may be able to do everything on the host now, and will not be.
std::vector<model::Login> LosingAdmins(const model::DesiredHost& host, const model::HostReport& report);
std::vector<model::Step> CheckLockOut(const model::DesiredHost& host, const model::ObservedHost& seen);
void WarnOfKeysLeft(const model::Desired& desired, model::Plan& plan);

}  // namespace slipway::plan
