#include "render/outbound_proxy.h"

#include "base/percent.h"
#include "base/text.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

std::vector<model::Piece> ProxyUrl(Builder& builder, const spec::PlainUrl& url) {
  std::vector<model::Piece> pieces{{.text = fmt::format("{}://", url.scheme())}};
  if (const auto user = builder.Get(spec::kProxyUsername)) {
    pieces.push_back({.text = PercentEncode(*user)});
    if (const auto password = builder.Get(spec::kProxyPassword)) {
      pieces.push_back({.text = ":"});
      pieces.push_back(builder.Give(builder.reader().KeyOf(spec::kProxyPassword), "", spec::kProxyPassword,
                                    *password, [](std::string_view text) { return PercentEncode(text); }));
    }
    pieces.push_back({.text = "@"});
  }
  pieces.push_back({.text = url.authority});
  return pieces;
}

}  // namespace

// The hosts' addresses are not among these, or adding a host would restart every other.
std::string NoProxy(spec::Reader& reader, const std::vector<std::string>& direct) {
  std::string list = "localhost,127.0.0.1,::1,.svc,." + reader.Get(spec::kNetworkDnsDomain);
  list = CommaList(list, Spelt(reader.Get(spec::kNetworkPods)));
  list = CommaList(list, Spelt(reader.Get(spec::kNetworkServices)));
  return CommaList(CommaList(list, direct), reader.Union(spec::kProxyNoProxy));
}

std::string ProxyUrlInFull(spec::Reader& reader, const std::string& proxy) {
  const spec::PlainUrl url = *spec::PlainUrl::Parse(proxy);
  std::string login = PercentEncode(reader.Get(spec::kProxyUsername).value_or(""));
  if (const auto password = reader.Get(spec::kProxyPassword))
    login +=
        ":" + PercentEncode(reader.spec().Read(spec::kProxyPassword, *password).value_or(password->Origin()));
  return fmt::format("{}://{}{}{}", url.scheme(), login, login.empty() ? "" : "@", url.authority);
}

std::vector<model::Piece> ProxyEnvironment(Builder& builder, const std::vector<std::string>& direct) {
  std::vector<model::Piece> lines;
  // Programs disagree about the case.
  const auto add = [&](const std::string& name, const std::vector<model::Piece>& value) {
    for (const std::string& spelling : {name, Lower(name)}) {
      lines.push_back({.text = spelling + "="});
      lines.insert(lines.end(), value.begin(), value.end());
      lines.push_back({.text = "\n"});
    }
  };
  if (const auto url = builder.Get(spec::kProxyHttp))
    add("HTTP_PROXY", ProxyUrl(builder, *spec::PlainUrl::Parse(*url)));
  if (const auto url = builder.Get(spec::kProxyHttps))
    add("HTTPS_PROXY", ProxyUrl(builder, *spec::PlainUrl::Parse(*url)));
  if (!lines.empty()) add("NO_PROXY", {{.text = NoProxy(builder.reader(), direct)}});
  return lines;
}

void AddProxyEnvironment(Builder& builder, Unit& unit, const std::vector<std::string>& direct) {
  const model::File file{.path = "proxy.env", .content = ProxyEnvironment(builder, direct), .mode = 0600};
  if (file.content->empty()) return;
  if (builder.Get(spec::kProxyPassword)) {
    unit.service_lines.push_back("EnvironmentFile=" + builder.AddFile(file));
    return;
  }
  for (const std::string& line : Lines(file.Display())) {
    unit.environment[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
}

}  // namespace slipway::render
