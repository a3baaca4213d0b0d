#include "clients/cfssl.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "net/url.h"

namespace slipway::clients {

Result<crypto::Certificate> SignWithCfssl(const model::Cfssl& server, const std::string& hex_key,
                                          const std::string& profile, const std::string& request_pem,
                                          const crypto::CertificateSpec& spec, const HttpSender& send) {
  using doc::Object;
  TRY_ASSIGN(const net::Url url, net::Url::Parse(server.url));
  std::vector<std::string> hosts = spec.dns_names;
  for (const IpAddress& address : spec.addresses) hosts.push_back(address.ToString());
  doc::Value names = doc::Array();
  for (const std::string& group : spec.organizations) names.Append(Object({{"O", group}}));
  const std::string request =
      doc::ToJson(Object({{"certificate_request", request_pem},
                          {"hosts", hosts},
                          {"subject", Object({{"CN", spec.common_name}, {"names", names}})},
                          {"profile", profile},
                          {"label", server.label}}));
  const std::string token = crypto::HmacSha256(DecodeHex(hex_key).value_or(""), request);
  const model::Http call{
      .endpoint = {url.origin},
      .method = "POST",
      .target = url.target + (url.target.ends_with('/') ? "" : "/") + "api/v1/cfssl/authsign",
      .content_type = "application/json",
      .body = doc::ToJson(Object({{"request", Base64(request)}, {"token", Base64(token)}}))};
  TRY_ASSIGN(const auto reply,
             send(call, {.trust = url.https ? server.trust : ""}).Within("cfssl at " + server.url));

  const doc::Value answer = doc::ParseJson(reply.body).ValueOr({});
  if (answer["success"].flag())
    return crypto::Certificate::FromPem(answer["result"]["certificate"].text()).Within("cfssl's answer");
  const doc::Value::List& errors = answer["errors"].list();
  return Refused("cfssl at {} answers {}: {}", server.url, reply.status,
                 errors.empty() ? Trim(reply.body).substr(0, 200) : errors[0]["message"].text());
}

}  // namespace slipway::clients
