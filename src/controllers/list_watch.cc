#include "controllers/list_watch.h"

#include "base/percent.h"
#include "base/text.h"
#include "controllers/api.h"
#include "doc/json.h"

namespace slipway::controllers {
namespace {

constexpr int kPageSize = 500;
constexpr int kGone = 410;
constexpr int kGatewayTimeout = 504;
constexpr Duration kPageTimeout = 2min;
constexpr size_t kMaxEventSize = size_t{16} << 20;

Status ReadEvent(const std::string& line, std::string& version, std::vector<Change>& changes) {
  const doc::Value event = doc::ParseJson(line).ValueOr({});
  const std::string& type = event["type"].text();
  const doc::Value& object = event["object"];
  if (type == "ERROR") return Unavailable("{}", object["message"].text());
  version = VersionOf(object);
  if (version.empty()) return Unavailable("an event has no version");
  if (type != "BOOKMARK") changes.push_back({type == "DELETED", object});
  return {};
}

// Takes the whole lines of `pending`, each of which is an event.
Status ReadEvents(std::string& pending, std::string& version, std::vector<Change>& changes) {
  const size_t end = pending.rfind('\n');
  if (end == std::string::npos)
    return pending.size() > kMaxEventSize ? Unavailable("an event has no end") : Status();
  const std::vector<std::string> lines = Lines(std::string_view(pending).substr(0, end));
  pending.erase(0, end + 1);
  for (const std::string& line : lines) TRY(ReadEvent(line, version, changes));
  return {};
}

}  // namespace

Result<std::string> ListPages(const Fetch& fetch, ListSource source,
                              const std::function<void(const doc::Value&)>& take, const Context& context) {
  for (std::string position = source == ListSource::kServersCache ? "&resourceVersion=0" : "";;) {
    std::string body;
    const auto collect = [&body](std::string_view piece) -> Status {
      body += piece;
      return {};
    };
    int status = 0;
    TRY(fetch(fmt::format("limit={}{}", kPageSize, position), collect, status,
              context.WithTimeout(kPageTimeout)));
    TRY_ASSIGN(const doc::Value page, doc::ParseJson(body));
    // Anything else, taken for an empty list, would say that every object is gone.
    if (VersionOf(page).empty()) return Unavailable("the answer is not a list");
    for (const doc::Value& item : page["items"].list()) take(item);
    const std::string& next = page["metadata"]["continue"].text();
    if (next.empty()) return VersionOf(page);
    position = "&continue=" + PercentEncode(next);
  }
}

Status WatchFrom(const Fetch& fetch, std::string& version, Duration period,
                 const std::function<void(const std::vector<Change>&)>& take, const Context& context) {
  const std::string query =
      fmt::format("watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                  std::max<std::int64_t>(period / 1s, 1), PercentEncode(version));
  std::string pending;
  const auto read = [&](std::string_view piece) {
    std::vector<Change> changes;
    Status status = ReadEvents(pending.append(piece), version, changes);
    take(changes);
    if (!status.ok()) version.clear();
    return status;
  };
  int status = 0;
  Status watched = fetch(query, read, status, context.WithTimeout(period + kPatience));
  // Our version is too old or, after a restore, too new.
  if (status == kGone || status == kGatewayTimeout) version.clear();
  return watched;
}

}  // namespace slipway::controllers
