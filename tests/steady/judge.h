// Decides from the ledger whether the API stayed up and kept every acknowledged write.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"
#include "steady/entry.h"

namespace slipway::steady {

// Raft may drop a proposal while its leader changes, which the API server reports as a 500, 503 or 504.
inline constexpr Duration kLeaderChangeAllowance = 10s;

struct Evidence {
  std::vector<Entry> ledger;
  std::set<std::string> stored;              // The ConfigMaps found afterwards.
  std::vector<std::int64_t> leader_changes;  // Unix milliseconds, by the ledger's clock.
  std::vector<std::string> clients;          // Those that must have run. Any others are judged too.
  int min_rate = 10;                         // Requests a second, for each client.
};

struct Verdict {
  bool passed = false;
  std::string report;
};

Result<std::vector<Entry>> ParseLedger(std::string_view text);
Verdict Judge(const Evidence& evidence);

}  // namespace slipway::steady
