// ssh and logs: commands that talk to one host.
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "model/protocol.h"
#include "observe/observe.h"

namespace slipway::cli {

Result<int> Ssh(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  const Cluster cluster(spec);
  TRY_ASSIGN(const std::string address, Locate(spec, cluster, options.subject, context));
  const bool terminal = isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
  const Error failure =
      Exec(clients::InteractiveSshCommand(cluster.world().provider.SshTo(address), options.rest, terminal));
  return Refused("{}\nhint: install the OpenSSH client", failure.message);
}

Result<int> Logs(const Options& options, const Context& context) {
  if (options.bug_report) return WriteBugReport(options, context);
  if (options.subject.empty()) return Refused("logs needs a host's name, or --bundle");
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  const Cluster cluster(spec);
  const std::string& host = options.subject;
  TRY(Locate(spec, cluster, host, context));
  const model::ObservedHost seen =
      observe::ObserveHost(cluster.world().fleet, host, observe::Depth::kHosts, context);
  if (seen.unknown()) return Unavailable("{}: {}", host, seen.problem);
  std::vector<std::string> services;
  for (const auto& [name, component] : seen.report.components) {
    if (component.current.service) services.push_back(name);
  }
  if (services.empty()) return NotFound("{} runs none of the cluster's services yet", host);

  model::ReadLogs request{.lines = options.lines.value_or(model::ReadLogs().lines)};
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

}  // namespace slipway::cli
