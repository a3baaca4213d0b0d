#include "model/record.h"

#include "base/text.h"

namespace slipway::model {

bool Host::Has(Role role) const { return Contains(roles, role); }

std::vector<std::string> Record::Holders() const {
  std::vector<std::string> names;
  for (const auto& [name, recorded] : hosts) {
    if (recorded.host.holds_record() && !recorded.retired) names.push_back(name);
  }
  return names;
}

}  // namespace slipway::model
