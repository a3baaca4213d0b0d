#include "node/pki/renewal.h"

#include <set>

#include "base/text.h"
#include "crypto/digest.h"
#include "node/epoch.h"
#include "node/host_store.h"
#include "node/pki/leaves.h"
#include "node/pki/peer_service.h"
#include "node/pki/peers.h"
#include "node/pki/signer.h"

namespace slipway::node {
namespace {

using News = model::AskForNews::Reply;
using Leaves = std::map<std::string, model::LeafReport>;

constexpr Duration kNewsTimeout = 15s;
constexpr Duration kShortestWait = 10s;

Result<std::set<std::string>> NeededLeaves(Files& files) {
  TRY_ASSIGN(const auto components, HostStore(files).LoadComponents());
  std::set<std::string> names;
  for (const auto& [name, stored] : components) {
    for (const model::Component* state : stored.States()) {
      for (const model::Leaf& leaf : state->leaves) names.insert(leaf.name);
    }
  }
  return names;
}

Result<Leaves> ReadLeaves(Files& files) {
  TRY_ASSIGN(const model::Values values, HostStore(files).Values());
  return ReportLeaves(files, values);
}

class Renewal {
 public:
  Renewal(const System& system, model::Enrolment enrolment, clients::Fleet& peers, const Context& context)
      : system_(system),
        store_(system.files),
        enrolment_(std::move(enrolment)),
        peers_(peers),
        context_(context) {}

  Result<Duration> Run() {
    TRY(Hear());
    if (enrolment_.stamp.epoch < news_.stamp.epoch && (IsPeer() || news_.leaves.empty())) {
      TRY(EndEpoch(system_, {news_.stamp}, context_));
      return Refused(
          "{} says that the cluster has been restored, so this host serves nothing until an apply takes it "
          "in",
          signer_);
    }
    TRY(NoteMembers());
    TRY_ASSIGN(const std::set<std::string> needed, NeededLeaves(system_.files));
    std::erase_if(news_.leaves, [&](const model::Leaf& leaf) { return !needed.contains(leaf.name); });
    TRY_ASSIGN(std::int64_t due, FindDueTime());
    // An operator who is at work tells each host in its turn, so a host goes ahead only if it must.
    if (!news_.stamp.OlderThan(enrolment_.stamp) && (!news_.busy || due <= Now())) {
      TRY(Adopt());
      TRY_ASSIGN(due, FindDueTime(/*by_series=*/true));
    }
    if (due <= Now()) {
      TRY(RenewLeaves());
      TRY_ASSIGN(due, FindDueTime());
    }
    // The silent ones may have been restored without this host, which must learn of that at once.
    const std::int64_t seconds =
        IsPeer() && some_are_silent_ ? 0 : std::min(due - Now(), news_.ask_again_seconds);
    return std::max<Duration>(kShortestWait, std::chrono::seconds(seconds));
  }

 private:
  std::int64_t Now() const { return context_.clock().UnixSeconds(); }
  bool IsPeer() const {
    return std::ranges::count(enrolment_.peers, enrolment_.host, &model::Peer::name) > 0;
  }
  void Log(const std::string& line) const { system_.machine.Log(model::kRenewer, line); }

  // Each host has an order of its own, which spreads the load.
  std::vector<std::string> Signers() const {
    std::vector<std::string> names;
    for (const model::Peer& peer : enrolment_.peers) {
      if (peer.signs) names.push_back(peer.name);
    }
    std::ranges::sort(names, {},
                      [&](const std::string& name) { return ChanceOf(enrolment_.host + " " + name); });
    return names;
  }

  // A signer that was off during an apply has an old record, so the few peers ask all, and take the newest.
  Status Hear() {
    TRY_ASSIGN(const model::Values values, store_.Values());
    model::AskForNews request{enrolment_.stamp, CaExpiry(values)};
    // A record tells a signer of removed hosts, and an enrolment does not.
    if (const auto record = LoadRecord(system_.files); record.ok()) request.stamp = record->stamp;
    std::vector<std::string> problems;
    for (const std::string& name : Signers()) {
      Result<News> heard = peers_.Call(name, request, context_, kNewsTimeout);
      TRY(context_.Check());
      if (heard.ok() && !heard->stamp.SameCluster(enrolment_.stamp))
        heard = Refused("it is of another cluster");
      if (!heard.ok()) {
        problems.push_back(name + ": " + heard.error().message);
      } else if (signer_.empty() || news_.stamp.OlderThan(heard->stamp)) {
        news_ = std::move(*heard);
        signer_ = name;
      }
      if (!signer_.empty() && !IsPeer() && !news_.stamp.OlderThan(enrolment_.stamp)) break;
    }
    some_are_silent_ = !problems.empty();
    return signer_.empty() ? Unavailable("no signer answers: {}", Join(problems, "; ")) : Status();
  }

  Status NoteMembers() {
    if (news_.hosts.empty() || news_.busy) return {};
    TRY_ASSIGN(const auto known, store_.Load<Members>(Members::kFile));
    if (known && !known->stamp.OlderThan(news_.stamp)) return {};
    return store_.Save(Members::kFile, Members{.stamp = news_.stamp, .identities = news_.hosts});
  }

  // The earliest of all leaves, which are renewed together.
  Result<std::int64_t> FindDueTime(bool by_series = false) {
    TRY_ASSIGN(const Leaves held, ReadLeaves(system_.files));
    std::int64_t due = std::numeric_limits<std::int64_t>::max();
    for (const model::Leaf& leaf : news_.leaves) {
      const auto found = held.find(leaf.name);
      if (found == held.end() || found->second.not_before > Now()) return 0;
      if (by_series && found->second.series != news_.pki.SeriesOf(leaf.issuer)) return 0;
      const double chance = ChanceOf(fmt::format("{} {}", enrolment_.host, found->second.not_before / 60));
      due = std::min(due, news_.pki.policy.RenewalTime(found->second.validity(), chance));
    }
    return due;
  }

  Status Adopt() {
    TRY(AdoptValues());
    if (news_.prolonged.empty()) return {};
    return AdoptEditions(system_.files, news_.prolonged, Restarts::kOwed, context_);
  }

  // Peers take part in every stage of a rotation, and need secrets that no signer gives out.
  Status AdoptValues() {
    TRY_ASSIGN(const auto guard, store_.Exclusive(context_));
    TRY_ASSIGN(auto current, store_.Load<model::Enrolment>(HostStore::kEnrolment));
    if (!current || news_.stamp.OlderThan(current->stamp)) return Unavailable("an apply has come between");
    TRY_ASSIGN(const model::Values held, store_.StoredValues());
    model::Values changed = IsPeer() ? model::Values() : news_.values;
    std::erase_if(changed, [&](const auto& value) {
      return !model::IsPublicValue(value.first) || !held.contains(value.first) ||
             held.at(value.first) == value.second;
    });
    if (changed.empty() && current->peers == news_.peers) return {};
    // From now on, no signer with an older record can take this back.
    current->stamp = enrolment_.stamp = news_.stamp;
    current->peers = news_.peers;
    TRY(store_.Save(HostStore::kEnrolment, *current));
    if (changed.empty()) return {};
    TRY_ASSIGN(Adopted adopted, store_.LoadAdopted());
    adopted.restarts_owed = true;
    TRY(store_.Save(Adopted::kFile, adopted));
    Log("catching up with a rotation, as told by " + signer_);
    return store_.AddValues(changed);
  }

  Status RenewLeaves() {
    const bool newer = !news_.busy && enrolment_.stamp.OlderThan(news_.stamp);
    model::RequestLeaves wanted{.stamp = newer ? news_.stamp : enrolment_.stamp,
                                .algorithm = news_.pki.policy.algorithm};
    for (const model::Leaf& leaf : news_.leaves) wanted.names.push_back(leaf.name);
    TRY_ASSIGN(const model::Sign request, RequestLeaves(system_.files, wanted, context_));
    std::vector<std::string> signers = Signers();
    std::ranges::stable_partition(signers, [&](const std::string& name) { return name == signer_; });
    std::vector<std::string> problems;
    for (const std::string& name : signers) {
      const Result<model::Issued> issued = peers_.Call(name, request, context_);
      const Status status =
          issued.ok() ? InstallLeaves(system_.files, {wanted.stamp, {issued->certificates}}, context_)
                      : issued.error();
      if (status.ok()) {
        Log(fmt::format("renewed {}, signed by {}", Join(wanted.names, ", "), name));
        return {};
      }
      TRY(context_.Check());
      problems.push_back(name + ": " + status.error().message);
    }
    return Unavailable("cannot renew: {}", Join(problems, "; "));
  }

  const System& system_;
  HostStore store_;
  model::Enrolment enrolment_;
  clients::Fleet& peers_;
  const Context& context_;
  News news_;
  std::string signer_;  // Whose news it is.
  bool some_are_silent_ = false;
};

}  // namespace

double ChanceOf(const std::string& text) {
  return static_cast<double>(std::stoul(crypto::Sha256(text).substr(0, 6), nullptr, 16)) / 0xffffff;
}

Result<bool> LacksCertificates(Files& files, const Context& context) {
  TRY_ASSIGN(const std::set<std::string> needed, NeededLeaves(files));
  TRY_ASSIGN(const Leaves held, ReadLeaves(files));
  return std::ranges::any_of(needed, [&](const std::string& name) {
    return !held.contains(name) ||
           held.at(name).not_after <= context.clock().UnixSeconds() + model::kReloadSeconds;
  });
}

Result<Duration> Renew(const System& system, const Context& context) {
  TRY_ASSIGN(const auto enrolment, HostStore(system.files).Load<model::Enrolment>(HostStore::kEnrolment));
  if (!enrolment) return Refused("the host is not enrolled in any cluster");
  TRY_ASSIGN(const auto peers, OpenPeers(system, *enrolment, 1));
  return Renewal(system, *enrolment, *peers, context).Run();
}

}  // namespace slipway::node
