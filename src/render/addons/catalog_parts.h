// One function for each add-on of the catalogue, and what they share.
#pragma once

#include <initializer_list>

#include "render/addons/draft.h"
#include "spec/addon_options.h"

namespace slipway::render {

void DeriveCilium(AddonDraft& draft);
void DeriveCalico(AddonDraft& draft);
void DeriveFlannel(AddonDraft& draft);
void DeriveNodeLocalDns(AddonDraft& draft);

void DeriveTraefik(AddonDraft& draft);
void DeriveIngressNginx(AddonDraft& draft);
void DeriveCertManager(AddonDraft& draft);
void DeriveMetalLb(AddonDraft& draft);

void DeriveHcloudCcm(AddonDraft& draft);
void DeriveAwsCcm(AddonDraft& draft);
void DeriveGcpCcm(AddonDraft& draft);

void DeriveHcloudCsi(AddonDraft& draft);
void DeriveCephRbd(AddonDraft& draft);
void DeriveCephFs(AddonDraft& draft);
void DeriveLocalVolumes(AddonDraft& draft);
void DeriveRegistry(AddonDraft& draft);

// Sets the tolerations at each path, if a pod could otherwise run nowhere.
void Tolerate(AddonDraft& draft, std::initializer_list<std::string_view> paths);
// For what every node needs, however it is tainted. Only for a DaemonSet, which no drain evicts.
doc::Value ToleratingAll();
// Two, or one if only one node takes workloads.
int Replicas(AddonDraft& draft);
// The file's own secret, as a placeholder.
doc::Value GiveOwn(AddonDraft& draft, const spec::Setting<spec::Secret>& setting);
// Without a namespace, unless `body` has one.
doc::Value ObjectOfKind(std::string_view api, std::string_view kind, std::string_view name, doc::Value body);

}  // namespace slipway::render
