// List and watch, against a server that answers from a script.
#include "controllers/mirror.h"

#include <gmock/gmock.h>

#include <deque>

#include "support/http_server.h"

namespace slipway::controllers {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using testing::Patiently;
using testing::Reply;

std::string Item(std::string_view name, int version) {
  return fmt::format(R"({{"metadata": {{"name": "{}", "resourceVersion": "{}"}}}})", name, version);
}

Reply Page(int version, const std::vector<std::string>& items, std::string_view next = "") {
  return {.body =
              fmt::format(R"({{"metadata": {{"resourceVersion": "{}", "continue": "{}"}}, "items": [{}]}})",
                          version, next, Join(items, ","))};
}

std::string Event(std::string_view type, const std::string& object) {
  return fmt::format("{{\"type\": \"{}\", \"object\": {}}}\n", type, object);
}

// The connection breaks after these bytes of a body that has no end.
Reply Dropped(const std::string& bytes) {
  return {.raw = fmt::format("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n",
                             bytes.size(), bytes),
          .then = Reply::Then::kClose};
}

// Time passes only in sleeps.
class SleepCounter final : public Clock {
 public:
  Duration Monotonic() const override { return now_; }
  Duration Wall() const override { return now_; }
  void Sleep(Duration duration) override { now_ = now_.load() + duration; }

 private:
  std::atomic<Duration> now_{};
};

class Mirroring : public ::testing::Test {
 protected:
  Status Follow(std::vector<Reply> replies) {
    Script(std::move(replies));
    return mirror.Follow(60s, Patiently());
  }
  void Script(std::vector<Reply> replies) {
    const std::scoped_lock held(mutex);
    script.assign(replies.begin(), replies.end());
  }
  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const auto& [key, object] : mirror.Snapshot()) names.push_back(key + "@" + VersionOf(*object));
    return names;
  }
  std::string LastTarget() const { return server.requests().back().target; }

  std::mutex mutex;
  std::deque<Reply> script;
  std::function<void()> on_request = [] {};
  testing::HttpServer server{[this](const net::HttpRequest& /*request*/) {
    const std::scoped_lock held(mutex);
    on_request();
    if (script.empty()) return Reply{.status = 500};
    Reply reply = script.front();
    script.pop_front();
    return reply;
  }};
  Api api{server.where(), [] { return std::nullopt; }};
  Mirror mirror{
      api, {.path = "/things", .matters = [](const doc::Value& thing) { return VersionOf(thing) != "99"; }}};
};

TEST_F(Mirroring, ListsInPagesAndWatchesFromTheListsVersion) {
  ASSERT_OK(Follow({Page(7, {Item("a", 1)}, "x/y+z"), Page(7, {Item("b", 2)})}));
  EXPECT_EQ(LastTarget(), "/things?limit=500&continue=x%2Fy%2Bz");
  EXPECT_THAT(Names(), ElementsAre("a@1", "b@2"));
  ASSERT_OK(Follow({{.body = Event("ADDED", Item("c", 8)) + Event("DELETED", Item("a", 9)) +
                             Event("MODIFIED", Item("b", 10))}}));
  EXPECT_EQ(LastTarget(), "/things?watch=true&allowWatchBookmarks=true&timeoutSeconds=60&resourceVersion=7");
  EXPECT_THAT(Names(), ElementsAre("b@10", "c@8"));
}

TEST_F(Mirroring, ABookmarkMovesItsPlaceAndChangesNothing) {
  ASSERT_OK(Follow({Page(7, {Item("a", 1)})}));
  ASSERT_OK(Follow({{.body = Event("BOOKMARK", Item("", 50))}}));
  ASSERT_OK(Follow({{}}));
  EXPECT_THAT(LastTarget(), EndsWith("resourceVersion=50"));
  EXPECT_EQ(mirror.changes(), 1);
  EXPECT_THAT(Names(), ElementsAre("a@1"));
}

TEST_F(Mirroring, AnObjectThatStopsMatteringGoes) {
  ASSERT_OK(Follow({Page(7, {Item("a", 1), Item("b", 99)})}));
  EXPECT_THAT(Names(), ElementsAre("a@1"));
  ASSERT_OK(Follow({{.body = Event("MODIFIED", Item("a", 99))}}));
  EXPECT_THAT(Names(), ElementsAre());
}

TEST_F(Mirroring, ListsAgainOnceItsVersionIsOfNoUse) {
  for (const Reply& expired : {Reply{.status = 410}, Reply{.status = 504}, Reply{.body = "nonsense\n"},
                               Reply{.body = Event("ERROR", R"({"code": 410, "message": "too old"})")}}) {
    ASSERT_OK(Follow({Page(7, {Item("a", 1)})}));
    EXPECT_FALSE(Follow({expired}).ok());
    EXPECT_THAT(Names(), ElementsAre("a@1"));
    ASSERT_OK(Follow({Page(20, {Item("b", 15)})}));
    EXPECT_EQ(LastTarget(), "/things?limit=500");
    EXPECT_THAT(Names(), ElementsAre("b@15"));
    EXPECT_FALSE(Follow({{.status = 410}}).ok());
  }
}

TEST_F(Mirroring, GoesOnFromTheLastWholeEventAfterADroppedConnection) {
  ASSERT_OK(Follow({Page(7, {})}));
  const std::string second = Event("ADDED", Item("b", 9));
  EXPECT_FALSE(Follow({Dropped(Event("ADDED", Item("a", 8)) + second.substr(0, 30))}).ok());
  EXPECT_FALSE(Follow({{.status = 503}}).ok());
  ASSERT_OK(Follow({{.body = second}}));
  EXPECT_THAT(LastTarget(), EndsWith("resourceVersion=8"));
  EXPECT_THAT(Names(), ElementsAre("a@8", "b@9"));
}

TEST_F(Mirroring, NeverShowsAPartOfAList) {
  for (const Reply& failure : {Reply{.status = 410}, Reply{.body = "{}"}, Dropped("{")}) {
    EXPECT_FALSE(Follow({Page(7, {Item("a", 1)}, "more"), failure}).ok());
    EXPECT_EQ(mirror.changes(), 0);
    EXPECT_THAT(Names(), ElementsAre());
  }
  ASSERT_OK(Follow({Page(9, {Item("b", 8)})}));
  EXPECT_EQ(LastTarget(), "/things?limit=500");
}

TEST_F(Mirroring, BacksOffWhileListsWorkAndWatchesDoNot) {
  SleepCounter clock;
  const Context running(clock);
  std::vector<Duration> times;
  std::vector<Reply> replies;
  for (int i = 0; i < 12; ++i) replies.insert(replies.end(), {Page(7, {}), Reply{.status = 410}});
  on_request = [&] {
    times.push_back(clock.Monotonic());
    if (script.empty()) running.Cancel();
  };
  Script(replies);
  std::vector<std::string> logged;
  mirror.Run([&](std::string_view line) { logged.emplace_back(line); }, running);
  const std::scoped_lock held(mutex);
  ASSERT_EQ(times.size(), 25);
  EXPECT_LE(times[2] - times[1], 250ms);
  EXPECT_GE(times[24] - times[23], 15s);
  EXPECT_LE(times[24] - times[23], 30s);
  EXPECT_THAT(logged, ElementsAre(HasSubstr("cannot watch /things: the API server answered 410")));
}

}  // namespace
}  // namespace slipway::controllers
