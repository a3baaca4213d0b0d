#include "login/flows.h"

namespace slipway::login {
namespace {

constexpr Duration kUsualInterval = 5s;
constexpr Duration kSlowDown = 5s;

Duration Seconds(const doc::Value& given, Duration otherwise) {
  return given.integer() > 0 ? std::min<std::int64_t>(given.integer(), 86400) * 1s : otherwise;
}

}  // namespace

Result<Tokens> LogInWithDevice(const Issuer& issuer, const Invite& invite, const Context& context) {
  const Result<Answer> started =
      issuer.Post("device_authorization_endpoint", {{"scope", issuer.Scopes()}}, context);
  if (started.Is(ErrorKind::kNotFound))
    return Refused("{} does not offer the device flow\nhint: leave out --device", issuer.client().issuer);
  TRY(started);
  if (!started->error().empty()) return started->Refusal();
  const doc::Value& grant = started->body;
  const std::string& url =
      grant[grant["verification_uri_complete"].is_text() ? "verification_uri_complete" : "verification_uri"]
          .text();
  if (url.empty() || grant["device_code"].text().empty() || grant["user_code"].text().empty())
    return Refused("the issuer's answer lacks the codes, or where to enter them");
  invite(url, grant["user_code"].text());

  const Context waiting = context.WithTimeout(Seconds(grant["expires_in"], 10min));
  const net::Form poll{{"grant_type", "urn:ietf:params:oauth:grant-type:device_code"},
                       {"device_code", grant["device_code"].text()}};
  Error last = Unavailable("the code was not confirmed in time");
  const Error unconfirmed = last;
  for (Duration interval = Seconds(grant["interval"], kUsualInterval); waiting.Sleep(interval).ok();) {
    const Result<Answer> answer = issuer.Post("token_endpoint", poll, waiting);
    if (answer.Is(ErrorKind::kRefused) || answer.Is(ErrorKind::kNotFound)) return answer.error();
    last = answer.ok() || !waiting.Check().ok() ? unconfirmed : answer.error();
    if (!answer.ok() || answer->error() == "slow_down") {
      interval += kSlowDown;
    } else if (answer->error() != "authorization_pending") {
      return issuer.Accept(*answer, "", context);
    }
  }
  return context.Cancelled() ? context.Check().error() : last;
}

}  // namespace slipway::login
