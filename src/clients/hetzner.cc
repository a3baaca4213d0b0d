#include "clients/hetzner.h"

#include <array>

#include "base/files.h"
#include "base/text.h"
#include "doc/json.h"
#include "net/proxy.h"

namespace slipway::clients {
namespace {

constexpr std::string_view kUsualEndpoint = "https://api.hetzner.cloud/v1";
constexpr Duration kRequestTimeout = 60s;
// A project gets one request back each second.
constexpr Duration kRefill = 1s;
// The cloud controller and the CSI driver draw on the same budget, so we slow down before it is spent.
constexpr std::int64_t kReserve = 100;
constexpr int kTriesWhenBroken = 5;
constexpr int kTriesWhenBusy = 12;
constexpr Duration kLongestPause = 30s;
constexpr size_t kActionsAtOnce = 25;
constexpr int kMostPages = 1000;

// The request was not carried out, and may be once something else has ended.
constexpr auto kBusyCodes =
    std::to_array<std::string_view>({"rate_limit_exceeded", "conflict", "locked", "no_subnet_available",
                                     "service_error", "resource_in_use", "ip_not_available"});

std::string HintFor(const std::string& code) {
  if (code == "unauthorized") return "\nhint: check HCLOUD_TOKEN";
  if (code == "token_readonly") return "\nhint: a read-only token can plan, and cannot change anything";
  if (code == "uniqueness_error")
    return "\nhint: something that is not this cluster's has that name. Rename it or, for a new cluster, "
           "give the file an `id`, which becomes part of every name";
  if (code == "resource_limit_exceeded") return "\nhint: ask Hetzner to raise the account's limit";
  return "";
}

std::string Explain(const net::HttpResponse& response, const doc::Value& error) {
  if (!error["code"].is_text()) return fmt::format("Hetzner answered {}", response.status);
  std::string text = fmt::format("Hetzner says: {} ({})", error["message"].text(), error["code"].text());
  for (const char* list : {"fields", "limits"}) {
    for (const doc::Value& item : error["details"][list].list())
      text += fmt::format("; {}{}{}", item["name"].text(), item["messages"].list().empty() ? "" : ": ",
                          Join(item["messages"].texts(), ", "));
  }
  if (const std::string id = response.Header("X-Correlation-Id"); !id.empty()) text += ", in request " + id;
  return Printable(text) + HintFor(error["code"].text());
}

struct Attempt {
  Result<doc::Value> result;
  bool busy = false;
};

Attempt Judge(const Result<net::HttpResponse>& response) {
  if (!response.ok()) return {response.error()};
  const Result<doc::Value> body = response->body.empty() ? doc::Value() : doc::ParseJson(response->body);
  if (response->successful()) return {body.ok() ? body : OutcomeUnknown("Hetzner's reply is not JSON")};
  const doc::Value error = body.ok() ? (*body)["error"] : doc::Value();
  const std::string& code = error["code"].text();
  const bool busy = Contains(kBusyCodes, code) || response->status == 429;
  ErrorKind kind = ErrorKind::kRefused;
  if (code == "not_found") {
    kind = ErrorKind::kNotFound;
  } else if (busy || code == "unavailable") {
    kind = ErrorKind::kUnavailable;
  } else if (response->status >= 500) {
    kind = ErrorKind::kOutcomeUnknown;
  }
  return {Error{kind, Explain(*response, error)}, busy};
}

// nullopt while it runs.
std::optional<Status> EndOf(const doc::Value& action) {
  if (action["status"].text() == "success") return Status();
  if (action["status"].text() != "error") return std::nullopt;
  return Refused("{}",
                 Printable(fmt::format("Hetzner's {} failed: {} ({})", action["command"].text(),
                                       action["error"]["message"].text(), action["error"]["code"].text())));
}

Result<HetznerTransport> OpenTransport() {
  const std::string token(Trim(EnvironmentVariable("HCLOUD_TOKEN").value_or("")));
  if (token.empty())
    return Refused(
        "HCLOUD_TOKEN is not set\nhint: make an API token for the project in Hetzner's console. A read-only "
        "one can plan");
  if (std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; }))
    return Refused("HCLOUD_TOKEN holds characters that no token has");
  TRY_ASSIGN(
      net::Url url,
      net::Url::Parse(Trim(EnvironmentVariable("HCLOUD_ENDPOINT").value_or(std::string(kUsualEndpoint))))
          .Within("HCLOUD_ENDPOINT"));
  const auto address = IpAddress::Parse(url.origin.host);
  if (!url.https && url.origin.host != "localhost" && !(address.ok() && address->IsLoopback()))
    return Refused("HCLOUD_ENDPOINT must be https unless it is on this computer, since the token goes to it");
  while (url.target.ends_with('/')) url.target.pop_back();
  TRY_ASSIGN(const std::optional<net::Url> proxy, net::ProxySettings::FromEnvironment().For(url));
  net::Dialer tunnel;
  if (proxy)
    tunnel = [via = *proxy, to = url.origin](const Context& context) {
      return net::OpenTunnel(via, to, context);
    };
  const auto client = std::make_shared<net::HttpClient>(
      url.origin, url.https ? std::optional(net::TlsOptions()) : std::nullopt, tunnel);
  return HetznerTransport([client, url, token](net::HttpRequest request, const Context& context) {
    request.target.insert(0, url.target);
    request.headers.insert(request.headers.end(),
                           {{"Host", url.Authority()}, {"Authorization", "Bearer " + token}});
    return client->Send(request, context);
  });
}

}  // namespace

HetznerTransport HetznerFromEnvironment() {
  Result<HetznerTransport> transport = OpenTransport();
  if (transport.ok()) return std::move(*transport);
  return
      [error = transport.error()](const net::HttpRequest& /*request*/,
                                  const Context& /*context*/) -> Result<net::HttpResponse> { return error; };
}

Result<net::HttpResponse> Hetzner::SendInTurn(const net::HttpRequest& request, const Context& context) {
  Duration wait{};
  if (const std::scoped_lock held(mutex_); budget_low_) {
    const Duration now = context.clock().Monotonic();
    wait = std::max(next_request_, now) - now;
    next_request_ = now + wait + kRefill;
  }
  TRY(context.Sleep(wait));
  TRY_ASSIGN(net::HttpResponse response, transport_(request, context.WithTimeout(kRequestTimeout)));
  if (const auto remaining = ParseInteger(response.Header("RateLimit-Remaining"))) {
    const std::scoped_lock held(mutex_);
    budget_low_ = *remaining < kReserve;
  }
  return response;
}

Result<doc::Value> Hetzner::Call(const std::string& method, const std::string& path, const doc::Value& body,
                                 const Context& context) {
  net::HttpRequest request{.method = method, .target = path};
  if (!body.is_null()) {
    request.headers.emplace_back("Content-Type", "application/json");
    request.body = doc::ToJson(body);
  }
  // So that requests which were refused together do not come back together.
  const Duration jitter(std::hash<std::string>()(path + request.body) % 500);
  Duration pause = 1s;
  for (int tries = 1;; ++tries, pause = std::min(pause * 2, kLongestPause)) {
    Attempt attempt = Judge(SendInTurn(request, context));
    if (method == "GET" && attempt.result.Is(ErrorKind::kOutcomeUnknown))
      attempt.result = Unavailable("{}", attempt.result.error().message);
    if (!attempt.result.Is(ErrorKind::kUnavailable) ||
        tries >= (attempt.busy ? kTriesWhenBusy : kTriesWhenBroken))
      return std::move(attempt.result);
    const Status slept = context.Sleep(pause + jitter);
    if (slept.Is(ErrorKind::kCancelled)) return slept.error();
    if (!slept.ok()) return std::move(attempt.result);
  }
}

Result<doc::Value::List> Hetzner::List(const std::string& kind, const std::string& query,
                                       const Context& context) {
  doc::Value::List items;
  for (std::int64_t page = 1; page <= kMostPages;) {
    TRY_ASSIGN(
        const doc::Value reply,
        Get(fmt::format("/{}?{}{}per_page=50&page={}", kind, query, query.empty() ? "" : "&", page), context)
            .Within("listing " + kind));
    // Taken for an empty list, it would have everything made a second time.
    if (!reply[kind].is_list())
      return Refused("the reply has no list of {}\nhint: check HCLOUD_ENDPOINT", kind);
    items.insert(items.end(), reply[kind].list().begin(), reply[kind].list().end());
    const std::int64_t next = reply["meta"]["pagination"]["next_page"].integer();
    if (next <= page) return items;
    page = next;
  }
  return Refused("Hetzner lists more than {} pages of {}", kMostPages, kind);
}

Status Hetzner::Poll(const std::vector<std::int64_t>& ids, const Context& context) {
  for (size_t first = 0; first < ids.size(); first += kActionsAtOnce) {
    std::string query;
    for (size_t i = first; i < std::min(first + kActionsAtOnce, ids.size()); ++i)
      query += fmt::format("{}id={}", query.empty() ? "" : "&", ids[i]);
    TRY_ASSIGN(const doc::Value reply, Get("/actions?" + query, context));
    const std::scoped_lock held(mutex_);
    for (const doc::Value& action : reply["actions"].list()) {
      if (const auto waiting = actions_.find(action["id"].integer()); waiting != actions_.end())
        waiting->second = EndOf(action);
    }
  }
  return {};
}

// Whichever waiter finds that it is time asks for all.
Status Hetzner::AwaitActions(const std::vector<std::int64_t>& ids, const Context& context) {
  for (;;) {
    std::vector<std::int64_t> running;
    {
      const std::scoped_lock held(mutex_);
      bool ended = true;
      for (const std::int64_t id : ids) {
        const std::optional<Status>& end = actions_.at(id);
        if (end) TRY(*end);
        ended &= end.has_value();
      }
      if (ended) return {};
      if (!polling_ && context.clock().Monotonic() >= next_poll_) {
        polling_ = true;
        for (const auto& [id, end] : actions_) {
          if (!end) running.push_back(id);
        }
      }
    }
    if (running.empty()) {
      TRY(context.Sleep(Context::kCheckInterval).Within("waiting for Hetzner"));
      continue;
    }
    const Status polled = Poll(running, context);
    const std::scoped_lock held(mutex_);
    polling_ = false;
    next_poll_ =
        context.clock().Monotonic() + kRefill * ((running.size() + kActionsAtOnce - 1) / kActionsAtOnce);
    TRY(polled);
  }
}

Status Hetzner::Await(const doc::Value& reply, const Context& context) {
  doc::Value::List begun = reply["actions"].list();
  begun.insert(begun.end(), reply["next_actions"].list().begin(), reply["next_actions"].list().end());
  if (reply["action"].is_map()) begun.push_back(reply["action"]);
  std::vector<std::int64_t> ids;
  {
    const std::scoped_lock held(mutex_);
    if (actions_.empty()) next_poll_ = context.clock().Monotonic() + kRefill;
    for (const doc::Value& action : begun) {
      if (actions_.emplace(action["id"].integer(), EndOf(action)).second)
        ids.push_back(action["id"].integer());
    }
  }
  Status status = AwaitActions(ids, context);
  const std::scoped_lock held(mutex_);
  for (const std::int64_t id : ids) actions_.erase(id);
  return status;
}

}  // namespace slipway::clients
