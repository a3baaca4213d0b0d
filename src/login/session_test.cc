// A login against an issuer on loopback that can be made to misbehave. The lab's `login` has a real one.
#include "login/session.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "login/flows.h"
#include "login/id_token.h"
#include "support/http_server.h"

namespace slipway::login {
namespace {

using doc::Object;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

constexpr std::int64_t kLifetime = 600;

// Runs as the real one does, but can be put forward. A long sleep does that too.
class HastyClock : public Clock {
 public:
  Duration Monotonic() const override { return Real().Monotonic() + ahead_.load(); }
  Duration Wall() const override { return Real().Wall() + ahead_.load(); }
  void Sleep(Duration duration) override {
    duration < Context::kCheckInterval ? Real().Sleep(duration) : Skip(duration);
  }
  void Skip(Duration duration) { ahead_ = ahead_.load() + duration; }

 private:
  std::atomic<Duration> ahead_{};
};

class Logins : public ::testing::Test {
 protected:
  Result<Tokens> Current() const { return session_.Current(in_browser_, Patiently()); }
  Context Patiently() const { return Context(clock_).WithTimeout(1h); }
  void Age(std::int64_t seconds) { clock_.Skip(seconds * 1s); }

  // Does what a browser would whose user says yes, with `more` laid over the query that it comes back with.
  void Visit(const std::string& url) {
    asked_ = net::ParseForm(url.substr(url.find('?') + 1));
    net::Form query = more_;
    query.insert({{"code", "the-code"}, {"state", asked_["state"]}});
    const std::string back = asked_["redirect_uri"];
    browser_ = std::jthread([this, back, query] {
      stray_page_ =
          MessageOf(net::DownloadText(back + "?code=other&state=other", 1000, {}, testing::Patiently()));
      page_ =
          net::DownloadText(back + "?" + net::EncodeForm(query), 1000, {}, testing::Patiently()).ValueOr("");
    });
  }

  testing::Reply Grant(const std::string& nonce) {
    const std::int64_t now = clock_.UnixSeconds();
    doc::Value claims = Object({{"iss", server_.Url()},
                                {"aud", "kubectl"},
                                {"sub", "ann"},
                                {"nonce", nonce},
                                {"iat", now},
                                {"exp", now + kLifetime}});
    doc::Merge(claims, claims_);
    refresh_token_ = RandomWord();
    return {.body = doc::ToJson(Object({{"id_token", "head." + Base64Url(doc::ToJson(claims)) + ".signature"},
                                        {"refresh_token", refresh_token_}}))};
  }

  static testing::Reply Refuse(const std::string& error) {
    return {.status = 400, .body = doc::ToJson(Object({{"error", error}}))};
  }

  testing::Reply Token(net::Form form) {
    grants_.push_back(form["grant_type"]);
    if (form["grant_type"] == "refresh_token")
      return form["refresh_token"] == refresh_token_ ? Grant("") : Refuse("invalid_grant");
    if (form["grant_type"] == "authorization_code") {
      const std::string challenge = Base64Url(*DecodeHex(crypto::Sha256(form["code_verifier"])));
      const bool right = form["code"] == "the-code" && challenge == asked_["code_challenge"];
      return right ? Grant(asked_["nonce"]) : Refuse("invalid_grant");
    }
    polled_at_.push_back(clock_.Monotonic());
    return polled_at_.size() > device_answers_.size() ? Grant("")
                                                      : Refuse(device_answers_[polled_at_.size() - 1]);
  }

  testing::Reply Answer(const net::HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    if (down_) return {.status = 503};
    if (request.target == "/token") return Token(net::ParseForm(request.body));
    if (request.target == "/revoke") {
      if (net::ParseForm(request.body)["token"] == refresh_token_) refresh_token_ = "revoked";
      return {};
    }
    if (request.target == "/device")
      return {
          .body =
              R"({"device_code":"d","user_code":"ABCD","verification_uri":"https://a.example","interval":7})"};
    doc::Value configuration =
        Object({{"issuer", server_.Url()},
                {"authorization_endpoint", server_.Url("/auth")},
                {"token_endpoint", server_.Url("/token")},
                {"revocation_endpoint", server_.Url("/revoke")},
                {"device_authorization_endpoint", server_.Url("/device")},
                {"scopes_supported", doc::Array({"openid", "groups", "offline_access"})}});
    doc::Merge(configuration, configuration_);
    return {.body = doc::ToJson(configuration)};
  }

  Result<Tokens> WithDevice() const {
    const Invite invite = [](const std::string& url, const std::string& code) {
      EXPECT_EQ(url + " " + code, "https://a.example ABCD");
    };
    return session_.Begin([&](const Issuer& issuer,
                              const Context& context) { return LogInWithDevice(issuer, invite, context); },
                          Patiently());
  }

  mutable HastyClock clock_;
  std::mutex mutex_;
  doc::Value claims_ = Object(), configuration_ = Object();  // Laid over the right ones.
  net::Form asked_, more_;
  std::string refresh_token_, page_, stray_page_;
  std::vector<std::string> grants_, device_answers_, said_;
  std::vector<Duration> polled_at_;
  bool down_ = false;
  const testing::TestCa ca_;
  const testing::TempDir home_;
  const std::string folder_ = home_ / "logins";
  const testing::HttpServer server_{[this](const net::HttpRequest& request) { return Answer(request); },
                                    ca_.Server()};
  const Client client_{
      .issuer = server_.Url(), .id = "kubectl", .network = {.ca_pem = ca_.pem(), .attempts = 1}};
  const Session session_{client_, folder_, [this](const std::string& line) { said_.push_back(line); }};
  const Session::Flow in_browser_ = [this](const Issuer& issuer, const Context& context) {
    Result<Tokens> tokens = LogInWithBrowser(
        issuer, 0, [this](const std::string& url, const std::string& /*code*/) { Visit(url); }, context);
    browser_ = {};
    return tokens;
  };
  std::jthread browser_;
};

TEST_F(Logins, TheBrowserFlowUsesPkceAndPassesOverAStrayCall) {
  EXPECT_EQ(HolderOf(Must(Current()).id_token), "ann");
  EXPECT_EQ(asked_["code_challenge_method"], "S256");
  EXPECT_EQ(asked_["scope"], "openid offline_access groups");
  EXPECT_THAT(stray_page_, HasSubstr("404"));
  EXPECT_THAT(page_, HasSubstr("You are logged in"));
  EXPECT_THAT(grants_, ElementsAre("authorization_code"));
}

TEST_F(Logins, AFreshTokenNeedsNoNetworkAndIsKeptForTheUserAlone) {
  const std::string token = Must(Current()).id_token;
  const size_t requests = server_.requests().size();
  EXPECT_EQ(Must(Current()).id_token, token);
  EXPECT_EQ(server_.requests().size(), requests);
  using std::filesystem::perms;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(home_.path()))
    EXPECT_EQ(entry.status().permissions() & (perms::group_all | perms::others_all), perms::none) << entry;
}

TEST_F(Logins, ManyAtOnceSpendARefreshTokenOnce) {
  const std::string old = Must(Current()).id_token;
  Age(kLifetime - 30);
  std::array<std::string, 6> tokens;
  {
    std::vector<std::jthread> threads;
    threads.reserve(tokens.size());
    for (std::string& token : tokens) {
      threads.emplace_back([&] {
        const Session other(client_, folder_, [](const std::string& /*line*/) {});
        token = other.Current(in_browser_, Patiently()).ValueOr({}).id_token;
      });
    }
  }
  EXPECT_THAT(tokens, ::testing::Each(::testing::AllOf(Must(Current()).id_token, ::testing::Ne(old))));
  EXPECT_THAT(grants_, ElementsAre("authorization_code", "refresh_token"));
}

TEST_F(Logins, ARefusedRefreshLeadsToANewLogin) {
  Must(Current());
  Age(kLifetime);
  refresh_token_ = "another";
  Must(Current());
  EXPECT_THAT(grants_, ElementsAre("authorization_code", "refresh_token", "authorization_code"));
  EXPECT_THAT(said_, ElementsAre(HasSubstr("invalid_grant")));
}

TEST_F(Logins, AnIssuerThatIsDownEndsNoLogin) {
  const std::string token = Must(Current()).id_token;
  down_ = true;
  Age(kLifetime - 59);
  EXPECT_EQ(Must(Current()).id_token, token);
  Age(kLifetime);
  EXPECT_TRUE(Current().Is(ErrorKind::kUnavailable));
  down_ = false;
  EXPECT_NE(Must(Current()).id_token, token);
  EXPECT_THAT(grants_, ElementsAre("authorization_code", "refresh_token"));
}

TEST_F(Logins, ATokenThatIsNotForThisLoginIsRefusedAndNotKept) {
  const std::map<std::string, doc::Value> cases{
      {"from another issuer", Object({{"iss", "https://other.example"}})},
      {"for another client", Object({{"aud", doc::Array({"other"})}})},
      {"of another login", Object({{"nonce", "other"}})},
      {"no lifetime", Object({{"exp", doc::Value()}})}};
  for (const auto& [message, claims] : cases) {
    claims_ = claims;
    EXPECT_THAT(MessageOf(Current()), HasSubstr(message));
    EXPECT_EQ(TokenCache(folder_, client_).Read(), std::nullopt);
  }
}

TEST_F(Logins, WhatTheBrowserBringsBackIsChecked) {
  more_ = {{"error", "access_denied"}, {"error_description", "not\nyou"}};
  EXPECT_EQ(MessageOf(Current()), "the issuer says: access_denied (not you)");
  more_ = {{"iss", "https://other.example"}};
  EXPECT_EQ(MessageOf(Current()), "the browser came back from another issuer");
  EXPECT_TRUE(grants_.empty());
}

TEST_F(Logins, TheIssuerMustBeItselfAndUseTls) {
  configuration_ = Object({{"issuer", server_.Url("/")}});
  EXPECT_THAT(MessageOf(Current()), HasSubstr("calls itself"));
  configuration_ = Object({{"authorization_endpoint", "http://127.0.0.1/auth"}});
  EXPECT_THAT(MessageOf(Current()), HasSubstr("must be an https URL"));
  Client stranger = client_;
  stranger.network.ca_pem = testing::TestCa().pem();
  EXPECT_THAT(MessageOf(Issuer::Discover(stranger, Patiently())), HasSubstr("certificate"));
}

TEST_F(Logins, TheDeviceFlowPollsAtThePaceThatItIsGiven) {
  device_answers_ = {"authorization_pending", "slow_down"};
  EXPECT_EQ(HolderOf(Must(WithDevice()).id_token), "ann");
  ASSERT_EQ(polled_at_.size(), 3);
  EXPECT_GE(polled_at_[1] - polled_at_[0], 7s);
  EXPECT_GE(polled_at_[2] - polled_at_[1], 12s);
}

TEST_F(Logins, ANewLoginThatFailsLeavesTheLastOne) {
  const std::string token = Must(Current()).id_token;
  device_answers_ = {"access_denied"};
  EXPECT_EQ(MessageOf(WithDevice()), "the issuer says: access_denied");
  configuration_ = Object({{"device_authorization_endpoint", doc::Value()}});
  EXPECT_THAT(MessageOf(WithDevice()), HasSubstr("does not offer the device flow"));
  EXPECT_EQ(Must(Current()).id_token, token);
}

TEST_F(Logins, LoggingOutRevokesAndForgets) {
  Must(Current());
  EXPECT_TRUE(Must(session_.End(Patiently())));
  EXPECT_EQ(refresh_token_, "revoked");
  EXPECT_FALSE(Must(session_.End(Patiently())));
}

TEST_F(Logins, ACacheThatIsDamagedOrNewerReadsAsAbsent) {
  Must(Current());
  const std::string path = folder_ + "/" + Must(ListDirectory(folder_)).at(0);
  doc::Value newer = Must(doc::ParseJson(Must(ReadFile(path))));
  newer.Set("format", 2);
  for (const std::string& text : {doc::ToJson(newer), std::string("{\"format\":1,")}) {
    ASSERT_OK(WriteFileAtomically(path, text, 0600));
    EXPECT_EQ(TokenCache(folder_, client_).Read(), std::nullopt);
  }
}

RC_GTEST_PROP(Form, ReadsBackWhatWasWritten, (net::Form form)) {
  form.erase("");
  RC_ASSERT(net::ParseForm(net::EncodeForm(form)) == form);
}

RC_GTEST_PROP(IdToken, GivesBackItsClaims, (const std::vector<unsigned char>& bytes)) {
  std::string name;
  for (const unsigned char byte : bytes) name += static_cast<char>(' ' + byte % 95);
  const std::string payload = Base64Url(doc::ToJson(Object({{"sub", name}})));
  RC_ASSERT(HolderOf("a." + payload + ".c") == name);
  RC_ASSERT(!ClaimsOf("a." + payload).ok());
}

}  // namespace
}  // namespace slipway::login
