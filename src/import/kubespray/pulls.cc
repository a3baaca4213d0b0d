// How the nodes reach images: mirrors, logins and a proxy.
#include "base/percent.h"
#include "base/text.h"
#include "import/kubespray/parts.h"
#include "import/kubespray/secrets.h"
#include "import/secrecy.h"

namespace slipway::imports::kubespray {
namespace {

constexpr size_t kNowhere = std::string::npos;
constexpr std::string_view kMirrors = "containerd.mirrors";

// A URL as the scheme with its "://", the server, and the path without a last slash.
struct Url {
  Url(std::string_view text, std::string_view default_scheme) {
    const size_t mark = text.find("://");
    scheme = mark == kNowhere ? default_scheme : text.substr(0, mark + 3);
    if (mark != kNowhere) text.remove_prefix(mark + 3);
    while (text.ends_with('/')) text.remove_suffix(1);
    server = text.substr(0, text.find('/'));
    path = text.substr(server.size());
  }
  std::string scheme, server, path;
};

void AddMirror(const Mapper& nodes, const std::string& registry, const Variable& host, bool whole_path,
               bool skip_verify) {
  Url url(host.text(), "https://");
  // containerd adds this itself, unless it is told that the path is whole.
  if (!url.path.empty() && !whole_path && !url.path.ends_with("/v2")) url.path += "/v2";
  doc::Value mirror = doc::Object(
      {{"registry", registry == "_default" ? "*" : registry}, {"url", url.scheme + url.server + url.path}});
  if (skip_verify && url.scheme == "https://") mirror.Set("skipVerify", true);
  nodes.Append(host, kMirrors, mirror);
}

// Before Kubespray 2.23: a URL or a list of them for each registry.
void MapOlderMirrors(const Mapper& nodes, std::string_view name, bool insecure) {
  const Variable registries = nodes.Get(name);
  if (registries.value.kind != Input::Kind::kMap) return;
  for (const Variable& registry : registries.parts()) {
    for (const Variable& host : registry.value.children.empty() ? std::vector{registry} : registry.parts()) {
      if (host.usable()) AddMirror(nodes, registry.value.name, host, false, insecure);
    }
  }
}

void MapProxyUrl(const Mapper& nodes, const Variable& given, std::string_view key) {
  if (!given.usable()) return;
  std::string text = given.text(), user;
  if (const size_t at = text.rfind('@'); at != kNowhere) {
    const size_t start = text.find("://") < at ? text.find("://") + 3 : 0;
    user = PercentDecode(text.substr(start, text.find(':', start) - start));
    text.erase(start, at + 1 - start);
  }
  if (text.find(kHidden) != kNowhere)
    return nodes.Unsupported(given, "the proxy's address cannot be evaluated");
  const Url url(text, "http://");
  nodes.Set(given, key, url.scheme + url.server + url.path);
  if (user.empty()) return;
  const doc::Value name = user.find(kHidden) == kNowhere ? user : Gap("the login at the proxy");
  if (!nodes.Current("proxy.username").is_null() && nodes.Current("proxy.username") != name)
    return nodes.Set(given, key, url.scheme + url.server + url.path,
                     "its login is left out: the two proxies share one here");
  const std::string variable = VariableFor("proxy password " + nodes.pool());
  nodes.Set(given, "proxy.username", name);
  nodes.Set(given, "proxy.password", SecretFrom(variable));
}

}  // namespace

void MapMirrors(const Mapper& nodes) {
  for (const Variable& registry : nodes.Get("containerd_registries_mirrors").parts()) {
    const Variable prefix = registry["prefix"];
    if (!prefix.usable()) continue;
    for (const Variable& mirror : registry["mirrors"].parts()) {
      const Variable host = mirror["host"], whole_path = mirror["override_path"],
                     skip_verify = mirror["skip_verify"];
      if (!host.usable()) continue;
      AddMirror(nodes, prefix.text(), host, whole_path.on(), skip_verify.on());
      for (const Variable* part : {&prefix, &whole_path, &skip_verify}) {
        if (part->usable()) nodes.Used(*part, kMirrors);
      }
    }
  }
  MapOlderMirrors(nodes, "containerd_registries", false);
  MapOlderMirrors(nodes, "containerd_insecure_registries", true);
}

void MapCredentials(const Mapper& nodes) {
  constexpr std::string_view kKey = "containerd.credentials";
  for (const Variable& login : nodes.Get(kCredentialVariables).parts()) {
    const Variable registry = login["registry"], user = login["username"];
    if (!registry.usable()) continue;
    const std::string host = Url(registry.text(), "").server;
    const std::string variable = VariableFor("registry password " + host);
    nodes.Append(registry, kKey,
                 doc::Object({{"host", host},
                              {"username", user.usable() ? user.text() : Gap("the login at " + host)},
                              {"password", SecretFrom(variable)}}));
    if (user.usable()) nodes.Used(user, kKey);
    for (const char* secret : {"password", "auth"})
      nodes.Used(login[secret], kKey, "put the password in " + variable);
  }
}

void MapProxy(const Mapper& nodes) {
  const Variable http = nodes.Get("http_proxy"), https = nodes.Get("https_proxy");
  MapProxyUrl(nodes, http, "proxy.http");
  MapProxyUrl(nodes, https, "proxy.https");
  const Variable direct = nodes.Get("no_proxy additional_no_proxy");
  if (!direct.usable() || (http.empty() && https.empty())) return;
  if (nodes.Current("proxy.http").is_null() && nodes.Current("proxy.https").is_null())
    return nodes.Unsupported(direct, "the proxy that it belongs to is left out");
  nodes.Set(direct, "proxy.noProxy", direct.words());
}

}  // namespace slipway::imports::kubespray
