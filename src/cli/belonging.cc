#include "cli/belonging.h"

#include "base/text.h"
#include "cli/folding.h"
#include "render/layout.h"
#include "spec/suggest.h"

namespace slipway::cli {

Status CheckListed(const spec::Spec& spec, const std::string& host) {
  std::vector<std::string> names;
  for (const auto& entry : render::ListedHosts(spec)) names.push_back(entry.first);
  if (Contains(names, host)) return {};
  const auto closest = spec::Closest(host, names);
  return NotFound(
      "{} has no host named '{}'\nhint: {}", spec.file_name(), host,
      closest ? fmt::format("did you mean '{}'?", *closest) : "it has " + NameSome(names, kFewHosts));
}

bool IsOfFile(const spec::Spec& spec, const model::Stamp& stamp) {
  return stamp.cluster_name == spec.Get(spec::kName) &&
         stamp.cluster_id == spec.Get(spec::kId).value_or(stamp.cluster_id);
}

}  // namespace slipway::cli
