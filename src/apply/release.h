// One Helm release, worked on through Helm on a control-plane host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apply/run.h"
#include "model/addon.h"

namespace slipway::apply {

class Release {
 public:
  Release(Run& run, const model::Step& step, std::string space, std::string name, const Context& context)
      : run_(run), step_(step), space_(std::move(space)), name_(std::move(name)), context_(context) {}

  // Those in the chart's crds folder, which Helm would make and never update. nullopt if they cannot be read,
  // and are left to Helm after all.
  Result<std::optional<std::vector<doc::Value>>> Crds(const model::Artifact& chart);
  // From whatever state it is in. Gives the revision.
  Result<std::int64_t> Install(const model::Addon& addon, bool with_crds);
  // Of its newest revision, each with only its type, namespace and name. None if there is no release.
  Result<std::vector<doc::Value>> Objects();
  // Leaves its CRDs, volumes and namespaces.
  Status Uninstall();

 private:
  Result<std::string> Helm(std::vector<std::string> arguments, Duration timeout, std::string input = "");
  Result<std::optional<model::ObservedRelease>> Observe();
  Result<doc::Value> ReadRevision(std::int64_t revision);
  Status WriteRevision(std::int64_t revision, doc::Value stored);

  Run& run_;
  const model::Step& step_;
  const std::string space_, name_;
  const Context& context_;
};

}  // namespace slipway::apply
