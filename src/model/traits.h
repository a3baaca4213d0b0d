// The keys of Component::traits. A list has spaces between its items, and a trait that is empty is left out.
#pragma once

#include <string>
#include <string_view>

#include "base/units.h"
#include "model/component.h"

namespace slipway::model {

// Present if the kubelet runs the component.
inline constexpr std::string_view kPodTrait = "pod";
// Of such a component, which has no program of its own: the version that its image stands for.
inline constexpr std::string_view kVersionTrait = "version";
// Of a component whose version the plan follows: the epoch that it is for, unless that is the first.
inline constexpr std::string_view kEpochTrait = "epoch";
// The folders of the data disks that its data is on.
inline constexpr std::string_view kDisksTrait = "disks";
// Of an API server: the issuer of its tokens unless that is the default, and the others that it accepts.
inline constexpr std::string_view kIssuerTrait = "issuer";
inline constexpr std::string_view kAcceptedIssuersTrait = "acceptedIssuers";
// Of an API server: the members of an etcd that Slipway does not run.
inline constexpr std::string_view kExternalEtcdTrait = "externalEtcd";
// Followed by a path: a user's file that other components write, and that this one keeps from being removed.
inline constexpr std::string_view kKeepsTrait = "keeps ";

// The releases whose versions decide what can read etcd's data, each with the component that writes it.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kDataWriters{
    {{"kubernetes", kApiServer}, {"etcd", kEtcd}}};

inline std::string TraitOf(const Component& component, std::string_view trait) {
  const auto found = component.traits.find(std::string(trait));
  return found == component.traits.end() ? "" : found->second;
}

// Of the program that it is named after. nullopt if that is not known.
inline std::optional<Version> VersionOf(const Component& component) {
  std::string text = TraitOf(component, kVersionTrait);
  for (const Binary& binary : component.binaries) {
    if (binary.artifact.name == component.name) text = binary.artifact.version;
  }
  const Result<Version> version = Version::Parse(text);
  return version.ok() ? std::optional(*version) : std::nullopt;
}

}  // namespace slipway::model
