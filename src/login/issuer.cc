#include "login/issuer.h"

#include "base/text.h"
#include "doc/json.h"
#include "login/id_token.h"

namespace slipway::login {
namespace {

constexpr size_t kMaxAnswerBytes = size_t{1} << 20;
constexpr Duration kRequestTimeout = 60s;
// A token must outlast the request that it is fetched for.
constexpr std::int64_t kRenewalMarginSeconds = 60;
constexpr double kLastSecond = 253402300799;  // Of the year 9999.

Result<net::Url> HttpsUrl(std::string_view text) {
  TRY_ASSIGN(net::Url url, net::Url::Parse(text));
  if (!url.https || !url.credentials.empty()) return Refused("it must be an https URL without a login");
  return url;
}

std::int64_t TimeOf(const doc::Value& claim) {
  return static_cast<std::int64_t>(std::clamp(claim.real(), 0.0, kLastSecond));
}

}  // namespace

Error Answer::Refusal() const {
  const std::string& description = body["error_description"].text();
  std::string reason = error() + (description.empty() ? "" : " (" + description + ")");
  std::ranges::replace(reason, '\n', ' ');
  return Refused("the issuer says: {}", reason);
}

Result<Issuer> Issuer::Discover(Client client, const Context& context) {
  TRY(HttpsUrl(client.issuer).Within("the issuer"));
  const std::string url =
      client.issuer + (client.issuer.ends_with('/') ? "" : "/") + ".well-known/openid-configuration";
  TRY_ASSIGN(const std::string text,
             net::DownloadText(url, kMaxAnswerBytes, client.network, context.WithTimeout(kRequestTimeout)));
  doc::Value configuration = doc::ParseJson(text).ValueOr({});
  if (!configuration["issuer"].is_text()) return Refused("{} is not an OpenID configuration", url);
  if (configuration["issuer"].text() != client.issuer) {
    return Refused("{} calls itself {}\nhint: the two must be equal, down to a last slash", client.issuer,
                   doc::ToJson(configuration["issuer"]));
  }
  return Issuer(std::move(client), std::move(configuration));
}

Result<net::Url> Issuer::Endpoint(std::string_view name) const {
  if (!configuration_[name].is_text()) return NotFound("{} has no {}", client_.issuer, name);
  return HttpsUrl(configuration_[name].text()).Within(fmt::format("the issuer's {}", name));
}

std::string Issuer::Scopes() const {
  std::vector<std::string> scopes = client_.scopes;
  if (scopes.empty()) {
    const std::vector<std::string> offered = configuration_["scopes_supported"].texts();
    scopes = {"profile", "email", "offline_access"};
    if (!offered.empty()) {
      scopes.emplace_back("groups");
      std::erase_if(scopes, [&](const std::string& scope) { return !Contains(offered, scope); });
    }
  }
  if (!Contains(scopes, "openid")) scopes.insert(scopes.begin(), "openid");
  return Join(scopes, " ");
}

Result<Answer> Issuer::Post(std::string_view endpoint, net::Form form, const Context& context) const {
  TRY_ASSIGN(const net::Url url, Endpoint(endpoint));
  form["client_id"] = client_.id;
  const net::HttpRequest request{.method = "POST",
                                 .target = url.target,
                                 .headers = {{"Host", url.Authority()},
                                             {"Content-Type", "application/x-www-form-urlencoded"},
                                             {"Accept", "application/json"}},
                                 .body = net::EncodeForm(form)};
  std::string body;
  const net::BodySink collect = [&](std::string_view piece) -> Status {
    if (body.size() + piece.size() > kMaxAnswerBytes) return Refused("the answer is too long");
    body += piece;
    return {};
  };
  TRY_ASSIGN(const net::HttpResponse response,
             net::SendOutside(url, request, collect, client_.network, context.WithTimeout(kRequestTimeout))
                 .Within(url.ToString()));
  Answer answer{doc::ParseJson(response.successful() ? body : response.body).ValueOr({})};
  if (answer.error() == "server_error" || answer.error() == "temporarily_unavailable")
    return Unavailable("{}", answer.Refusal().message);
  if (response.successful() || !answer.error().empty()) return answer;
  const bool passing = net::KindOfStatus(response.status) == ErrorKind::kUnavailable;
  return Error{passing ? ErrorKind::kUnavailable : ErrorKind::kRefused,
               fmt::format("{} answered {}", url.ToString(), response.status)};
}

Result<Tokens> Issuer::Accept(const Answer& answer, std::string_view nonce, const Context& context) const {
  if (!answer.error().empty()) return answer.Refusal();
  Tokens tokens{.id_token = answer.body["id_token"].text(),
                .refresh_token = answer.body["refresh_token"].text()};
  if (tokens.id_token.empty()) return Refused("the issuer gave no ID token");
  TRY_ASSIGN(const doc::Value claims, ClaimsOf(tokens.id_token));
  if (claims["iss"].text() != client_.issuer) return Refused("the ID token is from another issuer");
  if (claims["aud"] != doc::Value(client_.id) && !Contains(claims["aud"].texts(), client_.id))
    return Refused("the ID token is for another client");
  if (!nonce.empty() && claims["nonce"].text() != nonce) return Refused("the ID token is of another login");
  const std::int64_t end = TimeOf(claims["exp"]);
  const std::int64_t lifetime = end - TimeOf(claims["iat"]);
  if (lifetime <= 0) return Refused("the ID token has no lifetime");
  // This computer's clock may be behind the issuer's.
  tokens.expires_at = std::min(end, context.clock().UnixSeconds() + lifetime);
  tokens.renew_at = tokens.expires_at - std::min(kRenewalMarginSeconds, lifetime / 4);
  return tokens;
}

}  // namespace slipway::login
