#include "controllers/mirror.h"

namespace slipway::controllers {
namespace {

constexpr Duration kWatchPeriod = 2min;
// A watch that ends sooner counts as a failure, or a server that closes each at once would be hammered.
constexpr Duration kShortestWatch = 1s;

// `partial` is the kind that has only metadata.
Fetch FetchOf(Api& api, const Collection& collection, std::string_view partial) {
  const std::string accept = collection.only_metadata
                                 ? fmt::format("application/json;as={};g=meta.k8s.io;v=v1", partial)
                                 : "application/json";
  const std::string start =
      fmt::format("{}?{}{}", collection.path, collection.selector, collection.selector.empty() ? "" : "&");
  return [&api, accept, start](const std::string& query, const net::BodySink& sink, int& status,
                               const Context& context) {
    return api.Stream({.target = start + query, .headers = {{"Accept", accept}}}, sink, status, context);
  };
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
  const auto take = [&](const doc::Value& item) {
    if (auto kept = Kept(collection, item)) objects[KeyOf(item)] = std::move(kept);
  };
  // An API server's cache may be behind what an earlier leader wrote.
  TRY_ASSIGN(version, ListPages(FetchOf(api, collection, "PartialObjectMetadataList"), ListSource::kEtcd,
                                take, context));
  return objects;
}

Status Mirror::Follow(Duration period, const Context& context) {
  if (version_.empty()) return List(context).Within("cannot list " + collection_.path);
  const auto take = [this](const std::vector<Change>& changes) {
    for (const Change& change : changes) Take(change);
  };
  return WatchFrom(FetchOf(api_, collection_, "PartialObjectMetadata"), version_, period, take, context)
      .Within("cannot watch " + collection_.path);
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

void Mirror::Take(const Change& change) {
  auto kept = change.deleted ? nullptr : Kept(collection_, change.object);
  const std::scoped_lock held(mutex_);
  if (kept) {
    objects_[KeyOf(change.object)] = std::move(kept);
  } else if (objects_.erase(KeyOf(change.object)) == 0) {
    return;
  }
  ++changes_;
}

}  // namespace slipway::controllers
