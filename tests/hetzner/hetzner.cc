#include "hetzner/hetzner.h"

#include <deque>
#include <filesystem>
#include <mutex>
#include <stdexcept>

#include "base/text.h"
#include "doc/json.h"
#include "hetzner/openapi.h"
#include "hetzner/rate_budget.h"
#include "hetzner/router.h"
#include "hetzner/views.h"

namespace slipway::fake {

using cloud::Refusal;
using cloud::Reply;
using cloud::Request;
using doc::Value;

static_assert(Hetzner::kToken.size() == 64 && Hetzner::kReadOnlyToken.size() == 64);

// All that stands between a request and the project. Whoever calls it holds `mutex`.
class Hetzner::Service {
 public:
  Service(Clock& clock, const Options& options)
      : project{.clock = clock,
                .hardware = options.hardware,
                .actions = {clock, options.action_time},
                .next_id = options.first_id,
                .balancer_delete_has_action = options.balancer_delete_has_action},
        budget(clock, options.rate_budget),
        document_(options.openapi_path.empty() ? nullptr : &cloud::OpenApi::Load(options.openapi_path)),
        lenient_(options.lenient) {}

  void Tick() {
    if (project.actions.FinishDue()) ReportChange();
  }

  net::HttpResponse Handle(const net::HttpRequest& http) {
    Tick();
    Result<Value> body = Trim(http.body).empty() ? Value() : doc::ParseJson(http.body);
    const bool is_json = body.ok();
    const std::string_view target = http.target;
    Request request(http.method, target.starts_with("/v1/") ? target.substr(3) : "/",
                    std::move(body).ValueOr({}));
    const cloud::Operation* operation = document_ != nullptr ? document_->Find(request) : nullptr;
    Reply reply;
    bool bare = false;
    try {
      // Checked first, so that a request's faults are recorded even if it is turned away for another reason.
      const std::optional<Refusal> fault = FaultIn(http, request, operation, is_json);
      Admit(http);
      if (fault) throw Refusal(*fault);
      reply = CarryOut(http, request, operation);
    } catch (const Refusal& refusal) {
      reply = {refusal.status, refusal.Body()};
      bare = refusal.code.empty();
    }
    if (operation != nullptr && !bare) Record(http, operation->CheckReply(reply));
    calls.push_back({http.method, http.target, std::move(request.body), reply.status});
    return Response(reply, bare);
  }

  Value Console(const Request& request) {
    Tick();
    std::optional<Reply> reply;
    {
      project.actions.set_immediate(true);
      const std::unique_ptr<cloud::Actions, void (*)(cloud::Actions*)> restore(
          &project.actions, [](cloud::Actions* actions) { actions->set_immediate(false); });
      reply = cloud::CarryOut(project, request);
    }
    if (!reply) throw cloud::Missing("endpoint");
    if (request.method != "GET") {
      project.actions.FinishDue();
      ReportChange();
      cloud::Refresh(project, reply->body);
    }
    return std::move(reply->body);
  }

  std::mutex mutex;
  cloud::Project project;
  cloud::RateBudget budget;
  struct Outage {
    int requests_left;
    Refusal refusal;
  };
  std::deque<Outage> outages;
  std::vector<Call> calls;
  std::vector<std::string> violations;

 private:
  void ReportChange() {
    Hardware* hardware = project.hardware;
    if (hardware != nullptr && hardware->wants_changes) hardware->Changed(cloud::StateOf(project));
  }

  void Record(const net::HttpRequest& http, const std::vector<cloud::Mismatch>& mismatches) {
    for (const auto& [where, problem] : mismatches)
      violations.push_back(fmt::format("{} {}: {} {}", http.method, http.target, where, problem));
  }

  std::optional<Refusal> FaultIn(const net::HttpRequest& http, const Request& request,
                                 const cloud::Operation* operation, bool is_json) {
    if (!is_json) {
      Record(http, {{"body", "is not JSON"}});
      return Refusal(400, "json_error", "invalid JSON");
    }
    if (document_ == nullptr) return std::nullopt;
    if (operation == nullptr) {
      Record(http, {{"the endpoint", "is unknown"}});
      return cloud::Missing("endpoint");
    }
    std::vector<cloud::Mismatch> mismatches = operation->CheckRequest(request);
    if (!request.body.is_null() && !http.Header("Content-Type").starts_with("application/json"))
      mismatches.push_back({"header.Content-Type", "is not application/json"});
    Record(http, mismatches);
    if (mismatches.empty() || lenient_) return std::nullopt;
    const auto& [where, problem] = mismatches.front();
    return cloud::Invalid(where.substr(where.find('.') + 1), problem);
  }

  void Admit(const net::HttpRequest& http) {
    const std::string authorization = http.Header("Authorization");
    const bool read_only = authorization == fmt::format("Bearer {}", kReadOnlyToken);
    if (!read_only && authorization != fmt::format("Bearer {}", kToken))
      throw Refusal(401, "unauthorized", "unable to authenticate");
    if (!budget.Spend()) throw Refusal(429, "rate_limit_exceeded", "limit of requests per hour reached");
    if (!outages.empty()) {
      const Refusal refusal = outages.front().refusal;
      if (--outages.front().requests_left == 0) outages.pop_front();
      throw Refusal(refusal);
    }
    if (read_only && http.method != "GET") throw Refusal(401, "token_readonly", "the token is read-only");
  }

  Reply CarryOut(const net::HttpRequest& http, const Request& request, const cloud::Operation* operation) {
    std::optional<Reply> reply = cloud::CarryOut(project, request);
    if (!reply) {
      // A client might take this 404 for an answer, so it must not pass unnoticed.
      Record(http, {{"the endpoint", operation != nullptr ? "is not part of the stand-in" : "is unknown"}});
      throw cloud::Missing("endpoint");
    }
    if (request.method != "GET") ReportChange();
    return std::move(*reply);
  }

  net::HttpResponse Response(const Reply& reply, bool bare) const {
    net::HttpResponse response{.status = reply.status, .headers = budget.Headers()};
    response.headers.emplace_back("X-Correlation-Id", fmt::format("{:016x}", calls.size()));
    if (reply.body.is_null()) return response;
    response.headers.emplace_back("Content-Type", bare ? "text/html" : "application/json");
    response.body = bare ? fmt::format("<html>{}</html>\n", reply.status) : doc::ToJson(reply.body);
    return response;
  }

  const cloud::OpenApi* const document_;
  const bool lenient_;
};

std::string Hetzner::FindOpenApi() {
  // Tests run in the project's root; a program in the build folder may be started anywhere beneath it.
  std::error_code error;
  for (auto folder = std::filesystem::current_path(error); folder.has_relative_path();
       folder = folder.parent_path()) {
    const auto path = folder.parent_path() / "shared/data/hetzner/cloud.spec.json";
    if (std::filesystem::exists(path, error)) return path;
  }
  return "";
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): callers pass a temporary
Hetzner::Hetzner(Clock& clock, Options options) : service_(std::make_unique<Service>(clock, options)) {}
Hetzner::~Hetzner() = default;

net::HttpResponse Hetzner::Handle(const net::HttpRequest& request) {
  const std::lock_guard lock(service_->mutex);
  return service_->Handle(request);
}

void Hetzner::Tick() {
  const std::lock_guard lock(service_->mutex);
  service_->Tick();
}

Value Hetzner::Console(const std::string& method, const std::string& path, const Value& body) {
  const std::lock_guard lock(service_->mutex);
  try {
    return service_->Console(Request(method, path, body));
  } catch (const Refusal& refusal) {
    throw std::runtime_error(
        fmt::format("{} {}: {} {}: {}", method, path, refusal.status, refusal.code, refusal.message));
  }
}

Value Hetzner::State() {
  const std::lock_guard lock(service_->mutex);
  service_->Tick();
  return cloud::StateOf(service_->project);
}

std::string Hetzner::UserData(std::int64_t server) {
  const std::lock_guard lock(service_->mutex);
  const cloud::Machine* found = service_->project.servers.Find(server);
  return found != nullptr ? found->user_data : "";
}

std::int64_t Hetzner::AddSnapshot(const std::string& architecture,
                                  const std::map<std::string, std::string>& labels) {
  const std::lock_guard lock(service_->mutex);
  cloud::Project& project = service_->project;
  const cloud::Record record =
      project.NewRecord(doc::Object({{"labels", Value::Map(labels.begin(), labels.end())}}));
  project.images[record.id] = cloud::Snapshot(record.id, architecture, record.labels, record.created);
  return record.id;
}

void Hetzner::FailNextAction(const std::string& command) {
  const std::lock_guard lock(service_->mutex);
  service_->project.actions.FailNext(command);
}

void Hetzner::RefuseNext(int count, int status, const std::string& code) {
  const std::lock_guard lock(service_->mutex);
  if (count > 0) service_->outages.push_back({count, Refusal(status, code, "refused for the test")});
}

void Hetzner::SetRateBudget(int remaining) {
  const std::lock_guard lock(service_->mutex);
  service_->budget.Set(remaining);
}

void Hetzner::IgnoreShutdowns(bool ignore) {
  const std::lock_guard lock(service_->mutex);
  service_->project.ignores_shutdowns = ignore;
}

void Hetzner::RecordViolation(std::string violation) {
  const std::lock_guard lock(service_->mutex);
  service_->violations.push_back(std::move(violation));
}

std::vector<Call> Hetzner::calls() const {
  const std::lock_guard lock(service_->mutex);
  return service_->calls;
}

std::vector<std::string> Hetzner::violations() const {
  const std::lock_guard lock(service_->mutex);
  return service_->violations;
}

}  // namespace slipway::fake
