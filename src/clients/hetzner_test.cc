#include "clients/hetzner.h"

#include <gmock/gmock.h>

#include <deque>

#include "base/parallel.h"
#include "base/text.h"
#include "doc/json.h"
#include "support/testing.h"

namespace slipway::clients {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

class HetznerClient : public ::testing::Test, Clock {
 protected:
  void Reply(int status, const std::string& body, const net::HttpHeaders& headers = {}) {
    replies_.emplace_back(net::HttpResponse{status, headers, body});
  }
  void Fail(int status, const std::string& code) {
    Reply(status, R"({"error": {"code": ")" + code + R"(", "message": "no\u001b"}})");
  }

  std::deque<Result<net::HttpResponse>> replies_;  // The last is repeated.
  std::vector<std::string> sent_;
  Duration now_{};
  Context context_{*this};
  Hetzner api_{[this](const net::HttpRequest& request, const Context& /*context*/) {
    sent_.push_back(request.method + " " + request.target);
    Result<net::HttpResponse> reply = replies_.front();
    if (replies_.size() > 1) replies_.pop_front();
    return reply;
  }};

 private:
  Duration Monotonic() const override { return now_; }
  Duration Wall() const override { return now_; }
  void Sleep(Duration duration) override { now_ += duration; }
};

TEST_F(HetznerClient, FollowsEveryPage) {
  Reply(200, R"({"servers": [1, 2], "meta": {"pagination": {"next_page": 2, "last_page": null}}})");
  Fail(503, "unavailable");
  Reply(200, R"({"servers": [3], "meta": {"pagination": {"next_page": null}}})");
  EXPECT_EQ(doc::ToJson(Must(api_.List("servers", "name=a", context_))), "[1,2,3]");
  EXPECT_EQ(sent_.back(), "GET /servers?name=a&per_page=50&page=2");
}

TEST_F(HetznerClient, AFailedPageOrAForeignReplyIsNoShorterList) {
  Reply(200, R"({"servers": [1], "meta": {"pagination": {"next_page": 2}}})");
  Fail(403, "forbidden");
  EXPECT_EQ(MessageOf(api_.List("servers", "", context_)),
            "listing servers: Hetzner says: no\\x1b (forbidden)");
  replies_.clear();
  Reply(200, "{}");
  EXPECT_THAT(MessageOf(api_.List("servers", "", context_)), HasSubstr("no list of servers"));
}

TEST_F(HetznerClient, NeverRepeatsAChangeThatMayHaveBeenMade) {
  for (const int status : {500, 502, 504, 201}) {
    replies_.clear();
    sent_.clear();
    Reply(status, "<html>");
    EXPECT_TRUE(api_.Call("POST", "/servers", {}, context_).Is(ErrorKind::kOutcomeUnknown)) << status;
    EXPECT_THAT(sent_, ElementsAre("POST /servers"));
  }
}

TEST_F(HetznerClient, RepeatsWhatWasTurnedAwayButNotForEver) {
  Fail(423, "locked");
  EXPECT_TRUE(api_.Call("POST", "/servers/1/actions/poweron", {}, context_).Is(ErrorKind::kUnavailable));
  EXPECT_EQ(sent_.size(), 12);
  EXPECT_THAT(now_, ::testing::AllOf(::testing::Gt(3min), ::testing::Lt(4min)));
  replies_.clear();
  Fail(423, "resource_locked");
  EXPECT_TRUE(api_.Call("POST", "/servers/1/actions/poweron", {}, context_).Is(ErrorKind::kRefused));
  EXPECT_EQ(sent_.size(), 13);
}

TEST_F(HetznerClient, SlowsToTheRefillRateBeforeTheBudgetIsSpent) {
  for (const auto& [remaining, least] : {std::pair("3000", 0s), std::pair("50", 8s)}) {
    replies_.clear();
    Reply(200, "{}", {{"RateLimit-Remaining", remaining}});
    for (int i = 0; i < 10; ++i) ASSERT_OK(api_.Get("/pricing", context_));
    EXPECT_EQ(now_, least);
  }
}

TEST_F(HetznerClient, WaitsForEveryActionOfAReply) {
  Reply(200, R"({"actions": [{"id": 1, "status": "success"}, {"id": 2, "status": "running"}]})");
  Reply(
      200,
      R"({"actions": [{"id": 2, "status": "error", "command": "start_server", "error": {"code": "c", "message": "m"}}]})");
  const doc::Value reply = Must(doc::ParseJson(
      R"({"action": {"id": 1, "status": "running"}, "next_actions": [{"id": 2, "status": "running"}]})"));
  EXPECT_EQ(MessageOf(api_.Await(reply, context_)), "Hetzner's start_server failed: m (c)");
  EXPECT_THAT(sent_, ElementsAre("GET /actions?id=1&id=2", "GET /actions?id=2"));
}

TEST(HetznerPolling, ThreadsShareRequestsOfTwentyFiveActions) {
  constexpr size_t kThreads = 30;
  std::atomic<size_t> largest = 0;
  // No action ends until a request is full, which takes that many threads' actions in one.
  Hetzner api([&](const net::HttpRequest& request, const Context& /*context*/) {
    const std::vector<std::string> ids = Split(request.target, '&');
    largest = std::max(largest.load(), ids.size());
    doc::Value actions = doc::Array();
    for (const std::string& id : ids)
      actions.Append(doc::Object({{"id", *ParseInteger(id.substr(id.find('=') + 1))},
                                  {"status", largest >= 25 ? "success" : "running"}}));
    return net::HttpResponse{200, {}, doc::ToJson(doc::Object({{"actions", actions}}))};
  });
  ForEachParallel(kThreads, kThreads, [&](size_t i) {
    EXPECT_OK(api.Await(doc::Object({{"action", doc::Object({{"id", i}})}}), Context().WithTimeout(1min)));
  });
  EXPECT_EQ(largest, 25);
}

TEST(HetznerEnvironment, TheTokenGoesNowhereInTheClearAndIsNeverShown) {
  const auto problem = [](const char* token, const char* endpoint) {
    setenv("HCLOUD_TOKEN", token, 1);
    setenv("HCLOUD_ENDPOINT", endpoint, 1);
    const Context cancelled;
    cancelled.Cancel();
    return MessageOf(HetznerFromEnvironment()({.target = "/servers"}, cancelled));
  };
  EXPECT_THAT(problem("", "http://127.0.0.1:1/v1"), HasSubstr("HCLOUD_TOKEN is not set"));
  EXPECT_EQ(problem("secret\r\nHost: x", "http://127.0.0.1:1/v1"),
            "HCLOUD_TOKEN holds characters that no token has");
  EXPECT_THAT(problem("secret", "http://hetzner.invalid/v1"), HasSubstr("must be https"));
  EXPECT_THAT(problem("secret", "hetzner"), HasSubstr("HCLOUD_ENDPOINT: "));
  EXPECT_THAT(problem(" secret\r\n", "http://127.0.0.1:1/v1/\n"), HasSubstr("cancelled"));
}

}  // namespace
}  // namespace slipway::clients
