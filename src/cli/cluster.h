// What the commands share: the file, and the real world behind it.
#pragma once

#include <memory>
#include <string>

#include "observe/world.h"
#include "spec/spec.h"

namespace slipway::cli {

// Shows the file's mistakes and warnings. The error only counts them.
Result<spec::Spec> LoadSpec(const std::string& path);

// The same for a command that names hosts. On a cloud, it asks what those that have moved are called.
Result<spec::Spec> LoadPlacedSpec(const std::string& path, const Context& context);
Result<spec::Spec> Placed(const spec::Spec& spec, const Context& context);

// The index of the artifact folder, if the source is one. Uses no network.
Result<std::vector<model::Artifact>> OfflineIndex(const spec::Spec& spec, const Context& context);

// The file's artifact source or, given its path, a bundle, which is then verified from end to end.
Result<std::unique_ptr<clients::ArtifactSource>> OpenArtifacts(const spec::Spec& spec,
                                                               const std::string& bundle_path,
                                                               const Context& context);

// Contacts nothing until it is used.
class Cluster {
 public:
  explicit Cluster(const spec::Spec& spec);
  Cluster(const spec::Spec& spec, std::unique_ptr<clients::ArtifactSource> artifacts);
  const observe::World& world() const { return world_; }

 private:
  std::unique_ptr<clients::ArtifactSource> artifacts_;
  std::unique_ptr<machines::Provider> provider_;
  clients::Fleet fleet_;
  observe::World world_;
};

// Where SSH reaches the host, which the fleet then knows too.
Result<std::string> Locate(const spec::Spec& spec, const Cluster& cluster, const std::string& name,
                           const Context& context);

}  // namespace slipway::cli
