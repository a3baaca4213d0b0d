#include "spec/project_rules.h"

#include "model/projects.h"
#include "spec/rule_parts.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

Verdict CheckUidBlocks(std::string_view text) {
  const auto range = model::UidRange::Parse(text);
  return range.ok() ? Verdict() : Wrong(text, "is not a range of user IDs", range.error().message);
}

Verdict CheckMcsLevels(std::string_view text) {
  const auto range = model::McsRange::Parse(text);
  return range.ok() ? Verdict() : Wrong(text, "is not a range of MCS levels", range.error().message);
}

Verdict CheckRegistryOrPath(std::string_view text) {
  const std::vector<std::string> parts = Split(text, '/');
  const auto is_folder = [](const std::string& part) {
    return !part.empty() && MadeOf(part, IsLowerOrDigit, "._-");
  };
  const bool host = (HasAnyOf(parts[0], ".:") || parts[0] == "localhost") &&
                    MadeOf(parts[0], IsLowerOrDigit, ".:-[]") && HostPort::Parse(parts[0], 443).ok();
  return Require(host && std::all_of(parts.begin() + 1, parts.end(), is_folder), text,
                 "is not a registry, or a path in one",
                 "write it as an image's name starts, as in quay.io or docker.io/library");
}

}  // namespace

constinit const Rule kUidBlocks{"FIRST-LAST/BLOCK", CheckUidBlocks};
constinit const Rule kMcsLevels{"a sensitivity and a number of categories", CheckMcsLevels};
constinit const Rule kRegistryOrPath{"a registry, with or without a path", CheckRegistryOrPath};
// Unlike a pool's own labels, it may be one of Kubernetes'.
constinit const Rule kSelectorKey{"a label's key",
                                  [](std::string_view text) { return kTaintKey.apply(text); }};

}  // namespace slipway::spec
