// What every host's components are made from, worked out once.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "render/layout.h"
#include "render/versions.h"
#include "spec/spec.h"

namespace slipway::render {

struct Cluster {
  // A held pool and the stages of an upgrade have another version of Kubernetes than the catalog's.
  Cluster(const spec::Spec& cluster_spec, const Layout& cluster_layout,
          std::optional<Version> other_version = std::nullopt);

  const spec::Spec& spec;
  const Layout& layout;
  const Version kubernetes;
  const Release& release;
  std::vector<const model::Host*> etcd_hosts;
  std::vector<const model::Host*> control_hosts;
  bool has_workers = false;
  // Those of kubernetes.featureGates that each component has.
  std::map<std::string_view, spec::FeatureGates> gates;

  Version VersionOf(const std::string& component) const;
  // The key of the file that gives that version to the pool.
  std::string VersionKeyFor(std::string_view component, const std::string& pool) const;
  // The reference of pause, coredns, etcd or a part of the control plane: the one that the file names, else
  // that of its pattern, else the artifact source's, else upstream's.
  std::string Image(spec::Reader& reader, const std::string& name) const;
};

}  // namespace slipway::render
