// ssh, logs and kubeconfig: commands that talk to one host.
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "crypto/key.h"
#include "doc/yaml.h"
#include "model/pki.h"
#include "model/protocol.h"
#include "observe/observe.h"
#include "render/kubeconfig.h"
#include "render/layout.h"

namespace slipway::cli {
namespace {

// Where SSH reaches the host.
Result<std::string> Locate(const spec::Spec& spec, const Cluster& cluster, const std::string& name) {
  const auto hosts = render::ListedHosts(spec);
  if (!hosts.contains(name)) {
    std::vector<std::string> names;
    for (const auto& entry : hosts) {
      if (names.size() < 20) names.push_back(entry.first);
    }
    return NotFound("{} has no host named '{}'\nhint: it has {}", spec.file_name(), name, Join(names, ", "));
  }
  TRY_ASSIGN(const auto machines, FindHosts(spec, cluster.world()));
  if (!machines) return hosts.at(name).ssh_address;
  if (!machines->contains(name)) return NotFound("{} has not been created yet; run `slipway apply`", name);
  if (!machines->at(name).running) return Unavailable("{} is off", name);
  return machines->at(name).addresses.at(0).ToString();
}

// A host that holds this cluster's record, with a healthy API server if any has.
Result<std::pair<std::string, model::Record>> FindSigner(const spec::Spec& spec, const Cluster& cluster,
                                                         const Context& context) {
  std::optional<std::pair<std::string, model::Record>> found;
  std::vector<std::string> problems;
  for (const auto& [name, host] : render::ListedHosts(spec)) {
    if (!host.holds_record()) continue;
    const auto address = Locate(spec, cluster, name);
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
    if (stamp.cluster_name != spec.Get(spec::kName) ||
        stamp.cluster_id != spec.Get(spec::kId).value_or(stamp.cluster_id)) {
      return Refused("{} belongs to the cluster {} ({}), which is not this file's", name, stamp.cluster_name,
                     stamp.cluster_id);
    }
    found = {name, *record};
    if (seen.report.Healthy(model::kApiServer)) break;
  }
  if (found) return *found;
  return Unavailable("no control-plane host can sign:\n  {}", Join(problems, "\n  "));
}

Result<HostPort> ChooseServer(const Options& options, const spec::Spec& spec, const Cluster& cluster,
                              const model::Host& signer) {
  const int port = spec.Get(spec::kApiServerPort);
  if (!options.server.empty()) return HostPort::Parse(options.server, port).Within("--server");
  TRY_ASSIGN(const auto published, cluster.world().provider.PublishedApi());
  if (published) return *published;
  spec::Reader reader(spec);
  const std::optional<IpAddress> floating = spec.Get(spec::kApiServerVirtualAddress);
  return spec::ApiEndpoint(reader).value_or(floating ? HostPort{floating->ToString(), port}
                                                     : signer.At(port));
}

}  // namespace

Result<int> Ssh(const Options& options, const Context& /*context*/) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  TRY_ASSIGN(const std::string address, Locate(spec, cluster, options.subject));
  const bool terminal = isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
  return Exec(
      clients::InteractiveSshCommand(cluster.world().provider.SshTo(address), options.rest, terminal));
}

Result<int> Logs(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  const std::string& host = options.subject;
  TRY(Locate(spec, cluster, host));
  const model::ObservedHost seen =
      observe::ObserveHost(cluster.world().fleet, host, observe::Depth::kHosts, context);
  if (seen.unknown()) return Unavailable("{}: {}", host, seen.problem);
  std::vector<std::string> services;
  for (const auto& [name, component] : seen.report.components) {
    if (component.current.service) services.push_back(name);
  }
  if (services.empty()) return NotFound("{} runs none of the cluster's services yet", host);

  model::ReadLogs request{.lines = options.lines};
  for (const std::string& name : options.rest.empty() ? services : options.rest) {
    const std::string service = name.substr(0, name.rfind(".service"));
    if (!Contains(services, service))
      return NotFound("{} has no service named '{}'\nhint: it has {}", host, name, Join(services, ", "));
    request.units.push_back(model::UnitOf(service));
  }
  do {
    const auto reply = cluster.world().fleet.Call(host, request, context);
    if (options.follow && reply.Is(ErrorKind::kCancelled)) break;
    if (!reply.ok()) return reply.error().Within(host);
    Print(reply->text);
    if (!reply->cursor.empty()) request.cursor = reply->cursor;
  } while (options.follow && FlushOutput() && context.Sleep(1s).ok());
  return 0;
}

Result<int> Kubeconfig(const Options& options, const Context& context) {
  TRY_ASSIGN(const Duration ttl, ParseDuration(options.ttl).Within("--ttl"));
  // A client certificate cannot be revoked, so its lifetime is the only limit on a leaked one.
  if (ttl < 1min || ttl > 720h) return Refused("--ttl must be from 1m to 720h");
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  TRY_ASSIGN(const auto signer, FindSigner(spec, cluster, context));
  TRY_ASSIGN(const HostPort server,
             ChooseServer(options, spec, cluster, signer.second.hosts.at(signer.first).host));

  TRY_ASSIGN(const auto key, crypto::PrivateKey::Generate());
  const model::SignUser request{
      "slipway-admin", {std::string(model::kAdminGroup)}, key.public_key().ToPem(), ttl / 1s};
  TRY_ASSIGN(const auto issued,
             cluster.world().fleet.Call(signer.first, request, context).Within(signer.first));
  const std::string name = spec.Get(spec::kName);
  doc::Value api =
      doc::Object({{"server", server.Url()}, {"certificate-authority-data", Base64(issued.trust)}});
  // The server's own name may bring a named certificate, which is not from the cluster's CA.
  if (!spec.Get(spec::kApiServerNamedCertificates).empty()) api.Set("tls-server-name", "kubernetes");
  Print(doc::ToYaml(render::Kubeconfig(name, name + "-admin", api,
                                       doc::Object({{"client-certificate-data", Base64(issued.certificate)},
                                                    {"client-key-data", Base64(key.ToPem())}}))));
  return 0;
}

}  // namespace slipway::cli
