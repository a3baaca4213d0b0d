// Reading files by their path from a folder, a mirror or upstream's sites.
#pragma once

#include <string>

#include "net/download.h"

namespace slipway::clients {

// Thread-safe.
class ArtifactSite {
 public:
  // `location` is as OpenArtifactSource takes it.
  explicit ArtifactSite(const std::string& location);

  bool is_upstream() const { return kind_ == Kind::kUpstream; }
  bool is_folder() const { return kind_ == Kind::kFolder; }
  // For messages: "the mirror https://...", without credentials.
  std::string name() const;
  // The file's absolute path or its URL, without credentials.
  std::string Locate(const std::string& path) const { return shown_prefix_ + path; }

  // Fails for a folder that is not there or a URL that is malformed. Needs no network.
  Status Check() const;
  // Not for a folder, whose files are used where they lie. A file that is missing is kNotFound.
  Status Download(const std::string& path, const net::OpenSink& open_sink, const Context& context) const;
  // For indexes and checksums.
  Result<std::string> ReadText(const std::string& path, const Context& context) const;

 private:
  enum class Kind { kUpstream, kMirror, kFolder };

  std::string UrlOf(const std::string& path) const;

  Kind kind_ = Kind::kUpstream;
  std::string prefix_ = "https://";
  std::string shown_prefix_ = prefix_;
};

}  // namespace slipway::clients
