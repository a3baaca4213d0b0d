#include "cli/cluster.h"

#include "base/text.h"
#include "bundle/charts.h"
#include "bundle/source.h"
#include "cli/belonging.h"
#include "cli/terminal.h"
#include "clients/own_agent.h"
#include "observe/observe.h"
#include "render/layout.h"
#include "render/placement.h"
#include "spec/load.h"

namespace slipway::cli {
namespace {

constexpr size_t kHostsAtOnce = 64;
// sshd starts to drop connections when more than ten are logging in.
constexpr size_t kHostsAtOnceThroughJumpHost = 10;

std::unique_ptr<clients::ArtifactSource> OpenSource(const spec::Spec& spec) {
  const std::string cache = clients::DefaultCacheFolder();
  return bundle::WithCharts(
      spec, clients::OpenArtifactSource(spec::ArtifactsLocation(spec).value_or(""), cache), cache);
}

}  // namespace

Result<spec::Spec> LoadSpec(const std::string& path) {
  spec::LoadResult loaded = spec::LoadFile(path);
  Say(loaded.diagnostics.Format());
  if (loaded.spec) return std::move(*loaded.spec);
  return Refused("{} has {}", path, Counted(loaded.diagnostics.error_count(), "error"));
}

Result<spec::Spec> Placed(const spec::Spec& spec, const Context& context) {
  const Cluster cluster(spec);
  machines::Cloud* cloud = cluster.world().provider.cloud();
  if (cloud == nullptr) return observe::WithJoinedHosts(spec, cluster.world(), context);
  TRY_ASSIGN(const model::Cloud found, cloud->Find(context));
  return render::WithPresentNames(spec, found);
}

Result<spec::Spec> LoadPlacedSpec(const std::string& path, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(path));
  return Placed(spec, context);
}

Result<std::vector<model::Artifact>> OfflineIndex(const spec::Spec& spec, const Context& context) {
  const std::optional<std::string> location = spec::ArtifactsLocation(spec);
  if (!location || location->find("://") != std::string::npos) return std::vector<model::Artifact>();
  auto index = OpenSource(spec)->Index(context);
  // A pull request is reviewed where the folder need not be.
  if (!index.Is(ErrorKind::kNotFound)) return index;
  Say("warning: " + index.error().message + "; using the pinned versions and upstream's images\n",
      Colour::kYellow);
  return std::vector<model::Artifact>();
}

Result<std::unique_ptr<clients::ArtifactSource>> OpenArtifacts(const spec::Spec& spec,
                                                               const std::string& bundle_path,
                                                               const Context& context) {
  if (bundle_path.empty()) return OpenSource(spec);
  TRY_ASSIGN(auto opened, bundle::OpenBundle(bundle_path, clients::DefaultCacheFolder(), context));
  return bundle::WithCharts(spec, std::move(opened), clients::DefaultCacheFolder());
}

Cluster::Cluster(const spec::Spec& spec) : Cluster(spec, OpenSource(spec)) {}

Cluster::Cluster(const spec::Spec& spec, std::unique_ptr<clients::ArtifactSource> artifacts)
    : artifacts_(clients::WithOwnAgent(std::move(artifacts))),
      provider_(machines::OpenProvider(spec, *artifacts_)),
      fleet_(machines::ConnectorFor(*provider_, *artifacts_),
             spec.Get(spec::kMachinesSshJumpHost) || spec.Get(spec::kMachinesProvider) == "boot"
                 ? kHostsAtOnceThroughJumpHost
                 : kHostsAtOnce),
      world_{*provider_, fleet_, *artifacts_} {}

Result<std::string> Locate(const spec::Spec& spec, const Cluster& cluster, const std::string& name,
                           const Context& context) {
  const auto hosts = render::ListedHosts(spec);
  if (!hosts.contains(name)) TRY(CheckListed(spec, name));
  TRY_ASSIGN(const auto machines, FindHosts(spec, cluster.world(), context));
  if (!machines) return hosts.at(name).ssh_address;
  if (!machines->contains(name)) return NotFound("{} has not been created yet; run `slipway apply`", name);
  if (!machines->at(name).running) return Unavailable("{} is off", name);
  return machines->at(name).addresses.at(0).ToString();
}

}  // namespace slipway::cli
