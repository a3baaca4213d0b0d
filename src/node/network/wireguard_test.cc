// WireGuard's key file and messages, which need no kernel.
#include "node/network/wireguard.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "support/testing.h"

namespace slipway::node {
namespace {

using testing::Must;

TEST(WireGuardKey, IsMadeOnceAndIsPrivate) {
  const testing::TempDir folder;
  const std::string path = folder / "key";
  const std::string key = Must(LoadOrMakePrivateKey(path));
  EXPECT_EQ(key.size(), kWireGuardKeySize);
  EXPECT_EQ(Must(LoadOrMakePrivateKey(path)), key);
  EXPECT_EQ(static_cast<int>(std::filesystem::status(path).permissions()), 0600);
}

TEST(WireGuardMessages, CarryThousandsOfPeersAndThenOnlyWhatDiffers) {
  const IpRange v4 = Must(IpRange::Parse("10.0.0.0/8")), v6 = Must(IpRange::Parse("fd00::/48"));
  WireGuardPeers wanted;
  for (std::uint64_t i = 0; i < 5000; ++i) {
    wanted[fmt::format("{:032}", i)] = {
        *(i % 2 == 0 ? v4 : v6).At(i), 51820, {*v4.Block(24, i), *v6.Block(64, i)}};
  }
  WireGuardDevice device;
  for (const std::string& message : EncodePeerChanges({}, wanted)) {
    EXPECT_LT(message.size(), 32768U);
    DecodeDevice(message, device);
  }
  EXPECT_TRUE(device.peers == wanted);
  EXPECT_TRUE(EncodePeerChanges(device.peers, wanted).empty());

  wanted.erase(wanted.begin());
  wanted.begin()->second.port = 1;
  WireGuardDevice changed;
  DecodeDevice(EncodePeerChanges(device.peers, wanted).at(0), changed);
  EXPECT_EQ(changed.peers.size(), 2U);
}

TEST(WireGuard, SkipsARangeWhosePrefixIsLongerThanItsAddress) {
  const std::string key(32, 'k');
  WireGuardPeers peers;
  peers[key] = {*IpAddress::Parse("192.0.2.1"), 51820, {*IpRange::Parse("10.0.0.0/24")}};
  std::string message = EncodePeerChanges({}, peers).at(0);
  const auto ranges_with = [&, at = message.rfind(char{24})](char prefix) {
    message.at(at) = prefix;
    WireGuardDevice device;
    DecodeDevice(message, device);
    return device.peers.at(key).allowed.size();
  };
  EXPECT_EQ(ranges_with(32), 1U);
  EXPECT_EQ(ranges_with(33), 0U);
}

}  // namespace
}  // namespace slipway::node
