#include "lab/seed.h"

#include "base/process.h"
#include "support/testing.h"

namespace slipway::lab {
namespace {

using testing::Must;

IpAddress Address(std::string_view text) { return Must(IpAddress::Parse(text)); }
IpRange Range(std::string_view text) { return Must(IpRange::Parse(text)); }

TEST(Seed, AShellReadsBackWhatWasWritten) {
  const std::string seed =
      RenderSeed({.machine = {.spec = {"a", {Address("10.9.0.2"), Address("fd00::2")}}, .clock_offset = -90s},
                  .networks = {Range("fd00::/64"), Range("10.9.0.0/24")},
                  .host_key = "it's $two\nlines\n"});
  EXPECT_EQ(seed.size() % 512, 0);
  const std::string show =
      R"(printf '%s\n' "$LAB_HOST_KEY" "$LAB_CLOCK_OFFSET" "$LAB_NAMESERVER" "$LAB_IP_COMMANDS")";
  EXPECT_EQ(Must(RunChecked({"sh"}, Context().WithTimeout(30s), seed + show)),
            "it's $two\nlines\n"
            "-90\n"
            "10.9.0.1\n"
            "link set lo up\n"
            "link set vec0 up\n"
            "address add 10.9.0.2/24 dev vec0\n"
            "route add default via 10.9.0.1\n"
            "route add 10.9.0.1 dev vec0 quickack 1\n"
            "address add fd00::2/64 dev vec0 nodad\n"
            "route add default via fd00::1\n"
            "route add fd00::1 dev vec0 quickack 1\n");
}

}  // namespace
}  // namespace slipway::lab
