// The keys of Component::traits. A list has spaces between its items, and a trait that is empty is left out.
#pragma once

#include <string>
#include <string_view>

#include "model/component.h"

namespace slipway::model {

// Present if the kubelet runs the component.
inline constexpr std::string_view kPodTrait = "pod";
// The folders of the data disks that its data is on.
inline constexpr std::string_view kDisksTrait = "disks";
// Of an API server: the issuer of its tokens unless that is the default, and the others that it accepts.
inline constexpr std::string_view kIssuerTrait = "issuer";
inline constexpr std::string_view kAcceptedIssuersTrait = "acceptedIssuers";
// Of an API server: the members of an etcd that Slipway does not run.
inline constexpr std::string_view kExternalEtcdTrait = "externalEtcd";
// Followed by a path: a user's file that other components write, and that this one keeps from being removed.
inline constexpr std::string_view kKeepsTrait = "keeps ";

inline std::string TraitOf(const Component& component, std::string_view trait) {
  const auto found = component.traits.find(std::string(trait));
  return found == component.traits.end() ? "" : found->second;
}

}  // namespace slipway::model
