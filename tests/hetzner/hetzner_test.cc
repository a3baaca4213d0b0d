// What all endpoints share: checking, tokens, the rate limit, lists and actions.
#include "base/files.h"
#include "hetzner/fixture.h"
#include "hetzner/schema.h"

namespace slipway::fake {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Complaints(const std::string& schema, const std::string& value) {
  std::string all;
  for (const auto& [where, problem] : cloud::Schema(Json(schema)).Check(Json(value), "it"))
    all += where + " " + problem + ";";
  return all;
}

TEST(Schema, FindsEachKindOfMismatch) {
  EXPECT_EQ(Complaints("{'type':['integer','null']}", "null"), "");
  EXPECT_EQ(Complaints("{'type':'integer'}", "1.5"), "it has the wrong type;");
  EXPECT_EQ(Complaints("{'type':'string'}", "null"), "it may not be null;");
  EXPECT_EQ(Complaints("{'items':{'maximum':3}}", "[3,4]"), "it[1] is more than 3;");
  EXPECT_EQ(Complaints("{'minimum':3}", "2"), "it is less than 3;");
  EXPECT_EQ(Complaints("{'maxLength':1}", "'ab'"), "it is longer than 1;");
  EXPECT_EQ(Complaints("{'pattern':'^a+$'}", "'ab'"), "it does not match its pattern;");
  EXPECT_THAT(Complaints("{'enum':['a']}", "'b'"), HasSubstr("is none of"));
  const std::string both = "{'allOf':[{'properties':{'a':{}},'required':['a']},{'properties':{'b':{}}}]}";
  EXPECT_EQ(Complaints(both, "{'a':1,'b':2}"), "");
  EXPECT_EQ(Complaints(both, "{'c':1}"), "it.a is required;it.c is unknown;");
  const std::string either = "{'oneOf':[{'type':'string'},{'type':'integer'}]}";
  EXPECT_EQ(Complaints(either, "1"), "");
  EXPECT_EQ(Complaints(either, "true"), "it has the wrong type;");
}

TEST_F(StandIn, RefusesAndRecordsWhatTheDocumentDoesNotAllow) {
  if (Hetzner::FindOpenApi().empty()) GTEST_SKIP() << "Hetzner's OpenAPI document is absent";
  expects_violations_ = true;
  EXPECT_EQ(TryServer("'datacenter':'fsn1-dc14'"), "invalid_input");
  EXPECT_EQ(TryServer("'networks':['1']"), "invalid_input");
  EXPECT_EQ(Do("GET", "/servers?status=asleep"), "invalid_input");
  EXPECT_EQ(Do("GET", "/servers?labels=a"), "invalid_input");
  EXPECT_EQ(Do("GET", "/servers/first"), "invalid_input");
  EXPECT_EQ(Do("GET", "/actions"), "invalid_input");
  EXPECT_EQ(Do("GET", "/machines"), "not_found");
  EXPECT_EQ(Do("GET", "/isos"), "not_found");
  EXPECT_THAT(api_.violations(),
              ElementsAre("POST /v1/servers: body.datacenter is unknown", HasSubstr("body.networks[0]"),
                          HasSubstr("query.status[0]"), HasSubstr("query.labels"), HasSubstr("path.id"),
                          HasSubstr("query.id is required"), HasSubstr("is unknown"),
                          HasSubstr("not part of the stand-in")));
  EXPECT_TRUE(api_.State()["servers"].list().empty());
}

TEST(OpenApi, AReplyThatDepartsFromItIsAViolation) {
  const testing::TempDir folder;
  ASSERT_OK(WriteFileAtomically(
      folder / "api.json",
      doc::ToJson(Json("{'paths':{'/pricing':{'get':{'responses':{'200':{'content':{'application/json':"
                       "{'schema':{'required':['cost']}}}}}}}}}")),
      0600));
  ManualClock clock;
  Hetzner api(clock, {.openapi_path = folder / "api.json"});
  api.Handle(
      {.target = "/v1/pricing", .headers = {{"Authorization", "Bearer " + std::string(Hetzner::kToken)}}});
  EXPECT_THAT(api.violations(), ElementsAre("GET /v1/pricing: reply.cost is required"));
}

TEST_F(StandIn, KnowsItsTokens) {
  EXPECT_THAT(Raw("GET", "/servers", "", "other").body, HasSubstr("unauthorized"));
  EXPECT_EQ(Raw("GET", "/servers", "", Hetzner::kReadOnlyToken).status, 200);
  EXPECT_THAT(Raw("POST", "/servers", ServerBody(), Hetzner::kReadOnlyToken).body,
              HasSubstr("token_readonly"));
}

TEST_F(StandIn, GivesOneRequestBackEachSecond) {
  EXPECT_EQ(Raw("GET", "/locations").Header("RateLimit-Remaining"), "3599");
  api_.SetRateBudget(0);
  const net::HttpResponse refused = Raw("GET", "/locations");
  EXPECT_EQ(refused.status, 429);
  EXPECT_EQ(refused.Header("RateLimit-Reset"), std::to_string(clock_.UnixSeconds() + 3600));
  clock_.Sleep(1s);
  EXPECT_EQ(Begin("GET", "/locations"), "ok");
  EXPECT_EQ(Begin("GET", "/locations"), "rate_limit_exceeded");
}

TEST_F(StandIn, RefusesOnDemandWithoutCarryingOut) {
  api_.RefuseNext(1, 502, "");
  api_.RefuseNext(1, 503, "unavailable");
  EXPECT_FALSE(doc::ParseJson(Raw("POST", "/servers", ServerBody()).body).ok());
  EXPECT_EQ(TryServer(""), "unavailable");
  EXPECT_TRUE(Get("/servers")["servers"].list().empty());
  EXPECT_EQ(api_.calls().front().status, 502);
}

TEST_F(StandIn, ListsInPages) {
  const doc::Value first = Get("/server_types");
  EXPECT_EQ(first["server_types"].list().size(), 25);
  EXPECT_EQ(first["meta"]["pagination"]["next_page"].integer(), 2);
  EXPECT_TRUE(Get("/server_types?page=2")["meta"]["pagination"]["next_page"].is_null());
  EXPECT_EQ(Get("/server_types?per_page=500")["meta"]["pagination"]["per_page"].integer(), 50);
  EXPECT_TRUE(Get("/server_types?name=cx21")["server_types"].list().empty());
  for (const char* path : {"/pricing", "/load_balancer_types", "/locations/1", "/images", "/servers/actions"})
    EXPECT_EQ(Do("GET", path), "ok") << path;
}

TEST_F(StandIn, FiltersAndSorts) {
  MakeServer("'name':'a','labels':{'role':'master','x.io/pool':''}");
  MakeServer("'name':'b','labels':{'role':'worker'}");
  MakeServer("'name':'c','start_after_create':false");
  const auto names = [&](const std::string& query) {
    std::string all;
    const doc::Value reply = Get("/servers?" + query);
    for (const doc::Value& server : reply["servers"].list()) all += server["name"].text();
    return all;
  };
  EXPECT_EQ(names("label_selector=role%3D%3Dworker"), "b");
  EXPECT_EQ(names("label_selector=role!=worker"), "ac");
  EXPECT_EQ(names("label_selector=role+in+(master,worker),!x.io%2Fpool"), "b");
  EXPECT_EQ(names("label_selector=role+notin+(master)"), "bc");
  EXPECT_EQ(names("status=off"), "c");
  EXPECT_EQ(names("name=b"), "b");
  EXPECT_EQ(names("sort=name:desc"), "cba");
  EXPECT_EQ(Do("GET", "/servers?label_selector=a=b=c"), "invalid_input");

  const std::int64_t snapshot = api_.AddSnapshot("arm", {{"os", "flatcar"}});
  EXPECT_EQ(Get("/images?type=snapshot&architecture=arm&label_selector=os")["images"].list().size(), 1);
  EXPECT_EQ(TryServer(fmt::format("'image':'{}'", snapshot)), "invalid_input");
  EXPECT_EQ(TryServer(fmt::format("'image':'{}','server_type':'cax11'", snapshot)), "ok");
}

TEST_F(StandIn, ActionsTakeTimeAndHoldTheirServer) {
  const doc::Value made = Send("POST", "/servers", ServerBody());
  const std::string server = fmt::format("/servers/{}", made["server"]["id"].integer());
  const std::string start = fmt::format("/actions?id={}", made["next_actions"].list().at(0)["id"].integer());
  EXPECT_EQ(StatusOf(server), "initializing");
  clock_.Sleep(1s);
  EXPECT_EQ(Begin("DELETE", server), "locked");
  EXPECT_EQ(Get(start)["actions"].list().at(0)["status"].text(), "running");
  clock_.Sleep(1s);
  EXPECT_EQ(Get(start)["actions"].list().at(0)["status"].text(), "success");
  EXPECT_EQ(Send("POST", server + "/actions/shutdown")["action"]["status"].text(), "success");
  EXPECT_EQ(StatusOf(server), "running");
  clock_.Sleep(1s);
  EXPECT_EQ(StatusOf(server), "off");
}

TEST_F(StandIn, AFailedActionHasNoEffect) {
  api_.FailNextAction("create_server");
  const std::string network = IdOf(MakeNetwork());
  EXPECT_EQ(Do("GET", MakeServer("'networks':[" + network + "]")), "not_found");
  EXPECT_EQ(Get("/servers/actions?status=error")["actions"].list().size(), 3);
  const std::string server = MakeServer();
  api_.FailNextAction("attach_to_network");
  EXPECT_EQ(Act(server, "attach_to_network", "{'network':" + network + "}"), "ok");
  EXPECT_TRUE(Get(server)["server"]["private_net"].list().empty());
  api_.FailNextAction("delete_server");
  EXPECT_EQ(Do("DELETE", server), "ok");
  EXPECT_EQ(StatusOf(server), "running");
}

TEST_F(StandIn, TheConsoleIsImmediateAndUnseen) {
  api_.SetRateBudget(0);
  const doc::Value server = api_.Console("POST", "/servers", Json(ServerBody()))["server"];
  EXPECT_EQ(server["status"].text(), "running");
  const std::string path = fmt::format("/servers/{}", server["id"].integer());
  api_.Console("POST", path + "/actions/shutdown");
  EXPECT_EQ(api_.Console("GET", path)["server"]["status"].text(), "off");
  api_.Console("DELETE", path);
  EXPECT_THROW(api_.Console("GET", path), std::runtime_error);
  EXPECT_TRUE(api_.calls().empty());
}

}  // namespace
}  // namespace slipway::fake
