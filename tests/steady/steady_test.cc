// A judge is worth only as much as its ability to fail, so most of these break something.
#include <gmock/gmock.h>

#include <map>

#include "base/files.h"
#include "base/process.h"
#include "doc/json.h"
#include "steady/judge.h"
#include "steady/ledger.h"
#include "steady/traffic.h"
#include "support/http_server.h"

namespace slipway::steady {
namespace {

using testing::Eventually;
using ::testing::HasSubstr;
using testing::Must;
using testing::Patiently;
using testing::Reply;
using Then = Reply::Then;

// ConfigMaps in memory. The first write can be made to go wrong.
class FakeApi {
 public:
  struct Mishap {
    Reply reply;
    bool stores = false;
  };

  explicit FakeApi(std::optional<Mishap> mishap = std::nullopt,
                   const std::optional<net::TlsOptions>& tls = std::nullopt)
      : mishap_(std::move(mishap)),
        server_([this](const net::HttpRequest& request) { return Answer(request); }, tls) {}

  const testing::HttpServer& server() const { return server_; }
  std::set<std::string> Stored() {
    const std::lock_guard lock(mutex_);
    std::set<std::string> names;
    for (const auto& [name, body] : objects_) names.insert(name);
    return names;
  }

 private:
  Reply Answer(const net::HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    if (!request.target.starts_with("/api/v1/namespaces/test/configmaps")) return {.status = 404};
    if (request.method == "GET") {
      const auto found = objects_.find(Split(request.target, '/').back());
      return found == objects_.end() ? Reply{.status = 404} : Reply{.body = found->second};
    }
    const std::string name = Must(doc::ParseJson(request.body))["metadata"]["name"].text();
    if (const std::optional<Mishap> mishap = std::exchange(mishap_, std::nullopt)) {
      if (mishap->stores) objects_[name] = request.body;
      return mishap->reply;
    }
    return {.status = objects_.emplace(name, request.body).second ? 201 : 409, .body = request.body};
  }

  std::mutex mutex_;
  std::optional<Mishap> mishap_;
  std::map<std::string, std::string> objects_;
  testing::HttpServer server_;
};

// Runs until enough outcomes of both kinds are in. The rate is not judged: the machine may be overloaded.
Verdict JudgeRunWith(std::optional<FakeApi::Mishap> mishap, Duration timeout = 120s) {
  FakeApi api(std::move(mishap));
  Evidence evidence{.clients = {"host"}, .min_rate = 0};
  const Context pace = Patiently();
  const auto record = [&](const Entry& entry) {
    evidence.ledger.push_back(entry);
    if (evidence.ledger.size() >= 10 && entry.kind == Kind::kRead) pace.Cancel();
  };
  RunTraffic({.name = "host",
              .server = api.server().where(),
              .kube_namespace = "test",
              .requests_per_second = 100,
              .request_timeout = timeout},
             record, pace);
  evidence.stored = api.Stored();
  return Judge(evidence);
}

MATCHER_P(Passes, text, "") {
  return *result_listener << arg.report, arg.passed && arg.report.find(text) != std::string::npos;
}
MATCHER_P(Fails, text, "") {
  return *result_listener << arg.report, !arg.passed && arg.report.find(text) != std::string::npos;
}

TEST(Traffic, PutsUpWithRetryAfterAndOrderlyCloses) {
  EXPECT_THAT(JudgeRunWith(std::nullopt), Passes("0 Retry-After waits, 0 mid-request reconnects"));
  for (const int status : {429, 503}) {
    EXPECT_THAT(JudgeRunWith({{{.status = status, .headers = {{"Retry-After", "1"}}}}}),
                Passes(" 1 Retry-After wait,"));
  }
  for (const bool stores : {false, true}) {
    EXPECT_THAT(JudgeRunWith({{{.raw = "", .then = Then::kClose}, stores}}),
                Passes(" 1 mid-request reconnect,"));
  }
}

TEST(Traffic, PutsUpWithNothingElse) {
  EXPECT_THAT(JudgeRunWith({{{.raw = "", .then = Then::kReset}}}), Fails("reset"));
  EXPECT_THAT(JudgeRunWith({{{.status = 500, .body = R"({"message": "leader changed"})"}}}),
              Fails("HTTP 500: leader changed"));
  EXPECT_THAT(JudgeRunWith({{{.status = 429}}}), Fails("HTTP 429"));
  EXPECT_THAT(JudgeRunWith({{{.status = 503}}}), Fails("HTTP 503"));
  EXPECT_THAT(JudgeRunWith({{{.status = 409}}}), Fails("HTTP 409"));
  EXPECT_THAT(JudgeRunWith({{{.status = 201, .body = "{}"}}}), Fails("does not hold what was written"));
  EXPECT_THAT(JudgeRunWith({{{.raw = "", .then = Then::kHang}}}, 1s), Fails("timed out"));
}

// 20 requests in 2 s, from Unix time 1,000,000 on. The ledger got all but the first line a minute late.
Evidence Faultless() {
  Evidence evidence{.clients = {"pod"}};
  for (std::int64_t i = 0; i <= 20; ++i) {
    const Kind kind = i % 2 == 0 ? Kind::kWrite : Kind::kRead;
    evidence.ledger.push_back({.client = "pod",
                               .run = "r",
                               .sequence = i,
                               .kind = kind,
                               .at = 100 * i,
                               .took = i,
                               .object = fmt::format("map-{}", i),
                               .arrived = i == 0 ? 1'000'000 : 1'060'000});
    evidence.stored.insert(evidence.ledger.back().object);
  }
  evidence.ledger.back().kind = Kind::kEnd;
  evidence.ledger.back().took = 2000;
  evidence.ledger.back().connections = 3;
  return evidence;
}

Verdict JudgeAfter(const std::function<void(Evidence&)>& change) {
  Evidence evidence = Faultless();
  change(evidence);
  return Judge(evidence);
}

TEST(Judge, ReportsAFaultlessRunAndCountsARepeatedLineOnce) {
  EXPECT_THAT(JudgeAfter([](Evidence& e) { e.ledger.push_back(e.ledger[3]); }), Passes(R"(pod: passed
  2.0 s, 10 reads, 10 writes, 10.0 a second, slowest 19 ms
  0 Retry-After waits, 0 mid-request reconnects, 3 connections in all
  failures: 0
  retryable errors after a leader change: 0
  lost writes: 0
)"));
}

TEST(Judge, FailsForEachThingThatIsAmiss) {
  EXPECT_THAT(JudgeAfter([](Evidence& e) { e.stored.erase("map-4"); }), Fails("lost writes: 1\n    map-4"));
  EXPECT_THAT(JudgeAfter([](Evidence& e) { e.clients.emplace_back("host"); }),
              Fails("host: FAILED\n  it is not in the ledger"));
  EXPECT_THAT(JudgeAfter([](Evidence& e) { e.ledger.pop_back(); }), Fails("run r did not finish"));
  EXPECT_THAT(JudgeAfter([](Evidence& e) { e.ledger.erase(e.ledger.begin() + 5); }),
              Fails("lines of run r are missing"));
  EXPECT_THAT(JudgeAfter([](Evidence& e) { e.min_rate = 11; }), Fails("its rate is below 11"));
  EXPECT_THAT(Judge({}), Fails("no client ran"));
  EXPECT_FALSE(ParseLedger("{}\n{\"client\"").ok());
}

TEST(Judge, ExcusesOnlyRetryableErrorsSoonAfterALeaderChange) {
  const auto judge = [](int status, std::int64_t since_change) {
    return JudgeAfter([&](Evidence& e) {
      e.ledger[10].status = status;
      e.ledger[10].error = "trouble";
      e.stored.erase("map-10");
      e.leader_changes = {1'001'000 - since_change};
    });
  };
  EXPECT_THAT(judge(500, 0), Passes("after a leader change: 1"));
  EXPECT_THAT(judge(504, 10'000), Passes("after a leader change: 1"));
  for (const Verdict& verdict : {judge(500, 10'001), judge(500, -1), judge(404, 0), judge(0, 0)}) {
    EXPECT_THAT(verdict, Fails("failures: 1"));
  }
}

class Ledger : public ::testing::Test {
 protected:
  ~Ledger() override { serving_.Cancel(); }
  void Serve() {
    thread_ = std::jthread([this] { EXPECT_OK(ServeLedger(listener_, folder_ / "ledger", serving_)); });
  }
  std::vector<Entry> Entries() const {
    return ParseLedger(ReadFile(folder_ / "ledger").ValueOr("")).ValueOr({});
  }
  std::string Save(const std::string& name, std::string_view content) const {
    EXPECT_OK(WriteFileAtomically(folder_ / name, content, 0600));
    return folder_ / name;
  }

  const testing::TempDir folder_;
  const Fd listener_ = Must(net::Listen({"127.0.0.1", 0}));
  const HostPort where_{"127.0.0.1", Must(net::LocalPort(listener_.get()))};
  const Context serving_;
  std::jthread thread_;
};

TEST_F(Ledger, GetsEveryLineThoughAConnectionSwallowsSome) {
  LedgerSender sender(where_);
  for (int i = 0; i < 1200; ++i) sender.Add({.sequence = i});
  Fd swallowing = Must(net::Accept(listener_.get(), Patiently()));
  std::array<char, 100> some{};
  ASSERT_OK(ReadSome(swallowing.get(), some, Patiently()));
  EXPECT_THAT(testing::MessageOf(sender.Flush(Context().WithTimeout(1ms))), HasSubstr("lacks 1200 lines"));
  net::Reset(swallowing);
  Serve();
  ASSERT_OK(sender.Flush(Patiently()));
  std::set<std::int64_t> sequences;
  for (const Entry& entry : Entries()) sequences.insert(entry.sequence);
  EXPECT_EQ(sequences.size(), 1200);
  EXPECT_GT(Entries().at(0).arrived, 0);
}

TEST_F(Ledger, TheProgramRunsUntilItsStopFileAndJudgesByItsExitStatus) {
  const testing::TestCa ca;
  FakeApi api(std::nullopt, ca.Server());
  Serve();
  Process client = Must(
      Process::Start({STEADY_CLIENT, "run", "--name", "host", "--server", api.server().where().ToString(),
                      "--ca", Save("ca", ca.pem()), "--token-file", Save("token", "abc\n"), "--namespace",
                      "test", "--ledger", where_.ToString(), "--stop-file", folder_ / "stop"}));
  ASSERT_TRUE(Eventually([this] { return std::ranges::count(Entries(), Kind::kRead, &Entry::kind) >= 3; }));
  Save("stop", "");
  ASSERT_EQ(Must(client.Wait(Patiently())), 0);
  EXPECT_EQ(api.server().requests().at(0).Header("Authorization"), "Bearer abc");

  const auto judge = [this](const std::string& stored) {
    return Must(slipway::Run({STEADY_CLIENT, "judge", "--ledger", folder_ / "ledger", "--stored",
                              Save("stored", stored), "--clients", "host", "--min-rate", "1"},
                             Patiently()));
  };
  std::string stored;
  for (const std::string& name : api.Stored()) stored += "configmap/" + name + "\n";
  EXPECT_EQ(judge(stored).status, 0) << judge(stored).output;
  const Finished one_lost = judge(stored.substr(stored.find('\n')));
  EXPECT_EQ(one_lost.status, 1);
  EXPECT_THAT(one_lost.output, HasSubstr("lost writes: 1"));
}

}  // namespace
}  // namespace slipway::steady
