#include "node/adoption/takeover.h"

#include <ranges>

#include "base/text.h"
#include "node/adoption/programs.h"
#include "node/adoption/takeover_note.h"
#include "node/health.h"
#include "node/host_store.h"
#include "node/inspect.h"
#include "node/leftovers.h"
#include "node/originals.h"
#include "node/reconciler.h"

namespace slipway::node {
namespace {

// In the state folder, for people: a copy of each file that was set aside, under its own path.
constexpr std::string_view kCopyFolder = "kubeadm";
constexpr Duration kLongestChange = 18min;
constexpr Duration kLongestPodStop = 2min;
// For the requests that an API server has when it closes its port, which still need their etcd.
constexpr Duration kLastRequests = 5s;
constexpr std::string_view kEmptyDropIn = "# Slipway runs this unit, and keeps this drop-in empty.\n";

// One in /etc hides a package's of the same name, whenever the package brings that back.
Result<std::vector<std::string>> DropInsOf(Files& files, const std::string& unit) {
  std::set<std::string> paths;
  for (const char* prefix : {"/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"}) {
    TRY_ASSIGN(const auto names, ListOrNothing(files, fmt::format("{}/systemd/system/{}.d", prefix, unit)));
    for (const std::string& name : names) {
      if (name.ends_with(".conf")) paths.insert(fmt::format("{}/{}.d/{}", model::kUnitFolder, unit, name));
    }
  }
  return std::vector(paths.begin(), paths.end());
}

Result<TakeoverNote> TakeNote(const System& system, const std::vector<model::Component>& components,
                              const Context& context) {
  Files& files = system.files;
  TRY_ASSIGN(const model::InheritedHost host, FindPrograms(files));
  TakeoverNote note;
  for (const model::Component& component : components) {
    Predecessor& part = note.parts.emplace_back(Predecessor{.component = component.name});
    if (const model::InheritedProgram* program = host.Find(component.name)) {
      part.manifest = program->manifest;
      part.was_unit = program->manifest.empty();
    } else if (component.name != model::kApiProxy) {
      return Refused("its {} is not running, and nothing was changed", component.name);
    }
    if (part.was_unit && system.services.Invocation(component.unit(), context).ValueOr("").empty())
      return Refused("its {} is not the unit {}, and nothing was changed", component.name, component.unit());
    if (component.name == model::kApiServer) note.api_port = component.service->ports.at(0);
    TRY_ASSIGN(part.drop_ins, DropInsOf(files, component.unit()));
    std::vector<std::string> paths = EnablingLinks(component);
    paths.insert(paths.end(), part.drop_ins.begin(), part.drop_ins.end());
    paths.push_back(model::In(model::kUnitFolder, component.unit()));
    if (!part.manifest.empty()) paths.push_back(part.manifest);
    for (const std::string& path : paths) {
      TRY_ASSIGN(const OriginalFile original, ReadOriginal(files, path));
      part.files[path] = original;
      if (original.content)
        TRY(HostStore(files).Write(std::string(kCopyFolder) + path,
                                   DecodeBase64(*original.content).value_or("")));
    }
  }
  TRY(HostStore(files).Save(kTakeoverNoteFile, note));
  return note;
}

class Takeover {
 public:
  Takeover(const System& system, TakeoverNote note, const std::optional<model::Detour>& detour)
      : system_(system), store_(system.files), note_(std::move(note)), detour_(detour) {}

  Status Forward(const model::TakeOver& request, const Context& context) {
    TRY(SetDetour(true, context));
    // Each pod goes before what it uses, and all go while kubeadm's kubelet is there to end them.
    for (const model::Component& component : std::views::reverse(request.components))
      TRY(EndPod(component, context));
    std::vector<std::string> done;
    for (const model::Component& component : request.components) {
      for (const std::string& path : PartFor(component.name).drop_ins) {
        if (!IsInstalled(component.name)) TRY(system_.files.Write(path, kEmptyDropIn, 0644));
      }
      // Once the last has settled, the host counts as taken over.
      if (&component == &request.components.back()) {
        TRY(Install(component, request.given, false, context));
        TRY_ASSIGN(const model::Values values, store_.Values());
        if (const Status healthy = AwaitHealthy(system_, values, component, kTrial, context); !healthy.ok())
          return WithLog(component.name, healthy.error(), context);
        if (!done.empty())
          TRY(WaitUntil(context.WithTimeout(1min), 1s,
                        [&] { return CheckHealth(system_, {done}, context); }));
      }
      TRY(Install(component, request.given, true, context));
      if (component.name == model::kApiServer) TRY(SetDetour(false, context));
      done.push_back(component.name);
    }
    return {};
  }

  Status Back(const Context& context) {
    // If no detour can be made, that may be the very failure which is being undone.
    const bool detoured = SetDetour(true, context).ok();
    // One part that cannot go back must not keep the others down.
    std::vector<std::string> problems;
    const auto attempt = [&](const Status& status) {
      if (!status.ok()) problems.push_back(status.error().message);
      return status.ok();
    };
    std::vector<const Predecessor*> withdrawn;
    for (const Predecessor& part : std::views::reverse(note_.parts)) {
      if (attempt(Withdraw(part, context))) withdrawn.push_back(&part);
    }
    for (const Predecessor* part : withdrawn) {
      if (!part->manifest.empty() && !system_.files.Stat(part->manifest).ok())
        attempt(PutBack(system_.files, part->manifest, part->files.at(part->manifest)));
    }
    if (problems.empty() && attempt(system_.files.Remove(HostStore::PathOf(kTakeoverNoteFile))))
      attempt(system_.files.Remove(HostStore::PathOf(kCopyFolder)));
    if (note_.api_port != 0) attempt(AwaitKubeadmsServer(context));
    if (detoured) attempt(SetDetour(false, context));
    return problems.empty() ? Status() : Refused("{}", Join(problems, "; "));
  }

 private:
  const Predecessor& PartFor(const std::string& component) const {
    return *std::ranges::find(note_.parts, component, &Predecessor::component);
  }
  bool IsInstalled(const std::string& component) {
    return store_.LoadComponent(component).ValueOr({}).current() != nullptr;
  }

  Status SetDetour(bool on, const Context& context) const {
    if (!detour_) return {};
    return system_.machine.SetDetour(*detour_, on, context).Within("leading clients round the API server");
  }

  Error WithLog(const std::string& component, const Error& error, const Context& context) const {
    const model::ReadLogs request = model::LastLogLinesOf(component);
    return Refused("{} is not healthy: {}{}", component, error.message,
                   Excerpt(request, system_.services.Logs(request, context).ValueOr({})));
  }

  Status EndPod(const model::Component& successor, const Context& context) {
    const Predecessor& part = PartFor(successor.name);
    if (part.manifest.empty() || IsInstalled(successor.name)) return {};
    TRY(system_.files.Remove(part.manifest));
    TRY(WaitUntil(context.WithTimeout(kLongestPodStop), 250ms, [&]() -> Status {
      TRY_ASSIGN(const model::Facts facts, system_.machine.ReadFacts());
      const auto open = std::ranges::find_first_of(successor.service->ports, facts.listening_ports);
      if (open == successor.service->ports.end()) return {};
      return Unavailable("the kubelet has not ended {}, or something else has port {}", successor.name,
                         *open);
    }));
    return successor.name == model::kApiServer ? context.Sleep(kLastRequests) : Status();
  }

  // A later apply may have been here meanwhile, and must not make this one stop halfway.
  Status Install(const model::Component& component, const model::Values& given, bool wait,
                 const Context& context) {
    TRY_ASSIGN(const auto enrolment, store_.Load<model::Enrolment>(HostStore::kEnrolment));
    return Converge(system_,
                    {.stamp = enrolment.value_or(model::Enrolment()).stamp,
                     .component = component,
                     .may_restart = true,
                     .wait = wait,
                     .given = given},
                    context);
  }

  // Its programs stay, since a container that was started meanwhile goes on using them.
  Status Withdraw(const Predecessor& part, const Context& context) {
    const std::string unit = model::UnitOf(part.component);
    TRY_ASSIGN(const auto guard, LockComponent(system_.files, part.component, context));
    TRY_ASSIGN(const StoredComponent stored, store_.LoadComponent(part.component));
    if (stored.current() != nullptr) {
      // So that the host no longer counts as taken over, wherever this is cut short.
      TRY(store_.SaveComponent(part.component, {.pending = *stored.current(), .restart_owed = true}));
      TRY(system_.services.Stop({unit}, context));
      const model::Component kept{.name = part.component, .binaries = stored.current()->binaries};
      TRY_ASSIGN(Leftovers leftovers, FindLeftovers(system_.files, stored.States(), kept));
      TRY(ClearLeftovers(system_, part.component, std::move(leftovers), context));
    }
    for (const auto& [path, original] : part.files) {
      if (path != part.manifest) TRY(PutBack(system_.files, path, original));
    }
    if (stored.current() != nullptr || !part.drop_ins.empty()) TRY(system_.services.Reload(context));
    TRY_ASSIGN(const std::string run, system_.services.Invocation(unit, context));
    if (part.was_unit && run.empty()) TRY(system_.services.Restart(unit, context));
    return store_.RemoveComponent(part.component);
  }

  Status AwaitKubeadmsServer(const Context& context) {
    TRY_ASSIGN(const model::Values values, store_.Values());
    TRY_ASSIGN(const auto enrolment, store_.Load<model::Enrolment>(HostStore::kEnrolment));
    model::Endpoint server = model::LocalApiServer(note_.api_port);
    server.address.host = enrolment.value_or(model::Enrolment()).address.ToString();
    return WaitUntil(context.WithTimeout(std::chrono::seconds(model::kHealthTimeoutSeconds)), 1s,
                     [&] { return Probe(system_, values, {.path = "/readyz", .endpoint = server}, context); })
        .Within("kubeadm's API server is not ready");
  }

  const System& system_;
  HostStore store_;
  TakeoverNote note_;
  const std::optional<model::Detour>& detour_;
};

// With the lock that the caller must keep.
Result<std::pair<std::unique_ptr<Guard>, std::optional<TakeoverNote>>> Begin(Files& files,
                                                                             const model::Stamp& stamp,
                                                                             const Context& context) {
  TRY_ASSIGN(auto guard, files.Lock("takeover", context).Within("an earlier takeover is still at work"));
  HostStore store(files);
  TRY(store.Admit(stamp, context));
  TRY_ASSIGN(auto note, store.Load<TakeoverNote>(kTakeoverNoteFile));
  if (note || !TakeoverHasBegun(files)) return std::pair(std::move(guard), std::move(note));
  return Refused("{} is damaged. Put the files in {} back by hand, and remove it",
                 HostStore::PathOf(kTakeoverNoteFile), HostStore::PathOf(kCopyFolder));
}

}  // namespace

bool TakeoverHasBegun(Files& files) { return files.Stat(HostStore::PathOf(kTakeoverNoteFile)).ok(); }

Status TakeOver(const System& system, const model::TakeOver& request, const Context& context) {
  TRY_ASSIGN(auto begun, Begin(system.files, request.stamp, context));
  std::optional<TakeoverNote>& note = begun.second;
  if (!note) {
    TRY_ASSIGN(note, TakeNote(system, request.components, context));
  }
  if (!std::ranges::equal(note->parts, request.components, {}, &Predecessor::component,
                          &model::Component::name))
    return Refused("its takeover was begun with other components");
  Takeover takeover(system, std::move(*note), request.detour);
  Status taken = takeover.Forward(request, context.Detached().WithTimeout(kLongestChange));
  if (taken.ok() || taken.Is(ErrorKind::kCancelled)) return taken;
  const Status undone = takeover.Back(context.Detached().WithTimeout(kLongestChange));
  if (undone.ok()) return Refused("it is back on its kubeadm files, since {}", taken.error().message);
  return Refused("going back to its kubeadm files failed: {}. That was tried since {}",
                 undone.error().message, taken.error().message);
}

Status GiveBack(const System& system, const model::GiveBack& request, const Context& context) {
  TRY_ASSIGN(auto begun, Begin(system.files, request.stamp, context));
  if (!begun.second) return {};
  return Takeover(system, std::move(*begun.second), request.detour)
      .Back(context.Detached().WithTimeout(kLongestChange));
}

Status ConvergeUnderDetour(const System& system, const model::ConvergeUnderDetour& request,
                           const Context& context) {
  TRY(HostStore(system.files).Admit(request.converge.stamp, context));
  // The detour must end even if the session does.
  const auto set_detour = [&](bool on) {
    return system.machine.SetDetour(request.detour, on, context.Detached().WithTimeout(1min));
  };
  TRY_ASSIGN(const auto guard, system.files.Lock("takeover", context));
  Status status = set_detour(true);
  if (status.ok()) status = Converge(system, request.converge, context);
  Status ended = set_detour(false);
  return status.ok() ? ended : status;
}

}  // namespace slipway::node
