#include "node/pod/supervisor.h"

#include <unistd.h>

#include <csignal>

#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/yaml.h"
#include "node/pod/container_log.h"
#include "node/pod/container_process.h"

namespace slipway::node {
namespace {

constexpr std::string_view kMarker = "SLIPWAY_POD";
constexpr Duration kDefaultGrace = 30s;
constexpr Duration kKillTimeout = 5s;
constexpr Duration kStopTick = 50ms;
// The runtime copies a container's last lines a moment after it has ended.
constexpr Duration kLogLag = 200ms;
constexpr Duration kLongestLogLag = 2s;
// How often to look through all processes while there is no log to say that ours is coming.
constexpr Duration kBlindSearchInterval = 5s;

std::string InvocationOf(const PodHost& host) {
  constexpr std::string_view kPrefix = "INVOCATION_ID=";
  for (const std::string& variable : host.environment) {
    if (variable.starts_with(kPrefix)) return variable.substr(kPrefix.size());
  }
  return Hex(crypto::RandomBytes(16));
}

// The kubelet would expand $(NAME).
doc::Value EnvironmentEntry(const std::string& variable) {
  const size_t equals = variable.find('=');
  return doc::Object(
      {{"name", variable.substr(0, equals)}, {"value", Join(Split(variable.substr(equals + 1), '$'), "$$")}});
}

class Supervisor {
 public:
  Supervisor(doc::Value pod, const PodHost& host, Clock& clock)
      : pod_(std::move(pod)),
        host_(host),
        clock_(clock),
        name_(pod_["metadata"]["name"].text()),
        prefix_(fmt::format("{}={}/", kMarker, name_)),
        marker_(prefix_ + InvocationOf(host)),
        uid_(crypto::Sha256(marker_).substr(0, 32)) {}

  Status Run(const Context& context) {
    for (const auto& [marker, earlier] : FindContainers(host_.proc_folder, prefix_)) {
      Say("ending the container of an earlier run");
      TRY(End(earlier));
    }
    const std::string path = model::In(host_.manifest_folder, name_ + ".yaml");
    if (!context.Check().ok()) return RemoveAll(path);
    TRY(WriteFileAtomically(path, doc::ToYaml(Manifest()), 0600));

    Status status = Watch(context);
    if (status.ok() && !process_) Search();
    // The manifest goes last: the kubelet would send a second SIGTERM, on which an API server skips its
    // drain.
    if (status.ok() && process_) status = End(*process_);
    CopyLastLines();
    TRY(RemoveAll(path));
    return status;
  }

 private:
  const doc::Value& container() const { return pod_["spec"]["containers"].list()[0]; }

  doc::Value Manifest() const {
    doc::Value changed = container();
    // Of two with one name, the later counts.
    for (const std::string& variable : host_.environment) {
      if (variable.starts_with("ETCD_INITIAL_")) changed.Member("env").Append(EnvironmentEntry(variable));
    }
    changed.Member("env").Append(EnvironmentEntry(marker_));
    doc::Value pod = pod_;
    pod.Member("spec").Set("containers", doc::Array({changed}));
    // The kubelet keeps a UID that is given, and names the log's folder after it.
    pod.Member("metadata").Set("uid", uid_);
    return pod;
  }

  // Succeeds when the context ends, and fails when the container does.
  Status Watch(const Context& context) {
    const Duration began = clock_.Monotonic();
    Duration reminded = began;
    Duration searched = began;
    Duration without_log = began;
    for (; context.Check().ok(); clock_.Sleep(host_.tick)) {
      // Before the search: a container that has written, and then is not found, has ended.
      const bool wrote = CopyLog();
      if (process_) {
        if (!process_->Alive()) return Refused("the container of {} has exited", name_);
        continue;
      }
      const Duration now = clock_.Monotonic();
      const bool has_log = log_ && log_->exists();
      if (!has_log) without_log = now;
      if (has_log || now - searched >= kBlindSearchInterval) {
        searched = now;
        if (Search()) continue;
      }
      if (wrote || now - without_log > host_.longest_start)
        return Refused("the container of {} exited as it started", name_);
      if (now - reminded < host_.reminder) continue;
      reminded = now;
      Say("waiting for the kubelet to start the pod; it may be pulling the image, or be down");
    }
    return {};
  }

  bool Search() {
    const auto found = FindContainers(host_.proc_folder, prefix_);
    if (found.contains(marker_)) process_ = found.at(marker_);
    return process_.has_value();
  }

  Status End(const ContainerProcess& process) {
    const doc::Value& seconds = pod_["spec"]["terminationGracePeriodSeconds"];
    process.Signal(SIGTERM);
    if (AwaitEnd(process, seconds.is_integer() ? seconds.integer() * 1000ms : kDefaultGrace)) return {};
    Say("the container did not end within its grace period, and is killed");
    process.Signal(SIGKILL);
    if (AwaitEnd(process, kKillTimeout)) return {};
    return Unavailable("process {} of {} does not end", process.id, name_);
  }

  bool AwaitEnd(const ContainerProcess& process, Duration timeout) {
    for (const Duration deadline = clock_.Monotonic() + timeout; process.Alive(); clock_.Sleep(kStopTick)) {
      if (clock_.Monotonic() >= deadline) return false;
      CopyLog();
    }
    return true;
  }

  // Whether there was anything.
  bool CopyLog() {
    if (!log_) {
      for (const std::string& folder : ListDirectory(host_.log_folder).ValueOr({})) {
        if (folder.ends_with("_" + uid_))
          log_.emplace(fmt::format("{}/{}/{}/0.log", host_.log_folder, folder, container()["name"].text()));
      }
    }
    const std::string text = log_ ? log_->Read() : "";
    if (!text.empty()) host_.print(text);
    return !text.empty();
  }

  void CopyLastLines() {
    const Duration deadline = clock_.Monotonic() + kLongestLogLag;
    CopyLog();
    if (!log_) return;
    do {
      clock_.Sleep(kLogLag);
    } while (CopyLog() && clock_.Monotonic() < deadline);
  }

  void Say(std::string_view news) const { host_.print(fmt::format("slipway: {}\n", news)); }

  const doc::Value pod_;
  const PodHost& host_;
  Clock& clock_;
  std::string name_;
  std::string prefix_;  // Of the marker of every run.
  std::string marker_;
  std::string uid_;
  std::optional<ContainerProcess> process_;
  std::optional<ContainerLog> log_;
};

}  // namespace

PodHost ThisPodHost() {
  PodHost host{.print = [](std::string_view text) {
    std::ignore = WriteAll(STDOUT_FILENO, text, Context().WithTimeout(5s));
  }};
  for (char** variable = environ; *variable != nullptr; ++variable) host.environment.emplace_back(*variable);
  return host;
}

Status SupervisePod(const std::string& manifest, const PodHost& host, const Context& context) {
  TRY_ASSIGN(const std::string text, ReadFile(manifest));
  TRY_ASSIGN(const doc::Value pod, doc::ParseYaml(text).Within(manifest));
  const std::string& name = pod["metadata"]["name"].text();
  if (name.empty() || name.find('/') != std::string::npos || pod["spec"]["containers"].list().size() != 1)
    return Refused("{} is not a pod with a name and one container", manifest);
  return Supervisor(pod, host, context.clock()).Run(context);
}

}  // namespace slipway::node
