// The agent's protocol. An input is the bytes of a session, or a JSON list of frames' headers, which are then
// framed and sent one after another. A header may also have a "body", and may say that it is an "observer"'s
// or that it is to be "refused" by this host, which is neither kubeadm's nor being restored.

#include <sys/mman.h>
#include <unistd.h>

#include <mutex>

#include "base/fd.h"
#include "base/text.h"
#include "clients/frames.h"
#include "crypto/digest.h"
#include "fuzz/files.h"
#include "fuzz/kept_host.h"
#include "fuzz/target.h"
#include "model/adoption.h"
#include "model/helm.h"
#include "model/recovery_protocol.h"
#include "node/host_store.h"
#include "node/observer.h"
#include "node/serve.h"

namespace slipway::fuzz {
namespace {

constexpr size_t kMostRequests = 4;

class Conversation {
 public:
  Conversation() { host_.disk = KeptDisk(); }
  ~Conversation() { agent_.Disconnect(Context(clock_)); }

  void Send(std::string_view bytes, const doc::Value& header = {}) {
    const Fd input(memfd_create("requests", 0));
    const Fd output(memfd_create("replies", 0));
    Require(pwrite(input.get(), bytes.data(), bytes.size(), 0) == std::ssize(bytes),
            "the session can be written");
    const node::SessionHandler handler{.handle =
                                           [&](std::string_view method, const doc::Value& arguments,
                                               std::string_view body, const Context& context) {
                                             // The end of the input cancels it at any moment, so the agent
                                             // gets another.
                                             std::ignore = context.Remaining();
                                             return Handle(method, arguments, body, header);
                                           },
                                       .disconnect = [] {}};
    std::ignore = node::Serve(input.get(), output.get(), handler, Context());
  }

  bool all_succeeded() const { return handled_ > 0 && succeeded_ == handled_; }

 private:
  Result<doc::Value> Handle(std::string_view method, const doc::Value& arguments, std::string_view body,
                            const doc::Value& header) {
    const bool observer = header["observer"].flag();
    const std::scoped_lock one_at_a_time(mutex_);
    // These two would read this machine's own files.
    const bool leaves_host =
        method == model::ListBackupFolder::kMethod || method == model::ReadBackupPiece::kMethod;
    if (++handled_ > kMostRequests || leaves_host) return Refused("not passed on");
    const int changes = host_.changes;
    const Context context = Context(clock_).WithTimeout(5min);
    Result<doc::Value> reply =
        observer ? node::HandleForObserver(agent_, host_.system().files, method, arguments, context)
                 : agent_.Handle(method, arguments, body, context);
    succeeded_ += reply.ok() != header["refused"].flag() ? 1 : 0;
    Require(!observer || host_.changes == changes, "an observer changes nothing", method);
    const std::string said = reply.ok() ? doc::ToJson(*reply) : reply.error().message;
    const bool asks = method == model::ReadValues::kMethod || method == model::ReadInheritedKeys::kMethod;
    Require((!observer && asks) || said.find("PRIVATE KEY-----") == std::string::npos,
            "only an operator who asks for a key is shown one", method);
    return reply;
  }

  KeptHost host_;
  KeptClock clock_;
  node::Agent agent_{host_.system()};
  std::mutex mutex_;
  size_t handled_ = 0;
  size_t succeeded_ = 0;
};

std::string Framed(const doc::Value& header) {
  return Must(clients::EncodeFrameStart(header, header["body"].text().size())) + header["body"].text();
}

template <class Request>
doc::Value Header(const Request& request, const doc::Value& more = doc::Object()) {
  doc::Value header = doc::Object(
      {{"id", 1}, {"method", Request::kMethod}, {"arguments", doc::Encode(request)}, {"timeout", 60000}});
  doc::Merge(header, more);
  return header;
}

std::vector<std::string> Seeds() {
  using namespace model;
  const Stamp& stamp = KeptRecord().stamp;
  const doc::Value observer = doc::Object({{"observer", true}});
  const doc::Value refused = doc::Object({{"refused", true}});
  const doc::Value lock = Header(Lock{.owner = "me"});
  const KeyRequest key = Must(RequestFor(Must(crypto::PrivateKey::Generate())));
  const auto enrolment =
      Must(doc::DecodeJson<Enrolment>(KeptDisk().Text(node::HostStore::PathOf("enrolment.json"))));
  Record record{.stamp = stamp,
                .hosts = {*KeptRecord().hosts.find("worker-1")},
                .values = KeptRecord().values,
                .pki = KeptRecord().pki};
  ++record.stamp.generation;
  Stamp restored = stamp;
  ++restored.epoch;
  const Detour detour{
      .own = enrolment.address, .other = enrolment.address, .port = 6443, .service = enrolment.address};

  doc::Value::List stories{
      doc::Array({Header(ReadClock()), Header(Identify{.anew = true}), Header(ReadLogs{.units = {"etcd"}})}),
      doc::Array({Header(Inspect(), observer)}),
      doc::Array(
          {Header(Http{.endpoint = LocalApiServer(6443), .target = "/api/v1/nodes?limit=1"}, observer)}),
      doc::Array({Header(Http{.endpoint = LocalEtcd(), .method = "POST", .target = "/v3/maintenance/status"},
                         observer)}),
      doc::Array({lock, Header(WritePermit{"me", Permit{.host = "cp-1"}}), Header(Unlock{"me"})}),
      doc::Array({lock, Header(WriteRecord{.owner = "me", .record = record})}),
      doc::Array({Header(Enrol{.enrolment = enrolment}), Header(ReadValues{{CaKeyValue(Ca::kEtcd)}})}),
      doc::Array({Header(PutArtifact{.sha256 = crypto::Sha256("x"), .last = true, .snapshot_for = 2},
                         doc::Object({{"body", "x"}}))}),
      doc::Array({Header(RequestLeaves{.stamp = stamp, .names = {"network"}}),
                  Header(InstallLeaves{.stamp = stamp})}),
      doc::Array({Header(SignUser{.user = "me", .groups = {"us"}, .key = key, .lifetime_seconds = 3600})}),
      doc::Array({Header(Stop{stamp, {"kubelet"}}), Header(Uninstall{stamp, "kube-proxy"})}),
      doc::Array({Header(CheckHealth{{"kubelet"}})}),
      doc::Array({Header(SetEtcdDataAside{stamp}), Header(EndEpoch{restored})}),
      doc::Array({Header(AskReboot()), Header(Reboot()), Header(RunHelm{stamp, {"list"}})}),
      doc::Array({Header(MakeBackup())}),
      doc::Array({Header(GiveBack{stamp, detour})}),
      doc::Array({Header(DropKeys{stamp}, refused)}),
      doc::Array({Header(SalvageEtcd{stamp})}),
      doc::Array({Header(RestoreEtcd{restored, 1000, crypto::Sha256("x")}, refused)}),
      doc::Array({Header(SurveyHost())}),
      doc::Array({Header(SurveyCluster(), refused)}),
      doc::Array({Header(ReadInheritedKeys())}),
      doc::Array(
          {Header(TakeOver{.stamp = stamp, .components = {{.name = "etcd"}}, .detour = detour}, refused)}),
      doc::Array({Header(ConvergeUnderDetour{{.stamp = stamp, .component = {.name = "new"}}, detour})}),
      doc::Array({Header(Reset{.cluster_id = stamp.cluster_id})})};
  for (const std::string& text : TextsBelow(kKeptSet + "/host/at-rest/var/lib/slipway/components", ".json")) {
    const Component component = *Must(doc::DecodeJson<node::StoredComponent>(text)).good;
    stories.push_back(
        doc::Array({Header(Converge{.stamp = stamp, .component = component, .may_restart = true})}));
  }
  std::vector<std::string> seeds{Framed(lock) + Framed(doc::Object({{"id", 1}, {"cancel", true}}))};
  for (const doc::Value& story : stories) seeds.push_back(doc::ToJson(story));
  return seeds;
}

bool Run(std::string_view input) {
  Conversation conversation;
  const doc::Value headers = input.starts_with('[') ? doc::ParseJson(input).ValueOr({}) : doc::Value();
  if (!headers.is_list()) conversation.Send(input);
  for (const doc::Value& header : headers.list()) conversation.Send(Framed(header), header);
  return conversation.all_succeeded();
}

}  // namespace

const Target kAgent{.name = "agent", .seeds = Seeds, .run = Run, .tree_share = 95};

}  // namespace slipway::fuzz
