#include "controllers/api.h"

#include "base/percent.h"
#include "base/text.h"
#include "doc/json.h"

namespace slipway::controllers {
namespace {

constexpr Duration kRequestTimeout = 30s;
constexpr std::string_view kJson = "application/json";
constexpr std::string_view kManager = "?fieldManager=slipway-projects";

Error Rejection(const net::HttpResponse& response) {
  const doc::Value status = doc::ParseJson(response.body).ValueOr({});
  const int code = response.status;
  const ErrorKind kind = code == 404                                                ? ErrorKind::kNotFound
                         : code == 409 || code == 410 || code == 429 || code >= 500 ? ErrorKind::kUnavailable
                                                                                    : ErrorKind::kRefused;
  return {kind, fmt::format("the API server answered {}: {}", code, status["message"].text())};
}

}  // namespace

std::shared_ptr<net::HttpClient> Api::Client() {
  std::optional<net::TlsOptions> tls = tls_();
  std::string credentials = tls ? tls->ca_pem + tls->certificate_pem : "";
  const std::scoped_lock held(mutex_);
  if (!client_ || credentials != credentials_) {
    credentials_ = std::move(credentials);
    client_ = std::make_shared<net::HttpClient>(server_, std::move(tls));
  }
  return client_;
}

Status Api::Stream(const net::HttpRequest& request, const net::BodySink& sink, int& status,
                   const Context& context) {
  TRY_ASSIGN(const net::HttpResponse response, Client()->Stream(request, sink, context));
  status = response.status;
  if (response.successful()) return {};
  if (status >= 429) {
    // A new connection lets the proxy choose another server than one that is overloaded or shutting down.
    const std::scoped_lock held(mutex_);
    client_.reset();
  }
  return Rejection(response);
}

Result<doc::Value> Api::Send(std::string method, std::string path, std::string_view type,
                             const doc::Value& body, const Context& context) {
  const net::HttpRequest request{
      .method = std::move(method),
      .target = std::move(path),
      .headers = {{"Accept", std::string(kJson)}, {"Content-Type", std::string(type)}},
      .body = body.is_null() ? "" : doc::ToJson(body)};
  std::string answer;
  const auto collect = [&answer](std::string_view piece) -> Status {
    answer += piece;
    return {};
  };
  int status = 0;
  TRY(Stream(request, collect, status, context.WithTimeout(kRequestTimeout)));
  return doc::ParseJson(answer);
}

Result<doc::Value> Api::Get(const std::string& path, const Context& context) {
  return Send("GET", path, kJson, {}, context);
}

Result<doc::Value> Api::Create(const std::string& collection, const doc::Value& object,
                               const Context& context) {
  return Send("POST", collection + std::string(kManager), kJson, object, context);
}

Result<doc::Value> Api::Replace(const std::string& path, const doc::Value& object, const Context& context) {
  if (VersionOf(object).empty()) return Refused("{} would be replaced whatever it holds", path);
  return Send("PUT", path + std::string(kManager), kJson, object, context);
}

Result<doc::Value> Api::Patch(const std::string& path, const doc::Value& seen, doc::Value patch,
                              const Context& context) {
  patch.Member("metadata").Set("resourceVersion", VersionOf(seen));
  return Send("PATCH", path + std::string(kManager), "application/merge-patch+json", patch, context);
}

Result<doc::Value> Api::Apply(const std::string& path, const doc::Value& object, const Context& context) {
  return Send("PATCH", fmt::format("{}{}&force=true", path, kManager), "application/apply-patch+yaml", object,
              context);
}

Status Api::Delete(const std::string& path, const doc::Value& seen, const Context& context) {
  const doc::Value options = doc::Object({{"preconditions", doc::Object({{"uid", UidOf(seen)}})}});
  const Result<doc::Value> deleted = Send("DELETE", path, kJson, options, context);
  if (!deleted.Is(ErrorKind::kNotFound)) TRY(deleted);
  return {};
}

std::string NamespacePath(std::string_view name) { return "/api/v1/namespaces/" + PercentEncode(name); }

std::string CorePath(std::string_view space, std::string_view resource, std::string_view name) {
  return fmt::format("{}/{}{}{}", NamespacePath(space), resource, name.empty() ? "" : "/",
                     PercentEncode(name));
}

}  // namespace slipway::controllers
