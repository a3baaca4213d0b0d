// The Kubernetes API, as a process on a host reaches it.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "doc/value.h"
#include "net/http.h"

namespace slipway::controllers {

// Thread-safe. A 404 is kNotFound. A conflict, a 410 and a server in trouble are kUnavailable, since looking
// again may help, and anything else is kRefused.
class Api {
 public:
  // `tls` is asked before each request, so that renewed certificates are used. nullopt means plain HTTP.
  Api(HostPort server, std::function<std::optional<net::TlsOptions>()> tls)
      : server_(std::move(server)), tls_(std::move(tls)) {}

  Result<doc::Value> Get(const std::string& path, const Context& context);
  Result<doc::Value> Create(const std::string& collection, const doc::Value& object, const Context& context);
  // Fails unless `object` has the resourceVersion that is stored.
  Result<doc::Value> Replace(const std::string& path, const doc::Value& object, const Context& context);
  // A merge patch, which fails unless the object is still as `seen`.
  Result<doc::Value> Patch(const std::string& path, const doc::Value& seen, doc::Value patch,
                           const Context& context);
  // Server-side, taking over fields that others have set.
  Result<doc::Value> Apply(const std::string& path, const doc::Value& object, const Context& context);
  // Only the object that was `seen`, and no later one of its name. Absent is success.
  Status Delete(const std::string& path, const doc::Value& seen, const Context& context);

  // Hands a successful answer's body to `sink`. `status` gets the code, if there was an answer.
  Status Stream(const net::HttpRequest& request, const net::BodySink& sink, int& status,
                const Context& context);

 private:
  Result<doc::Value> Send(std::string method, std::string path, std::string_view type, const doc::Value& body,
                          const Context& context);
  std::shared_ptr<net::HttpClient> Client();

  const HostPort server_;
  const std::function<std::optional<net::TlsOptions>()> tls_;
  std::mutex mutex_;
  std::string credentials_;
  std::shared_ptr<net::HttpClient> client_;
};

inline const std::string& NameOf(const doc::Value& object) { return object["metadata"]["name"].text(); }
inline const std::string& NamespaceOf(const doc::Value& object) {
  return object["metadata"]["namespace"].text();
}
inline const std::string& UidOf(const doc::Value& object) { return object["metadata"]["uid"].text(); }
inline const std::string& VersionOf(const doc::Value& object) {
  return object["metadata"]["resourceVersion"].text();
}
inline const doc::Value& AnnotationOf(const doc::Value& object, std::string_view name) {
  return object["metadata"]["annotations"][name];
}
inline bool IsBeingDeleted(const doc::Value& object) {
  return !object["metadata"]["deletionTimestamp"].is_null();
}
// "NAMESPACE/NAME", or the name alone.
inline std::string KeyOf(const doc::Value& object) {
  return NamespaceOf(object).empty() ? NameOf(object) : NamespaceOf(object) + "/" + NameOf(object);
}

std::string NamespacePath(std::string_view name);
// Of a resource of the core API, such as "secrets". With no name, it is their collection.
std::string CorePath(std::string_view space, std::string_view resource, std::string_view name = {});

}  // namespace slipway::controllers
