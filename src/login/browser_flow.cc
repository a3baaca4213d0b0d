#include <mutex>

#include "base/text.h"
#include "crypto/digest.h"
#include "login/flows.h"
#include "login/id_token.h"
#include "net/server.h"
#include "net/socket.h"

namespace slipway::login {
namespace {

constexpr std::string_view kCallbackPath = "/callback";
// A browser sends along the cookies of whatever else has run on this address.
constexpr size_t kMaxRequestBytes = size_t{256} << 10;

// Plain text, so that nothing that the issuer says can become markup.
std::string Page(std::string_view status, std::string_view text) {
  return fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n"
      "Cache-Control: no-store\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}\n",
      status, text.size() + 1, text);
}

class Attempt {
 public:
  Attempt(const Issuer& issuer, int port)
      : issuer_(issuer), redirect_(fmt::format("http://127.0.0.1:{}{}", port, kCallbackPath)) {}

  std::string Url(const net::Url& endpoint) const {
    net::Form query{{"response_type", "code"},
                    {"client_id", issuer_.client().id},
                    {"redirect_uri", redirect_},
                    {"scope", issuer_.Scopes()},
                    {"state", state_},
                    {"nonce", nonce_},
                    {"code_challenge", Base64Url(DecodeHex(crypto::Sha256(verifier_)).value_or(""))},
                    {"code_challenge_method", "S256"}};
    // OpenID Connect has the issuer ignore offline_access without it.
    if (Contains(Words(query["scope"]), "offline_access")) query["prompt"] = "consent";
    return fmt::format("https://{}{}{}{}", endpoint.Authority(), endpoint.target,
                       Contains(endpoint.target, '?') ? '&' : '?', net::EncodeForm(query));
  }

  // Any page or program on this computer can call, so what lacks the state changes nothing.
  void Serve(net::Stream& browser, const Context& connection, const Context& serving) {
    net::Form query =
        CallbackQuery(net::ReadUntil(browser, "\r\n\r\n", kMaxRequestBytes, connection).ValueOr(""));
    if (crypto::Sha256(query["state"]) != crypto::Sha256(state_)) {
      std::ignore = browser.Write(Page("404 Not Found", "This is not the login that Slipway is waiting for."),
                                  connection);
      return;
    }
    const std::lock_guard lock(mutex_);
    if (!outcome_) outcome_ = Redeem(query, serving);
    std::ignore = browser.Write(outcome_->ok()
                                    ? Page("200 OK", "You are logged in, and can close this page.")
                                    : Page("403 Forbidden", "The login failed: " + outcome_->error().message),
                                connection);
    serving.Cancel();
  }

  const std::optional<Result<Tokens>>& outcome() const { return outcome_; }

 private:
  Result<Tokens> Redeem(net::Form& query, const Context& context) const {
    if (query.contains("iss") && query["iss"] != issuer_.client().issuer)
      return Refused("the browser came back from another issuer");
    if (!query["error"].empty()) {
      return Answer{
          doc::Object({{"error", query["error"]}, {"error_description", query["error_description"]}})}
          .Refusal();
    }
    TRY_ASSIGN(const Answer answer, issuer_.Post("token_endpoint",
                                                 {{"grant_type", "authorization_code"},
                                                  {"code", query["code"]},
                                                  {"redirect_uri", redirect_},
                                                  {"code_verifier", verifier_}},
                                                 context));
    return issuer_.Accept(answer, nonce_, context);
  }

  const Issuer& issuer_;
  const std::string redirect_;
  const std::string state_ = RandomWord(), nonce_ = RandomWord(), verifier_ = RandomWord();
  std::mutex mutex_;
  std::optional<Result<Tokens>> outcome_;
};

}  // namespace

net::Form CallbackQuery(const std::string& head) {
  const std::vector<std::string> words = Words(head.substr(0, head.find('\r')));
  const std::string start = std::string(kCallbackPath) + "?";
  if (words.size() != 3 || words[0] != "GET" || !words[1].starts_with(start)) return {};
  return net::ParseForm(words[1].substr(start.size()));
}

Result<Tokens> LogInWithBrowser(const Issuer& issuer, int port, const Invite& invite,
                                const Context& context) {
  TRY_ASSIGN(const net::Url endpoint, issuer.Endpoint("authorization_endpoint"));
  TRY_ASSIGN(const Fd listener, net::Listen({"127.0.0.1", port}));
  TRY_ASSIGN(const int chosen, net::LocalPort(listener.get()));
  Attempt attempt(issuer, chosen);
  invite(attempt.Url(endpoint), "");
  const Context serving = context.Child();
  const auto serve = [&](Fd socket, const std::string& /*from*/, const Context& connection) {
    attempt.Serve(*net::PlainStream(std::move(socket)), connection, serving);
  };
  TRY(net::Serve(listener, {.connections_per_address = 128, .exchange = 2min}, serve, serving));
  if (attempt.outcome()) return *attempt.outcome();
  if (context.Cancelled()) return context.Check().error();
  return Unavailable(
      "the browser did not come back in time\nhint: if it is on another computer, run `slipway login "
      "--device`");
}

}  // namespace slipway::login
