// The content of an image registry, served as the OCI distribution protocol says.
#pragma once

#include <map>

#include "crypto/digest.h"
#include "doc/json.h"
#include "support/http_server.h"

namespace slipway::testing {

inline constexpr const char* kOciManifest = "application/vnd.oci.image.manifest.v1+json";
inline constexpr const char* kOciIndex = "application/vnd.oci.image.index.v1+json";
inline constexpr const char* kDockerManifest = "application/vnd.docker.distribution.manifest.v2+json";
inline constexpr const char* kDockerList = "application/vnd.docker.distribution.manifest.list.v2+json";

// Every repository has the same tags. What adds something gives its descriptor.
class RegistryContent {
 public:
  doc::Value Add(const std::string& media_type, const std::string& content) {
    const std::string digest = "sha256:" + crypto::Sha256(content);
    Put(digest, content);
    return doc::Object({{"mediaType", media_type}, {"digest", digest}, {"size", content.size()}});
  }

  doc::Value AddImage(const std::string& arch, const std::string& layer,
                      const std::string& type = kOciManifest) {
    const doc::Value platform = doc::Object({{"os", "linux"}, {"architecture", arch}});
    doc::Value descriptor =
        Add(type, doc::ToJson(doc::Object({{"schemaVersion", 2},
                                           {"mediaType", type},
                                           {"config", Add("config", doc::ToJson(platform))},
                                           {"layers", doc::Array({Add("layer", layer)})}})));
    descriptor.Set("platform", platform);
    return descriptor;
  }

  doc::Value AddIndex(const doc::Value::List& entries, const std::string& type = kOciIndex) {
    return Add(type,
               doc::ToJson(doc::Object({{"schemaVersion", 2}, {"mediaType", type}, {"manifests", entries}})));
  }

  void Tag(const std::string& tag, const doc::Value& descriptor) {
    Put(tag, *Find(descriptor["digest"].text()));
  }

  // Under a tag or a digest, which need not be its own.
  void Put(const std::string& name, const std::string& content) {
    const std::lock_guard lock(mutex_);
    contents_[name] = content;
  }

  Reply Serve(const net::HttpRequest& request) const {
    const std::string path = request.target.substr(0, request.target.find('?'));
    if (const auto content = Find(path.substr(path.rfind('/') + 1))) return {.body = *content};
    return {.status = 404,
            .body = R"({"errors": [{"code": "MANIFEST_UNKNOWN", "message": "manifest unknown"}]})"};
  }

 private:
  std::optional<std::string> Find(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    return contents_.contains(name) ? std::optional(contents_.at(name)) : std::nullopt;
  }

  mutable std::mutex mutex_;
  std::map<std::string, std::string> contents_;
};

}  // namespace slipway::testing
