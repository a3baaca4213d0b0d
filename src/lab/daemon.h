// Processes that outlive their starter: machines and the API forwarder. Each is known by a small file that
// holds its pid, its start time and the boot that it belongs to, so a recycled pid is never taken for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"

namespace slipway::lab {

struct DaemonSpec {
  std::vector<std::string> argv;  // argv[0] is a path.
  std::vector<std::string> environment;
  std::string directory;
  std::string log;             // Replaced, and given both output streams.
  int input = -1;              // Its standard input; /dev/null by default.
  int network_namespace = -1;  // Ours by default.
};

// Starts a process in a session of its own, with none of our descriptors. It runs only once `pid_file` names
// it, so killing the caller at any point leaves no process that nobody knows of.
Status StartDaemon(const DaemonSpec& spec, const std::string& pid_file, const Context& context);
bool DaemonIsRunning(const std::string& pid_file);
// SIGKILL to its process group; returns when they have all gone. Not running is success.
Status KillDaemon(const std::string& pid_file, const Context& context);
// The end of a daemon's log, indented and fit for an error message.
std::string LastLines(const std::string& log, size_t count);

struct ProcessStat {
  bool alive = false;  // False for a zombie.
  std::int64_t start_time = 0;
};
// Reads the text of /proc/PID/stat.
std::optional<ProcessStat> ParseProcessStat(std::string_view text);

}  // namespace slipway::lab
