#include "render/addons/catalog.h"

#include <array>

#include "render/addons/catalog_parts.h"
#include "render/addons/dex.h"

namespace slipway::render {
namespace {

struct Row {
  std::string_view addon;
  void (*derive)(AddonDraft&);
};

constexpr std::array kRows{
    Row{"cilium", DeriveCilium},
    Row{"calico", DeriveCalico},
    Row{"flannel", DeriveFlannel},
    Row{"nodeLocalDns", DeriveNodeLocalDns},
    Row{"traefik", DeriveTraefik},
    Row{"ingressNginx", DeriveIngressNginx},
    Row{"certManager", DeriveCertManager},
    Row{"metallb", DeriveMetalLb},
    Row{"metricsServer", [](AddonDraft& draft) { Tolerate(draft, {"tolerations"}); }},
    Row{"reloader", [](AddonDraft& draft) { Tolerate(draft, {"reloader.deployment.tolerations"}); }},
    Row{"hcloudCcm", DeriveHcloudCcm},
    Row{"awsCcm", DeriveAwsCcm},
    Row{"gcpCcm", DeriveGcpCcm},
    Row{"hcloudCsi", DeriveHcloudCsi},
    Row{"cephRbd", DeriveCephRbd},
    Row{"cephFs", DeriveCephFs},
    Row{"localVolumes", DeriveLocalVolumes},
    Row{"registry", DeriveRegistry},
    Row{"dex", DeriveDex},
};

}  // namespace

void DeriveValues(AddonDraft& draft) {
  const auto* row = std::ranges::find(kRows, draft.addon().name, &Row::addon);
  if (row != kRows.end()) row->derive(draft);
}

}  // namespace slipway::render
