#include "campaign/trial.h"

#include "base/text.h"
#include "campaign/misfortune.h"
#include "campaign/verdict.h"
#include "sim/cluster_file.h"
#include "sim/invariants.h"
#include "sim/operator.h"

namespace slipway::campaign {
namespace {

using Kind = sim::Fault::Kind;
using sim::Operator;
using sim::Report;

class Trial {
 public:
  Trial(Site& site, Dice& dice, const Listener& listener)
      : site_(site), world_(site.world), dice_(dice), listener_(listener), whole_(site.has_data) {
    world_.backup_folder = backups_.path();
    if (site_.cloud) site_.cloud->UseCacheIn(cache_);
    world_.history.must_serve = whole_;
    world_.history.must_trust = dice_.OneIn(8);
  }

  std::vector<std::string> Run() {
    for (size_t left = 1 + dice_.Below(3); left > 0 && Holds(); --left) {
      BetweenCommands();
      Command("alice", site_.wish, /*calm=*/false);
    }
    if (Holds()) Recover();
    return world_.history.violations;
  }

 private:
  // Where in a command something goes wrong: before that request of that step. Steps count from 1, and 0 is
  // the planning.
  struct Moment {
    size_t step = 0;
    size_t request = 0;
    auto operator<=>(const Moment&) const = default;
  };

  bool Holds() const { return world_.history.violations.empty(); }
  void Tell(std::string_view kind, const std::string& line) const { listener_.tell(kind, line); }

  void Announce(std::string_view kind, const std::string& line) {
    Tell("", line);
    drawn_ = kind;
  }

  // A cluster that is well again must serve again.
  void Settle() {
    world_.Settle();
    if (site_.has_data && misfortune_.IsOver() && sim::Ailments(world_).empty())
      world_.history.must_serve = true;
  }

  void BetweenCommands() {
    if (dice_.OneIn(2)) misfortune_.Mend();
    if (dice_.OneIn(2)) Settle();
    site_.MoveIn();
    if (dice_.OneIn(8)) {
      Tell("lost hosts", misfortune_.LoseHost(whole_));
    } else if (dice_.OneIn(8)) {
      Tell("failed hosts", misfortune_.StrikeHost(""));
    } else if (dice_.OneIn(16) && site_.has_data) {
      const std::string node = dice_.Of(site_.wish.HostsOf(dice_.Of({"cp", "worker"})));
      Tell("deleted Nodes", "someone deletes the Node " + node);
      world_.Etcd().objects.erase("/api/v1/nodes/" + node);
    } else if (dice_.OneIn(12)) {
      Tell("renewals", "two days pass, and the renewers wake");
      world_.Advance(48h);
      for (const auto& [name, host] : world_.hosts) {
        if (host.Running(model::kRenewer) != nullptr) std::ignore = sim::RunRenewer(world_, name);
      }
    }
  }

  std::optional<Kind> Mishap(const std::string& host, const Wish& newest) {
    switch (dice_.Below(9)) {
      case 0:
      case 1:
        Tell("kills", "  it is killed at a request to " + host);
        return dice_.Of({Kind::kKillBefore, Kind::kKillDuring, Kind::kKillAfter, Kind::kVanishAfter});
      case 2:
        Tell("lost replies", "  a reply from " + host + " is lost");
        return Kind::kLoseReply;
      case 3:
      case 4:
        Tell("second operators", "  alice's computer sleeps before a request to " + host);
        Command("bob", newest, /*calm=*/dice_.OneIn(2));
        Tell("", "  alice's computer wakes");
        // docs/failures.md states that limit.
        world_.history.overtaken = host == "hetzner";
        return std::nullopt;
      case 5:
        Tell("killed agents", "  " + misfortune_.KillAgent(host));
        return std::nullopt;
      default:
        Tell("failed hosts", "  " + misfortune_.StrikeHost(host));
        return std::nullopt;
    }
  }

  // Draws a command and runs it. What the plan refuses is taken out of the file again.
  void Command(const std::string& who, Wish wish, bool calm) {
    std::string rotation;
    const std::vector<std::string> holders = wish.HostsOf("cp");
    const auto command = Draw(who, wish, rotation);
    const std::string_view kind = drawn_;
    if (!site_.LeadsToCluster(wish) || (who != "alice" && FoundsBeside(holders, wish)))
      return Tell("", "  that file would be a new cluster's, so it is not applied");
    site_.ProvideHosts(wish);

    Moment now;
    std::set<Moment> mishaps;
    if (!calm && dice_.OneIn(10)) mishaps.insert({0, dice_.Below(20)});
    Operator person{.world = world_, .who = who, .order_seed = static_cast<unsigned>(dice_.Below(4))};
    const size_t edits = ++edits_;
    person.on_plan = [&](const model::Plan& plan) {
      // A reboot applies no edit, and so does not check it.
      if (!plan.forbidden() && !plan.partial && edits > accepted_ && kind != "reboots") {
        accepted_ = edits;
        site_.wish = wish;
      }
      if (!plan.forbidden() && !rotation.empty()) rotations_.insert(rotation);
      NoteWarnings(plan);
      for (size_t count = calm || plan.steps.empty() ? 0 : dice_.Of({0, 1, 1, 1, 1, 2}); count > 0; --count)
        mishaps.insert({now.step + 1 + DrawStep(plan), dice_.Below(dice_.Of({1, 4, 20}))});
    };
    person.meanwhile = [&](const model::Step& step) {
      if (listener_.wants_steps) Tell("", "    " + who + ": " + step.id + ": " + step.reason);
      now = {now.step + 1, 0};
      world_.history.surprised = world_.history.overtaken = false;
    };
    person.before_request = [&](const std::string& host) -> std::optional<Kind> {
      const bool due = !mishaps.empty() && *mishaps.begin() <= now && Holds();
      ++now.request;
      if (!due) return std::nullopt;
      mishaps.erase(mishaps.begin());
      if (who == "alice") return Mishap(host, edits > accepted_ ? wish : site_.wish);
      Tell("kills", "  it is killed at a request to " + host);
      return Kind::kKillAfter;
    };
    const Report report = command(person, sim::SpecOf(wish.Text()));
    // Someone who slept while planning may come second, and then it is her file that counts.
    if (edits < accepted_ && WasAppliedLast(site_, wish)) {
      // No server that the other has made can go to a type with a smaller disk.
      for (auto& [name, pool] : wish.pools) pool.type = std::max(pool.type, site_.wish.pools.at(name).type);
      site_.wish = wish;
    }
    Conclude(who, kind, report);
  }

  // Two founders whose control planes share no host have no lock in common. docs/failures.md states that
  // limit.
  bool FoundsBeside(const std::vector<std::string>& holders, const Wish& wish) const {
    return !site_.HasRecord() && std::ranges::none_of(wish.HostsOf("cp"), [&](const std::string& name) {
      return Contains(holders, name);
    });
  }

  // Half the time it is one that takes something away or changes etcd's members, if the plan has any.
  size_t DrawStep(const model::Plan& plan) {
    std::vector<size_t> grave;
    for (size_t i = 0; i < plan.steps.size(); ++i) {
      const model::Step& step = plan.steps[i];
      if (step.impact >= model::Impact::kReboot || step.action == model::Action::kJoinEtcd)
        grave.push_back(i);
    }
    return !grave.empty() && dice_.OneIn(2) ? dice_.Of(grave) : dice_.Below(plan.steps.size());
  }

  using Deed = std::function<Report(const Operator&, const spec::Spec&)>;

  Deed Draw(const std::string& who, Wish& wish, std::string& rotation) {
    if (before_edit_ && before_edit_->Hosts() != wish.Hosts() && dice_.OneIn(3)) {
      wish.pools = before_edit_->pools;
      Announce("edits of hosts", who + " applies the hosts as they were: " + Join(wish.Hosts(), " "));
      return &Operator::Apply;
    }
    const size_t choice = dice_.Below(16);
    if (choice < 3 && site_.has_data) {
      rotation = dice_.Of({"all", "ca etcd", "ca kubernetes", "certificates", "encryption-key",
                           "encryption-key", "service-account-key"});
      Announce("rotations", who + " rotates " + rotation);
      return [rotation](const Operator& person, const spec::Spec& spec) {
        return person.Rotate(spec, rotation);
      };
    }
    if (choice == 3 && site_.has_data) {
      const std::string host = dice_.Of(wish.Hosts());
      if (dice_.OneIn(2)) {
        Announce("replacements", who + " replaces " + host);
        return [host](const Operator& person, const spec::Spec& spec) { return person.Replace(spec, host); };
      }
      Announce("reboots", who + " reboots " + host);
      return [host](const Operator& person, const spec::Spec& spec) { return person.Reboot(spec, host); };
    }
    if (choice < 5) {
      Announce("plain applies", who + " applies");
    } else if (choice < 7) {
      Announce("upgrades", who + " applies " + Upgrade(wish, dice_));
    } else if (choice < 11) {
      before_edit_ = wish;
      Announce("edits of hosts",
               who + " applies " + EditHosts(wish, misfortune_.failed(), last_number_, dice_));
    } else {
      Announce("edits of settings", who + " applies " + EditSetting(wish, dice_));
    }
    return &Operator::Apply;
  }

  void NoteWarnings(const model::Plan& plan) {
    // A leaver's proxy is not told of API servers that are new.
    const auto plans = [&](model::Action action) {
      return std::ranges::count(plan.steps, action, &model::Step::action) > 0;
    };
    if (plans(model::Action::kForget) && site_.wish.HostsOf("cp").size() > 1 && had_one_server_)
      world_.history.must_serve = false;
    had_one_server_ |= site_.wish.HostsOf("cp").size() == 1;
    for (const std::string& warning : plan.warnings) {
      for (const char* outage : {"takes the API down", "is cut off until an apply reaches it"})
        world_.history.must_serve &= warning.find(outage) == std::string::npos;
      if (warning.find("cannot be cleaned") != std::string::npos)
        uncleaned_.insert(Split(warning, ':').at(0));
    }
  }

  void Conclude(const std::string& who, std::string_view kind, const Report& report) {
    const std::string_view outcome = report.plan.forbidden() ? "refused" : report.ok() ? "done" : "cut short";
    Tell(fmt::format("{}: {}", kind, outcome),
         fmt::format("  {}'s command is {}{}", who, outcome,
                     report.ok() ? "" : ": " + std::string(Trim(report.errors))));
    whole_ = false;
    if (who != "alice") return;
    sim::ExpectKeysToStay(world_);
    TakeAwayLeavers(site_, uncleaned_);
  }

  // The causes are gone, and someone with the file and nothing else runs it once.
  void Recover() {
    misfortune_.Mend();
    site_.wish.DropBadFlag();
    for (const std::string& name : site_.wish.Hosts()) {
      if (!world_.hosts.contains(name) || !world_[name].foreign) continue;
      world_[name].foreign = false;
      world_.Wipe(world_[name]);
    }
    site_.ProvideHosts(site_.wish);
    Settle();
    site_.MoveIn();
    const spec::Spec spec = sim::SpecOf(site_.wish.Text());
    Operator carol{.world = world_, .who = "carol"};
    carol.on_plan = [&](const model::Plan& plan) { NoteWarnings(plan); };
    carol.meanwhile = [&](const model::Step& step) {
      if (listener_.wants_steps) Tell("", "    carol: " + step.id + ": " + step.reason);
      world_.history.surprised = world_.history.overtaken = false;
    };
    Tell("", "all is mended, and carol applies");
    Report report = carol.Apply(spec);
    // She need not know which of the rotations that were begun is the one under way.
    for (auto next = rotations_.begin(); report.ok() && next != rotations_.end() && IsRotating(site_);
         ++next) {
      Tell("", "carol goes on rotating " + *next);
      if (Report rotated = carol.Rotate(spec, *next); !rotated.plan.forbidden()) report = std::move(rotated);
    }
    if (!report.ok()) return world_.history.violations.push_back("carol's command failed: " + report.errors);
    TakeAwayLeavers(site_, uncleaned_);
    CheckWhole(site_);
  }

  Site& site_;
  sim::World& world_;
  Dice& dice_;
  const Listener& listener_;
  testing::TempDir backups_;
  testing::TempDir cache_;
  Misfortune misfortune_{site_, dice_};
  bool whole_;  // Nothing has happened yet to a cluster that runs.
  bool had_one_server_ = site_.wish.HostsOf("cp").size() == 1;
  int last_number_ = 3;
  std::optional<Wish> before_edit_;  // The last edit of hosts, which someone may regret.
  std::string_view drawn_;           // The kind of the last command.
  size_t edits_ = 0;
  size_t accepted_ = 0;
  std::set<std::string> rotations_;
  std::set<std::string> uncleaned_;  // The hosts that a plan has told the operator to wipe.
};

}  // namespace

std::vector<std::string> RunTrial(Site& site, Dice& dice, const Listener& listener) {
  return Trial(site, dice, listener).Run();
}

}  // namespace slipway::campaign
