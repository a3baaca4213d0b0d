#include "controllers/webhook.h"

#include "base/text.h"
#include "controllers/defaults.h"
#include "doc/json.h"
#include "net/server.h"

namespace slipway::controllers {
namespace {

constexpr size_t kMaxHead = size_t{16} << 10;
// A review has an object twice, and the API server takes 3 MiB.
constexpr std::int64_t kMaxBody = std::int64_t{8} << 20;
// A pod may follow its namespace more quickly than the leader does.
constexpr Duration kAllocationWait = 5s;
// All come from one address, as fast as the API server admits pods.
constexpr net::ServerLimits kLimits{
    .connections = 1024, .connections_per_address = 2048, .burst = 100000, .interval = 1ms, .exchange = 15s};

struct Answer {
  int status;
  std::string body;
};

Answer Readiness(const WebhookSources& sources) {
  if (sources.namespaces.changes() == 0) return {503, "the namespaces have not been listed yet"};
  const auto configuration = sources.configurations.Find(std::string(model::kProjectsName));
  if (!configuration) return {503, "the API has no MutatingWebhookConfiguration for it"};
  for (const doc::Value& webhook : (*configuration)["webhooks"].list()) {
    if (webhook["clientConfig"]["caBundle"].is_null())
      return {503, "no leader has published the webhook's CA yet"};
  }
  return {200, "ok"};
}

// Null if it has no user IDs in good time. The policy then refuses the pod.
doc::Value AllottedNamespace(const Mirror& namespaces, const std::string& name, const Context& context) {
  doc::Value allotted;
  std::ignore = WaitUntil(context.WithTimeout(kAllocationWait), 50ms, [&]() -> Status {
    const auto space = namespaces.Find(name);
    if (!space || AnnotationOf(*space, model::kUidsAnnotation).is_null()) return Unavailable("not yet");
    allotted = *space;
    return {};
  });
  return allotted;
}

Answer Review(const std::string& body, const Inputs& inputs, const Mirror& namespaces,
              const Context& context) {
  const doc::Value review = doc::ParseJson(body).ValueOr({});
  const doc::Value& request = review["request"];
  if (request["uid"].text().empty()) return {400, "that is no AdmissionReview"};
  const doc::Value space = request["kind"]["kind"].text() == "Pod"
                               ? AllottedNamespace(namespaces, request["namespace"].text(), context)
                               : doc::Value();
  doc::Value response = doc::Object({{"uid", request["uid"]}, {"allowed", true}});
  if (const doc::Value patch = DefaultsFor(request, space, inputs.config); !patch.is_null()) {
    response.Set("patchType", "JSONPatch");
    response.Set("patch", Base64(doc::ToJson(patch)));
  }
  return {200,
          doc::ToJson(doc::Object(
              {{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"response", response}}))};
}

// One request on each connection: an idle one that we closed could lose the API server a POST.
Status Exchange(Fd socket, const WebhookSources& sources, const Context& context) {
  const std::shared_ptr<const Inputs> inputs = sources.inputs();
  TRY_ASSIGN(const auto stream, inputs->server->Handshake(std::move(socket), context));
  TRY_ASSIGN(const net::HttpRequest request, ReadHttpRequest(*stream, context));
  const bool reviews = request.method == "POST" && request.target == "/defaults";
  const Answer answer = reviews ? Review(request.body, *inputs, sources.namespaces, context)
                        : request.target == "/readyz" ? Readiness(sources)
                                                      : Answer{404, "not found"};
  return stream->Write(
      fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
                  answer.status, answer.status == 200 ? "OK" : "Error",
                  reviews && answer.status == 200 ? "application/json" : "text/plain", answer.body.size(),
                  answer.body),
      context);
}

}  // namespace

Result<net::HttpRequest> ReadHttpRequest(net::Stream& stream, const Context& context) {
  std::string bytes;
  const auto read_more = [&]() -> Status {
    std::array<char, 16384> buffer{};
    TRY_ASSIGN(const size_t count, stream.Read(buffer, context));
    bytes.append(buffer.data(), count);
    return count > 0 ? Status() : Unavailable("the connection was closed");
  };
  size_t end = 0;
  while ((end = bytes.find("\r\n\r\n")) == std::string::npos) {
    if (bytes.size() > kMaxHead) return Refused("the head is too long");
    TRY(read_more());
  }
  const std::vector<std::string> lines = Split(std::string_view(bytes).substr(0, end), '\n');
  const std::vector<std::string> start = Words(lines.at(0));
  std::int64_t length = 0;
  for (const std::string& line : lines) {
    constexpr std::string_view kLength = "content-length:";
    if (Lower(line).starts_with(kLength))
      length = ParseInteger(Trim(line.substr(kLength.size()))).value_or(-1);
  }
  if (start.size() != 3 || length < 0 || length > kMaxBody)
    return Refused("the request is malformed, or too long");
  bytes.erase(0, end + 4);
  while (std::cmp_less(bytes.size(), length)) TRY(read_more());
  return net::HttpRequest{
      .method = start[0], .target = start[1].substr(0, start[1].find('?')), .body = std::move(bytes)};
}

Status ServeWebhook(const Fd& listener, const WebhookSources& sources, const Context& context) {
  const auto handle = [&](Fd socket, const std::string& /*from*/, const Context& exchange) {
    std::ignore = Exchange(std::move(socket), sources, exchange);
  };
  return net::Serve(listener, kLimits, handle, context);
}

}  // namespace slipway::controllers
