// What the cluster file, the admission policies and the controllers of projects agree on.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "crypto/key.h"

namespace slipway::model {

inline constexpr int kProjectsPort = 7451;  // Of the webhook, on loopback.
inline constexpr std::string_view kProjectsGroup = "slipway:projects";
// Of the webhooks' configuration, the Lease and the ledger.
inline constexpr std::string_view kProjectsName = "slipway-projects";
inline constexpr std::string_view kOwnerRole = "slipway-project-owner";
inline constexpr std::string_view kSharedReaderRole = "slipway-shared-reader";

// On a namespace. With the value "true", the label exempts it from every rule.
inline constexpr std::string_view kExemptLabel = "slipway.dev/system";
inline constexpr std::string_view kUidsAnnotation = "slipway.dev/uid-range";  // FIRST/COUNT
inline constexpr std::string_view kLevelAnnotation = "slipway.dev/mcs";
inline constexpr std::string_view kNodeSelectorAnnotation = "slipway.dev/node-selector";
inline constexpr std::string_view kRequesterAnnotation = "slipway.dev/requester";
inline constexpr std::string_view kDisplayNameAnnotation = "slipway.dev/display-name";
inline constexpr std::string_view kDescriptionAnnotation = "slipway.dev/description";
inline constexpr std::string_view kProvisionedAnnotation = "slipway.dev/provisioned";

inline constexpr std::array<std::string_view, 5> kTemplateParameters{
    "${PROJECT_NAME}", "${PROJECT_ADMIN_USER}", "${PROJECT_REQUESTING_USER}", "${PROJECT_DISPLAYNAME}",
    "${PROJECT_DESCRIPTION}"};

// "1000000000-1999999999/10000"
struct UidRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t block = 0;

  static Result<UidRange> Parse(std::string_view text);
  std::string ToString() const;
};

// "s0:/2", or "s0:/2,512" for fewer categories than 1024. Its levels are numbered from 0, in an order that
// does not depend on how many categories there are.
struct McsRange {
  int sensitivity = 0;
  int per_level = 0;  // Categories.
  int categories = 0;

  static Result<McsRange> Parse(std::string_view text);
  std::string ToString() const;
  std::int64_t size() const;
  // "s0:c1,c0"
  std::string Level(std::int64_t number) const;
  // nullopt unless it has this sensitivity and as many categories.
  std::optional<std::int64_t> NumberOf(std::string_view level) const;
};

// For `slipway node projects FILE`, which reads it again while it runs, and the files that it names.
struct ProjectsConfig {
  int format = 1;
  std::string host;
  HostPort listen, api;
  std::string trust_file, certificate_file, key_file;
  std::vector<std::string> system_namespaces, shared_namespaces;
  std::string template_file;  // A JSON list of Lists.
  UidRange uids;
  McsRange levels;
  int levels_per_project = 1;
  std::map<std::string, std::string> node_selector;
  std::vector<std::string> service_accounts;
  std::string routing_subdomain;
  std::vector<IpRange> balancer_ranges;
  // The service CA's key, certificate and chain. Empty if no certificates are issued.
  std::string signer_file;
  std::string bundle_file;
  std::string dns_domain;
  std::int64_t certificate_seconds = 0;
  crypto::KeyAlgorithm algorithm = crypto::KeyAlgorithm::kP256;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("host", self.host), field("listen", self.listen);
    field("api", self.api), field("trustFile", self.trust_file), field("keyFile", self.key_file);
    field("certificateFile", self.certificate_file), field("systemNamespaces", self.system_namespaces);
    field("sharedNamespaces", self.shared_namespaces), field("templateFile", self.template_file);
    field("uids", self.uids), field("levels", self.levels), field("nodeSelector", self.node_selector);
    field("levelsPerProject", self.levels_per_project), field("serviceAccounts", self.service_accounts);
    field("routingSubdomain", self.routing_subdomain), field("balancerRanges", self.balancer_ranges);
    field("signerFile", self.signer_file), field("bundleFile", self.bundle_file);
    field("dnsDomain", self.dns_domain), field("certificateSeconds", self.certificate_seconds);
    field("algorithm", self.algorithm);
  }
};

}  // namespace slipway::model
