#include "node/reconciler.h"

#include "base/text.h"
#include "node/edits.h"
#include "node/health.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

// Enough to stop a service, wait for it, and do both again to put it back.
constexpr Duration kLongestChange = 12min;

// The kubelet, for one, says that it is healthy before it has read the settings that it may exit on.
constexpr Duration kTrial = 10s;

class Reconciler {
 public:
  Reconciler(const System& system, std::string name, StoredComponent stored, model::Values values)
      : system_(system),
        store_(system.files),
        name_(std::move(name)),
        stored_(std::move(stored)),
        values_(std::move(values)) {}

  Status Run(const model::Converge& request, const Context& caller) {
    const model::Component& wanted = request.component;
    const bool can_undo = stored_.good && stored_.good->Digest() != wanted.Digest();
    // With something to go back to, the change is seen through even if the operator goes away.
    const Context context = can_undo ? caller.Detached().WithTimeout(kLongestChange) : caller;

    TRY_ASSIGN(const bool running, IsRunning(wanted, context));
    const Work work = FindWork(wanted);
    if (work.restarts && running && !request.may_restart) {
      return Refused("{} now needs a restart that the plan did not list; plan again", name_);
    }
    if (!request.etcd_first_start.empty()) {
      TRY(system_.files.Write(std::string(model::kEtcdFirstStartFile), request.etcd_first_start, 0600));
    }
    Status status = Make(wanted, work, running, context);
    if (status.ok() && request.wait) status = Settle(wanted, context);
    if (status.ok() || status.Is(ErrorKind::kCancelled)) return status;

    const Context afterwards = context.Detached().WithTimeout(kLongestChange);
    const std::string log = LastLogLines(wanted, afterwards);
    const std::string outcome = can_undo ? Undo(afterwards) : "";
    return Refused("{}{}{}", status.error().message, outcome, log);
  }

 private:
  struct Work {
    std::vector<Edit> edits;
    std::vector<std::string> removals;
    bool restarts = false;
  };

  Result<bool> IsRunning(const model::Component& component, const Context& context) const {
    if (!component.service) return false;
    TRY_ASSIGN(const std::string run, system_.services.Invocation(component.unit(), context));
    return !run.empty();
  }

  Work FindWork(const model::Component& wanted) const {
    Work work{.edits = FindEdits(system_, values_, wanted), .restarts = stored_.restart_owed};
    for (const Edit& edit : work.edits) work.restarts |= edit.drift.restarts;
    const auto kept = OwnedPaths(wanted);
    for (const auto* earlier : {&stored_.good, &stored_.pending}) {
      if (!*earlier) continue;
      for (const auto& [path, restarts] : OwnedPaths(**earlier)) {
        if (kept.contains(path) || !system_.files.Stat(path).ok()) continue;
        work.removals.push_back(path);
        work.restarts |= restarts;
      }
    }
    work.restarts &= wanted.service.has_value();
    return work;
  }

  // Writes the files and starts or restarts the service, without waiting for it.
  Status Make(const model::Component& wanted, const Work& work, bool running, const Context& context) {
    const bool first_time = stored_.current() == nullptr;
    const bool starts = wanted.service && (work.restarts || !running);
    if (first_time || starts || stored_.current()->Digest() != wanted.Digest()) {
      stored_.pending = wanted;
      stored_.restart_owed = starts;
      TRY(Save());
    }
    for (const std::string& path : work.removals) TRY(system_.files.Remove(path));
    for (const std::string& module : wanted.modules) TRY(system_.machine.LoadModule(module, context));
    for (const Edit& edit : work.edits) TRY(edit.make(context));
    if (!starts) return {};
    if (!first_time || DistributionHas(wanted.unit())) TRY(system_.services.Reload(context));
    TRY(system_.services.Restart(wanted.unit(), context));
    stored_.restart_owed = false;
    restarted_ = true;
    return Save();
  }

  // Waits for health, and then makes `wanted` the last good state.
  Status Settle(const model::Component& wanted, const Context& context) {
    const bool on_trial = restarted_ && stored_.good && stored_.good->Digest() != wanted.Digest();
    const bool thorough_probe = name_ == model::kEtcd || name_ == model::kApiServer;
    const Duration steady = on_trial && !thorough_probe ? kTrial : Duration::zero();
    if (wanted.service)
      TRY(AwaitHealthy(system_, values_, wanted, steady, context).Within(name_ + " is not healthy"));
    for (const model::Artifact& image : wanted.images) {
      if (stored_.good && Contains(stored_.good->images, image)) continue;
      TRY(system_.machine.LoadImage(model::In(model::kStoreFolder, image.sha256), context)
              .Within(image.image));
    }
    if (name_ == model::kEtcd) TRY(system_.files.Remove(std::string(model::kEtcdFirstStartFile)));
    if (!stored_.pending) return {};
    const std::optional<model::Component> before = std::exchange(stored_.good, wanted);
    stored_.pending.reset();
    TRY(Save());
    return before ? DropUnusedArtifacts(*before) : Status();
  }

  // Says how it went, as the end of a sentence.
  std::string Undo(const Context& context) {
    const model::Component good = *stored_.good;
    Status status = Make(good, FindWork(good), IsRunning(good, context).ValueOr(false), context);
    if (status.ok()) status = Settle(good, context);
    if (status.ok()) return "; its last good state was put back and is healthy";
    return "; putting back its last good state failed too: " + status.error().message;
  }

  Status DropUnusedArtifacts(const model::Component& before) {
    std::set<std::string> unused;
    for (const model::Artifact& artifact : before.Artifacts()) unused.insert(artifact.sha256);
    TRY_ASSIGN(const auto names, store_.ComponentNames());
    for (const std::string& name : names) {
      TRY_ASSIGN(const StoredComponent other, store_.LoadComponent(name));
      for (const auto* state : {&other.good, &other.pending}) {
        if (!*state) continue;
        for (const model::Artifact& artifact : (*state)->Artifacts()) unused.erase(artifact.sha256);
      }
    }
    for (const std::string& sha256 : unused)
      TRY(system_.files.Remove(model::In(model::kStoreFolder, sha256)));
    return {};
  }

  // systemd may already have read that unit, and would start it in place of ours.
  bool DistributionHas(const std::string& unit) const {
    return std::ranges::any_of(
        std::array{"/usr/lib/systemd/system", "/lib/systemd/system", "/usr/local/lib/systemd/system"},
        [&](const char* folder) { return system_.files.Stat(model::In(folder, unit)).ok(); });
  }

  std::string LastLogLines(const model::Component& component, const Context& context) const {
    if (!component.service) return "";
    const model::ReadLogs request = model::LastLogLinesOf(name_);
    return Excerpt(request, system_.services.Logs(request, context.WithTimeout(30s)).ValueOr({}));
  }

  Status Save() { return store_.SaveComponent(name_, stored_); }

  const System& system_;
  HostStore store_;
  std::string name_;
  StoredComponent stored_;
  model::Values values_;
  bool restarted_ = false;
};

}  // namespace

Result<std::unique_ptr<Guard>> LockComponent(Files& files, std::string_view name, const Context& context) {
  return files.Lock("component-" + std::string(name), context)
      .Within(fmt::format("{} is still being changed", name));
}

Status Converge(const System& system, const model::Converge& request, const Context& context) {
  const std::string& name = request.component.name;
  TRY_ASSIGN(const auto guard, LockComponent(system.files, name, context));
  HostStore store(system.files);
  TRY_ASSIGN(const model::Enrolment enrolment, store.Admit(request.stamp, context));
  if (name == model::kApiServer && request.stamp.phase != model::Phase::kFounded) {
    return Refused("no API server may start before the cluster is founded");
  }
  TRY_ASSIGN(StoredComponent stored, store.LoadComponent(name));
  TRY_ASSIGN(const model::Values values, store.Values());
  TRY_ASSIGN(const model::Facts facts, system.machine.ReadFacts());
  return Reconciler(system, name, std::move(stored), WithHostValues(values, facts, enrolment.address))
      .Run(request, context);
}

}  // namespace slipway::node
