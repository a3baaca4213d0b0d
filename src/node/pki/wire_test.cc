// Hosts' calls to each other over real sockets, and the limits on them.
#include "node/pki/wire.h"

#include <gmock/gmock.h>

#include <thread>

#include "net/server.h"
#include "net/socket.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

crypto::PrivateKey NewKey() { return Must(crypto::PrivateKey::Generate()); }

model::Credentials CredentialsOf(const crypto::PrivateKey& key, const crypto::PrivateKey& endorser) {
  return {.certificate = Must(crypto::Endorse(endorser, key.public_key())).ToPem(), .key = key.ToPem()};
}

class Wire : public ::testing::Test {
 protected:
  ~Wire() override { serving_.Cancel(); }

  // It answers with the caller's key.
  void Start(const net::ServerLimits& limits = {}) {
    server_ = std::jthread([this, limits] {
      const auto echo = [](const std::string& caller, std::string_view, const doc::Value&, const Context&) {
        return Result<doc::Value>(caller);
      };
      const auto answer = [&](Fd socket, const std::string& /*from*/, const Context& context) {
        std::ignore = AnswerOverTls(std::move(socket), CredentialsOf(key_, old_key_), echo, context);
      };
      EXPECT_OK(net::Serve(listener_, limits, answer, serving_));
    });
  }
  Result<doc::Value> Call(const crypto::PrivateKey& pinned, const doc::Value& arguments = {}) const {
    return CallOverTls({.address = address_, .identity = pinned.public_key().ToPem()},
                       CredentialsOf(caller_, NewKey()), "echo", arguments, context_);
  }

  const crypto::PrivateKey old_key_ = NewKey(), key_ = NewKey(), caller_ = NewKey();
  const Fd listener_ = Must(net::Listen({"127.0.0.1", 0}));
  const HostPort address_{"127.0.0.1", Must(net::LocalPort(listener_.get()))};
  const Context context_ = Context().WithTimeout(60s);
  const Context serving_;
  std::jthread server_;
};

TEST_F(Wire, EachSideProvesItsKey) {
  Start();
  EXPECT_EQ(Must(Call(key_)).text(), caller_.public_key().ToPem());
  EXPECT_OK(Call(old_key_));
  EXPECT_THAT(MessageOf(Call(NewKey())), HasSubstr("does not have the key that is pinned"));
  const model::Peer peer{.address = address_, .identity = key_.public_key().ToPem()};
  EXPECT_FALSE(CallOverTls(peer, {}, "echo", {}, context_).ok());
}

TEST_F(Wire, RefusesALongRequest) {
  Start();
  EXPECT_OK(Call(key_, std::string(kMaxPeerRequest - 100, 'x')));
  EXPECT_THAT(MessageOf(Call(key_, std::string(kMaxPeerRequest, 'x'))), HasSubstr("longer than 65536 bytes"));
}

TEST_F(Wire, LimitsConnectionsFromOneAddress) {
  Start({.connections_per_address = 2, .burst = 1000});
  std::optional<std::array<Fd, 2>> silent{
      {Must(net::Connect(address_, context_)), Must(net::Connect(address_, context_))}};
  EXPECT_FALSE(Call(key_).ok());
  silent.reset();
  EXPECT_OK(WaitUntil(context_, 20ms,
                      [&] { return Call(key_).ok() ? Status() : Unavailable("it is still full"); }));
}

TEST_F(Wire, MakesRoomByEndingTheOldestConnection) {
  Start({.connections = 2});
  const auto oldest = net::PlainStream(Must(net::Connect(address_, context_)));
  const Fd other = Must(net::Connect(address_, context_));
  EXPECT_OK(Call(key_));
  EXPECT_EQ(MessageOf(net::ReadUntil(*oldest, "\n", 100, context_.WithTimeout(8s))),
            "the connection was closed");
}

TEST_F(Wire, EndsAConnectionThatSaysNothing) {
  Start({.exchange = 100ms});
  const auto stream = net::PlainStream(Must(net::Connect(address_, context_)));
  EXPECT_EQ(MessageOf(net::ReadUntil(*stream, "\n", 100, context_)), "the connection was closed");
}

TEST_F(Wire, LimitsTheRateOfConnections) {
  Start({.burst = 3, .interval = 1h});
  for (int i = 0; i < 3; ++i) EXPECT_OK(Call(key_));
  EXPECT_FALSE(Call(key_).ok());
}

}  // namespace
}  // namespace slipway::node
