#include "bundle/registries.h"

#include "base/text.h"
#include "clients/image_reference.h"
#include "net/proxy.h"
#include "spec/catalog.h"

namespace slipway::bundle {
namespace {

std::string ApiHostOf(const std::string& registry) {
  return registry == clients::kDockerHub ? "registry-1.docker.io" : registry;
}

std::vector<doc::Value> InAnyPool(const spec::Spec& spec, const spec::Setting<spec::Records>& setting) {
  std::vector<doc::Value> records;
  const auto add = [&](std::string_view pool) {
    for (const doc::Value& record : spec.Get(setting, pool)) {
      if (!Contains(records, record)) records.push_back(record);
    }
  };
  add({});
  for (const spec::Pool& pool : spec.pools()) add(pool.name);
  return records;
}

Result<std::string> Read(const spec::Spec& spec, const spec::Declaration& setting,
                         const spec::Content& content) {
  if (auto text = spec.Read(setting, content)) return std::move(*text);
  return NotFound("{} needs {}, which is absent", setting.path, content.Origin());
}

Result<std::string> LoginFor(const spec::Spec& spec, const net::Url& api) {
  for (const doc::Value& login : InAnyPool(spec, spec::kContainerdCredentials)) {
    const std::string host = ApiHostOf(spec::MemberOf(login, spec::kCredentialHost));
    if (host != api.Authority() && host != api.origin.ToString()) continue;
    TRY_ASSIGN(const std::string password,
               Read(spec, spec::kCredentialPassword, spec::MemberOf(login, spec::kCredentialPassword)));
    return spec::MemberOf(login, spec::kCredentialUsername) + ":" + password;
  }
  return std::string();
}

Result<clients::RegistryEndpoint> EndpointAt(const spec::Spec& spec, const std::string& url) {
  clients::RegistryEndpoint endpoint;
  TRY_ASSIGN(endpoint.api, net::Url::Parse(url));
  std::string& path = endpoint.api.target;
  while (path.ends_with('/')) path.pop_back();
  if (path.empty()) path = "/v2";
  TRY_ASSIGN(endpoint.login, LoginFor(spec, endpoint.api));
  return endpoint;
}

std::vector<doc::Value> MirrorsOf(const spec::Spec& spec, const std::string& registry) {
  std::vector<doc::Value> mirrors = InAnyPool(spec, spec::kContainerdMirrors);
  std::erase_if(mirrors, [&](const doc::Value& mirror) {
    return spec::MemberOf(mirror, spec::kMirrorRegistry) != registry;
  });
  return mirrors;
}

}  // namespace

Result<std::vector<clients::RegistryEndpoint>> EndpointsOf(const spec::Spec& spec,
                                                           const std::string& registry) {
  std::vector<doc::Value> mirrors = MirrorsOf(spec, registry);
  if (mirrors.empty()) mirrors = MirrorsOf(spec, "*");
  TRY_ASSIGN(clients::RegistryEndpoint own, EndpointAt(spec, "https://" + ApiHostOf(registry)));
  std::vector<clients::RegistryEndpoint> endpoints;
  bool own_is_listed = false;
  for (const doc::Value& mirror : mirrors) {
    TRY_ASSIGN(clients::RegistryEndpoint endpoint,
               EndpointAt(spec, spec::MemberOf(mirror, spec::kMirrorUrl)));
    endpoint.options.skip_verification = spec::MemberOf(mirror, spec::kMirrorSkipVerify);
    if (const auto ca = spec::MemberOf(mirror, spec::kMirrorCa)) {
      TRY_ASSIGN(endpoint.options.ca_pem, Read(spec, spec::kMirrorCa, *ca));
    }
    // A registry is given a CA, or plain HTTP, by listing it as its own mirror.
    const bool same_host = endpoint.api.Authority() == own.api.Authority();
    own_is_listed |= same_host && endpoint.api.target == own.api.target;
    if (!same_host) endpoint.mirrored = registry;
    endpoints.push_back(std::move(endpoint));
  }
  if (own_is_listed) return endpoints;
  endpoints.push_back(own);
  // Like Docker and containerd, take a registry on this computer without TLS.
  if (net::IsLoopback(own.api.origin.host)) {
    endpoints.back().options.attempts = 1;
    TRY_ASSIGN(own, EndpointAt(spec, "http://" + registry));
    endpoints.push_back(own);
  }
  return endpoints;
}

Result<clients::RegistryEndpoint> ChartRepositoryAt(const spec::Spec& spec, const std::string& url) {
  TRY_ASSIGN(const net::Url place, net::Url::Parse(url));
  TRY_ASSIGN(clients::RegistryEndpoint repository, EndpointAt(spec, url));
  if (place.target == "/") repository.api.target.clear();
  TRY_ASSIGN(const auto endpoints, EndpointsOf(spec, place.Authority()));
  const auto own = std::ranges::find(endpoints, "", &clients::RegistryEndpoint::mirrored);
  repository.options.ca_pem = own->options.ca_pem;
  repository.options.skip_verification = own->options.skip_verification;
  return repository;
}

}  // namespace slipway::bundle
