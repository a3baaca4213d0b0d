// The leader's controllers, each in a file of its own. The mirrors must outlive them.
#pragma once

#include "controllers/controller.h"

namespace slipway::controllers {

// Gives each namespace its user IDs and SELinux level. Two of these at once never give out the same.
Controller Allocator(const Mirror& namespaces);
// Fills a requested namespace from the template, and then makes the requester its admin.
Controller Provisioner(const Mirror& namespaces);

// `accounts` has the metadata of all service accounts.
Controller AccountKeeper(const Mirror& namespaces, const Mirror& accounts);
// Makes the system and shared namespaces. `bindings` has the RoleBindings with kManagedLabel.
Controller NamespaceKeeper(const Mirror& namespaces, const Mirror& bindings);
// Puts the Kubernetes CA into the webhooks' configuration.
Controller WebhookKeeper(const Mirror& configurations);

// `secrets` has those with kManagedLabel.
Controller CertificateIssuer(const Mirror& services, const Mirror& secrets);
// `config_maps` has the metadata of those for which AsksForBundle is true.
Controller BundleInjector(const Mirror& config_maps);
bool AsksForBundle(const doc::Value& config_map);

Controller AddressAssigner(const Mirror& services);

}  // namespace slipway::controllers
