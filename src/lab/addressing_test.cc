#include "lab/addressing.h"

#include <gmock/gmock.h>

#include "support/testing.h"

namespace slipway::lab {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

IpAddress Address(std::string_view text) { return Must(IpAddress::Parse(text)); }
IpRange Range(std::string_view text) { return Must(IpRange::Parse(text)); }

TEST(Addressing, LinkNamesNeverChangeAndFitTheKernel) {
  EXPECT_EQ(TapName("a"), "tapdc4c8601ec8c");
  EXPECT_EQ(MacAddress("a"), "02:4c:86:01:ec:8c");
  EXPECT_EQ(TapName(std::string(63, 'x')).size(), 15);
  EXPECT_NE(MacAddress("control-1"), MacAddress("control-2"));
}

TEST(Addressing, NetworksAreOnePerFamilyAndUsable) {
  EXPECT_OK(CheckNetworks({Range("10.9.0.0/24"), Range("fd00::/64")}));
  EXPECT_THAT(MessageOf(CheckNetworks({})), HasSubstr("one network"));
  EXPECT_THAT(MessageOf(CheckNetworks({Range("10.9.0.0/24"), Range("10.8.0.0/24")})),
              HasSubstr("one network"));
  EXPECT_EQ(MessageOf(CheckNetworks({Range("10.9.0.0/31")})), "10.9.0.0/31 has no room for a machine");
  EXPECT_THAT(MessageOf(CheckNetworks({Range("127.0.0.0/24")})), HasSubstr("private range"));
}

TEST(Addressing, AMachineNeedsAFreeAddressInTheNetwork) {
  const auto check = [](const std::string& name, std::string_view address) {
    return MessageOf(
        CheckMachine({name, {Address(address)}}, {Range("10.9.0.0/24")}, {{"a", {Address("10.9.0.2")}}}));
  };
  EXPECT_EQ(check("b", "10.9.0.3"), "(succeeded)");
  EXPECT_EQ(check("a", "10.9.0.2"), "(succeeded)");
  EXPECT_EQ(check("b", "10.9.0.2"), "b: 10.9.0.2 belongs to a");
  EXPECT_EQ(check("b", "10.9.1.2"), "b: 10.9.1.2 is outside the lab's network, 10.9.0.0/24");
  for (const char* reserved : {"10.9.0.0", "10.9.0.1", "10.9.0.255"}) {
    EXPECT_THAT(check("b", reserved), HasSubstr("machines start at 10.9.0.2"));
  }
  for (const char* name : {"", "..", "a/b", "-o", "a b", "A"}) {
    EXPECT_THAT(check(name, "10.9.0.3"), HasSubstr("cannot name a machine"));
  }
}

}  // namespace
}  // namespace slipway::lab
