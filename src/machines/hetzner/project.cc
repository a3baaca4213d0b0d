#include "machines/hetzner/project.h"

#include <array>

#include "base/percent.h"
#include "base/text.h"
#include "machines/hetzner/labels.h"
#include "model/pki.h"

namespace slipway::machines::hetzner {
namespace {

constexpr int kMostRounds = 5;
// A request whose reply was lost may still be on its way.
constexpr Duration kSettleTime = 5s;
constexpr Duration kStatusInterval = 3s;
constexpr auto kPassingStatuses = std::to_array<std::string_view>(
    {"initializing", "starting", "stopping", "deleting", "rebuilding", "creating"});

Error Overtaken() { return Refused("another apply has made it since this one was planned; plan again"); }

std::string Singular(const std::string& kind) { return kind.substr(0, kind.size() - 1); }

}  // namespace

Result<doc::Value> Project::Read(const Handle& object, const Context& context) {
  for (;;) {
    TRY_ASSIGN(const doc::Value reply, api_.Get(object.path(), context));
    const doc::Value& state = reply[Singular(object.kind)];
    if (!Contains(kPassingStatuses, state["status"].text())) return state;
    TRY(context.Sleep(kStatusInterval).Within("it is still " + state["status"].text()));
  }
}

Result<doc::Value> Project::Create(const std::string& kind, const doc::Value& body, const Context& context) {
  doc::Value owner;
  for (const std::string_view label : {kIdLabel, kNameLabel, kSlotLabel})
    doc::Merge(owner, doc::Object({{label, body["labels"][label]}}));
  for (int round = 1;; ++round) {
    const Result<doc::Value> reply = api_.Call("POST", "/" + kind, body, context);
    if (reply.ok()) {
      TRY(api_.Await(*reply, context));
      const doc::Value& made = (*reply)[Singular(kind)];
      if (kind == "networks")
        TRY(YieldToOlder({kind, made["id"].integer()}, body["name"].text(), owner, context));
      return made;
    }
    const bool unknown = reply.Is(ErrorKind::kOutcomeUnknown);
    if (!unknown && !reply.Is(ErrorKind::kRefused)) return reply.error();
    if (unknown) TRY(context.Sleep(kSettleTime));
    const auto named = api_.List(kind, "name=" + PercentEncode(body["name"].text()), context);
    if (!named.ok()) return unknown ? named.error() : reply.error();
    const auto made = std::ranges::find_if(
        *named, [&](const doc::Value& other) { return doc::Includes(other["labels"], owner); });
    // Until there are hosts to lock, the firewall's unique name is what keeps two runs apart.
    if (made != named->end() && kind == "firewalls" && round == 1 && !unknown) return Overtaken();
    if (made != named->end()) {
      Result<doc::Value> state = Read({kind, (*made)["id"].integer()}, context);
      // Unless it was on its way out.
      if (!state.Is(ErrorKind::kNotFound)) return state;
    }
    if ((!unknown && made == named->end()) || round == kMostRounds) return reply.error();
  }
}

Status Project::YieldToOlder(const Handle& made, const std::string& name, const doc::Value& owner,
                             const Context& context) {
  TRY_ASSIGN(const auto named, api_.List(made.kind, "name=" + PercentEncode(name), context));
  const auto is_older = [&](const doc::Value& other) {
    return other["id"].integer() < made.id && doc::Includes(other["labels"], owner);
  };
  if (std::ranges::none_of(named, is_older)) return {};
  TRY(Delete(made, context));
  return Overtaken();
}

Status Project::Send(const Request& request, const Context& context) {
  std::unique_lock turn(network_, std::defer_lock);
  while (request.on_network && !turn.try_lock_for(Context::kCheckInterval)) TRY(context.Check());
  TRY_ASSIGN(const doc::Value reply, api_.Call(request.method, request.path, request.body, context));
  return api_.Await(reply, context);
}

Status Project::Mend(const Handle& object, doc::Value state,
                     const std::function<Requests(const doc::Value&)>& lacking, const Context& context) {
  if (state.is_null()) {
    TRY_ASSIGN(state, Read(object, context));
  }
  Requests requests = lacking(state);
  for (int round = 1;; ++round) {
    Status sent;
    auto next = requests.begin();
    while (next != requests.end() && (sent = Send(*next, context)).ok()) ++next;
    if (sent.ok() || round == kMostRounds || !context.Check().ok()) return sent;
    const bool unknown = sent.Is(ErrorKind::kOutcomeUnknown);
    if (unknown) TRY(context.Sleep(kSettleTime));
    const Result<doc::Value> now = Read(object, context);
    if (!now.ok()) return sent;
    const Request failed = *next;
    requests = lacking(*now);
    if (!unknown && Contains(requests, failed)) return sent;
  }
}

Status Project::Delete(const Handle& object, const Context& context) {
  for (int round = 1;; ++round) {
    Status sent = Send({.path = object.path(), .method = "DELETE"}, context);
    if (sent.Is(ErrorKind::kNotFound)) return {};
    if (!sent.Is(ErrorKind::kOutcomeUnknown) || round == kMostRounds) return sent;
    TRY(context.Sleep(kSettleTime));
  }
}

model::Cloud Project::known() const {
  const std::scoped_lock held(mutex_);
  return known_;
}

void Project::Update(const std::function<void(model::Cloud&)>& edit) {
  const std::scoped_lock held(mutex_);
  edit(known_);
}

doc::Value Project::LabelsFor(const model::Cloud& wanted) {
  const std::scoped_lock held(mutex_);
  if (known_.id.empty()) known_.id = wanted.id.empty() ? model::MakeClusterId() : wanted.id;
  known_.name = wanted.name;
  known_.by_name = wanted.by_name;
  return OwnLabels(known_);
}

}  // namespace slipway::machines::hetzner
