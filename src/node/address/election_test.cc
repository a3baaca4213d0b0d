// The election among simulated hosts, for many seeds.
#include "node/address/election.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace slipway::node {
namespace {

constexpr Duration kTick = 50ms;
using Hosts = std::vector<size_t>;

class ElectionTest : public ::testing::Test {
 protected:
  struct Host {
    IpAddress address;
    std::optional<Election> election;  // None while it is off.
    ProbeHistory probes;
    std::vector<std::pair<IpAddress, Heartbeat>> inbox;
    bool api_ready = true;
    size_t side = 0;  // Of a partition.
    Duration stalled_until{}, next_heartbeat{}, next_probe{};
  };

  // Each time with a new cluster that has settled on `holder_`.
  void ForEachSeed(const std::function<void()>& check) {
    for (unsigned seed = 1; seed <= 40 && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      random_.seed(seed);
      hosts_.assign(2 + Pick(4), {});
      for (size_t i = 0; i < hosts_.size(); ++i) {
        hosts_[i].address = *IpAddress::Parse(fmt::format("192.0.2.{}", 100 - i * 7 % 5));
        Start(hosts_[i]);
        Pass(kTick * Pick(20));
      }
      Pass(5s);
      ASSERT_EQ(Holders().size(), 1U);
      holder_ = Holders()[0];
      claims_ = 0;
      check();
    }
  }

  size_t Pick(size_t count) { return random_() % count; }
  Host& Any() { return hosts_[Pick(hosts_.size())]; }
  Host& Other() { return hosts_[(holder_ + 1 + Pick(hosts_.size() - 1)) % hosts_.size()]; }
  void Start(Host& host) {
    host.election.emplace(host.address, now_);
    host.probes = {};
    host.inbox.clear();
  }

  void Send(const Host& from) {
    for (Host& to : hosts_) {
      if (&to == &from || !to.election || to.side != from.side || Pick(100) < loss_) continue;
      to.inbox.emplace_back(from.address, from.election->state());
    }
  }

  void Step(Host& host) {
    if (now_ >= host.next_probe) {
      host.probes.Add(host.api_ready);
      host.next_probe = now_ + 500ms;
    }
    for (const auto& [sender, heartbeat] : std::exchange(host.inbox, {}))
      host.election->Hear(sender, heartbeat);
    const Heartbeat before = host.election->state();
    if (host.election->Step(now_, host.probes.health()))
      announcer_ = static_cast<size_t>(&host - hosts_.data());
    if (host.election->state().holds && !before.holds) ++claims_;
    if (now_ < host.next_heartbeat && host.election->state() == before) return;
    host.next_heartbeat = now_ + kHeartbeatInterval;
    Send(host);
  }

  void Pass(Duration duration) {
    for (const Duration end = now_ + duration; now_ < end; now_ += kTick) {
      for (Host& host : hosts_) {
        if (host.election && now_ >= host.stalled_until) Step(host);
      }
    }
  }

  Hosts Holders() const {
    Hosts holders;
    for (size_t i = 0; i < hosts_.size(); ++i) {
      if (hosts_[i].election && hosts_[i].election->state().holds) holders.push_back(i);
    }
    return holders;
  }

  void ExpectOneMove() const {
    EXPECT_EQ(Holders(), Hosts{announcer_});
    EXPECT_NE(announcer_, holder_);
    EXPECT_EQ(claims_, 1);
  }
  void ExpectNoMove() const {
    EXPECT_EQ(Holders(), Hosts{holder_});
    EXPECT_EQ(claims_, 0);
  }

  std::mt19937 random_;
  std::vector<Host> hosts_;
  Duration now_{};
  size_t loss_ = 0, holder_ = 0, announcer_ = 0;
  int claims_ = 0;
};

TEST_F(ElectionTest, AnotherTakesOverFromADeadHolderWhichDoesNotTakeItBack) {
  ForEachSeed([this] {
    hosts_[holder_].election.reset();
    Pass(3500ms);
    ExpectOneMove();
    Start(hosts_[holder_]);
    Pass(10s);
    ExpectOneMove();
  });
}

TEST_F(ElectionTest, AHolderThatLeavesIsReplacedAtOnce) {
  ForEachSeed([this] {
    hosts_[holder_].election->Withdraw();
    Send(hosts_[holder_]);
    hosts_[holder_].election.reset();
    Pass(2 * kTick);
    ExpectOneMove();
  });
}

TEST_F(ElectionTest, AFailingHolderHandsOverButNotForOneProbe) {
  ForEachSeed([this] {
    for (const bool ready : {false, true}) {
      hosts_[holder_].api_ready = ready;
      Pass(500ms);
    }
    ExpectNoMove();
    hosts_[holder_].api_ready = false;
    Pass(2s);
    ExpectOneMove();
  });
}

TEST_F(ElectionTest, ServersThatFailTogetherMoveNothingAndSomebodyStillTakesIt) {
  ForEachSeed([this] {
    for (const bool ready : {false, true, false, true, false}) {
      for (Host& host : hosts_) {
        host.api_ready = ready;
        Pass(kTick * Pick(3));
      }
      Pass(kTick * (20 + Pick(60)));
    }
    Pass(2s);
    ExpectNoMove();
    hosts_[holder_].election.reset();
    Pass(3500ms);
    ExpectOneMove();
  });
}

TEST_F(ElectionTest, ShortStallsAndAnyStallOfOnesOwnMoveNothing) {
  ForEachSeed([this] {
    for (int i = 0; i < 5; ++i) {
      Any().stalled_until = now_ + 2s;
      Pass(3s);
    }
    // As when the whole machine is paused, and nothing is queued for it.
    Host& sleeper = Other();
    sleeper.stalled_until = now_ + 10s;
    Pass(10s);
    sleeper.inbox.clear();
    Pass(5s);
    ExpectNoMove();
  });
}

TEST_F(ElectionTest, AHolderThatOversleptLeavesTheAddressWhereItWent) {
  ForEachSeed([this] {
    hosts_[holder_].stalled_until = now_ + 5s;
    Pass(10s);
    ExpectOneMove();
  });
}

TEST_F(ElectionTest, TheWinnerOfADoubleHoldAnnouncesLast) {
  ForEachSeed([this] {
    for (Duration cut = 2500ms; cut < 4s; cut += kTick) {
      Host& host = Any();
      host.side = 1;
      Pass(cut);
      host.side = 0;
      Pass(1s);
      ASSERT_EQ(Holders(), Hosts{announcer_});
    }
  });
}

TEST_F(ElectionTest, AfterAnyFaultsOneReadyHostHoldsItAndKeepsIt) {
  ForEachSeed([this] {
    for (int fault = 0; fault < 30; ++fault) {
      Host& host = Any();
      const size_t kind = Pick(6);
      if (kind == 0) host.election.reset();
      if (kind == 1) Start(host);
      if (kind == 2) host.api_ready = !host.api_ready;
      if (kind == 3) host.side = Pick(2);
      if (kind == 4) host.stalled_until = now_ + kTick * Pick(100);
      if (kind == 5) loss_ = Pick(80);
      Pass(kTick * Pick(60));
    }
    loss_ = 0;
    for (Host& host : hosts_) {
      host.side = 0;
      host.stalled_until = {};
      if (!host.election) Start(host);
    }
    Any().api_ready = true;
    Pass(6s);
    ASSERT_EQ(Holders().size(), 1U);
    holder_ = Holders()[0];
    claims_ = 0;
    EXPECT_TRUE(hosts_[holder_].api_ready);
    loss_ = 10;
    Pass(20s);
    ExpectNoMove();
  });
}

TEST_F(ElectionTest, AHostOfALaterEpochGetsTheAddressAndKeepsItWhileItsServerFails) {
  ForEachSeed([&] {
    Host& restored = Other();
    restored.election->EnterEpoch(2);
    restored.api_ready = false;
    Pass(10s);
    ASSERT_EQ(Holders().size(), 1U);
    EXPECT_EQ(&hosts_[Holders()[0]], &restored);
  });
}

}  // namespace
}  // namespace slipway::node
