#include "sim/operator.h"

#include <filesystem>
#include <random>

#include "apply/admission.h"
#include "base/files.h"
#include "base/text.h"
#include "clients/own_agent.h"
#include "crypto/digest.h"
#include "node/agent.h"
#include "node/observer.h"
#include "node/pki/renewal.h"
#include "node/pki/spread.h"
#include "node/upkeep/upkeep.h"
#include "observe/observe.h"
#include "plan/chores.h"
#include "plan/plan.h"
#include "plan/rotation.h"
#include "sim/cloud.h"
#include "sim/host_system.h"
#include "sim/invariants.h"
#include "support/testing.h"

namespace slipway::sim {
namespace {

using Kind = Fault::Kind;

// A line of text stands for each program and image.
class TinyArtifacts final : public clients::ArtifactSource {
 public:
  explicit TinyArtifacts(bool present) : present_(present) {}

  Result<std::vector<model::Artifact>> Index(const Context& context) override {
    std::vector<model::Artifact> index;
    for (const std::string image : {"coredns", "pause"}) {
      for (const char* arch : {"amd64", "arm64"}) {
        const model::Artifact archive{
            image, "1.0.0", arch, std::string(model::kImageArchive), "", 0, "images.test/" + image};
        TRY_ASSIGN(index.emplace_back(), Describe(archive, context));
      }
    }
    return index;
  }
  Result<Version> NewestKubernetes(const Context& /*context*/) override { return Version{1, 34, 3}; }
  Result<model::Artifact> Describe(const model::Artifact& wanted, const Context& /*context*/) override {
    if (!present_ && wanted.component != clients::kAgent) return Unavailable("there is no artifact source");
    model::Artifact described = wanted;
    described.sha256 = crypto::Sha256(ContentOf(wanted));
    described.size = static_cast<std::int64_t>(ContentOf(wanted).size());
    return described;
  }
  Result<std::string> Fetch(const model::Artifact& artifact, const Context& context) override {
    static const testing::TempDir folder;
    TRY(Describe(artifact, context));
    const std::string path = folder / artifact.sha256;
    // The campaign's processes share the folder.
    if (!std::filesystem::exists(path)) TRY(WriteFileAtomically(path, ContentOf(artifact), 0644));
    return path;
  }

 private:
  static std::string ContentOf(const model::Artifact& artifact) {
    return Join({artifact.component, artifact.version, artifact.arch, artifact.name}, " ");
  }
  bool present_;
};

class GivenHosts : public machines::Provider {
 public:
  explicit GivenHosts(World& world) : world_(world) {}
  clients::SshTarget SshTo(const std::string& address) const override { return {{}, address}; }
  Result<std::string> LoginKey(const std::string& address, const Context& /*context*/) const override {
    return world_.HostAt(address)->login_key;
  }

 private:
  World& world_;
};

class MadeMachines final : public GivenHosts {
 public:
  explicit MadeMachines(World& world) : GivenHosts(world), world_(world) {}

  Result<std::optional<std::map<std::string, model::Machine>>> List(const Context& /*context*/) override {
    std::map<std::string, model::Machine> machines;
    for (const auto& [name, host] : world_.hosts) machines[name] = {name, {host.address}, host.on};
    return machines;
  }
  Status Start(const model::Host& host, const Context& /*context*/) override {
    world_.PowerOn(world_.hosts.contains(host.name) ? world_[host.name]
                                                    : world_.AddHost(host.name, host.addresses.at(0)));
    return {};
  }
  Status Delete(const std::string& name, const Context& /*context*/) override {
    if (world_.hosts.contains(name)) world_.Delete(world_[name]);
    return {};
  }
  // Sessions still refer to the hosts, so they go once the command has ended.
  Status DeleteAll(const Context& /*context*/) override {
    deleted = true;
    return {};
  }
  Result<std::optional<HostPort>> PublishedApi(const Context& /*context*/) override {
    return world_.api_published ? std::optional(HostPort{"127.0.0.1", 16443}) : std::nullopt;
  }
  Status PublishApi(const std::vector<HostPort>& /*servers*/, const Context& /*context*/) override {
    world_.api_published = true;
    return {};
  }

  bool deleted = false;

 private:
  World& world_;
};

// A clock that tells when its user waits.
class WatchedClock final : public SimulatedClock {
 public:
  explicit WatchedClock(World& world, const Host* host = nullptr)
      : SimulatedClock(world, host), cloud_(world.cloud) {}
  void Sleep(Duration duration) override {
    if (on_wait) on_wait();
    SimulatedClock::Sleep(duration);
    // What the cloud was told to do happens whether or not anyone asks after it.
    if (cloud_ != nullptr) cloud_->api().Tick();
  }
  std::function<void()> on_wait;

 private:
  Cloud* cloud_;
};

// Whether it is sure to read back from JSON as it was written.
bool IsPlain(const doc::Value& value, size_t depth = 0) {
  const auto is_ascii = [](const std::string& text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; });
  };
  return depth < doc::kMaxJsonDepth && !value.is_real() && is_ascii(value.text()) &&
         std::ranges::all_of(
             value.list(), [&](const doc::Value& item) { return IsPlain(item, depth + 1); }) &&
         std::ranges::all_of(
             value.map(),
             [&](const auto& member) { return is_ascii(member.first) && IsPlain(member.second, depth + 1); });
}

// Writing and parsing every message would take a sixth of the time.
Result<doc::Value> AsReceived(doc::Value sent) {
  if (IsPlain(sent)) return sent;
  return doc::ParseJson(doc::ToJson(sent));
}

// An agent, which gets and gives what JSON text carries over SSH.
class AgentSession final : public clients::Session {
 public:
  AgentSession(World& world, Host& host)
      : host_(host), system_(OpenHostSystem(world, host)), clock_(world, &host), agent_(system_->system()) {}
  ~AgentSession() override {
    if (!ends_unnoticed) agent_.Disconnect(Context(clock_));
  }

  Result<doc::Value> Call(std::string_view method, const doc::Value& arguments, std::string_view body,
                          const Context& context) override {
    if (Broken()) return Unavailable("the connection is closed");
    const Context request = Context(clock_).WithTimeout(context.Remaining());
    if (ends_at_next_wait) clock_.on_wait = [request] { request.Cancel(); };
    const doc::Value sent = *AsReceived(arguments);
    auto reply = observer ? node::HandleForObserver(agent_, system_->system().files, method, sent, request)
                          : agent_.Handle(method, sent, body, request);
    if (Broken()) return OutcomeUnknown("the connection was lost");
    TRY(reply);
    return AsReceived(std::move(*reply));
  }
  bool Broken() const override { return !system_->alive() || !host_.reachable; }

  bool ends_at_next_wait = false;
  bool ends_unnoticed = false;
  bool observer = false;

 private:
  const Host& host_;
  std::unique_ptr<HostSystem> system_;
  WatchedClock clock_;
  node::Agent agent_;
};

Result<std::unique_ptr<AgentSession>> OpenSession(World& world, Host* host, bool observer) {
  if (host == nullptr || !host->on || !host->reachable) return Unavailable("ssh: No route to host");
  auto session = std::make_unique<AgentSession>(world, *host);
  session->observer = observer;
  return session;
}

std::vector<model::Step> InAnotherOrder(std::vector<model::Step> waiting, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<model::Step> ordered;
  std::vector<std::string> done;
  while (!waiting.empty()) {
    const auto step = waiting.begin() + static_cast<std::ptrdiff_t>(random() % waiting.size());
    if (!std::ranges::all_of(step->after, [&](const std::string& id) { return Contains(done, id); }))
      continue;
    done.push_back(step->id);
    ordered.push_back(std::move(*step));
    waiting.erase(step);
  }
  return ordered;
}

void AllowNewEtcdCa(World& world) {
  std::erase_if(world.history.founded_values, [](const auto& value) {
    return value.first.starts_with(model::CaValue(model::Ca::kEtcd, ""));
  });
}

// One run of the executable.
class Command final : rollout::Progress {
 public:
  Command(const Operator& person, const spec::Spec& spec)
      : person_(person),
        world_(person.world),
        spec_(spec),
        clock_(world_),
        context_(clock_),
        artifacts_(person.has_artifacts),
        given_(world_),
        made_(world_),
        cloud_(spec.Get(spec::kMachinesProvider) == "hetzner" ? OpenCloud() : nullptr),
        fleet_(std::make_unique<clients::Fleet>(std::bind_front(&Command::Connect, this), 1)),
        outside_{cloud_                                         ? *cloud_
                 : spec.Get(spec::kMachinesProvider) == "local" ? made_
                                                                : given_,
                 *fleet_, artifacts_} {
    clock_.on_wait = person.while_waiting;
  }

  Result<apply::Prepared> Prepare(bool destroy = false) {
    return Shown((destroy ? apply::PrepareDestroy : apply::Prepare)(spec_, outside_, context_));
  }

  Result<apply::Prepared> PrepareRotation(const std::string& what, bool drop_old) {
    std::vector<std::string> words = Words(what);
    words.resize(2);
    return Shown(apply::PrepareRotation(spec_, *plan::RotationNamed(words[0], words[1]), drop_old, outside_,
                                        context_));
  }

  // `prepare` is one of apply's, and `subject` what it takes after the file.
  Report Do(const auto& prepare, const auto& subject) {
    if (const auto prepared = Shown(prepare(spec_, subject, outside_, context_)); prepared.ok())
      Execute(*prepared);
    return Finish();
  }

  Result<apply::Prepared> Shown(Result<apply::Prepared> prepared) {
    if (prepared.ok()) {
      Show(prepared->plan);
    } else {
      Fail({}, prepared.error().message);
    }
    return prepared;
  }

  Status FindHosts() {
    TRY(observe::FindHosts(spec_, outside_, context_));
    return {};
  }

  void Show(const model::Plan& plan) {
    report_.plan = plan;
    report_.shown += doc::ToJson(plan.ToValue());
    std::ranges::copy(plan.warnings, std::back_inserter(world_.history.warnings));
    if (person_.on_plan) person_.on_plan(plan);
    for (const model::Step& step : plan.steps) {
      if (step.action == model::Action::kRefuse) Fail(step.host, step.reason);
    }
    for (const auto& [host, why] : plan.unreachable) Fail(host, "could not be reached: " + why);
  }

  // Whether every step was done.
  bool Execute(apply::Prepared prepared) {
    if (prepared.plan.forbidden()) return false;
    if (person_.stage) prepared.plan = plan::OnlyStaging(prepared.plan);
    if (person_.order_seed != 0)
      prepared.plan.steps = InAnotherOrder(prepared.plan.steps, person_.order_seed);
    const rollout::Outcome outcome = apply::Execute(prepared, outside_, person_.who, *this, context_);
    for (const auto& [step, error] : outcome.failures)
      Fail(step.host, step.Title() + " failed: " + error.message);
    if (outcome.not_run > 0) Fail({}, Counted(outcome.not_run, "step") + " did not run");
    CheckStopsWereListed(world_, prepared.plan, stops_);
    for (const History::Stop& stop : std::exchange(stops_, {}))
      report_.stopped.push_back(stop.host + "/" + stop.component);
    return outcome.ok();
  }

  Report Finish() {
    fleet_.reset();
    // A shutdown that it has asked for may still be on its way, and a silent host may come back at any time.
    std::erase_if(world_.history.warnings, [&](const std::string& warning) {
      return !Contains(earlier_warnings_, warning) && !warning.ends_with("it is not drained") &&
             !warning.ends_with("its older API server");
    });
    if (made_.deleted) world_ = {.now = world_.now, .history = world_.history};
    report_.shown += report_.errors;
    CheckNoSecretIn(world_, report_.shown);
    return std::move(report_);
  }

 private:
  // Notes each request, and lets the fault strike.
  class WatchedSession final : public clients::Session {
   public:
    WatchedSession(Command& command, std::string host, std::unique_ptr<AgentSession> session)
        : command_(command), host_(std::move(host)), session_(std::move(session)) {}
    ~WatchedSession() override {
      if (session_) session_->ends_unnoticed = command_.killed_ == Kind::kVanishAfter;
    }
    Result<doc::Value> Call(std::string_view method, const doc::Value& arguments, std::string_view body,
                            const Context& context) override {
      const std::optional<Kind> fault = command_.NextFault(host_);
      if (fault == Kind::kKillBefore) command_.Kill(*fault);
      if (Broken()) return Unavailable("the connection is closed");
      session_->ends_at_next_wait = fault == Kind::kKillDuring;
      auto reply = command_.Watch({host_, std::string(method)},
                                  [&] { return session_->Call(method, arguments, body, context); });
      if (!fault) return reply;
      if (fault == Kind::kLoseReply) {
        session_.reset();
      } else {
        command_.Kill(*fault);
      }
      return OutcomeUnknown("the connection was lost");
    }
    bool Broken() const override { return command_.killed_ || !session_ || session_->Broken(); }

   private:
    Command& command_;
    std::string host_;
    std::unique_ptr<AgentSession> session_;
  };

  Result<std::unique_ptr<clients::Session>> Connect(const std::string& address, const Context& /*context*/) {
    if (killed_) return Error{ErrorKind::kCancelled, "killed"};
    if (cloud_) TRY(world_.cloud->LogIn(cloud_->SshTo(address)));
    Host* host = world_.HostAt(address);
    TRY_ASSIGN(auto session, OpenSession(world_, host, person_.observer));
    return std::make_unique<WatchedSession>(*this, host->name, std::move(session));
  }

  std::optional<Kind> NextFault(const std::string& host) const {
    if (person_.before_request) return killed_ ? std::nullopt : person_.before_request(host);
    const std::optional<Fault>& fault = person_.fault;
    if (!fault || (fault->within && !fault_origin_)) return std::nullopt;
    return fault_origin_.value_or(0) + fault->request == report_.requests.size() ? std::optional(fault->kind)
                                                                                 : std::nullopt;
  }

  // Notes a request that is not to an agent, and lets the fault strike. `lost` is what a lost reply looks
  // like.
  template <class Reply>
  Result<Reply> AskCloud(std::string what, ErrorKind lost, const std::function<Result<Reply>()>& call) {
    const std::optional<Kind> fault = NextFault("hetzner");
    if (fault == Kind::kKillBefore) Kill(*fault);
    TRY(context_.Check());
    Result<Reply> reply = call();
    report_.requests.push_back({"hetzner", std::move(what), step_});
    if (!fault) return reply;
    if (fault != Kind::kLoseReply) Kill(*fault);
    return Error{killed_ ? ErrorKind::kCancelled : lost, "the connection was lost"};
  }

  std::unique_ptr<machines::Provider> OpenCloud() {
    const auto transport = [this](const net::HttpRequest& request, const Context& /*context*/) {
      return AskCloud<net::HttpResponse>(request.method + " " + request.target, ErrorKind::kOutcomeUnknown,
                                         [&] { return world_.cloud->Send(world_, request); });
    };
    const auto shell = [this](const clients::SshTarget& target, std::string_view script,
                              const Context& /*context*/) {
      return AskCloud<std::string>("ssh " + target.destination, ErrorKind::kUnavailable,
                                   [&] { return world_.cloud->RunScript(target, script); });
    };
    return machines::hetzner::Open(spec_, transport, shell, world_.cloud->cache());
  }

  Result<doc::Value> Watch(Request request, const std::function<Result<doc::Value>()>& call) {
    const History& history = world_.history;
    const auto stops = static_cast<std::ptrdiff_t>(history.stops.size());
    const int changes = history.changes;
    const Duration began = world_.now;
    auto reply = call();
    if (history.changes != changes) CheckServing(world_);
    request.step = step_;
    request.changed = history.changes != changes;
    request.waited = world_.now != began;
    report_.requests.push_back(std::move(request));
    stops_.insert(stops_.end(), history.stops.begin() + stops, history.stops.end());
    return reply;
  }

  void Kill(Kind how) {
    killed_ = how;
    context_.Cancel();
  }

  void Fail(const std::optional<std::string>& host, const std::string& why) {
    report_.errors += (host ? *host + ": " : "") + why + "\n";
  }

  void Started(const model::Step& step) override {
    step_ = step.id;
    if (person_.fault && person_.fault->within == step.action && !fault_origin_)
      fault_origin_ = report_.requests.size();
    if (person_.meanwhile) person_.meanwhile(step);
  }
  void Note(const model::Step& step, const std::string& text) override {
    report_.shown += step.id + ": " + text + "\n";
  }

  const Operator& person_;
  World& world_;
  const spec::Spec& spec_;
  std::vector<std::string> earlier_warnings_ = world_.history.warnings;
  WatchedClock clock_;
  Context context_;
  std::optional<Kind> killed_;
  std::optional<size_t> fault_origin_;
  std::string step_;
  std::vector<History::Stop> stops_;
  Report report_;
  TinyArtifacts artifacts_;
  GivenHosts given_;
  MadeMachines made_;
  std::unique_ptr<machines::Provider> cloud_;
  std::unique_ptr<clients::Fleet> fleet_;
  observe::World outside_;
};

}  // namespace

Report Operator::Plan(const spec::Spec& spec) const {
  Command command(*this, spec);
  std::ignore = command.Prepare();
  return command.Finish();
}

Report Operator::Apply(const spec::Spec& spec) const {
  Command command(*this, spec);
  // Machines that were off get a second plan once they run.
  for (int round = 0; round < 2; ++round) {
    const auto prepared = command.Prepare();
    if (!prepared.ok() || !command.Execute(*prepared) || !prepared->plan.partial) break;
  }
  return command.Finish();
}

Report Operator::Replace(const spec::Spec& spec, const std::string& host) const {
  return Command(*this, spec).Do(apply::PrepareReplace, host);
}

Report Operator::Restore(const spec::Spec& spec, const apply::BackupFile& backup) const {
  AllowNewEtcdCa(world);
  return Command(*this, spec).Do(apply::PrepareRestore, backup);
}

Report Operator::Rebuild(const spec::Spec& spec, const std::string& member) const {
  AllowNewEtcdCa(world);
  return Command(*this, spec).Do(apply::PrepareRebuild, member);
}

Report Operator::Chore(const spec::Spec& spec, const apply::Planner& planner) const {
  return Command(*this, spec).Do(apply::PrepareChore, planner);
}

Report Operator::Reboot(const spec::Spec& spec, const std::string& host) const {
  return Chore(spec, [&](const model::Desired& desired, const model::Observed& observed) {
    return plan::MakeRebootPlan(desired, observed, {host}, /*only_required=*/false);
  });
}

Report Operator::Found(const spec::Spec& spec, const std::string& signers_key) const {
  return Command(*this, spec).Do(apply::PrepareFounding, signers_key);
}

Report Operator::Admit(const spec::Spec& spec, const std::vector<model::Candidate>& candidates) const {
  return Command(*this, spec).Do(apply::PrepareAdmission, candidates);
}

Report Operator::Rotate(const spec::Spec& spec, const std::string& what, bool drop_old) const {
  Command command(*this, spec);
  if (const auto prepared = command.PrepareRotation(what, drop_old); prepared.ok())
    command.Execute(*prepared);
  return command.Finish();
}

Report Operator::Destroy(const spec::Spec& spec) const {
  Command command(*this, spec);
  world.history.destroying = true;
  const auto prepared = command.Prepare(/*destroy=*/true);
  const bool gone = prepared.ok() && command.Execute(*prepared) && prepared->plan.unreachable.empty();
  world.history.destroying = false;
  if (gone) {
    world.history = {.violations = world.history.violations};
    // That of an adoption which was called off goes on.
    if (std::ranges::none_of(world.hosts,
                             [](const auto& entry) { return entry.second.Running(model::kEtcd) != nullptr; }))
      world.etcds.clear();
  }
  return command.Finish();
}

Result<apply::Prepared> Operator::Prepare(const spec::Spec& spec) const {
  return Command(*this, spec).Prepare();
}

Report Operator::Execute(const spec::Spec& spec, const apply::Prepared& prepared) const {
  Command command(*this, spec);
  command.Show(prepared.plan);
  if (command.FindHosts().ok()) command.Execute(prepared);
  return command.Finish();
}

Result<std::unique_ptr<clients::Session>> Operator::Connect(const std::string& host) const {
  TRY_ASSIGN(auto session, OpenSession(world, &world[host], observer));
  return session;
}

Status RunRenewer(World& world, const std::string& host) {
  const std::unique_ptr<HostSystem> system = OpenHostSystem(world, world[host]);
  SimulatedClock clock(world, &world[host]);
  TRY(node::Renew(system->system(), Context(clock)));
  return node::Spread(system->system(), 1, Context(clock));
}

Status RunUpkeep(World& world, const std::string& host) {
  const std::unique_ptr<HostSystem> system = OpenHostSystem(world, world[host]);
  SimulatedClock clock(world, &world[host]);
  TRY(node::BackUpIfDue(system->system(), 0, Context(clock)));
  TRY(node::DefragmentIfWorthwhile(system->system(), 1, Context(clock)));
  return node::RebootIfRequired(system->system(), 1, Context(clock));
}

}  // namespace slipway::sim
