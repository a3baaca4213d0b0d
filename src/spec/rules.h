// The conditions on text that declarations name in their checks.
#pragma once

#include <optional>
#include <string_view>

#include "spec/setting.h"

namespace slipway::spec {

inline constexpr size_t kMaxHostNameLength = 63;

extern const Rule kDnsLabel;
extern const Rule kDnsName;
extern const Rule kHostName;
extern const Rule kCertificateName;
extern const Rule kNameOrAddress;
extern const Rule kHttpUrl;
extern const Rule kUrlOfAddress;
extern const Rule kEndpoint;
extern const Rule kClusterId;

extern const Rule kReachableAddress;
extern const Rule kUnicastRange;
extern const Rule kPortRange;

extern const Rule kNodeLabelKey;
extern const Rule kTaintKey;
extern const Rule kLabelValue;
extern const Rule kFeatureGateName;
extern const Rule kFlagName;
extern const Rule kOneLine;

extern const Rule kSshWord;
extern const Rule kSshHost;
extern const Rule kLocalPath;
extern const Rule kHostPath;
extern const Rule kUrlOrFolder;

struct PortRange {
  int first = 0;
  int last = 0;

  // "30000-32767".
  static std::optional<PortRange> Parse(std::string_view text);
  bool Overlaps(const PortRange& other) const { return first <= other.last && other.first <= last; }
};

// An http or https URL with no login, query or fragment.
struct PlainUrl {
  bool https = true;
  HostPort server;
  std::string authority;  // As it was written.
  std::string path;       // Without a last slash.

  static std::optional<PlainUrl> Parse(std::string_view text);
  std::string_view scheme() const { return https ? "https" : "http"; }
};

bool IsUrl(std::string_view text);

}  // namespace slipway::spec
