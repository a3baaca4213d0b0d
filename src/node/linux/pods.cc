#include "node/linux/pods.h"

#include <sys/mount.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "model/paths.h"
#include "node/linux/paths.h"
#include "node/network/firewall.h"
#include "node/network/kernel.h"

namespace slipway::node {
namespace {

constexpr Duration kKillTimeout = 60s;
constexpr std::string_view kPodNamespacePrefix = "/run/netns/cni-";

void AddProcessId(const std::string& text, std::vector<pid_t>& processes) {
  // A process of another namespace is listed as 0, which kill would take for our own group.
  if (const auto id = ParseInteger(text); id && *id > 1) processes.push_back(static_cast<pid_t>(*id));
}

void AddCgroupProcesses(const std::string& cgroup, std::vector<pid_t>& processes) {
  const Result<std::vector<std::string>> names = ListDirectory(cgroup);
  if (!names.ok()) return;
  for (const std::string& id : Lines(ReadFile(cgroup + "/cgroup.procs").ValueOr("")))
    AddProcessId(id, processes);
  for (const std::string& name : *names) AddCgroupProcesses(model::In(cgroup, name), processes);
}

// Shims outlive containerd by design. Ours are those that run from our folder.
void AddShims(std::vector<pid_t>& processes) {
  const std::string ours = RealPath(std::string(model::kInstallFolder));
  for (const std::string& id : ListDirectory("/proc").ValueOr({})) {
    if (!ParseInteger(id) || !IsBelow(LinkTarget("/proc/" + id + "/exe").ValueOr(""), ours)) continue;
    const std::string command = ReadFile("/proc/" + id + "/cmdline").ValueOr("");
    // The program may go by its name or, in the store, by its digest; only a shim takes this flag.
    if (Contains(Split(command, '\0'), "-namespace")) AddProcessId(id, processes);
  }
}

Status KillPods(const Context& context) {
  return WaitUntil(context.WithTimeout(kKillTimeout), 100ms, []() -> Status {
    std::vector<pid_t> processes;
    AddShims(processes);
    AddCgroupProcesses("/sys/fs/cgroup/kubepods.slice", processes);
    AddCgroupProcesses("/sys/fs/cgroup/kubepods", processes);
    if (processes.empty()) return {};
    for (const pid_t process : processes) kill(process, SIGKILL);
    return Unavailable("process {} of a pod does not end", processes.front());
  });
}

Status UnmountPods() {
  const std::string kubelet = RealPath("/var/lib/kubelet");
  TRY_ASSIGN(std::vector<std::string> mounts, MountPoints(""));
  std::ranges::reverse(mounts);
  for (const std::string& mount : mounts) {
    const bool is_namespace = mount.starts_with(kPodNamespacePrefix);
    if (!is_namespace && !IsBelow(mount, kubelet) && !IsBelow(mount, "/run/containerd")) continue;
    // Detached, so that a volume whose server is gone cannot hold us. One mount may take another with it.
    if (umount2(mount.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW) != 0 && errno != EINVAL && errno != ENOENT) {
      return SystemError("cannot unmount " + mount);
    }
    if (is_namespace) unlink(mount.c_str());
  }
  return {};
}

}  // namespace

Status RemovePodsFromHost(const Context& context) {
  TRY(KillPods(context));
  if (Exists("/sys/fs/cgroup/kubepods.slice")) TRY(Run({"systemctl", "stop", "kubepods.slice"}, context));
  TRY(UnmountPods());
  TRY(RemovePodNetwork());
  return RemoveClusterFirewallRules(context);
}

}  // namespace slipway::node
