#include "net/balancer.h"

#include <gmock/gmock.h>
#include <poll.h>

#include "crypto/digest.h"
#include "net/backend_set.h"
#include "support/closed_port.h"
#include "support/http_server.h"

namespace slipway::net {
namespace {

using testing::Eventually;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;
using Verdict = CheckReport::Verdict;

Result<std::string> ReadToEnd(const Fd& socket) {
  std::string all;
  std::array<char, 65536> buffer{};
  for (;;) {
    TRY_ASSIGN(const size_t count, ReadSome(socket.get(), buffer, Patiently()));
    if (count == 0) return all;
    all.append(buffer.data(), count);
  }
}

// The test holds both ends of every connection, and says what the checks find.
class Balancing : public ::testing::Test {
 protected:
  struct Link {
    Fd client;
    Fd server;
    size_t backend = 0;

    bool Works() const {
      std::array<char, 1> byte{};
      return send(server.get(), "x", 1, MSG_NOSIGNAL) == 1 &&
             ReadSome(client.get(), byte, Patiently()).ValueOr(0) == 1;
    }
  };

  Balancing() {
    for (int i = 0; i < 3; ++i) {
      listeners_.push_back(Must(Listen({"127.0.0.1", 0})));
      backends_.push_back({"127.0.0.1", Must(LocalPort(listeners_.back().get()))});
    }
    listed_ = backends_;
  }
  ~Balancing() override { running_.Cancel(); }

  void Start(Verdict verdict = Verdict::kReady) {
    for (const HostPort& backend : backends_) verdicts_[backend] = verdict;
    options_.backends = [this] {
      const std::lock_guard lock(mutex_);
      ++refreshes_;
      return listed_;
    };
    options_.check = [this](const HostPort& backend, const Context&) -> Status {
      const std::lock_guard lock(mutex_);
      ++checks_;
      if (verdicts_[backend] == Verdict::kReady) return {};
      return SystemError("check", verdicts_[backend] == Verdict::kSilent ? EHOSTUNREACH : ECONNREFUSED);
    };
    options_.log = [this](std::string_view line) {
      const std::lock_guard lock(mutex_);
      log_.append(line).append("\n");
    };
    Fd listener = Must(Listen({"127.0.0.1", 0}));
    front_ = {"127.0.0.1", Must(LocalPort(listener.get()))};
    thread_ = std::jthread([this, fd = std::move(listener)]() mutable {
      EXPECT_OK(RunBalancer(std::move(fd), options_, running_));
    });
    for (size_t i = 0; i < backends_.size(); ++i) Set(i, verdict);
  }

  // Returns once the balancer knows.
  void Set(size_t backend, Verdict verdict) {
    constexpr std::array kWords{" is ready", " is not ready", " does not answer"};
    const std::string who = backends_[backend].ToString();
    ASSERT_TRUE(Eventually([&] {
      const std::lock_guard lock(mutex_);
      verdicts_[backends_[backend]] = verdict;
      const size_t latest = log_.rfind(who + " ");
      return latest != std::string::npos &&
             log_.substr(latest).starts_with(who + kWords.at(static_cast<size_t>(verdict)));
    }));
  }

  static void AwaitMore(const std::atomic<int>& counter, int more) {
    const int goal = counter + more;
    ASSERT_TRUE(Eventually([&] { return counter >= goal; }));
  }

  Link Answer(Fd client) {
    Link link{.client = std::move(client)};
    EXPECT_TRUE(Eventually([&] {
      for (link.backend = 0; link.backend < listeners_.size(); ++link.backend) {
        link.server = Must(AcceptWaiting(listeners_[link.backend].get()));
        if (link.server.valid()) return true;
      }
      return false;
    }));
    return link;
  }
  Fd Dial() const { return Must(Connect(front_, Patiently())); }
  Link Open() { return Answer(Dial()); }

  BalancerOptions options_{.refresh_interval = 10ms,
                           .check_interval = 10ms,
                           .eager_check_interval = 10ms,
                           .check_timeout = 1min,
                           .connect_timeout = 1min,
                           .hold_time = 10min};
  std::vector<Fd> listeners_;
  std::vector<HostPort> backends_;
  HostPort front_;
  std::mutex mutex_;
  std::vector<HostPort> listed_;
  std::map<HostPort, Verdict> verdicts_;
  std::string log_;
  std::atomic<int> checks_ = 0;
  std::atomic<int> refreshes_ = 0;
  Context running_;
  std::jthread thread_;
};

TEST_F(Balancing, SpreadsConnectionsEvenlyOverTheReady) {
  Start();
  Set(1, Verdict::kNotReady);
  std::array<std::vector<Link>, 3> links;
  for (int i = 0; i < 8; ++i) {
    Link link = Open();
    links.at(link.backend).push_back(std::move(link));
  }
  EXPECT_EQ(links[0].size(), 4);
  EXPECT_EQ(links[2].size(), 4);
}

TEST_F(Balancing, ADrainingBackendKeepsItsConnectionsAndGetsNoNewOnes) {
  options_.preferred = backends_[1];
  Start();
  const Link before = Open();
  EXPECT_EQ(before.backend, 1);
  EXPECT_EQ(Open().backend, 1);
  Set(1, Verdict::kNotReady);
  AwaitMore(checks_, 30);
  EXPECT_NE(Open().backend, 1);
  EXPECT_TRUE(before.Works());
  Set(1, Verdict::kReady);
  EXPECT_EQ(Open().backend, 1);
}

TEST_F(Balancing, ASilentBackendIsCutOffOnceAnotherIsReady) {
  options_.preferred = backends_[0];
  Start();
  const Link link = Open();
  ASSERT_TRUE(link.Works());
  Set(1, Verdict::kNotReady);
  Set(2, Verdict::kNotReady);
  Set(0, Verdict::kSilent);
  AwaitMore(checks_, 30);
  EXPECT_TRUE(link.Works());
  Set(2, Verdict::kReady);
  EXPECT_THAT(MessageOf(ReadToEnd(link.client)), HasSubstr("reset"));
  EXPECT_EQ(Open().backend, 2);
}

TEST_F(Balancing, PassesOnHalfClosesClosesAndResetsAsWhatTheyAre) {
  Start();
  Link link = Open();
  ASSERT_OK(WriteAll(link.client.get(), "question", Patiently()));
  shutdown(link.client.get(), SHUT_WR);
  EXPECT_EQ(Must(ReadToEnd(link.server)), "question");
  ASSERT_OK(WriteAll(link.server.get(), "answer", Patiently()));
  link.server.Close();
  EXPECT_EQ(Must(ReadToEnd(link.client)), "answer");

  link = Open();
  ASSERT_TRUE(link.Works());
  Reset(link.server);
  EXPECT_THAT(MessageOf(ReadToEnd(link.client)), HasSubstr("reset"));
  link = Open();
  ASSERT_TRUE(link.Works());
  Reset(link.client);
  EXPECT_THAT(MessageOf(ReadToEnd(link.server)), HasSubstr("reset"));
}

TEST_F(Balancing, AStalledReaderHoldsBackItsWriterAndNobodyElse) {
  Start();
  Link link = Open();
  const std::string block = crypto::RandomBytes(1 << 20);
  std::string sent;
  while (WaitFor(link.server.get(), POLLOUT, Context().WithTimeout(300ms)).ok()) {
    const ssize_t count = send(link.server.get(), block.data(), block.size(), MSG_NOSIGNAL);
    ASSERT_GT(count, 0);
    sent.append(block, 0, static_cast<size_t>(count));
    ASSERT_LT(sent.size(), size_t{256} << 20) << "the balancer buffers without limit";
  }
  EXPECT_TRUE(Open().Works());
  link.server.Close();
  EXPECT_TRUE(Must(ReadToEnd(link.client)) == sent);
}

TEST_F(Balancing, TriesTheNextBackendWhenAConnectIsRefused) {
  const testing::ClosedPort closed;
  options_.preferred = listed_[0] = backends_[0] = closed.where();
  Start();
  EXPECT_TRUE(Open().Works());
}

TEST_F(Balancing, TriesTheNextBackendWhenAConnectHangs) {
  // The kernel ignores connects to a listener whose queue is full.
  const Fd full = std::exchange(listeners_[0], Must(Listen({"127.0.0.1", 0})));
  ASSERT_EQ(listen(full.get(), 0), 0);
  const Fd filler = Must(Connect(backends_[0], Patiently()));
  options_.preferred = backends_[0];
  options_.connect_timeout = 200ms;
  Start();
  EXPECT_TRUE(Open().Works());
}

TEST_F(Balancing, HoldsAConnectionUntilABackendIsReady) {
  Start(Verdict::kNotReady);
  Fd client = Dial();
  AwaitMore(checks_, 30);
  Set(2, Verdict::kReady);
  const Link link = Answer(std::move(client));
  EXPECT_EQ(link.backend, 2);
  EXPECT_TRUE(link.Works());
}

TEST_F(Balancing, AfterTheHoldPrefersOneThatAnswersAndWithNoneTurnsTheClientAway) {
  options_.hold_time = 200ms;
  options_.preferred = backends_[0];
  Start(Verdict::kSilent);
  Set(1, Verdict::kNotReady);
  EXPECT_EQ(Open().backend, 1);
  {
    const std::lock_guard lock(mutex_);
    listed_.clear();
  }
  AwaitMore(refreshes_, 1);
  const Result<Fd> client = Connect(front_, Patiently());
  EXPECT_THAT(client.ok() ? MessageOf(ReadToEnd(*client)) : MessageOf(client), HasSubstr("reset"));
}

TEST_F(Balancing, FollowsTheListWithoutCuttingAnything) {
  options_.preferred = backends_[0];
  Start();
  const Link before = Open();
  {
    const std::lock_guard lock(mutex_);
    const HostPort by_name{"localhost", backends_[2].port};
    listed_ = {by_name};
    verdicts_[by_name] = Verdict::kReady;
  }
  AwaitMore(refreshes_, 1);
  EXPECT_EQ(Open().backend, 2);
  EXPECT_TRUE(before.Works());
}

TEST_F(Balancing, LeavesAFormerLoadBalancerInGoodOrder) {
  options_.lists_balancers = [] { return true; };
  options_.preferred = backends_[0];
  Start();
  const Link before = Open();
  ASSERT_TRUE(before.Works());
  AwaitMore(refreshes_, 3);
  ASSERT_TRUE(before.Works()) << "it is still listed";
  {
    const std::lock_guard lock(mutex_);
    listed_ = {backends_[2]};
  }
  EXPECT_EQ(Must(ReadToEnd(before.client)), "");
  EXPECT_EQ(Open().backend, 2);
}

TEST(BackendSet, ASlowBackendIsNotTakenForALostOne) {
  const BalancerOptions options;
  const HostPort slow{"10.0.0.1", 6443};
  const HostPort other{"10.0.0.2", 6443};
  const CheckReport ready{Verdict::kReady};
  const CheckReport silent{Verdict::kSilent};
  BackendSet set(options);
  set.SetListed({slow, other});
  set.Record(slow, ready, false);
  set.Record(slow, silent, false);
  EXPECT_EQ(set.Choose({}, false)->backend, slow) << "one missed check holds no client back";
  set.Record(other, ready, false);
  EXPECT_EQ(set.Choose({}, false)->backend, other);

  for (int i = 0; i < 10; ++i) {
    set.Record(slow, silent, /*heard=*/true);
    set.Record(other, ready, false);
    EXPECT_FALSE(set.IsLost(slow)) << "its connections still carry data";
  }
  set.Record(slow, ready, false);
  for (int i = 0; i < 10; ++i) set.Record(slow, silent, false);
  EXPECT_FALSE(set.IsLost(slow)) << "the other has not answered since";
  set.Record(other, ready, false);
  EXPECT_TRUE(set.IsLost(slow));
}

TEST(BackendChecker, ACheckThatRunsOutOfTimeMeansSilence) {
  const BalancerOptions options{
      .check = [](const HostPort&, const Context& context) { return context.Sleep(1h); },
      .check_timeout = 10ms};
  std::atomic<bool> reported = false;
  const testing::ClosedPort closed;
  BackendChecker checker(closed.where(), options, [&reported] { reported = true; });
  ASSERT_TRUE(Eventually([&reported] { return reported.load(); }));
  EXPECT_EQ(checker.TakeReports().at(0).verdict, Verdict::kSilent);
}

TEST(BackendSet, WaitsLongerForAHostThatAcceptsConnections) {
  const BalancerOptions options;
  const HostPort busy{"10.0.0.1", 6443};
  const HostPort other{"10.0.0.2", 6443};
  BackendSet set(options);
  set.SetListed({busy, other});
  const auto checks_until_lost = [&](bool accepts_once) {
    set.Record(busy, {Verdict::kReady}, false);
    int checks = 0;
    while (!set.IsLost(busy) && ++checks < 100) {
      set.Record(busy, {.verdict = Verdict::kSilent, .accepts = accepts_once && checks == 3}, false);
      set.Record(other, {Verdict::kReady}, false);
    }
    return checks;
  };
  EXPECT_EQ(checks_until_lost(true), 9);
  EXPECT_EQ(checks_until_lost(false), 3);
}

TEST(BackendChecker, TellsASilentServerFromASilentHost) {
  const Fd listener = Must(Listen({"127.0.0.1", 0}));
  const testing::ClosedPort closed;
  const BalancerOptions options{
      .check = [](const HostPort&, const Context& context) { return context.Sleep(1h); },
      .check_timeout = 10ms,
      .timeouts_before_cut = 1,
      .connect_timeout = 60s};
  const auto accepts = [&](const HostPort& backend) {
    std::atomic<bool> reported = false;
    BackendChecker checker(backend, options, [&reported] { reported = true; });
    return Eventually([&reported] { return reported.load(); }) && checker.TakeReports().at(0).accepts;
  };
  EXPECT_TRUE(accepts({"127.0.0.1", Must(LocalPort(listener.get()))}));
  EXPECT_FALSE(accepts(closed.where()));
}

TEST(ReadyzCheck, AsksAnonymouslyOverOneConnectionAndFollowsTheCa) {
  const testing::TestCa ca;
  std::atomic<int> status = 200;
  const auto answer = [&status](const HttpRequest& request) {
    return testing::Reply{.status = request.target == "/readyz" ? status.load() : 404};
  };
  const testing::HttpServer server(answer, ca.Server("kubernetes"));
  const testing::HttpServer impostor(answer, ca.Server("worker-1"));
  std::string trusted = ca.pem();
  const BackendCheck check = ReadyzCheck([&trusted] { return trusted; });

  EXPECT_OK(check(server.where(), Patiently()));
  status = 500;
  EXPECT_EQ(MessageOf(check(server.where(), Patiently())), "/readyz answered 500");
  EXPECT_EQ(server.accepted(), 1);
  status = 200;
  EXPECT_THAT(MessageOf(check(impostor.where(), Patiently())), HasSubstr("hostname mismatch"));
  trusted = testing::TestCa().pem();
  EXPECT_THAT(MessageOf(check(server.where(), Patiently())), HasSubstr("not trusted"));
  trusted.clear();
  EXPECT_OK(check(impostor.where(), Patiently()));
}

}  // namespace
}  // namespace slipway::net
