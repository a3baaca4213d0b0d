#include "import/listed_hosts.h"

#include "base/address.h"
#include "base/text.h"

namespace slipway::imports {

std::string AsDnsLabel(std::string_view name) {
  std::string label = Lower(name);
  for (char& c : label) {
    if ((c < 'a' || c > 'z') && (c < '0' || c > '9')) c = '-';
  }
  label.erase(0, label.find_first_not_of('-'));
  label.erase(label.find_last_not_of('-') + 1);
  return label;
}

doc::Value HostAt(const std::string& name, const std::string& server) {
  doc::Value host = doc::Object({{"name", name}});
  const auto address = IpAddress::Parse(server);
  if (address.ok() && !address->IsLoopback() && !address->IsUnspecified()) {
    host.Set("address", server);
  } else if (!address.ok() && !server.empty() && server != "localhost") {
    host.Set("sshAddress", server);
  }
  return host;
}

void AddEmptyWorkers(Conversion& conversion) {
  for (const auto& [name, pool] : conversion.Get("pools").map()) {
    if (Contains(pool["roles"].texts(), "worker")) return;
  }
  conversion.Fill("pools.workers", doc::Object({{"roles", doc::Array({"worker"})}, {"hosts", doc::Array()}}),
                  "The input names no workers. List yours here.");
}

}  // namespace slipway::imports
