// What the tools that are written in Terraform have in common.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "import/conversion.h"
#include "import/terraform/arguments.h"

namespace slipway::imports::terraform {

// None of them has a variable for the etcd prefix, and only some have one for the rest.
void FillKubernetesDefaults(Conversion& conversion);

// `version` is what `argument` says of Kubernetes. It may have a suffix, as an image's tag does.
void MapKubernetesVersion(const Argument& argument, std::string_view version);

// {name, address}, where the address is a gap if it is null.
doc::Value HostAt(const std::string& name, doc::Value address = {});
// As many hosts as `count` says, which are named PREFIX-1 and so on and have no address yet.
void MapHostCount(Conversion& conversion, const Argument& count, std::string_view pool,
                  std::string_view prefix);

// `url` is a kUrl. A login in it goes to `containerd.credentials`, with the password left to a variable.
void MapMirror(Conversion& conversion, const Argument& url, std::string_view registry);

// `cloud` is "aws" or "gce", or empty if it is not known which. Gives the key of the controller's add-on, if
// `provider` asks for one that the catalogue has.
std::optional<std::string> MapCloudProvider(Conversion& conversion, const Argument& provider,
                                            std::string_view cloud);

}  // namespace slipway::imports::terraform
