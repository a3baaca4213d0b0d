// The conditions on backups, time windows and the pace of upgrades.
#pragma once

#include "spec/setting.h"

namespace slipway::spec {

extern const Rule kAgeRecipient;
extern const Rule kBucketName;
extern const Rule kBucketPrefix;
extern const Rule kCountOrShare;
extern const Rule kTimeWindow;

// In minor versions, how far a kubelet may be behind the API servers.
inline constexpr int kMostKubeletSkew = 3;
std::optional<Problem> CheckHeldVersion(const Version& held, const Version& cluster);

}  // namespace slipway::spec
