#include "spec/addon_options.h"

#include <array>

#include "spec/rule_parts.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

constexpr auto kTakers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"expose", "traefik ingressNginx"},
    {"proxyProtocolFrom", "traefik ingressNginx"},
    {"acme", "certManager"},
    {"addresses", "metallb"},
    {"token", "hcloudCsi hcloudCcm"},
    {"cloudConfig", "awsCcm gcpCcm"},
    {"image", "gcpCcm"},
    {"ceph", "cephRbd cephFs"},
    {"folder", "localVolumes"},
});

Verdict CheckEmailAddress(std::string_view text) {
  const std::vector<std::string> parts = Split(text, '@');
  return Require(parts.size() == 2 && IsToken(parts[0], ".+-_'") && !kDnsName.apply(Lower(parts[1])), text,
                 "is not an email address", "write one alone, as in ops@example.com");
}

Verdict CheckCephName(std::string_view text) {
  return Require(IsToken(text, "._-"), text, "is not a name in Ceph",
                 "use letters, digits, dots, hyphens and underscores");
}

}  // namespace

constinit const Rule kEmailAddress{"an email address", CheckEmailAddress};
constinit const Rule kCephName{"letters, digits, dots, hyphens and underscores", CheckCephName};

std::vector<std::string> AddonsTaking(std::string_view member) {
  for (const auto& [option, addons] : kTakers) {
    if (option == member) return Words(addons);
  }
  return {};
}

std::vector<std::string> AddonsTaking(const Declaration& setting) {
  if (!setting.path.starts_with("addons.NAME.")) return {};
  return AddonsTaking(Split(setting.path, '.').at(2));
}

}  // namespace slipway::spec
