// The commands. Each gives its exit status, or an error that has not been shown yet.
#pragma once

#include <string>
#include <vector>

#include "base/context.h"
#include "cli/options.h"

namespace slipway::cli {

int Main(const std::vector<std::string>& arguments, const Context& context);

// init_command.cc
Result<int> Init(const Options& options, const Context& context);

// file_commands.cc
Result<int> Validate(const Options& options, const Context& context);
Result<int> Explain(const Options& options, const Context& context);
Result<int> Schema(const Options& options, const Context& context);

// render_command.cc
Result<int> Render(const Options& options, const Context& context);

// change_commands.cc
Result<int> Plan(const Options& options, const Context& context);
Result<int> Apply(const Options& options, const Context& context);
Result<int> Replace(const Options& options, const Context& context);
Result<int> Rotate(const Options& options, const Context& context);
Result<int> Destroy(const Options& options, const Context& context);

// reboot_command.cc
Result<int> Reboot(const Options& options, const Context& context);

// etcd_command.cc
Result<int> Etcd(const Options& options, const Context& context);

// backup_commands.cc
Result<int> Backup(const Options& options, const Context& context);
Result<int> Restore(const Options& options, const Context& context);

// adopt_command.cc
Result<int> Adopt(const Options& options, const Context& context);

// bundle_command.cc
Result<int> Bundle(const Options& options, const Context& context);

// import_command.cc
Result<int> Import(const Options& options, const Context& context);

// bug_report_command.cc
Result<int> WriteBugReport(const Options& options, const Context& context);

// status_command.cc
Result<int> ShowStatus(const Options& options, const Context& context);

// host_commands.cc
Result<int> Ssh(const Options& options, const Context& context);
Result<int> Logs(const Options& options, const Context& context);

// usage_commands.cc
Result<int> Help(const Options& options, const Context& context);
Result<int> Completion(const Options& options, const Context& context);
Result<int> Manual(const Options& options, const Context& context);

// login_command.cc
Result<int> Login(const Options& options, const Context& context);

// kubeconfig_command.cc
Result<int> Kubeconfig(const Options& options, const Context& context);

}  // namespace slipway::cli
