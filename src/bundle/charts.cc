#include "bundle/charts.h"

#include <mutex>

#include "base/text.h"
#include "bundle/local_chart.h"
#include "bundle/registries.h"
#include "clients/artifact_cache.h"
#include "clients/chart_repository.h"
#include "model/helm.h"

namespace slipway::bundle {
namespace {

using model::Artifact;

constexpr Duration kTimeout = 10min;

class ChartSource final : public clients::ArtifactSource {
 public:
  ChartSource(spec::Spec spec, std::unique_ptr<ArtifactSource> source, const std::string& cache_folder)
      : spec_(std::move(spec)), source_(std::move(source)), cache_(cache_folder) {}

  Result<std::vector<Artifact>> Index(const Context& context) override { return source_->Index(context); }
  Result<Version> NewestKubernetes(const Context& context) override {
    return source_->NewestKubernetes(context);
  }
  bool IsBundle() const override { return source_->IsBundle(); }

  Result<Artifact> Describe(const Artifact& wanted, const Context& context) override {
    if (wanted.component != model::kChart) return source_->Describe(wanted, context);
    TRY_ASSIGN(const std::optional<Artifact> listed, Listed(wanted, context));
    return listed ? *listed : Obtain(wanted, context).Within(Wanting(wanted));
  }

  Result<std::string> Fetch(const Artifact& chart, const Context& context) override {
    if (chart.component != model::kChart) return source_->Fetch(chart, context);
    // All control-plane hosts ask at once, and one download serves them.
    const std::lock_guard lock(fetching_);
    if (cache_.Has(chart.sha256)) return cache_.PathOf(chart.sha256);
    TRY_ASSIGN(const std::optional<Artifact> listed, Listed(chart, context));
    if (listed) return source_->Fetch(chart, context);
    TRY_ASSIGN(const Artifact found, Obtain(chart, context).Within(Wanting(chart)));
    if (found.sha256 == chart.sha256) return cache_.PathOf(chart.sha256);
    return Refused("{}: it has changed, and its SHA-256 is now {}, not {}", Wanting(chart), found.sha256,
                   chart.sha256);
  }

 private:
  static std::string Wanting(const Artifact& chart) {
    return Printable(model::IsLocalChart(chart) ? "cannot read the chart " + *chart.origin
                                                : fmt::format("cannot get the chart {} {} from {}",
                                                              chart.name, chart.version, *chart.origin));
  }

  Result<std::optional<Artifact>> Listed(const Artifact& wanted, const Context& context) {
    if (model::IsLocalChart(wanted)) return std::optional<Artifact>();
    TRY_ASSIGN(std::vector<Artifact> index, source_->Index(context));
    for (Artifact& listed : index) {
      if (!listed.origin) listed.origin = wanted.origin;
      if (listed.component == wanted.component && listed.name == wanted.name &&
          listed.version == wanted.version && listed.origin == wanted.origin)
        return std::optional(listed);
    }
    if (!IsBundle()) return std::optional<Artifact>();
    return NotFound("{}: the bundle lacks it\nhint: make it again from this file, with `slipway bundle`",
                    Wanting(wanted));
  }

  Result<std::string> Read(const Artifact& chart, const Context& context) const {
    std::string origin = *chart.origin;
    if (model::IsLocalChart(chart)) return ReadLocalChart(spec_.ResolvePath(origin), context);
    while (origin.ends_with('/')) origin.pop_back();
    constexpr std::string_view kOci = "oci://";
    if (!origin.starts_with(kOci)) {
      TRY_ASSIGN(const clients::RegistryEndpoint repository, ChartRepositoryAt(spec_, origin));
      return clients::DownloadChart(repository, chart.name, chart.version, context);
    }
    const std::string whole = origin.substr(kOci.size()) + "/" + chart.name;
    const size_t slash = whole.find('/');
    TRY_ASSIGN(const auto endpoints, EndpointsOf(spec_, whole.substr(0, slash)));
    return clients::PullChart(endpoints, whole.substr(slash + 1), chart.version, context);
  }

  Result<Artifact> Obtain(Artifact chart, const Context& context) {
    TRY_ASSIGN(const std::string archive, Read(chart, context.WithTimeout(kTimeout)));
    TRY_ASSIGN(chart.sha256, cache_.Store(archive));
    chart.size = std::ssize(archive);
    return chart;
  }

  const spec::Spec spec_;
  const std::unique_ptr<ArtifactSource> source_;
  clients::ArtifactCache cache_;
  std::mutex fetching_;
};

}  // namespace

std::unique_ptr<clients::ArtifactSource> WithCharts(const spec::Spec& spec,
                                                    std::unique_ptr<clients::ArtifactSource> source,
                                                    const std::string& cache_folder) {
  return std::make_unique<ChartSource>(spec, std::move(source), cache_folder);
}

}  // namespace slipway::bundle
