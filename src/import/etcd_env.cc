// An etcd.env, such as Kubespray renders.
#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "import/component_settings.h"
#include "import/components.h"
#include "import/env_file.h"
#include "import/formats.h"
#include "import/input_keys.h"
#include "import/listed_hosts.h"
#include "model/component.h"
#include "spec/rules.h"

namespace slipway::imports {
namespace {

constexpr std::string_view kHosts = "pools.control.hosts";

using Variables = std::map<std::string, InputKey, std::less<>>;

const InputKey* FindSet(const Variables& variables, std::string_view name) {
  const auto found = variables.find(name);
  return found != variables.end() && found->second.IsSet() ? &found->second : nullptr;
}

std::string ServerOf(std::string_view urls) {
  const std::vector<std::string> items = CommaItems(urls);
  const auto url = items.empty() ? std::nullopt : spec::PlainUrl::Parse(items.front());
  return url ? url->server.host : "";
}

void CheckPort(Conversion& conversion, const Source& source, std::string_view text, int port) {
  const auto url = spec::PlainUrl::Parse(text);
  if (!url) {
    conversion.Unsupported(source, "it has something other than an http or https URL");
  } else if (url->server.port != port) {
    conversion.Unsupported(source, fmt::format("the port is always {}", port));
  }
}

void MapMembers(Conversion& conversion, const InputKey& members) {
  if (members.Text().size() > kMaxValueBytes)
    return conversion.Unsupported(members.source(), std::string(kTooLong));
  std::set<std::string> seen;
  for (const std::string& member : CommaItems(members.Text())) {
    const size_t sign = member.find('=');
    if (sign == std::string::npos) {
      conversion.Unsupported(members.source(), "a member is not NAME=URL");
      continue;
    }
    const std::string url = member.substr(sign + 1);
    CheckPort(conversion, members.source(), url, model::kEtcdPeerPort);
    // A member with several URLs is listed once for each.
    if (seen.insert(member.substr(0, sign)).second)
      conversion.MapItem(members.source(), kHosts, HostAt(AsDnsLabel(member.substr(0, sign)), ServerOf(url)));
  }
}

void MapHosts(Conversion& conversion, const Variables& variables) {
  conversion.Fill("pools.control.roles", doc::Array({"control-plane", "etcd"}),
                  "If the control plane has hosts of its own, give it another pool.");
  if (const InputKey* members = FindSet(variables, "ETCD_INITIAL_CLUSTER")) MapMembers(conversion, *members);
  const InputKey* name = FindSet(variables, "ETCD_NAME");
  std::string server;
  for (const char* variable : {"ETCD_INITIAL_ADVERTISE_PEER_URLS", "ETCD_ADVERTISE_CLIENT_URLS",
                               "ETCD_LISTEN_PEER_URLS", "ETCD_LISTEN_CLIENT_URLS"}) {
    const InputKey* urls = FindSet(variables, variable);
    if (urls == nullptr) continue;
    if (server.empty()) server = ServerOf(urls->Text());
    conversion.Used(urls->source(), kHosts);
    const bool peer = std::string_view(variable).ends_with("PEER_URLS");
    for (const std::string& url : CommaItems(urls->Text()))
      CheckPort(conversion, urls->source(), url, peer ? model::kEtcdPeerPort : model::kEtcdClientPort);
  }
  if (name != nullptr) conversion.Used(name->source(), kHosts);
  conversion.Fill(kHosts, doc::Array({HostAt(name != nullptr ? AsDnsLabel(name->Text()) : "cp-1", server)}),
                  "The input lists no other members.");
  AddEmptyWorkers(conversion);
}

void MapVariable(Conversion& conversion, const InputKey& variable) {
  const Source& source = variable.source();
  if (conversion.Knows(source) || ReportIfUnset(conversion, variable)) return;
  if (const std::optional<std::string> flag = spec::EtcdFlagOf(source.key)) {
    MapFlag(conversion, source, "etcd", *flag, variable.Text());
  } else if (source.key.starts_with("ETCDCTL_")) {
    conversion.Obsolete(source, "Slipway writes etcdctl's variables on each member");
  } else {
    conversion.Map(source, "etcd.extraEnv." + source.key, variable.Text());
  }
}

// Kubespray names it in the first line, which is a comment.
void FillVersion(Conversion& conversion, std::string_view text) {
  constexpr std::string_view kHeading = "# Environment file for etcd ";
  if (!text.starts_with(kHeading)) return;
  const auto version = Version::Parse(Trim(text.substr(0, text.find('\n')).substr(kHeading.size())));
  if (version.ok()) conversion.Fill("etcd.version", version->ToString(), "From the input's first line.");
}

}  // namespace

Result<Imported> ImportEtcdEnv(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadText(path));
  TRY_ASSIGN(const std::vector<Input> assignments, ReadEnvFile(text, path));
  if (std::ranges::none_of(assignments, [](const Input& each) { return each.name.starts_with("ETCD_"); }))
    return Refused("{}: it sets no variable that starts with ETCD_, so it is no etcd.env", path);

  Conversion conversion("etcd's variables in " + path);
  Variables variables;
  for (const Input& assignment : assignments) {
    if (const auto earlier = variables.find(assignment.name); earlier != variables.end())
      conversion.Obsolete(earlier->second.source(),
                          fmt::format("line {} sets it again", assignment.place.line));
    variables.insert_or_assign(assignment.name, InputKey(assignment, assignment.name));
  }
  conversion.Fill("name", "cluster", "The input has none. It cannot change later.");
  FillVersion(conversion, text);
  MapHosts(conversion, variables);
  // By name, which puts the mode of compaction before its retention.
  for (const auto& [name, variable] : variables) MapVariable(conversion, variable);
  return conversion.Finish();
}

}  // namespace slipway::imports
