#include "node/pki/peer_service.h"

#include "base/text.h"
#include "node/holder.h"
#include "node/host_store.h"
#include "node/pki/signer.h"
#include "node/upkeep/upkeep.h"

namespace slipway::node {
namespace {

constexpr std::int64_t kHostsAskingPerSecond = 10;

Result<model::AskForNews::Reply> News(const System& system, const model::Record& record,
                                      const model::RecordedHost& caller, const model::AskForNews& request,
                                      const Context& context) {
  model::AskForNews::Reply news{
      .stamp = record.stamp,
      .busy = IsLocked(system.files, context),
      .pki = record.pki,
      .peers = record.Peers(),
      .leaves = caller.leaves,
      .ask_again_seconds = std::max<std::int64_t>(60, std::ssize(record.hosts) / kHostsAskingPerSecond)};
  news.pki.policy.settings.clear();
  TRY_ASSIGN(news.values, HostStore(system.files).StoredValues());
  std::erase_if(news.values, [](const auto& value) { return !model::IsPublicValue(value.first); });
  if (!news.busy) {
    TRY_ASSIGN(news.prolonged, Prolong(system, record.pki, request.ca_expiry, context));
  }
  if (!caller.host.signs || !request.stamp.OlderThan(record.stamp)) return news;
  for (const auto& [name, recorded] : record.hosts) {
    if (!recorded.retired) news.hosts.push_back(recorded.identity);
  }
  return news;
}

// Such a host is no longer one of the cluster's, and is told only that its epoch has ended.
bool HasMissedRestore(const model::Record& record, const std::string& caller, const doc::Value& arguments) {
  const auto has_key = [&](const auto& entry) {
    return entry.second.retired && entry.second.identity == caller;
  };
  return arguments["stamp"]["epoch"].integer() < record.stamp.epoch &&
         (std::ranges::any_of(record.hosts, has_key) || Contains(record.revoked_identities, caller));
}

}  // namespace

Result<doc::Value> PeerService::Answer(const std::string& caller, std::string_view method,
                                       const doc::Value& arguments, const Context& context) {
  using namespace model;
  if (method == Sign::kMethod || method == AskForNews::kMethod || method == RebootTurn::kMethod)
    return AnswerAsHolder(caller, method, arguments, context);
  if (Contains(std::array{Lock::kMethod, Unlock::kMethod, WritePermit::kMethod, CheckHealth::kMethod},
               method))
    return AnswerForTurns(caller, method, arguments, context);
  return Refused("hosts cannot ask each other for '{}'", method.substr(0, 40));
}

Result<std::shared_ptr<const model::Record>> PeerService::CurrentRecord() {
  const std::scoped_lock held(mutex_);
  const std::string version = system_.files.Stat(HostStore::PathOf(HostStore::kRecord)).ValueOr({}).version;
  if (!record_ || version != record_version_) {
    TRY_ASSIGN(model::Record record, LoadRecord(system_.files));
    record_ = std::make_shared<model::Record>(std::move(record));
    record_version_ = version;
  }
  return record_;
}

Result<const model::RecordedHost*> PeerService::Recognise(const model::Record& record,
                                                          const std::string& caller) {
  TRY_ASSIGN(const auto members, HostStore(system_.files).Load<Members>(Members::kFile));
  const bool removed =
      members && record.stamp.OlderThan(members->stamp) && !Contains(members->identities, caller);
  for (const auto& [name, recorded] : record.hosts) {
    if (recorded.identity == caller && !recorded.retired && !removed) return &recorded;
  }
  return Refused("no host of the cluster has this identity key");
}

Result<doc::Value> PeerService::AnswerAsHolder(const std::string& caller, std::string_view method,
                                               const doc::Value& arguments, const Context& context) {
  TRY_ASSIGN(const auto record, CurrentRecord());
  if (method == model::AskForNews::kMethod && HasMissedRestore(*record, caller, arguments))
    return doc::Encode(model::AskForNews::Reply{.stamp = record->stamp});
  TRY_ASSIGN(const model::RecordedHost* const host, Recognise(*record, caller));
  const std::string& name = host->host.name;
  if (method == model::RebootTurn::kMethod) {
    TRY_ASSIGN(const auto request, doc::Decode<model::RebootTurn>(arguments));
    TRY_ASSIGN(const auto turn, AnswerRebootTurn(system_, *record, host->host, request, context));
    return doc::Encode(turn);
  }
  if (method == model::AskForNews::kMethod) {
    TRY_ASSIGN(const auto request, doc::Decode<model::AskForNews>(arguments));
    TRY_ASSIGN(const auto news, News(system_, *record, *host, request, context));
    return doc::Encode(news);
  }
  TRY_ASSIGN(const auto request, doc::Decode<model::Sign>(arguments));
  if (request.host != name) return Refused("{} cannot ask in the name of another host", name);
  if (!signings_.Allows(name, context.clock().Monotonic())) return Unavailable("{} asks too often", name);
  TRY_ASSIGN(const model::Issued issued, SignForHost(system_, *record, request, context));
  return doc::Encode(issued);
}

Result<doc::Value> PeerService::AnswerForTurns(const std::string& caller, std::string_view method,
                                               const doc::Value& arguments, const Context& context) {
  TRY_ASSIGN(const auto enrolment, HostStore(system_.files).Load<model::Enrolment>(HostStore::kEnrolment));
  std::vector<model::Peer> peers = enrolment ? enrolment->peers : std::vector<model::Peer>();
  // An etcd host has no record, and so only what it was told.
  if (const auto record = CurrentRecord(); record.ok()) {
    TRY(Recognise(**record, caller));
    peers = (*record)->Peers();
  }
  const auto peer = std::ranges::find(peers, caller, &model::Peer::identity);
  if (peer == peers.end()) return Refused("only hosts of etcd and the control plane take turns");
  const doc::Value& permit = arguments["permit"];
  if (!permit.is_null() && permit["host"].text() != peer->name)
    return Refused("{} cannot take the permit for another host", peer->name);
  // The lock outlives this call, and lapses unless the caller renews it.
  return Agent(system_).Handle(method, arguments, "", context);
}

}  // namespace slipway::node
