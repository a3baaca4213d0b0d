// The files that have been downloaded, each named by its digest, and notes on where they came from.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "doc/value.h"
#include "net/download.h"

namespace slipway::clients {

// Thread-safe, and processes may share the folder: a file appears whole or not at all. Any of it may be
// deleted at any time between runs.
class ArtifactCache {
 public:
  explicit ArtifactCache(const std::string& folder) : folder_(folder + "/downloads") {}

  std::string PathOf(const std::string& sha256) const { return folder_ + "/sha256/" + sha256; }
  bool Has(const std::string& sha256) { return Verify(PathOf(sha256), sha256).ok(); }
  // Whether any file has this digest. It is hashed again only if it has changed since the last time.
  Status Verify(const std::string& path, const std::string& sha256);

  // Keeps what `transfer` writes if it has the digest, and otherwise nothing. `size` is 0 if unknown;
  // `origin` is for messages.
  Status Receive(const std::string& sha256, std::int64_t size, const std::string& origin,
                 const std::function<Status(const net::OpenSink&)>& transfer);
  // Gives the digest.
  Result<std::string> Store(std::string_view content);

  // Null if there is no such note, or it is damaged.
  doc::Value Recall(const std::string& key) const;
  // Does its best: a note only saves a later request.
  void Remember(const std::string& key, const doc::Value& note) const;

 private:
  struct Verified {
    std::string stamp;
    std::string sha256;
  };

  std::string NotePath(const std::string& key) const;
  void MarkVerified(const std::string& path, Verified verified);
  void RemoveAbandonedFiles() const;

  const std::string folder_;
  std::mutex mutex_;
  std::map<std::string, Verified> verified_;
};

}  // namespace slipway::clients
