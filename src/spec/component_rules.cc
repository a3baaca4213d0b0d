#include "spec/component_rules.h"

#include "crypto/digest.h"
#include "spec/rule_parts.h"
#include "spec/rules.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

Verdict Among(std::string_view text, std::string_view words, std::string_view what) {
  const std::vector<std::string> choices = Words(words);
  if (Contains(choices, text)) return std::nullopt;
  const std::optional<std::string> closest = Closest(text, choices);
  return Wrong(text, what,
               closest ? fmt::format("did you mean '{}'?", *closest) : "use " + Alternatives(choices));
}

// It is joined to others with commas.
Verdict OneWord(std::string_view text) {
  return Require(IsToken(text, "-_.:/*@+=#~"), text, "is not one word",
                 "use letters, digits and -_.:/*@+=#~, and give several as a list");
}

Verdict HttpsUrl(std::string_view text) {
  if (Verdict problem = kHttpUrl.apply(text)) return problem;
  return Require(PlainUrl::Parse(text)->https && !Contains(text, ','), text, "is not an https URL");
}

Verdict UrlOfServer(std::string_view text, bool needs_port) {
  if (Verdict problem = kHttpUrl.apply(text)) return problem;
  const PlainUrl url = *PlainUrl::Parse(text);
  if (needs_port && !HostPort::Parse(url.authority).ok()) return Wrong(text, "has no port", "");
  return Require(url.path.empty(), text, "has a path", "give only the scheme, the host and the port");
}

Verdict ProxyUrl(std::string_view text) { return UrlOfServer(text, false); }

Verdict EtcdUrl(std::string_view text) {
  if (Verdict problem = UrlOfServer(text, true)) return problem;
  return Require(PlainUrl::Parse(text)->https, text, "is not an https URL",
                 "etcd holds every Secret: give it TLS");
}

Verdict ListenUrl(std::string_view text) {
  if (Verdict problem = UrlOfServer(text, true)) return problem;
  const auto address = IpAddress::Parse(PlainUrl::Parse(text)->server.host);
  return Require(address.ok() && (address->IsUnspecified() || address->IsLoopback()), text,
                 "does not have an address that every member has",
                 "use 0.0.0.0, [::] or loopback; etcd.metricsPort listens on each member's own address");
}

Verdict HostAndPort(std::string_view text) {
  return HostPort::Parse(text).ok() ? kEndpoint.apply(text) : Wrong(text, "is not a host with a port", "");
}

Verdict Origin(std::string_view text) {
  const std::string url = (IsUrl(text) ? "" : "https://") + std::string(text);
  const size_t star = url.find("://*.");
  const auto parsed =
      PlainUrl::Parse(star == std::string::npos ? url : std::string(url).replace(star + 3, 1, "a"));
  return Require(parsed && parsed->path.empty(), text, "is not an origin",
                 "write it as a browser sends it, not as a regular expression");
}

Verdict PublicName(std::string_view text) {
  if (Verdict problem = kCertificateName.apply(text)) return problem;
  if (IpAddress::Parse(text).ok())
    return Wrong(text, "is an address", "a client asks for a certificate by name only");
  const bool internal = text == "localhost" || text == "kubernetes" ||
                        text.starts_with("kubernetes.default") || text == "*.default" ||
                        text.starts_with("*.default.svc");
  return Require(!internal, text, "is a name that the cluster's own clients use",
                 "they trust only the cluster's CA: leave it out");
}

// The cluster's certificates have EC keys, and a named one may have an RSA key.
Verdict CipherSuite(std::string_view text) {
  return Among(text,
               "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256 TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 "
               "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256 TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305 "
               "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA "
               "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256 TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 "
               "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384 TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256 "
               "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305 TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA "
               "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256 "
               "TLS_RSA_WITH_AES_128_GCM_SHA256 TLS_RSA_WITH_AES_256_GCM_SHA384 TLS_RSA_WITH_AES_128_CBC_SHA "
               "TLS_RSA_WITH_AES_256_CBC_SHA TLS_RSA_WITH_AES_128_CBC_SHA256 TLS_AES_128_GCM_SHA256 "
               "TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256",
               "is not a cipher suite that Slipway allows");
}

Verdict ApiSwitch(std::string_view text) {
  return Require(
      !text.empty() && MadeOf(text, IsLowerOrDigit, "-./") && (Contains(text, '/') || text == "v1"), text,
      "is not an API group with a version", "write it as in batch/v1 or api/alpha");
}

Verdict KeyPrefix(std::string_view text) {
  return Require(IsToken(text, "-_./") && text.find("..") == std::string_view::npos && text != "/", text,
                 "is not a prefix of keys");
}

Verdict HeaderName(std::string_view text) {
  return Require(IsToken(text, "-_"), text, "is not the name of a header");
}

Verdict IdentityPrefix(std::string_view text) {
  if (!text.starts_with("system:")) return kOneLine.apply(text);
  return Wrong(text, "would let the provider name Kubernetes' own users and groups", "");
}

Verdict RangeOrNot(std::string_view text) {
  return Require(IpRange::Parse(text.substr(text.starts_with('!') ? 1 : 0)).ok(), text,
                 "is not a range of addresses");
}

Verdict Quantity(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const bool valid = !number.empty() && IsDigit(number.front()) && std::ranges::count(number, '.') <= 1 &&
                     Contains(Split(",m,k,M,G,T,Ki,Mi,Gi,Ti", ','), text.substr(number.size()));
  return Require(valid, text, "is not a quantity", "write it as Kubernetes does, as in 100m or 512Mi");
}

Verdict Threshold(std::string_view text) {
  if (!text.ends_with('%')) {
    if (Verdict problem = Quantity(text)) return problem;
    return Require(HasAnyOf(text, "123456789"), text, "is not above zero", "to turn a signal off, write 0%");
  }
  const std::string_view number = text.substr(0, text.size() - 1);
  const auto whole = ParseInteger(number.substr(0, number.find('.')));
  return Require(
      !Quantity(number) && IsDigit(number.back()) && (whole.value_or(100) < 100 || number == "100"), text,
      "is not a share from 0% to 100%");
}

Verdict ReservedResource(std::string_view text) {
  return Among(text, "cpu memory ephemeral-storage pid", "is not a resource that can be held back");
}

Verdict EvictionSignal(std::string_view text) {
  return Among(text,
               "memory.available nodefs.available nodefs.inodesFree imagefs.available imagefs.inodesFree "
               "pid.available",
               "is not an eviction signal");
}

Verdict RegistryOrAny(std::string_view text) { return text == "*" ? Verdict() : kEndpoint.apply(text); }

Verdict Image(std::string_view text) {
  const std::string_view last = text.substr(text.rfind('/') + 1);
  return Require(IsToken(text, "-_./:@[]") && !IsUrl(text) && Contains(last, ':') && !last.ends_with(':'),
                 text, "is not an image with a tag or a digest");
}

Verdict ImagePattern(std::string_view text) {
  const std::string first = FillImagePattern(text, "a", "a", "1");
  if (Image(first))
    return Wrong(text, "does not give an image with a tag", "it may use {name}, {path} and {tag}");
  return Require(first != FillImagePattern(text, "b", "b", "1"), text, "gives every component the same image",
                 "put {name} or {path} in it");
}

Verdict ImageName(std::string_view text) {
  return Among(text, "pause coredns etcd kube-apiserver kube-controller-manager kube-scheduler",
               "is not an image that Slipway uses");
}

Verdict ArtifactName(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash != std::string_view::npos) {
    if (Verdict problem = Among(text.substr(slash + 1), "amd64 arm64", "is not an architecture"))
      return problem;
  }
  if (text.ends_with(".tgz")) return std::nullopt;  // A chart.
  return Among(
      text.substr(0, slash),
      "kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy etcd etcdctl etcdutl "
      "containerd containerd-shim-runc-v2 ctr runc bridge host-local loopback portmap node_exporter slipway "
      "pause coredns helm",
      "is not a program or an image that Slipway installs");
}

Verdict Sha256(std::string_view text) {
  return Require(crypto::IsSha256(Lower(text)), text, "is not a SHA-256",
                 "give the 64 digits that sha256sum prints");
}

}  // namespace

constinit const Rule kOneWord{"one word", OneWord};
constinit const Rule kHttpsUrl{"an https URL", HttpsUrl};
constinit const Rule kProxyUrl{"an http or https URL without a login or a path", ProxyUrl};
constinit const Rule kEtcdUrl{"an https URL with a port", EtcdUrl};
constinit const Rule kListenUrl{"a URL with a wildcard or loopback address and a port", ListenUrl};
constinit const Rule kHostAndPort{"a host with a port", HostAndPort};
constinit const Rule kOrigin{"an origin", Origin};
constinit const Rule kPublicName{"a DNS name or a wildcard", PublicName};
constinit const Rule kCipherSuite{"a cipher suite", CipherSuite};
constinit const Rule kApiSwitch{"an API group with a version", ApiSwitch};
constinit const Rule kKeyPrefix{"a prefix of keys", KeyPrefix};
constinit const Rule kHeaderName{"the name of a header", HeaderName};
constinit const Rule kIdentityPrefix{"not starting with system:", IdentityPrefix};
constinit const Rule kRangeOrNot{"a range of addresses, which may follow a !", RangeOrNot};
constinit const Rule kQuantity{"a quantity", Quantity};
constinit const Rule kThreshold{"a quantity or a share such as 10%", Threshold};
constinit const Rule kReservedResource{"cpu, memory, ephemeral-storage or pid", ReservedResource};
constinit const Rule kEvictionSignal{"an eviction signal", EvictionSignal};
constinit const Rule kRegistryOrAny{"a host with an optional port, or *", RegistryOrAny};
constinit const Rule kImage{"an image with a tag or a digest", Image};
constinit const Rule kImagePattern{"an image with {name} or {path} in it", ImagePattern};
constinit const Rule kImageName{
    "pause, coredns, etcd, kube-apiserver, kube-controller-manager or kube-scheduler", ImageName};
constinit const Rule kArtifactName{"the name of a program, or pause or coredns", ArtifactName};
constinit const Rule kSha256{"64 hexadecimal digits", Sha256};

std::optional<Problem> CheckAuditPolicy(const doc::Value& policy) {
  if (policy["kind"].text() != "Policy" || policy["apiVersion"].text() != "audit.k8s.io/v1") {
    return Problem{"it is not a Policy of audit.k8s.io/v1", "correct its apiVersion and kind"};
  }
  const auto has_level = [](const doc::Value& rule) {
    return Contains(Words("None Metadata Request RequestResponse"), rule["level"].text());
  };
  if (!policy["rules"].list().empty() && std::ranges::all_of(policy["rules"].list(), has_level))
    return std::nullopt;
  return Problem{"it needs rules, each with a level",
                 "the levels are None, Metadata, Request and RequestResponse"};
}

std::string FillImagePattern(std::string_view pattern, std::string_view name, std::string_view path,
                             std::string_view tag) {
  std::string image(pattern);
  for (const auto& [mark, value] :
       {std::pair<std::string_view, std::string_view>{"{name}", name}, {"{path}", path}, {"{tag}", tag}}) {
    for (size_t at = image.find(mark); at != std::string::npos; at = image.find(mark, at + value.size())) {
      image.replace(at, mark.size(), value);
    }
  }
  return image;
}

}  // namespace slipway::spec
