// The stand-in over HTTP, and with a program for hardware.
#include "base/files.h"
#include "hetzner/driver.h"
#include "hetzner/fixture.h"
#include "hetzner/server.h"
#include "support/http_server.h"

namespace slipway::fake {
namespace {

using testing::Eventually;
using testing::Must;

TEST_F(StandIn, ListensOnLoopbackOnly) { EXPECT_THROW(Server(api_, {"0.0.0.0", 0}), std::runtime_error); }

TEST_F(StandIn, CarriesOutARequestWhoseReplyItDrops) {
  const Server server(api_);
  const net::HttpClient client(server.where(), std::nullopt);
  const auto send = [&](const std::string& method, const std::string& target, const std::string& body = "") {
    const net::HttpHeaders headers = {{"Authorization", "Bearer " + std::string(Hetzner::kToken)},
                                      {"Content-Type", "application/json"}};
    return client.Send({method, target, headers, body}, testing::Patiently());
  };
  EXPECT_EQ(Must(send("POST", "/control/drop-reply?after=2")).status, 204);
  EXPECT_EQ(Must(send("GET", "/v1/servers")).status, 200);
  EXPECT_TRUE(send("POST", "/v1/servers", ServerBody("'user_data':'hello'")).Is(ErrorKind::kOutcomeUnknown));
  const doc::Value state = Must(doc::ParseJson(Must(send("GET", "/control/state")).body));
  const std::int64_t id = state["servers"].list().at(0)["id"].integer();
  EXPECT_EQ(Must(send("GET", fmt::format("/control/user-data/{}", id))).body, "hello");
  EXPECT_EQ(Must(send("POST", "/control/throttle")).status, 204);
  EXPECT_EQ(Must(send("GET", "/v1/servers")).status, 429);
}

// It keeps its input in VERB.json, waits while VERB.hold exists, and fails if VERB.fail does.
constexpr std::string_view kProgram = R"(#!/bin/sh
cd "${0%/*}"
if [ "$1" = health ]; then cat healthy 2>/dev/null || echo '[]'; exit; fi
cat >"$1.part" && mv "$1.part" "$1.json"
while [ -e "$1.hold" ]; do sleep 0.02; done
[ ! -e "$1.fail" ]
)";

struct Program {
  testing::TempDir folder;
  Driver driver{folder / "driver", 60s};
};

class Driven : protected Program, public StandIn {
 protected:
  Driven() : StandIn(&driver) {
    Write("driver", kProgram);
    driver.Start([this](const std::string& failure) { api_.RecordViolation(failure); });
  }
  ~Driven() override { driver.Stop(); }

  void Write(const std::string& name, std::string_view text = "") {
    ASSERT_OK(WriteFileAtomically(folder / name, text, 0700));
  }
  // Moves the clock too, since waiting would otherwise use up the rate budget.
  bool Comes(const std::function<bool()>& condition) {
    return Eventually([&] {
      clock_.Sleep(1s);
      api_.Tick();
      return condition();
    });
  }
  doc::Value InputOf(const std::string& verb) {
    EXPECT_TRUE(Comes([&] { return std::filesystem::exists(folder / (verb + ".json")); }));
    return Must(doc::ParseJson(Must(ReadFile(folder / (verb + ".json")))));
  }
};

TEST_F(Driven, AServerIsNeitherOffNorGoneBeforeTheProgramHasEnded) {
  const std::string server = MakeServer("'user_data':'hello','networks':[" + IdOf(MakeNetwork()) + "]");
  const doc::Value boot = InputOf("power-on");
  EXPECT_EQ(boot["user_data"].text(), "hello");
  EXPECT_EQ(boot["networks"].list().size(), 1);

  Write("shutdown.hold");
  Act(server, "shutdown");
  InputOf("shutdown");
  EXPECT_EQ(StatusOf(server), "stopping");
  ASSERT_OK(RemoveAll(folder / "shutdown.hold"));
  EXPECT_TRUE(Comes([&] { return StatusOf(server) == "off"; }));

  Write("delete.hold");
  Do("DELETE", server);
  InputOf("delete");
  EXPECT_EQ(StatusOf(server), "deleting");
  ASSERT_OK(RemoveAll(folder / "delete.hold"));
  EXPECT_TRUE(Comes([&] { return Begin("GET", server) == "not_found"; }));
  EXPECT_TRUE(Comes([&] { return InputOf("sync") == api_.State(); }));
}

TEST(Driver, SurvivesAProgramThatIgnoresItsInput) {
  Driver driver("true", 60s);
  driver.Delete(doc::Object({{"id", 1}, {"name", std::string(size_t{1} << 20, 'a')}}));
  EXPECT_TRUE(Eventually([&] { return !driver.Busy(1); }));
}

TEST_F(Driven, TheProgramSaysWhatIsHealthyAndItsFailuresAreViolations) {
  expects_violations_ = true;
  Write("power-on.fail");
  const std::string server = MakeServer(), balancer = MakeBalancer();
  Act(balancer, "add_service", Service(443));
  Act(balancer, "add_target", "{'type':'server','server':{'id':" + IdOf(server) + "}}");
  const auto health = [&] {
    return Get(balancer)["load_balancer"]["targets"]
        .list()
        .at(0)["health_status"]
        .list()
        .at(0)["status"]
        .text();
  };
  EXPECT_EQ(health(), "unhealthy");
  Write("healthy",
        fmt::format(R"([{{"balancer":{},"server":{},"port":443}}])", IdOf(balancer), IdOf(server)));
  EXPECT_TRUE(Comes([&] { return health() == "healthy"; }));
  EXPECT_TRUE(Comes([&] { return !api_.violations().empty(); }));
  EXPECT_THAT(api_.violations(), ::testing::ElementsAre(::testing::StartsWith("driver: power-on server-1")));
}

}  // namespace
}  // namespace slipway::fake
