// A copy of one of the API's collections, kept current by list and watch.
#pragma once

#include <atomic>
#include <map>

#include "controllers/api.h"
#include "controllers/backoff.h"
#include "controllers/list_watch.h"

namespace slipway::controllers {

struct Collection {
  std::string path;
  std::string selector;  // A part of the query, already escaped.
  bool only_metadata = false;
  // With this, the objects for which it is false are taken not to exist.
  std::function<bool(const doc::Value&)> matters;
};

// By KeyOf.
using Objects = std::map<std::string, std::shared_ptr<const doc::Value>>;

// As they are at this moment, from all pages. `version` gets their place in the collection's history.
Result<Objects> ListAll(Api& api, const Collection& collection, std::string& version, const Context& context);

// One thread follows the API, and any may read.
class Mirror {
 public:
  Mirror(Api& api, Collection collection) : api_(api), collection_(std::move(collection)) {}

  // Lists if it has no place in the collection's history, and otherwise watches for about `period`. After a
  // failure it goes on from where it was.
  Status Follow(Duration period, const Context& context);
  // Follows until the context ends, backing off while that fails.
  void Run(const Log& log, const Context& context);

  // 0 until the first list is whole, and then it grows with each change.
  std::uint64_t changes() const { return changes_; }
  Objects Snapshot() const;
  // nullptr if there is none.
  std::shared_ptr<const doc::Value> Find(const std::string& key) const;

 private:
  Status List(const Context& context);
  void Take(const Change& change);

  Api& api_;
  const Collection collection_;
  std::string version_;
  std::atomic<std::uint64_t> changes_ = 0;
  mutable std::mutex mutex_;
  Objects objects_;
};

}  // namespace slipway::controllers
