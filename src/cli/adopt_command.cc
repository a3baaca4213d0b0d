// Writes the cluster file of a running kubeadm cluster.
#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "cli/backups.h"
#include "cli/change.h"
#include "cli/commands.h"
#include "cli/import_view.h"
#include "cli/new_files.h"
#include "doc/yaml.h"
#include "import/adopt/describe.h"
#include "observe/discovery.h"
#include "spec/load.h"

namespace slipway::cli {
namespace {

// The command line's are relative to this folder, and a file's to its own.
std::string AsInFile(const std::string& path, const std::string& file) {
  std::error_code ignored;
  return path.empty() || path.starts_with("~/") || ParentOf(file) == "."
             ? path
             : std::filesystem::absolute(path, ignored).string();
}

doc::Value::Map SshKeys(const Options& options) {
  const SshOptions& ssh = options.ssh;
  doc::Value::Map keys{{"user", ssh.user},
                       {"port", ssh.port},
                       {"identityFile", AsInFile(ssh.identity_file, options.file)},
                       {"configFile", AsInFile(ssh.config_file, options.file)},
                       {"knownHostsFile", AsInFile(ssh.known_hosts_file, options.file)},
                       {"jumpHost", ssh.jump_host}};
  std::erase_if(keys, [](const auto& key) { return key.second.text().empty() && key.second.integer() == 0; });
  return keys;
}

// A file of one host, so that the command line is checked, and SSH is run, as any other command's would be.
Result<spec::Spec> WayIn(const Options& options) {
  doc::Value file = *doc::ParseYaml("{apiVersion: slipway/v1, name: adopted, machines: {provider: ssh}}");
  if (!options.name.empty()) file.Set("name", options.name);
  if (const doc::Value::Map keys = SshKeys(options); !keys.empty()) file.Member("machines").Set("ssh", keys);
  const doc::Value host =
      doc::Object({{"name", "first"}, {"address", "192.0.2.1"}, {"sshAddress", options.subject}});
  file.Member("pools").Set("all", doc::Object({{"roles", doc::Array({"control-plane", "etcd", "worker"})},
                                               {"hosts", doc::Array({host})}}));
  spec::LoadResult loaded = spec::LoadText(doc::ToYaml(file), options.file);
  if (loaded.spec) return std::move(*loaded.spec);
  return Refused("{}", loaded.diagnostics.Sorted().front().message);
}

std::vector<std::string> Obstacles(const model::Discovery& discovery) {
  std::vector<std::string> lines;
  for (const auto& [name, host] : discovery.hosts) {
    if (!host.problem.empty())
      lines.push_back(fmt::format("{}: it could not be looked at: {}", name, host.problem));
  }
  for (const auto& [name, host] : discovery.found.hosts) {
    for (const std::string& obstacle : host.obstacles) lines.push_back(fmt::format("{}: {}", name, obstacle));
  }
  return lines;
}

}  // namespace

Result<int> Adopt(const Options& options, const Context& context) {
  TRY(CheckIsNew(options.file));
  TRY_ASSIGN(const spec::Spec way_in, WayIn(options));
  const Cluster cluster(way_in);
  TRY_ASSIGN(const model::Discovery discovery,
             observe::Discover(cluster.world().fleet, way_in.pools()[0].hosts[0].ssh_address, context));

  const std::string name =
      options.name.empty() ? imports::NameOfCluster(*discovery.found.cluster) : options.name;
  const std::string key_file = UsualKeyPath(options.file, name);
  TRY_ASSIGN(const std::string recipient, MakeBackupKey(key_file));
  doc::Value::Map given{{"name", name}, {"backup.recipients", doc::Array({recipient})}};
  for (const auto& [key, value] : SshKeys(options)) given["machines.ssh." + key] = value;
  const imports::Imported imported = imports::DescribeCluster(discovery, given);
  TRY(WriteFileAtomically(options.file, imported.cluster, 0644));

  const std::vector<std::string> obstacles = Obstacles(discovery);
  if (options.json()) {
    doc::Value report = ImportedAsJson(imported);
    report.Set("obstacles", obstacles);
    PrintJson(report);
  }
  SayImportSummary(imported);
  if (!obstacles.empty()) Say("Apply refuses until these are mended:\n", Colour::kRed);
  for (const std::string& obstacle : obstacles) Say("  " + OneLine(obstacle) + "\n");
  Tell(options,
       fmt::format(
           "Wrote {}, for {}. Nothing was changed on them.\nOnly {} opens its backups. Keep that somewhere "
           "safe, off this computer and out of version control.\nNext: slipway {}\n",
           options.file, Counted(discovery.hosts.size(), "host"), key_file,
           imported.gaps.empty() ? "plan" : "validate"));
  return 0;
}

}  // namespace slipway::cli
