// The Kubernetes API, reached through the agents on control-plane hosts.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "clients/fleet.h"
#include "doc/value.h"

namespace slipway::clients {

// A merge patch that has a workload replace its pods, unless they have that annotation already.
inline doc::Value RestartPatch(const std::string& annotation, const std::string& value) {
  doc::Value patch;
  patch.Member("spec").Member("template").Member("metadata").Member("annotations").Set(annotation, value);
  return patch;
}

// Thread-safe. Every call here may be repeated, so one that a host cannot serve goes to the next. If none
// can, or there was a conflict, the error is kUnavailable.
class Kubernetes {
 public:
  Kubernetes(Fleet& fleet, std::vector<std::string> hosts, int port)
      : fleet_(fleet), hosts_(std::move(hosts)), port_(port) {}

  // Null if it does not exist.
  Result<doc::Value> Get(const std::string& path, const Context& context);
  Result<doc::Value> GetMetadata(const std::string& path, const Context& context);
  // The items of all pages.
  enum Detail { kWhole, kMetadata };
  Result<std::vector<doc::Value>> List(const std::string& path, const Context& context,
                                       Detail detail = kWhole);
  // Server-side apply, taking over any field that someone else has set.
  Status Apply(const std::string& path, const doc::Value& object, const Context& context);
  // The same under another name than Slipway's usual one. Gives the object as it then is.
  Result<doc::Value> ApplyAs(const std::string& manager, const std::string& path, const doc::Value& object,
                             const Context& context);
  Status MergePatch(const std::string& path, const doc::Value& patch, const Context& context);
  // Absent is success.
  Status Delete(const std::string& path, const Context& context);
  // Absent is success. If a disruption budget forbids it just now, the error names that.
  Status Evict(const doc::Value& pod, const Context& context);

 private:
  Result<doc::Value> Send(const std::string& method, const std::string& target,
                          const std::string& content_type, const doc::Value& body, const Context& context,
                          std::string_view only_kind = "");

  Fleet& fleet_;
  std::vector<std::string> hosts_;
  int port_;
  std::atomic<size_t> last_good_ = 0;
};

inline std::string NodePath(const std::string& name) { return "/api/v1/nodes/" + name; }

}  // namespace slipway::clients
