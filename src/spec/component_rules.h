// The conditions on the settings of etcd, Kubernetes and containerd.
#pragma once

#include "spec/setting.h"

namespace slipway::spec {

extern const Rule kOneWord;
extern const Rule kHttpsUrl;
extern const Rule kProxyUrl;
extern const Rule kEtcdUrl;
extern const Rule kListenUrl;
extern const Rule kHostAndPort;
extern const Rule kOrigin;
extern const Rule kPublicName;
extern const Rule kCipherSuite;
extern const Rule kApiSwitch;
extern const Rule kKeyPrefix;
extern const Rule kHeaderName;
extern const Rule kIdentityPrefix;
extern const Rule kRangeOrNot;
extern const Rule kQuantity;
extern const Rule kThreshold;
extern const Rule kReservedResource;
extern const Rule kEvictionSignal;
extern const Rule kRegistryOrAny;
extern const Rule kImage;
extern const Rule kImagePattern;
extern const Rule kImageName;
extern const Rule kArtifactName;
extern const Rule kSha256;

std::optional<Problem> CheckAuditPolicy(const doc::Value& policy);
std::string FillImagePattern(std::string_view pattern, std::string_view name, std::string_view path,
                             std::string_view tag);

}  // namespace slipway::spec
