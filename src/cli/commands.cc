#include "cli/commands.h"

#include <gnu/libc-version.h>

#include <iostream>

#include "cli/lab_command.h"
#include "cli/terminal.h"
#include "cli/usage/completion.h"
#include "clients/own_agent.h"
#include "crypto/library.h"
#include "node/commands.h"

namespace slipway::cli {
namespace {

Result<int> ShowVersion(const Options& options, const Context& /*context*/) {
  const std::string_view version = clients::SlipwayVersion();
  if (options.json()) {
    PrintJson(doc::Object(
        {{"version", version}, {"openssl", crypto::LibraryVersion()}, {"glibc", gnu_get_libc_version()}}));
  } else {
    Print(
        fmt::format("slipway {}\n{}\nglibc {}\n", version, crypto::LibraryVersion(), gnu_get_libc_version()));
  }
  return 0;
}

Result<int> Lab(const Options& options, const Context& context) {
  TRY(RunLabCommand(options.rest, options.file, std::cout, context));
  return 0;
}

Result<int> Dispatch(const std::vector<std::string>& arguments, const Context& context) {
  // These are started by Slipway itself, and need no cluster file.
  if (!arguments.empty() && arguments[0] == "node") {
    TRY(node::RunNodeCommand({arguments.begin() + 1, arguments.end()}, context));
    return 0;
  }
  if (!arguments.empty() && arguments[0] == kCompleteCommand) {
    Print(Complete(DescribeCommandLine(), {arguments.begin() + 1, arguments.end()}));
    return 0;
  }
  if (arguments.size() > 1 && arguments[0] == "lab" && arguments[1] == "--name") {
    return Lab({.rest = {arguments.begin() + 1, arguments.end()}}, context);
  }
  const std::variant<Options, int> parsed = ParseOptions(arguments);
  if (std::holds_alternative<int>(parsed)) return std::get<int>(parsed);
  const std::map<std::string_view, Result<int> (*)(const Options&, const Context&)> commands{
      {"init", Init},     {"validate", Validate}, {"explain", Explain},       {"schema", Schema},
      {"render", Render}, {"plan", Plan},         {"apply", Apply},           {"replace", Replace},
      {"rotate", Rotate}, {"destroy", Destroy},   {"status", ShowStatus},     {"logs", Logs},
      {"ssh", Ssh},       {"lab", Lab},           {"kubeconfig", Kubeconfig}, {"version", ShowVersion},
      {"reboot", Reboot}, {"etcd", Etcd},         {"backup", Backup},         {"restore", Restore},
      {"bundle", Bundle}, {"login", Login},       {"import", Import},         {"adopt", Adopt},
      {"help", Help},     {"manual", Manual},     {"completion", Completion}};
  const auto& options = std::get<Options>(parsed);
  return commands.at(options.command)(options, context);
}

}  // namespace

int Main(const std::vector<std::string>& arguments, const Context& context) {
  const Result<int> status = Dispatch(arguments, context);
  if (!status.ok()) return Fail(status.error());
  return FlushOutput() ? *status : Fail(Refused("cannot write to standard output"));
}

}  // namespace slipway::cli
