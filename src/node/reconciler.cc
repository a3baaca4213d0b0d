#include "node/reconciler.h"

#include "base/text.h"
#include "node/access.h"
#include "node/disk.h"
#include "node/edits.h"
#include "node/etcd_data.h"
#include "node/given.h"
#include "node/health.h"
#include "node/host_store.h"
#include "node/inspect.h"
#include "node/leftovers.h"
#include "node/originals.h"
#include "node/uninstall.h"

namespace slipway::node {
namespace {

// Enough to stop a service, wait for it, and do both again to put it back.
constexpr Duration kLongestChange = 12min;

// A user's service has no probe, so only staying up for a moment tells that it works.
constexpr Duration kFirstTrial = 2s;
constexpr Duration kLongestUpset = 90s;

bool ChangesTheSystem(const model::Component& before, const model::Component& after) {
  return after.name == model::kBase &&
         (before.files != after.files || before.given != after.given || before.packages != after.packages);
}

bool RunsOnce(const model::Component& component) { return component.service && component.service->runs_once; }

class Reconciler {
 public:
  Reconciler(const System& system, std::string name, StoredComponent stored, model::Values values,
             const model::Values& sent)
      : system_(system),
        store_(system.files),
        name_(std::move(name)),
        stored_(std::move(stored)),
        values_(std::move(values)),
        sent_(sent) {}

  Status Run(const model::Converge& request, const Context& caller) {
    const model::Component& wanted = request.component;
    // A key that was taken away is never given back.
    const bool can_undo = stored_.good && stored_.good->Digest() != wanted.Digest() && !wanted.access;
    // With something to go back to, the change is seen through even if the operator goes away.
    const bool takes_over = stored_.current() == nullptr && model::IsUsersUnit(name_);
    const Context context = can_undo || takes_over ? caller.Detached().WithTimeout(kLongestChange) : caller;

    TRY_ASSIGN(const bool running, IsRunning(wanted, context));
    has_images_ = running && !stored_.pending;
    TRY(CheckGiven(system_.files, wanted, sent_));
    TRY_ASSIGN(const Work work, FindWork(wanted, running));
    // No report shows a unit that is not yet ours, so installing it is all that a plan can list.
    if (takes_over) {
      TRY_ASSIGN(const std::string run, system_.services.Invocation(wanted.unit(), context));
      stored_.was_running = !run.empty();
    } else if (work.restarts && running && !request.may_restart) {
      return Refused("{} now needs a restart that the plan did not list; plan again", name_);
    }
    // Before its unit is written, which would mount it at the next boot even if it was refused.
    if (wanted.disk && (work.restarts || !running)) TRY(PrepareDisk(system_, name_, *wanted.disk, context));
    if (!request.etcd_first_start.empty()) {
      TRY(system_.files.Write(std::string(model::kEtcdFirstStartFile), request.etcd_first_start, 0600));
    }
    const bool watched =
        can_undo && ChangesTheSystem(*stored_.good, wanted) && CheckHealth(system_, {}, context).ok();
    Status status = Make(wanted, work, running, context);
    if (status.ok() && watched) status = WatchHost(context);
    if (status.ok() && request.wait) status = Settle(wanted, context);
    if (status.ok() || status.Is(ErrorKind::kCancelled)) return status;

    const Context afterwards = context.Detached().WithTimeout(kLongestChange);
    const std::string log = LastLogLines(wanted, afterwards);
    const std::string outcome = can_undo ? Undo(afterwards) : takes_over ? GiveBack(afterwards) : "";
    return Refused("{}{}{}", status.error().message, outcome, log);
  }

 private:
  struct Work {
    Leftovers leftovers;
    bool restarts = false;
    bool reloads = false;
  };

  Result<bool> IsRunning(const model::Component& component, const Context& context) const {
    if (!component.service) return false;
    if (RunsOnce(component)) return stored_.good && !stored_.pending;
    TRY_ASSIGN(const std::string run, system_.services.Invocation(component.unit(), context));
    return !run.empty();
  }

  std::vector<Edit> FileEdits(const model::Component& wanted) const {
    return FindFileEdits(system_, WithGiven(system_.files, values_, wanted, sent_), wanted);
  }

  Result<Work> FindWork(const model::Component& wanted, bool running) const {
    Work work{.restarts = stored_.restart_owed, .reloads = stored_.reload_owed};
    for (const Edit& edit : FileEdits(wanted)) {
      work.restarts |= edit.drift.restarts;
      work.reloads |= edit.reloads;
    }
    TRY_ASSIGN(work.leftovers, FindLeftovers(system_.files, stored_.States(), wanted));
    for (const auto& [path, owned] : work.leftovers.paths) {
      work.restarts |= owned.restarts;
      work.reloads |= IsSystemds(path);
    }
    work.restarts |= running && RunsOldProgram(system_.services, wanted);
    work.restarts &= wanted.service.has_value();
    return work;
  }

  // Writes the files and starts or restarts the service, without waiting for it.
  Status Make(const model::Component& wanted, const Work& work, bool running, const Context& context) {
    const bool first_time = stored_.current() == nullptr;
    const bool has_run = RunsOnce(wanted) && !first_time && !stored_.restart_owed;
    const bool starts = wanted.service && (work.restarts || !(running || has_run));
    const bool reloads = starts ? !first_time || SystemdMayKnow(wanted) : work.reloads;
    // A user's unit that nothing wants any longer.
    if (!wanted.service && stored_.good && stored_.good->service)
      TRY(system_.services.Stop({wanted.unit()}, context));
    const bool differs = first_time || stored_.current()->Digest() != wanted.Digest();
    if (differs || starts || reloads) {
      if (differs && stored_.pending) stored_.abandoned.push_back(*stored_.pending);
      stored_.pending = wanted;
      stored_.restart_owed = starts;
      stored_.reload_owed = reloads;
      TRY(Save());
    }
    TRY(Write(wanted, work.leftovers, context));
    if (reloads) TRY(system_.services.Reload(context));
    if (!starts && !reloads && stored_.abandoned.empty()) return {};
    if (starts) {
      TRY(RunsOnce(wanted) ? system_.services.RunOnce(wanted.unit(), context)
                           : system_.services.Restart(wanted.unit(), context));
      restarted_ = true;
    }
    stored_.restart_owed = stored_.reload_owed = false;
    stored_.abandoned.clear();
    return Save();
  }

  // The note now names all that `wanted` has, so no other component's change will take any of it away.
  // Until then one may have, which is why the edits are found again.
  Status Write(const model::Component& wanted, const Leftovers& leftovers, const Context& context) {
    TRY(KeepGiven(system_.files, wanted, sent_, context));
    TRY(RememberOriginals(system_, wanted, context));
    TRY(ClearLeftovers(system_, name_, leftovers, context));
    for (const Edit& edit : FileEdits(wanted)) TRY(edit.make(context));
    TRY(GrantAccess(system_.files, stored_.States(), wanted));
    TRY(InstallPackages(system_, wanted.packages, context));
    for (const std::string& module : wanted.modules) TRY(system_.machine.LoadModule(module, context));
    // A module brings its own sysctls.
    if (!wanted.modules.empty()) TRY(RememberOriginals(system_, wanted, context));
    for (const Edit& edit : FindSettingEdits(system_, wanted)) TRY(edit.make(context));
    return {};
  }

  // How long the service must stay healthy.
  Duration TrialOf(const model::Component& wanted) const {
    const bool thorough_probe = name_ == model::kEtcd || name_ == model::kApiServer;
    const bool has_process = !wanted.disk && wanted.unit().ends_with(".service");
    if (!restarted_ || thorough_probe || !has_process) return Duration::zero();
    if (stored_.good && stored_.good->Digest() != wanted.Digest()) return kTrial;
    return model::IsUsersUnit(name_) ? kFirstTrial : Duration::zero();
  }

  // Waits for health, and then makes `wanted` the last good state.
  Status Settle(const model::Component& wanted, const Context& context) {
    if (wanted.service && !RunsOnce(wanted))
      TRY(AwaitHealthy(system_, values_, wanted, TrialOf(wanted), context).Within(name_ + " is not healthy"));
    for (const model::Artifact& image : wanted.images) {
      if (has_images_ && stored_.good && Contains(stored_.good->images, image)) continue;
      TRY(system_.machine.LoadImage(model::In(model::kStoreFolder, image.sha256), context)
              .Within(image.image));
    }
    if (name_ == model::kEtcd) TRY(system_.files.Remove(std::string(model::kEtcdFirstStartFile)));
    if (!stored_.pending) return {};
    const std::optional<model::Component> before = std::exchange(stored_.good, wanted);
    stored_.pending.reset();
    TRY(Save());
    TRY(DropUnusedGiven(system_.files, context));
    return before ? DropUnusedArtifacts(system_.files, before->Artifacts()) : Status();
  }

  // A kernel setting, a file or a package has no probe of its own, so the host's services stand in.
  Status WatchHost(const Context& context) const {
    TRY(context.Sleep(kFirstTrial));
    return WaitUntil(context.WithTimeout(kLongestUpset), 1s,
                     [&] { return CheckHealth(system_, {}, context); })
        .Within("the host was healthy before this change, and is not now");
  }

  // A user's unit that has never worked is not left to start at the next boot, in place of one that did.
  std::string GiveBack(const Context& context) const {
    const Status status = RemoveComponent(system_, name_, context);
    return status.ok() ? "; it was removed again"
                       : "; removing it again failed too: " + status.error().message;
  }

  // Says how it went, as the end of a sentence.
  std::string Undo(const Context& context) {
    const model::Component good = *stored_.good;
    const bool running = IsRunning(good, context).ValueOr(false);
    const Result<Work> work = FindWork(good, running);
    Status status = work.ok() ? Make(good, *work, running, context) : work.error();
    if (status.ok()) status = Settle(good, context);
    if (status.ok()) return "; its last good state was put back and is healthy";
    return "; putting back its last good state failed too: " + status.error().message;
  }

  // Whether systemd may already have read a unit of that name, and would start it in place of ours, or may
  // miss the drop-ins.
  bool SystemdMayKnow(const model::Component& wanted) const {
    const std::string drop_ins = model::In(model::kUnitFolder, wanted.unit() + ".d");
    return model::IsUsersUnit(name_) || !FindUnitFile(system_.files, wanted.unit()).empty() ||
           system_.files.Stat(drop_ins).ok() ||
           std::ranges::any_of(wanted.files, [&](const model::File& file) {
             return IsSystemds(file.path) && file.path != model::In(model::kUnitFolder, wanted.unit());
           });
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
  const model::Values& sent_;  // Given values, by digest.
  bool restarted_ = false;
  // Those of its last good state. While it was down, its data may have been removed.
  bool has_images_ = false;
};

Result<model::Values> ValuesHere(const System& system, const model::Enrolment& enrolment) {
  TRY_ASSIGN(const model::Values values, HostStore(system.files).Values());
  TRY_ASSIGN(const model::Facts facts, system.machine.ReadFacts());
  return WithHostValues(values, facts, enrolment.address);
}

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
  if (name == model::kEtcd && stored.current() == nullptr)
    TRY(CheckFounding(system.files, EtcdFolderOf(enrolment), request.etcd_first_start));
  TRY_ASSIGN(model::Values values, ValuesHere(system, enrolment));
  return Reconciler(system, name, std::move(stored), std::move(values), request.given).Run(request, context);
}

Status Refresh(const System& system, const std::string& name, const std::function<Status()>& check,
               const Context& context) {
  TRY_ASSIGN(const auto guard, LockComponent(system.files, name, context.WithTimeout(kLongestChange)));
  HostStore store(system.files);
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  TRY_ASSIGN(StoredComponent stored, store.LoadComponent(name));
  if (!enrolment || !stored.good) return {};
  const model::Converge request{.component = *stored.good, .may_restart = true};
  model::Component keyed = request.component;
  keyed.binaries = {};
  std::erase_if(keyed.files, [](const model::File& file) { return file.ClusterValues().empty(); });
  if (keyed.files.empty()) return {};
  TRY_ASSIGN(model::Values values, ValuesHere(system, *enrolment));
  const bool stale = !FindFileEdits(system, WithGiven(system.files, values, keyed, {}), keyed).empty();
  if (!stale && !stored.pending) return {};
  if (stored.pending && stored.pending->Digest() != stored.good->Digest())
    return stale ? Unavailable("an apply has left {} half changed", name) : Status();
  // It may have been stopped because its host is leaving.
  TRY_ASSIGN(const std::string run, system.services.Invocation(keyed.unit(), context));
  if (keyed.service && run.empty() && !stored.pending) return Unavailable("{} is not running", name);
  TRY(check());
  return Reconciler(system, name, std::move(stored), std::move(values), request.given).Run(request, context);
}

}  // namespace slipway::node
