#include "steady/traffic.h"

#include <deque>
#include <mutex>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"

namespace slipway::steady {
namespace {

// Requests take turns on this many clients, so that connections to several API servers stay in use. The
// number is odd so that each carries both reads and writes.
constexpr int kLanes = 3;
// How many requests may be slow at once before the pace suffers.
constexpr size_t kWorkers = 32;
constexpr size_t kMaxErrorText = 300;

Duration Now() { return Clock::Real().Monotonic(); }

std::string Complaint(const net::HttpResponse& response) {
  const std::string message = doc::ParseJson(response.body).ValueOr({})["message"].text();
  return fmt::format("HTTP {}: {}", response.status,
                     Trim(message.empty() ? response.body : message).substr(0, kMaxErrorText));
}

class Traffic {
 public:
  Traffic(const TrafficOptions& options, const std::function<void(const Entry&)>& record)
      : options_(options), record_(record), tls_(options.tls) {
    OpenLanes();
  }

  void Run(const Context& pace) {
    ForEachParallel(kWorkers, kWorkers, [&](size_t) {
      while (const std::optional<std::int64_t> slot = AwaitSlot(pace)) Record(Perform(*slot));
    });
    Entry end{.kind = Kind::kEnd, .took = (*stopped_ - start_).count()};
    for (const net::HttpClient& lane : lanes_) end.connections += static_cast<int>(lane.connections_opened());
    Record(end);
  }

 private:
  void OpenLanes() {
    for (int i = 0; i < kLanes; ++i) lanes_.emplace_back(options_.server, tls_);
  }

  const net::HttpClient& LaneFor(std::int64_t slot) {
    const std::lock_guard lock(mutex_);
    if (const auto ca = ReadFile(options_.ca_file); ca.ok() && *ca != tls_->ca_pem) {
      tls_->ca_pem = *ca;
      OpenLanes();
    }
    return lanes_[lanes_.size() - 1 - slot % kLanes];
  }

  // Slots are at fixed times from the start, so that late ones are caught up with.
  std::optional<std::int64_t> AwaitSlot(const Context& pace) {
    const std::lock_guard lock(pace_mutex_);
    const Duration due = start_ + Duration(1000 * next_slot_ / options_.requests_per_second);
    if (pace.Sleep(due - Now()).ok()) return next_slot_++;
    if (!stopped_) stopped_ = Now();
    return std::nullopt;
  }

  Entry Perform(std::int64_t slot) {
    Entry entry{.kind = Kind::kWrite, .object = fmt::format("steady-{}-{}-{}", options_.name, run_, slot)};
    if (const std::lock_guard lock(mutex_); slot % 2 == 1 && !last_acknowledged_.empty()) {
      entry = {.kind = Kind::kRead, .object = last_acknowledged_};
    }
    const Duration began = Now();
    const Status status = Attempt(LaneFor(slot), entry);
    entry.took = (Now() - began).count();
    if (!status.ok()) entry.error = status.error().message;
    return entry;
  }

  Status Attempt(const net::HttpClient& lane, Entry& entry) const {
    TRY_ASSIGN(const net::HttpRequest request, RequestFor(entry));
    TRY_ASSIGN(const net::HttpResponse response, Send(lane, request, entry));
    entry.status = response.status;
    // The name is ours alone, so after a second sending a conflict means that the first was stored.
    if (entry.kind == Kind::kWrite && response.status == 409 && entry.reconnects > 0) return {};
    if (!response.successful()) return Refused("{}", Complaint(response));
    if (doc::ParseJson(response.body).ValueOr({})["data"]["name"].text() != entry.object) {
      return Refused("the answer does not hold what was written");
    }
    return {};
  }

  Result<net::HttpRequest> RequestFor(const Entry& entry) const {
    net::HttpRequest request{
        .target = fmt::format("/api/v1/namespaces/{}/configmaps", options_.kube_namespace),
        .headers = {{"Accept", "application/json"}, {"User-Agent", "steady-client"}}};
    if (!options_.token_file.empty()) {
      TRY_ASSIGN(const std::string token, ReadFile(options_.token_file));
      request.headers.emplace_back("Authorization", fmt::format("Bearer {}", Trim(token)));
    }
    if (entry.kind == Kind::kRead) {
      request.target += "/" + entry.object;
      return request;
    }
    const doc::Value name = doc::Object({{"name", entry.object}});
    request.method = "POST";
    request.headers.emplace_back("Content-Type", "application/json");
    request.body = doc::ToJson(
        doc::Object({{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", name}, {"data", name}}));
    return request;
  }

  Result<net::HttpResponse> Send(const net::HttpClient& lane, const net::HttpRequest& request,
                                 Entry& entry) const {
    const Context context = Context().WithTimeout(options_.request_timeout);
    for (;;) {
      Result<net::HttpResponse> response = lane.Send(request, context);
      if (!response.ok()) {
        if (!net::ClosedBeforeResponse(response.error())) return response;
        // At once the first time, and without spinning if the server keeps closing.
        TRY(context.Sleep(20ms * entry.reconnects++).Within(response.error().message));
        continue;
      }
      const std::optional<std::int64_t> seconds = ParseInteger(response->Header("Retry-After"));
      // 503 is from an API server that stops without --shutdown-send-retry-after, as kubeadm's does.
      if ((response->status != 429 && response->status != 503) || !seconds) return response;
      ++entry.waits;
      TRY(context.Sleep(1s * std::clamp<std::int64_t>(*seconds, 0, 3600)).Within(Complaint(*response)));
    }
  }

  void Record(Entry entry) {
    const std::lock_guard lock(mutex_);
    if (entry.kind == Kind::kWrite && entry.error.empty()) last_acknowledged_ = entry.object;
    entry.client = options_.name;
    entry.run = run_;
    entry.sequence = next_sequence_++;
    entry.at = (Now() - start_).count();
    record_(entry);
  }

  const TrafficOptions& options_;
  const std::function<void(const Entry&)>& record_;
  const std::string run_ = Hex(crypto::RandomBytes(4));
  const Duration start_ = Now();
  std::optional<net::TlsOptions> tls_;
  std::deque<net::HttpClient> lanes_;  // Only the last are given new requests.

  std::mutex pace_mutex_;
  std::int64_t next_slot_ = 0;
  std::optional<Duration> stopped_;

  std::mutex mutex_;
  std::int64_t next_sequence_ = 0;
  std::string last_acknowledged_;
};

}  // namespace

void RunTraffic(const TrafficOptions& options, const std::function<void(const Entry&)>& record,
                const Context& pace) {
  Traffic(options, record).Run(pace);
}

}  // namespace slipway::steady
