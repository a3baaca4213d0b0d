// The shape of a kubeconfig, for components and for people.
#pragma once

#include <string>

#include "doc/value.h"

namespace slipway::render {

// One cluster, one user and the context that joins them.
inline doc::Value Kubeconfig(const std::string& cluster_name, const std::string& user_name,
                             const doc::Value& cluster, const doc::Value& user) {
  using doc::Array, doc::Object;
  const doc::Value context = Object({{"cluster", cluster_name}, {"user", user_name}});
  return Object({{"apiVersion", "v1"},
                 {"kind", "Config"},
                 {"clusters", Array({Object({{"name", cluster_name}, {"cluster", cluster}})})},
                 {"users", Array({Object({{"name", user_name}, {"user", user}})})},
                 {"contexts", Array({Object({{"name", cluster_name}, {"context", context}})})},
                 {"current-context", cluster_name}});
}

}  // namespace slipway::render
