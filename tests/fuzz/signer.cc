// What hosts ask a signer. An input is a JSON request that also names its "caller", in whose name it is
// signed unless it has a signature; or else it is what a worker sends over TLS.

#include "node/pki/signer.h"

#include <sys/socket.h>

#include <thread>

#include "base/text.h"
#include "fuzz/files.h"
#include "fuzz/kept_host.h"
#include "fuzz/target.h"
#include "model/recovery_protocol.h"
#include "node/host_store.h"
#include "node/pki/leaves.h"
#include "node/pki/peer_service.h"
#include "node/pki/wire.h"

namespace slipway::fuzz {
namespace {

const std::string kWorker = "worker-1", kRemoved = "cp-2", kStranger = "stranger";

class Signer {
 public:
  // The set has only one host's identity key, so every host is given a new one.
  Signer() {
    keys_[kStranger] = Must(crypto::PrivateKey::Generate());
    for (auto& [name, recorded] : record_.hosts) {
      keys_[name] = Must(crypto::PrivateKey::Generate());
      recorded.identity = keys_[name].public_key().ToPem();
    }
    record_.hosts.at(kRemoved).retired = true;
    host_.disk = KeptDisk();
    node::HostStore store(host_.system().files);
    values_ = Must(store.StoredValues());
    Must(store.Save(node::HostStore::kRecord, record_));
    host_.disk.Remove(node::HostStore::PathOf(node::Members::kFile));
    at_rest_ = host_.disk;
  }

  bool Ask(const doc::Value& request) {
    const std::string& caller =
        keys_.contains(request["caller"].text()) ? request["caller"].text() : kStranger;
    doc::Value arguments = request["arguments"];
    if (const auto sign = doc::Decode<model::Sign>(arguments); sign.ok() && sign->signature.empty())
      arguments.Set("signature",
                    Base64(Must(keys_[caller].Sign(node::SignedPartOf(*sign, record_.stamp.cluster_id)))));
    return Answer(caller, request["method"].text(), arguments).ok();
  }

  bool SendOverTls(std::string_view bytes) {
    static const model::Credentials worker = CredentialsOf(kWorker);
    static const model::Credentials own = CredentialsOf(kKeptHostName);
    static const auto client = Must(net::TlsClient::Create(
        {.certificate_pem = worker.certificate, .key_pem = worker.key, .skip_verification = true}));
    std::array<int, 2> ends{};
    Require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0, "there are sockets");
    const Context context = Context().WithTimeout(20s);
    std::unique_ptr<net::TlsStream> stream;
    const std::jthread sender([&] {
      stream = Must(client.Handshake(Fd(ends[0]), "signer", context));
      std::ignore = stream->Write(bytes, context);
      shutdown(ends[0], SHUT_WR);
    });
    const auto handle = [&](const std::string& caller, std::string_view method, const doc::Value& arguments,
                            const Context& /*context*/) {
      Require(caller == record_.hosts.at(kWorker).identity, "the caller is known by the key that it proved");
      return Answer(kWorker, method, arguments);
    };
    return node::AnswerOverTls(Fd(ends[1]), own, handle, context).ok();
  }

 private:
  model::Credentials CredentialsOf(const std::string& host) {
    const crypto::PrivateKey& key = keys_[host];
    return {.certificate = Must(crypto::Endorse(key, key.public_key())).ToPem(), .key = key.ToPem()};
  }

  Result<doc::Value> Answer(const std::string& caller, std::string_view method, const doc::Value& arguments) {
    if (std::exchange(host_.changes, 0) > 0) host_.disk = at_rest_;
    clock_.Sleep(node::PeerService::kSigningInterval);
    Result<doc::Value> reply = service_.Answer(keys_[caller].public_key().ToPem(), method, arguments,
                                               Context(clock_).WithTimeout(1min));
    const std::string said = reply.ok() ? doc::ToJson(*reply) : reply.error().message;
    Require(said.find("PRIVATE KEY-----") == std::string::npos, "no host is shown a key", method);
    if (caller == kStranger || caller == kRemoved) {
      Require(host_.changes == 0 && said.find("CERTIFICATE-----") == std::string::npos &&
                  (!reply.ok() || (caller == kRemoved && method == model::AskForNews::kMethod)),
              "a host that is not of the cluster gets nothing", said);
    }
    if (!reply.ok()) return reply;
    for (const auto& [name, pem] : (*reply)["certificates"].map())
      CheckLeaf(caller, name, pem.text(), arguments["keys"][name]["publicKey"].text());
    return reply;
  }

  void CheckLeaf(const std::string& caller, const std::string& name, const std::string& pem,
                 const std::string& key) {
    const std::vector<model::Leaf>& listed = record_.hosts.at(caller).leaves;
    const auto leaf = std::ranges::find(listed, name, &model::Leaf::name);
    Require(leaf != listed.end(), "a host gets only the certificates that are listed for it", name);
    const crypto::Certificate given = Must(crypto::Certificate::FromPem(pem));
    const std::int64_t longest = clock_.UnixSeconds() + record_.pki.policy.leaf_lifetime;
    Require(
        given.spec() == SpecOf(*leaf) && !given.is_ca() && given.validity().not_after <= longest &&
            given.public_key() == Must(crypto::PublicKey::FromPem(key)) &&
            given.IsSignedBy(Must(crypto::Certificate::FromPem(values_[CaCertificateValue(leaf->issuer)]))),
        "a certificate is just as it is listed", pem);
  }

  model::Record record_ = KeptRecord();
  model::Values values_;
  std::map<std::string, crypto::PrivateKey> keys_;
  KeptHost host_;
  sim::Disk at_rest_;
  KeptClock clock_;
  node::PeerService service_{host_.system()};
};

template <class Request>
std::string From(const doc::Value& caller, const Request& request) {
  return doc::ToJson(doc::Object({{"caller", caller},
                                  {"version", 1},
                                  {"method", Request::kMethod},
                                  {"arguments", doc::Encode(request)}}));
}

std::vector<std::string> Seeds() {
  using namespace model;
  const KeyRequest key = Must(RequestFor(Must(crypto::PrivateKey::Generate())));
  const AskForNews news{.ca_expiry = {{"kubernetes", 1'806'100'000}, {"etcd", 2'000'000'000}}};
  return {From(kWorker, Sign{.host = kWorker, .keys = {{"kubelet-client", key}, {"network", key}}}),
          From("cp-1", Sign{.host = "cp-1", .keys = {{"etcd-peer", key}, {"api-server", key}}}),
          From("cp-1", news),
          From(kRemoved, AskForNews{.stamp = {.epoch = 0}}),
          From("cp-1", Lock{.owner = "cp-1"}),
          From("cp-1", Unlock{.owner = "cp-1"}),
          From("cp-1", CheckHealth{{"kubelet"}}),
          From(kWorker, RebootTurn{.boot_id = "1", .max_unavailable = "10%"}),
          From(doc::Value(), news) + "\n"};
}

bool Run(std::string_view input) {
  static Signer signer;
  const doc::Value request = doc::ParseJson(input).ValueOr({});
  return request["caller"].is_null() ? signer.SendOverTls(input) : signer.Ask(request);
}

}  // namespace

const Target kSigner{.name = "signer", .seeds = Seeds, .run = Run, .tree_share = 95};

}  // namespace slipway::fuzz
