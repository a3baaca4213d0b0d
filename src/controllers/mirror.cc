#include "controllers/mirror.h"

#include "base/percent.h"
#include "base/text.h"
#include "doc/json.h"

namespace slipway::controllers {
namespace {

constexpr int kPageSize = 500;
constexpr int kGone = 410;
constexpr int kGatewayTimeout = 504;
constexpr Duration kPageTimeout = 1min;
constexpr Duration kWatchPeriod = 2min;
// How long past its time a silent server is waited for.
constexpr Duration kPatience = 15s;
// A watch that ends sooner counts as a failure, or a server that closes each at once would be hammered.
constexpr Duration kShortestWatch = 1s;
constexpr size_t kMaxEventSize = size_t{16} << 20;

net::HttpRequest RequestFor(const Collection& collection, const std::string& query,
                            std::string_view partial) {
  return {.target = fmt::format("{}?{}{}{}", collection.path, collection.selector,
                                collection.selector.empty() ? "" : "&", query),
          .headers = {{"Accept", collection.only_metadata
                                     ? fmt::format("application/json;as={};g=meta.k8s.io;v=v1", partial)
                                     : "application/json"}}};
}

// nullptr if it does not matter.
std::shared_ptr<const doc::Value> Kept(const Collection& collection, const doc::Value& object) {
  if (collection.matters && !collection.matters(object)) return nullptr;
  auto kept = std::make_shared<doc::Value>(object);
  kept->Member("metadata").Erase("managedFields");
  return kept;
}

}  // namespace

Result<Objects> ListAll(Api& api, const Collection& collection, std::string& version,
                        const Context& context) {
  Objects objects;
  // With no resourceVersion, since an API server's cache may be behind what an earlier leader wrote.
  for (std::string position;;) {
    std::string body;
    const auto collect = [&body](std::string_view piece) -> Status {
      body += piece;
      return {};
    };
    int status = 0;
    TRY(api.Stream(
        RequestFor(collection, fmt::format("limit={}{}", kPageSize, position), "PartialObjectMetadataList"),
        collect, status, context.WithTimeout(kPageTimeout)));
    TRY_ASSIGN(const doc::Value page, doc::ParseJson(body));
    if (VersionOf(page).empty()) return Unavailable("the answer is not a list");
    for (const doc::Value& item : page["items"].list()) {
      if (auto kept = Kept(collection, item)) objects[KeyOf(item)] = std::move(kept);
    }
    const std::string& next = page["metadata"]["continue"].text();
    if (next.empty()) {
      version = VersionOf(page);
      return objects;
    }
    position = "&continue=" + PercentEncode(next);
  }
}

Status Mirror::Follow(Duration period, const Context& context) {
  if (version_.empty()) return List(context).Within("cannot list " + collection_.path);
  return Watch(period, context.WithTimeout(period + kPatience)).Within("cannot watch " + collection_.path);
}

void Mirror::Run(const Log& log, const Context& context) {
  std::string last_problem;
  for (int failures = 0; context.Check().ok();) {
    const bool lists = version_.empty();
    const Duration began = context.clock().Monotonic();
    const Status status = Follow(kWatchPeriod, context);
    const bool lasted = !lists && context.clock().Monotonic() - began >= kShortestWatch;
    // A list that works proves nothing: every watch after it may still be refused.
    if (lasted) failures = 0, last_problem.clear();
    if (!status.ok() && context.Check().ok() &&
        std::exchange(last_problem, status.error().message) != status.error().message) {
      log(last_problem);
    }
    if (!status.ok() || (!lists && !lasted)) std::ignore = context.Sleep(Backoff(++failures));
  }
}

Objects Mirror::Snapshot() const {
  const std::scoped_lock held(mutex_);
  return objects_;
}

std::shared_ptr<const doc::Value> Mirror::Find(const std::string& key) const {
  const std::scoped_lock held(mutex_);
  const auto found = objects_.find(key);
  return found == objects_.end() ? nullptr : found->second;
}

Status Mirror::List(const Context& context) {
  TRY_ASSIGN(Objects listed, ListAll(api_, collection_, version_, context));
  const std::scoped_lock held(mutex_);
  objects_ = std::move(listed);
  ++changes_;
  return {};
}

Status Mirror::Watch(Duration period, const Context& context) {
  const std::string query =
      fmt::format("watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                  std::max<std::int64_t>(period / 1s, 1), PercentEncode(version_));
  std::string pending;
  const auto take = [&](std::string_view piece) { return TakeEvents(pending.append(piece)); };
  int status = 0;
  Status watched =
      api_.Stream(RequestFor(collection_, query, "PartialObjectMetadata"), take, status, context);
  // Our version is too old or, after a restore, too new.
  if (status == kGone || status == kGatewayTimeout) version_.clear();
  return watched;
}

// Takes the whole lines of `pending`, each of which is an event.
Status Mirror::TakeEvents(std::string& pending) {
  const size_t end = pending.rfind('\n');
  if (end == std::string::npos)
    return pending.size() > kMaxEventSize ? Unavailable("an event has no end") : Status();
  const std::vector<std::string> lines = Lines(std::string_view(pending).substr(0, end));
  pending.erase(0, end + 1);
  for (const std::string& line : lines) {
    if (Status taken = Take(doc::ParseJson(line).ValueOr({})); !taken.ok()) {
      // Whether our version is too old or the event made no sense, only a new list is to be trusted.
      version_.clear();
      return taken;
    }
  }
  return {};
}

Status Mirror::Take(const doc::Value& event) {
  const std::string& type = event["type"].text();
  const doc::Value& object = event["object"];
  if (type == "ERROR") return Unavailable("{}", object["message"].text());
  version_ = VersionOf(object);
  if (version_.empty()) return Unavailable("an event has no version");
  if (type == "BOOKMARK") return {};
  auto kept = type == "DELETED" ? nullptr : Kept(collection_, object);
  const std::scoped_lock held(mutex_);
  if (kept) {
    objects_[KeyOf(object)] = std::move(kept);
  } else if (objects_.erase(KeyOf(object)) == 0) {
    return {};
  }
  ++changes_;
  return {};
}

}  // namespace slipway::controllers
