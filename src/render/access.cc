// The people who may log in to a host.
#include "render/components.h"
#include "spec/pki_rules.h"

namespace slipway::render {

void DescribeAccess(Builder& builder) {
  const std::optional<std::string> user = builder.Get(spec::kAccessUser);
  const std::optional<model::Cloud>& cloud = builder.cluster().layout.cloud;
  const std::string usual = cloud ? cloud->servers.at(builder.host().name).login
                            : builder.cluster().spec.Get(spec::kOsFamily, builder.kind().pool) ? "core"
                                                                                               : "root";
  model::Access access{.user = user ? *user : builder.Get(spec::kMachinesSshUser).value_or(usual)};
  for (const auto* setting : {&spec::kAccessAdmins, &spec::kAccessObservers}) {
    for (const auto& [name, key] : builder.Get(*setting))
      access.logins.push_back({name, spec::BareSshKey(key), setting == &spec::kAccessObservers});
  }
  builder.component().access = std::move(access);
}

}  // namespace slipway::render
