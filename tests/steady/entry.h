// One line of the steady client's ledger.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace slipway::steady {

enum class Kind { kRead, kWrite, kEnd };
constexpr auto EnumNames(Kind) { return std::to_array<std::string_view>({"read", "write", "end"}); }

// The outcome of one request, or the closing line of a run. Times are in milliseconds.
struct Entry {
  std::string client;
  std::string run;            // Tells apart the runs of a client that was restarted.
  std::int64_t sequence = 0;  // From 0 within a run, without gaps.
  Kind kind = Kind::kRead;
  std::int64_t at = 0;    // When it ended, since the run began: tests set the hosts' clocks.
  std::int64_t took = 0;  // With all its waits. For the closing line, how long requests were being started.
  std::string object;     // The ConfigMap's name.
  int status = 0;         // 0 if there was no response.
  std::string error;      // Empty for a success, which for a write is an acknowledgement.
  int waits = 0;          // For Retry-After.
  int reconnects = 0;     // After an orderly close that crossed the request on its way.
  int connections = 0;    // In the closing line: how many the whole run made.
  std::int64_t arrived = 0;  // Unix time, added by the ledger.

  static void Fields(auto& self, auto&& field) {
    field("client", self.client), field("run", self.run), field("sequence", self.sequence);
    field("kind", self.kind), field("at", self.at), field("took", self.took), field("object", self.object);
    field("status", self.status), field("error", self.error), field("waits", self.waits);
    field("reconnects", self.reconnects), field("connections", self.connections),
        field("arrived", self.arrived);
  }
};

}  // namespace slipway::steady
