#include <mutex>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "node/linux/linux.h"
#include "node/linux/paths.h"

namespace slipway::node {
namespace {

constexpr int kUnknownUnitStatus = 5;

std::string WithSuffix(const std::string& unit) {
  return unit.find('.') == std::string::npos ? unit + ".service" : unit;
}

Result<Finished> Systemctl(const std::string& verb, const std::vector<std::string>& units,
                           const Context& context) {
  TRY(context.Check());
  std::vector<std::string> argv{"systemctl", verb, "--"};
  argv.insert(argv.end(), units.begin(), units.end());
  Result<Finished> finished = Run(argv, context);
  // systemd goes on with a job whose client has given up.
  if (finished.Is(ErrorKind::kUnavailable))
    return OutcomeUnknown("systemctl {} did not finish in time", verb);
  return finished;
}

Status Succeeded(const Finished& finished, std::string_view action) {
  if (finished.status == 0) return {};
  return Refused("cannot {}: {}", action, Trim(finished.errors));
}

class Systemd final : public Services {
 public:
  explicit Systemd(std::string root) : root_(std::move(root)), state_folder_(root_ + "/run/systemd/units") {}

  // systemd removes the link whenever a unit becomes inactive or failed, and a unit that has crashed passes
  // through one of those states before it waits to be restarted.
  Result<std::string> Invocation(const std::string& unit, const Context& context) override {
    // Only a unit that runs a process gets a link.
    if (!WithSuffix(unit).ends_with(".service")) return AskForInvocation(unit, context);
    Result<std::string> id = LinkTarget(state_folder_ + "/invocation:" + WithSuffix(unit));
    if (!id.Is(ErrorKind::kNotFound)) return id;
    return Exists(state_folder_) ? std::string() : AskForInvocation(unit, context);
  }

  // A reload serves everyone who asked before it began.
  Status Reload(const Context& context) override {
    const std::uint64_t ticket = ++reloads_asked_;
    std::unique_lock lock(reloading_, std::defer_lock);
    while (!lock.try_lock_for(Context::kCheckInterval)) TRY(context.Check().Within("waiting for systemd"));
    if (reloads_served_ >= ticket) return {};
    const std::uint64_t asked = reloads_asked_;
    TRY_ASSIGN(const Finished finished, Systemctl("daemon-reload", {}, context));
    TRY(Succeeded(finished, "reload systemd"));
    reloads_served_ = asked;
    return {};
  }

  Status Restart(const std::string& unit, const Context& context) override {
    TRY_ASSIGN(const Finished first, Systemctl("restart", {unit}, context));
    if (first.status == 0) return {};
    if (first.status == kUnknownUnitStatus) {
      TRY(Reload(context));
    } else {
      // It may have been started too often, and only this makes systemd forget.
      TRY(Systemctl("reset-failed", {unit}, context));
    }
    TRY_ASSIGN(const Finished second, Systemctl("restart", {unit}, context));
    return Succeeded(second, "start " + unit);
  }

  Status RunOnce(const std::string& unit, const Context& context) override {
    TRY(Systemctl("reset-failed", {unit}, context));
    TRY_ASSIGN(const Finished finished, Systemctl("restart", {unit}, context));
    return Succeeded(finished, "run " + unit);
  }

  std::vector<std::string> Programs(const std::string& unit) override {
    constexpr std::string_view kDeleted = " (deleted)";
    const std::string list =
        fmt::format("{}/sys/fs/cgroup/system.slice/{}/cgroup.procs", root_, WithSuffix(unit));
    std::vector<std::string> programs;
    for (const std::string& id : Lines(ReadFile(list).ValueOr(""))) {
      const std::string process = root_ + "/proc/" + id;
      // Only a shim takes this flag.
      if (Contains(Split(ReadFile(process + "/cmdline").ValueOr(""), '\0'), "-namespace")) continue;
      std::string program = LinkTarget(process + "/exe").ValueOr("");
      if (program.empty()) return {};
      if (program.ends_with(kDeleted)) program.resize(program.size() - kDeleted.size());
      programs.push_back(std::move(program));
    }
    return programs;
  }

  Status Stop(const std::vector<std::string>& units, const Context& context) override {
    if (units.empty()) return {};
    TRY_ASSIGN(const Finished finished, Systemctl("stop", units, context));
    if (finished.status != kUnknownUnitStatus) return Succeeded(finished, "stop " + Join(units, ", "));
    // That status hides what became of the other units.
    for (const std::string& unit : units) {
      TRY_ASSIGN(const std::string invocation, Invocation(unit, context));
      if (!invocation.empty()) return Succeeded(finished, "stop " + unit);
    }
    return {};
  }

  // It would be started again after a pause, which the stop cuts short.
  Status Kill(const std::string& unit, const Context& context) override {
    TRY(Run({"systemctl", "kill", "--signal=KILL", "--", unit}, context));
    return Stop({unit}, context);
  }

  Status Reboot(const Context& context) override {
    TRY(RunChecked({"systemctl", "start", "--no-block", "--job-mode=replace-irreversibly", "reboot.target"},
                   context));
    return {};
  }

  Result<model::ReadLogs::Reply> Logs(const model::ReadLogs& request, const Context& context) override {
    constexpr std::string_view kCursorPrefix = "-- cursor: ";
    std::vector<std::string> argv{"journalctl",    "--no-pager",         "--quiet",
                                  "--no-hostname", "--output=short-iso", "--show-cursor"};
    argv.push_back(request.cursor.empty() ? fmt::format("--lines={}", request.lines)
                                          : "--after-cursor=" + request.cursor);
    for (const std::string& unit : request.units) argv.push_back("--unit=" + unit);
    TRY_ASSIGN(const std::string output, RunChecked(argv, context));

    model::ReadLogs::Reply reply{.cursor = request.cursor};
    for (const std::string& line : Lines(output)) {
      if (line.starts_with(kCursorPrefix)) {
        reply.cursor = line.substr(kCursorPrefix.size());
      } else {
        reply.text += line + "\n";
      }
    }
    return reply;
  }

 private:
  static Result<std::string> AskForInvocation(const std::string& unit, const Context& context) {
    constexpr std::string_view kIdPrefix = "InvocationID=";
    TRY_ASSIGN(const std::string output,
               RunChecked({"systemctl", "show", "--property=ActiveState,InvocationID", "--", unit}, context));
    const std::vector<std::string> lines = Lines(output);
    if (!Contains(lines, "ActiveState=active") && !Contains(lines, "ActiveState=reloading"))
      return std::string();
    for (const std::string& line : lines) {
      if (line.starts_with(kIdPrefix) && line != kIdPrefix) return line.substr(kIdPrefix.size());
    }
    // Such as a mount that systemd only found.
    return "active";
  }

  std::string root_;
  std::string state_folder_;
  std::atomic<std::uint64_t> reloads_asked_ = 0;
  std::timed_mutex reloading_;
  std::uint64_t reloads_served_ = 0;
};

}  // namespace

std::unique_ptr<Services> SystemdServices(std::string root) {
  return std::make_unique<Systemd>(std::move(root));
}

}  // namespace slipway::node
