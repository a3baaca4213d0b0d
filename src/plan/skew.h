// Which versions may follow which, and the way from those that run to the file's. Pure.
#pragma once

#include <array>

#include "base/units.h"
#include "model/desired.h"
#include "model/observed.h"
#include "model/plan.h"
#include "render/layout.h"

namespace slipway::plan {

// Those that carry the version of Kubernetes, in the order in which an upgrade reaches them.
inline constexpr std::array kKubernetesParts{model::kApiServer, model::kControllerManager, model::kScheduler,
                                             model::kKubelet, model::kKubeProxy};

// That of the release which the cluster is to run.
Version TargetVersion(const model::Desired& desired, const std::string& release);
// nullopt if the host does not have it, or has it from an epoch that has ended.
std::optional<Version> RunningVersion(const model::ObservedHost& host, std::string_view component);

// The lowest and the highest on the hosts that answer.
struct VersionSpan {
  Version oldest, newest;
};
std::optional<VersionSpan> SpanOf(const model::Observed& observed, std::string_view component);
// Of Kubernetes and etcd, the oldest that run. During an upgrade the record already has newer ones.
std::map<std::string, std::string> VersionsOfData(const model::Observed& observed);

// The version at which one of kKubernetesParts must run on the host until the upgrade comes to it. nullopt if
// that is the file's.
std::optional<Version> VersionMeanwhile(const model::DesiredHost& host, const model::ObservedHost& seen,
                                        std::string_view component,
                                        const std::optional<VersionSpan>& api_servers);
// Whether it runs well as it is, so that nothing is done to it until then.
bool CanWait(const model::ObservedHost& seen, std::string_view component);

// The minor versions that the control plane must pass through, short of the file's.
std::vector<int> MinorsOnTheWay(const model::Desired& desired, const model::Observed& observed);
// `index` is the artifact source's, and is needed only if there are such minor versions.
render::Route FindRoute(const model::Desired& desired, const model::Observed& observed,
                        const std::vector<model::Artifact>& index);

std::vector<model::Step> CheckVersions(const model::Desired& desired, const model::Observed& observed);
void WarnOfVersions(const model::Desired& desired, const model::Observed& observed, model::Plan& plan);

}  // namespace slipway::plan
