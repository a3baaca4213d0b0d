// An add-on with one of everything, for the stand-in Helm.
#pragma once

#include "doc/json.h"
#include "sim/helm.h"
#include "sim/story.h"

namespace slipway::sim {

inline constexpr const char* kPage = "/api/v1/namespaces/web/configmaps/page";
inline constexpr const char* kClaim = "/api/v1/namespaces/web/persistentvolumeclaims/data";
inline constexpr const char* kGadget = "/apis/slipway.test/v1/namespaces/web/gadgets/first";
inline constexpr const char* kNote = "/api/v1/namespaces/kube-system/configmaps/slipway-addon-web";
inline constexpr const char* kPurge = "{web: {enabled: false, purge: true}}";

inline ClusterFile SmallCluster() { return {.control = 1, .workers = 1}; }

inline std::string ConfigMap(const std::string& name, const std::string& text = "x") {
  return fmt::format("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {}}}, data: {{text: {}}}}}", name,
                     text);
}

// The value of `addons`. The last two are more members, in flow style.
inline std::string Web(const std::string& page, const std::string& values = "",
                       const std::string& settings = "") {
  return fmt::format(
      "{{web: {{chart: web, repository: 'https://charts.test', version: 1.0.0, values: {{objects: [{}, "
      "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}}}], {}}}, "
      "manifests: '{{apiVersion: slipway.test/v1, kind: Gadget, metadata: {{name: first}}}}', {}}}}}",
      ConfigMap("page", page), values, settings);
}

}  // namespace slipway::sim
