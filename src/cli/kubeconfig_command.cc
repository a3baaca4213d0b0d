// kubeconfig: short-lived credentials for a person, whose key is made on this computer.
#include <filesystem>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/belonging.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/kubeconfig_file.h"
#include "cli/login_entry.h"
#include "cli/terminal.h"
#include "crypto/digest.h"
#include "doc/yaml.h"
#include "observe/observe.h"
#include "render/kubeconfig.h"
#include "render/layout.h"

namespace slipway::cli {
namespace {

using doc::Object;

constexpr std::string_view kAdminUser = "slipway-admin";
// A kubeconfig for logins needs only the CAs, which come with a certificate. That is this user's, and is
// dropped.
constexpr std::string_view kNobody = "slipway-nobody";
// kubectl asks at every start. A rotation waits longer than this before it drops the old CA.
constexpr std::int64_t kReuseSeconds = 300;

struct Issued {
  std::string certificate, key, trust;
  std::int64_t not_after = 0;
};

// The first control-plane host that holds this cluster's record, with a healthy API server if any has.
Result<std::pair<model::Host, model::Record>> FindServer(const spec::Spec& spec, const Cluster& cluster,
                                                         const Context& context) {
  std::optional<std::pair<model::Host, model::Record>> found;
  std::vector<std::string> problems;
  for (const auto& [name, host] : render::ListedHosts(spec)) {
    if (!host.Has(model::Role::kControlPlane)) continue;
    const auto address = Locate(spec, cluster, name, context);
    const model::ObservedHost seen =
        address.ok() ? observe::ObserveHost(cluster.world().fleet, name, observe::Depth::kHosts, context)
                     : model::ObservedHost{.problem = address.error().message};
    TRY(context.Check());
    const std::optional<model::Record>& record = seen.report.record;
    if (!record || !record->hosts.contains(name)) {
      problems.push_back(name + ": " + (seen.unknown() ? seen.problem : "it holds no cluster"));
      continue;
    }
    const model::Stamp& stamp = record->stamp;
    if (!IsOfFile(spec, stamp)) {
      return Refused("{} belongs to the cluster {} ({}), which is not this file's", name, stamp.cluster_name,
                     stamp.cluster_id);
    }
    found = {record->hosts.at(name).host, *record};
    if (seen.report.Healthy(model::kApiServer)) break;
  }
  if (found) return *found;
  return Unavailable("no control-plane host answers:\n  {}", Join(problems, "\n  "));
}

Result<Issued> Issue(const spec::Spec& spec, const Cluster& cluster, const model::Host& server,
                     const model::Record& record, model::SignUser request, const Context& context) {
  TRY_ASSIGN(const auto key, crypto::PrivateKey::Generate(record.pki.policy.algorithm));
  TRY_ASSIGN(request.key, model::RequestFor(key));
  std::vector<model::Peer> signers = record.Peers();
  std::erase_if(signers, [](const model::Peer& peer) { return !peer.signs; });
  std::ranges::stable_partition(signers, [&](const model::Peer& peer) { return peer.name == server.name; });
  std::vector<std::string> problems;
  for (const model::Peer& signer : signers) {
    const auto address = Locate(spec, cluster, signer.name, context);
    const auto reply =
        address.ok() ? cluster.world().fleet.Call(signer.name, request, context) : address.error();
    TRY(context.Check());
    if (!reply.ok()) {
      problems.push_back(signer.name + ": " + reply.error().message);
      continue;
    }
    TRY_ASSIGN(const auto certificate, crypto::Certificate::FromPem(reply->certificate));
    const std::int64_t lasts = certificate.validity().not_after - certificate.validity().not_before;
    // cfssl's profile decides. The key is not kept, so such a certificate is of use to nobody.
    if (lasts > request.lifetime_seconds + 2 * model::kBackdateSeconds) {
      return Refused(
          "the signer makes credentials that last {}, which is longer than --ttl\nhint: give that, or set "
          "pki.cfssl.userProfile",
          FormatDuration(std::chrono::seconds(lasts)));
    }
    return Issued{reply->certificate, key.ToPem(), reply->trust, certificate.validity().not_after};
  }
  return Unavailable("no host would sign:\n  {}", Join(problems, "\n  "));
}

Result<HostPort> ChooseServer(const Options& options, const spec::Spec& spec, const Cluster& cluster,
                              const model::Host& server, const Context& context) {
  const int port = spec.Get(spec::kApiServerPort);
  if (!options.server.empty()) return HostPort::Parse(options.server, port).Within("--server");
  TRY_ASSIGN(const auto published, cluster.world().provider.PublishedApi(context));
  return published.value_or(render::ApiAddressForPeople(spec, server));
}

Result<model::SignUser> ReadRequest(const Options& options) {
  TRY_ASSIGN(const Duration ttl, ParseDuration(options.ttl).Within("--ttl"));
  // A client certificate cannot be revoked, so its lifetime is the only limit on a leaked one.
  if (ttl < 1min || ttl > 720h) return Refused("--ttl must be from 1m to 720h");
  model::SignUser request{.user = options.user.value_or(std::string(kAdminUser)),
                          .groups = options.groups,
                          .lifetime_seconds = ttl / 1s};
  if (options.with_login) request.user = kNobody;
  if (!options.user && !options.with_login && options.groups.empty())
    request.groups.emplace_back(model::kAdminGroup);
  std::vector<std::string> names = request.groups;
  names.push_back(request.user);
  for (const std::string& name : names) {
    if (Trim(name).empty() || name.size() > 256 || OneLine(name) != name)
      return Refused("'{}' cannot be the name of a user or a group", OneLine(name));
  }
  return request;
}

void WarnOf(const model::SignUser& request, const Issued& issued, const Context& context) {
  if (Contains(request.groups, "system:masters"))
    Say("warning: system:masters passes by RBAC, so nothing but time takes these rights away\n",
        Colour::kYellow);
  const std::int64_t asked = context.clock().UnixSeconds() + request.lifetime_seconds;
  if (asked - issued.not_after > 2 * model::kBackdateSeconds)
    Say(fmt::format("warning: the signer has made these last until {}\n", FormatTime(issued.not_after)),
        Colour::kYellow);
}

// What makes kubectl run this command again, from any folder.
Result<doc::Value> ExecEntry(const Options& options, const model::SignUser& request) {
  TRY_ASSIGN(const std::string program, OwnExecutable());
  std::error_code ignored;
  std::vector<std::string> arguments{"kubeconfig", "--credential",
                                     "--file=" + std::filesystem::absolute(options.file, ignored).string(),
                                     "--ttl=" + options.ttl, "--user=" + request.user};
  for (const std::string& group : request.groups) arguments.push_back("--group=" + group);
  return Object({{"exec", Object({{"apiVersion", kCredentialApi},
                                  {"command", program},
                                  {"args", arguments},
                                  {"interactiveMode", "Never"}})}});
}

// In the folder that goes at logout, if there is one, and otherwise nowhere.
std::optional<std::string> ReusePath(const spec::Spec& spec, const model::SignUser& request) {
  const std::optional<std::string> folder = EnvironmentVariable("XDG_RUNTIME_DIR");
  if (!folder) return std::nullopt;
  const std::string name =
      crypto::Sha256(doc::ToJson(doc::Array({spec.file_name(), spec.text(), doc::Encode(request)})));
  return fmt::format("{}/slipway/{:.32}.json", *folder, name);
}

Status PrintCredential(const spec::Spec& spec, const model::SignUser& request, const Context& context) {
  const std::int64_t now = context.clock().UnixSeconds();
  const std::optional<std::string> path = ReusePath(spec, request);
  doc::Value credential = path ? doc::ParseJson(ReadFile(*path).ValueOr("")).ValueOr({}) : doc::Value();
  if (credential["status"]["expirationTimestamp"].text() <= FormatTime(now)) {
    TRY_ASSIGN(const spec::Spec placed, Placed(spec, context));
    const Cluster cluster(placed);
    TRY_ASSIGN(const auto found, FindServer(placed, cluster, context));
    TRY_ASSIGN(const Issued issued, Issue(placed, cluster, found.first, found.second, request, context));
    const std::int64_t until = now + std::min(kReuseSeconds, (issued.not_after - now) / 2);
    credential = Object({{"apiVersion", kCredentialApi},
                         {"kind", "ExecCredential"},
                         {"status", Object({{"expirationTimestamp", FormatTime(until)},
                                            {"clientCertificateData", issued.certificate},
                                            {"clientKeyData", issued.key}})}});
    if (path) std::ignore = WriteFileAtomically(*path, doc::ToJson(credential), 0600);
  }
  PrintJson(credential);
  return {};
}

}  // namespace

Result<int> Kubeconfig(const Options& options, const Context& context) {
  TRY_ASSIGN(const model::SignUser request, ReadRequest(options));
  TRY_ASSIGN(const spec::Spec file, LoadSpec(options.file));
  if (options.credential) {
    TRY(PrintCredential(file, request, context));
    return 0;
  }
  TRY_ASSIGN(const LoginOptions login,
             options.with_login ? ChooseLogin(file, options.login) : LoginOptions());
  TRY_ASSIGN(const spec::Spec spec, Placed(file, context));
  const Cluster cluster(spec);
  TRY_ASSIGN(const auto found, FindServer(spec, cluster, context));
  TRY_ASSIGN(const HostPort server, ChooseServer(options, spec, cluster, found.first, context));
  TRY_ASSIGN(const Issued issued, Issue(spec, cluster, found.first, found.second, request, context));
  if (!options.with_login) WarnOf(request, issued, context);
  doc::Value user =
      options.with_login ? LoginUser(login) : render::EmbeddedUser(issued.certificate, issued.key);
  if (options.exec) {
    TRY_ASSIGN(user, ExecEntry(options, request));
  }
  const std::string name = spec.Get(spec::kName);
  const std::optional<std::string> who = options.with_login ? "login" : options.user;
  const doc::Value config = render::Kubeconfig(name, name + "-" + who.value_or("admin"),
                                               render::EmbeddedCluster(spec, server, issued.trust), user,
                                               who ? name + "-" + *who : name);
  if (!options.merge) {
    Print(doc::ToYaml(config));
    return 0;
  }
  TRY_ASSIGN(const std::string path, options.merge->empty() ? UsualKubeconfig() : *options.merge);
  TRY(MergeIntoFile(config, path));
  Say(fmt::format("Wrote the context {} to {}, and made it the current one\n",
                  config["current-context"].text(), path));
  return 0;
}

}  // namespace slipway::cli
