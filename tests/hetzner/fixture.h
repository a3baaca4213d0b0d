// A stand-in on a clock that only moves when told to, and short ways to call it.
#pragma once

#include <gmock/gmock.h>

#include "doc/json.h"
#include "hetzner/hetzner.h"
#include "support/testing.h"

namespace slipway::fake {

class ManualClock final : public Clock {
 public:
  Duration Monotonic() const override { return now_; }
  Duration Wall() const override { return 1'800'000'000s + now_.load(); }
  void Sleep(Duration duration) override { now_ = now_.load() + duration; }

 private:
  std::atomic<Duration> now_{0ms};
};

// JSON with single quotes, which are easier on the eye in a C++ string.
inline doc::Value Json(std::string text) {
  std::ranges::replace(text, '\'', '"');
  return text.empty() ? doc::Value() : testing::Must(doc::ParseJson(text));
}

class StandIn : public ::testing::Test {
 protected:
  explicit StandIn(Hardware* hardware = nullptr)
      : api_(clock_, {.openapi_path = Hetzner::FindOpenApi(), .hardware = hardware}) {}
  void TearDown() override {
    if (!expects_violations_) {
      EXPECT_THAT(api_.violations(), ::testing::IsEmpty());
    }
  }

  net::HttpResponse Raw(const std::string& method, const std::string& path, const std::string& body = "",
                        std::string_view token = Hetzner::kToken) {
    return api_.Handle(
        {method,
         "/v1" + path,
         {{"Authorization", "Bearer " + std::string(token)}, {"Content-Type", "application/json"}},
         body.empty() ? "" : doc::ToJson(Json(body))});
  }
  doc::Value Send(const std::string& method, const std::string& path, const std::string& body = "") {
    const std::string reply = Raw(method, path, body).body;
    return reply.empty() ? doc::Value() : testing::Must(doc::ParseJson(reply));
  }
  doc::Value Get(const std::string& path) { return Send("GET", path); }
  // The error code, or "ok". Its actions are left running.
  std::string Begin(const std::string& method, const std::string& path, const std::string& body = "") {
    const doc::Value code = Send(method, path, body)["error"]["code"];
    return code.is_null() ? "ok" : code.text();
  }
  // The same, but they have finished.
  std::string Do(const std::string& method, const std::string& path, const std::string& body = "") {
    const std::string code = Begin(method, path, body);
    clock_.Sleep(2s);
    return code;
  }
  std::string Act(const std::string& object, const std::string& verb, const std::string& body = "") {
    return Do("POST", object + "/actions/" + verb, body);
  }
  // The path of the new object.
  std::string Make(const std::string& noun, const std::string& body) {
    const doc::Value reply = Send("POST", "/" + noun + "s", body);
    if (reply[noun].is_null()) throw std::runtime_error(doc::ToJson(reply));
    clock_.Sleep(2s);
    return fmt::format("/{}s/{}", noun, reply[noun]["id"].integer());
  }
  static std::string IdOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

  // `more` are members that are added or replaced.
  std::string ServerBody(const std::string& more = "") {
    doc::Value body = Json("{'server_type':'cpx22','image':'debian-13','location':'fsn1'}");
    body.Set("name", fmt::format("server-{}", ++names_));
    doc::Merge(body, Json("{" + more + "}"));
    return doc::ToJson(body);
  }
  std::string MakeServer(const std::string& more = "") { return Make("server", ServerBody(more)); }
  std::string TryServer(const std::string& more) { return Do("POST", "/servers", ServerBody(more)); }
  std::string MakeNetwork() {
    return Make("network",
                "{'name':'net','ip_range':'10.0.0.0/16',"
                "'subnets':[{'type':'cloud','network_zone':'eu-central','ip_range':'10.0.0.0/24'}]}");
  }
  std::string MakeBalancer() {
    return Make("load_balancer", "{'name':'api','load_balancer_type':'lb11','location':'fsn1'}");
  }
  static std::string Service(int port) {
    return fmt::format(
        "{{'protocol':'tcp','listen_port':{},'destination_port':6443,'proxyprotocol':false,'health_check':"
        "{{'protocol':'http','port':6443,'interval':3,'timeout':2,'retries':2,'http':{{'tls':true}}}}}}",
        port);
  }
  std::string StatusOf(const std::string& server) { return Get(server)["server"]["status"].text(); }

  ManualClock clock_;
  Hetzner api_;
  bool expects_violations_ = false;
  int names_ = 0;
};

}  // namespace slipway::fake
