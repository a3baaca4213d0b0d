// The conditions on CAs and on people's keys.
#pragma once

#include "spec/setting.h"

namespace slipway::spec {

extern const Rule kCaName;
extern const Rule kPersonsName;
extern const Rule kSshPublicKey;

// "TYPE BASE64", from a line that kSshPublicKey has passed.
std::string BareSshKey(std::string_view line);

// With their defaults, which follow from the certificates' lifetime.
struct RenewalSchedule {
  Duration interval;
  Duration jitter;
};
RenewalSchedule ScheduleFor(Duration lifetime, std::optional<Duration> interval,
                            std::optional<Duration> jitter);

}  // namespace slipway::spec
