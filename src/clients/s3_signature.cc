#include "clients/s3_signature.h"

#include "base/percent.h"
#include "base/text.h"
#include "base/units.h"
#include "crypto/digest.h"

namespace slipway::clients {

net::HttpRequest Sign(S3Request request, const S3Login& login, std::int64_t now) {
  std::string time = FormatTime(now);
  std::erase_if(time, [](char c) { return c == '-' || c == ':'; });
  const std::string body_digest = crypto::Sha256(request.body);
  // In the order of their names.
  net::HttpHeaders headers{
      {"host", request.host}, {"x-amz-content-sha256", body_digest}, {"x-amz-date", time}};
  if (!login.session_token.empty()) headers.emplace_back("x-amz-security-token", login.session_token);
  std::string lines;
  std::vector<std::string> names;
  for (const auto& [name, value] : headers) {
    lines += name + ":" + value + "\n";
    names.push_back(name);
  }
  std::vector<std::string> pairs;
  pairs.reserve(request.query.size());
  for (const auto& [name, value] : request.query)
    pairs.push_back(PercentEncode(name) + "=" + PercentEncode(value));
  const std::string query = Join(pairs, "&");
  const std::string path = PercentEncode(request.path, "/");
  const std::string canonical =
      Join({request.method, path, query, lines, Join(names, ";"), body_digest}, "\n");

  const std::vector<std::string> scope{time.substr(0, time.find('T')), login.region, "s3", "aws4_request"};
  std::string key = "AWS4" + login.secret_key;
  for (const std::string& part : scope) key = crypto::HmacSha256(key, part);
  const std::string claim =
      Join({"AWS4-HMAC-SHA256", time, Join(scope, "/"), crypto::Sha256(canonical)}, "\n");
  headers.emplace_back(
      "Authorization",
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", login.access_key,
                  Join(scope, "/"), Join(names, ";"), Hex(crypto::HmacSha256(key, claim))));
  return {.method = std::move(request.method),
          .target = query.empty() ? path : path + "?" + query,
          .headers = std::move(headers),
          .body = std::move(request.body)};
}

}  // namespace slipway::clients
