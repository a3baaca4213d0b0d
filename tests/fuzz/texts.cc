// The small parsers. An input's first byte picks one.

#include "base/address.h"
#include "base/text.h"
#include "base/units.h"
#include "base/window.h"
#include "clients/artifact_index.h"
#include "clients/image_reference.h"
#include "controllers/ledger.h"
#include "controllers/webhook.h"
#include "crypto/age_key.h"
#include "crypto/certificate.h"
#include "crypto/pem.h"
#include "doc/codec.h"
#include "doc/json.h"
#include "doc/xml.h"
#include "doc/yaml.h"
#include "doc/yaml_skim.h"
#include "fuzz/files.h"
#include "fuzz/kept_host.h"
#include "fuzz/target.h"
#include "login/flows.h"
#include "login/id_token.h"
#include "model/projects.h"
#include "net/challenge.h"
#include "net/form.h"
#include "net/response_parser.h"
#include "net/url.h"
#include "node/address/heartbeat_socket.h"
#include "node/adoption/runtime_config.h"
#include "node/boot/trust.h"
#include "node/etcd_data.h"
#include "node/network/netlink_message.h"
#include "node/network/socket_address.h"
#include "node/network/wireguard.h"
#include "spec/htpasswd.h"
#include "spec/load.h"
#include "spec/manifests.h"

namespace slipway::fuzz {
namespace {

using Text = std::string_view;

template <class T>
bool IsSpeltBack(Text text) {
  const Result<T> parsed = T::Parse(text);
  if (!parsed.ok()) return false;
  const std::string spelt = parsed->ToString();
  const Result<T> again = T::Parse(spelt);
  Require(again.ok() && again->ToString() == spelt, "what is written can be read back", spelt);
  return true;
}

template <auto Parse>
bool Parses(Text text) {
  return Parse(text).ok();
}

bool ReadDuration(Text text) {
  const Result<Duration> read = ParseDuration(text);
  Require(!read.ok() || Must(ParseDuration(FormatDuration(*read))) == *read, "a duration can be read back");
  return read.ok();
}

bool ReadWindow(Text text) { return Window::Parse(text).ok() && IsInWindow(text, 0); }

bool ReadEncodings(Text text) {
  Require(DecodeBase64(Base64(text)) == text && DecodeHex(Hex(text)) == text, "bytes can be read back");
  const net::Form form = net::ParseForm(text);
  Require(net::ParseForm(net::EncodeForm(form)) == form, "a form can be read back");
  return DecodeBase64(text) || DecodeHex(text);
}

bool ReadJson(Text text) {
  const Result<doc::Value> read = doc::ParseJson(text);
  Require(!read.ok() || Must(doc::ParseJson(doc::ToJson(*read))) == *read, "JSON can be read back");
  return read.ok();
}

bool ReadYaml(Text text) {
  std::ignore = doc::SkimYaml(text, [](const doc::YamlPath& path) { return path.size() < 4; });
  const Result<doc::Value> read = doc::ParseYaml(text);
  if (!read.ok()) return false;
  const std::string written = doc::ToYaml(*read);
  Require(doc::ToJson(Must(doc::ParseYaml(written))) == doc::ToJson(*read), "YAML can be read back", written);
  return true;
}

std::optional<std::string> BodyOf(Text bytes, size_t piece) {
  net::ResponseParser parser(/*answers_head_request=*/false, nullptr);
  for (size_t at = 0; at < bytes.size() && !parser.done(); at += piece) {
    if (!parser.Feed(bytes.substr(at, piece)).ok()) return std::nullopt;
  }
  if (!parser.done() && !parser.FeedEnd().ok()) return std::nullopt;
  return parser.Take().body;
}

bool ReadHttp(Text bytes) {
  const std::optional<std::string> body = BodyOf(bytes, bytes.size());
  Require(body == BodyOf(bytes, 7), "a response does not depend on how it arrives");
  return body.has_value();
}

class BytesStream final : public net::Stream {
 public:
  explicit BytesStream(Text bytes) : bytes_(bytes) {}
  Result<size_t> Read(std::span<char> buffer, const Context& /*context*/) override {
    const size_t count = bytes_.copy(buffer.data(), std::min<size_t>(buffer.size(), 61));
    bytes_.remove_prefix(count);
    return count;
  }
  Status Write(Text /*data*/, const Context& /*context*/) override { return {}; }
  bool IsIdle() override { return false; }
  Fd& socket() override { return none_; }

 private:
  Text bytes_;
  Fd none_;
};

bool ReadWebhookRequest(Text bytes) {
  BytesStream stream(bytes);
  return controllers::ReadHttpRequest(stream, Context()).ok();
}

// A signer that a stranger asks to be admitted.
struct Door {
  crypto::PrivateKey token_key = Must(crypto::PrivateKey::Generate());
  node::Registry registry{.spec = spec::LoadFile("examples/flatcar.yaml").spec.value(),
                          .record = KeptRecord(),
                          .token_key = token_key.public_key().ToPem()};
  node::Caller stranger{Must(crypto::Endorse(token_key, token_key.public_key())),
                        Must(IpAddress::Parse("192.0.2.200"))};
  node::Introduction welcome{"node-1", "workers",
                             Must(model::MakeToken(token_key, model::PoolClaim("workers", 1)))};

  static const Door& Only() {
    static const Door door;
    return door;
  }
};

bool ReadAnnouncement(Text line) {
  const Door& door = Door::Only();
  const auto said = doc::DecodeJson<node::Introduction>(line);
  if (!said.ok() || !CheckAnnounced(door.registry, door.stranger, *said).ok()) return false;
  Require(said->pool == door.welcome.pool && DecodeBase64(said->token) == DecodeBase64(door.welcome.token),
          "only a pool's token admits a stranger", line);
  return true;
}

bool ReadUrl(Text text) {
  std::ignore = Must(net::Url::Parse("https://a.test/b/c?d")).Follow(text);
  return IsSpeltBack<net::Url>(text);
}

bool ReadCertificate(Text der) {
  const auto read = crypto::Certificate::FromDer(std::string(der));
  if (!read.ok()) return false;
  Require(Must(crypto::Certificate::FromPem(read->ToPem())) == *read, "a certificate can be read back");
  return read->IsSignedBy(*read);
}

bool ReadKey(Text der) {
  const auto key = crypto::PrivateKey::FromPem(crypto::WritePem("PRIVATE KEY", der));
  Require(!key.ok() || Must(crypto::PrivateKey::FromPem(key->ToPem())).public_key() == key->public_key(),
          "a key can be read back");
  return key.ok();
}

bool ReadLineage(Text pem) { return crypto::FindLineage(pem, nullptr).ok(); }
bool ReadToml(Text text) { return !node::ReadRuntimeConfig(text).empty(); }
bool ReadWal(Text bytes) { return node::ParseWalHeader(bytes).has_value(); }
bool ReadNetlink(Text bytes) {
  return !node::wire::Elements(bytes).empty() && node::wire::Attributes(bytes).Address(1);
}

bool ReadChallenge(Text header) {
  return net::ParseChallenges({{"WWW-Authenticate", std::string(header)}})["bearer"].contains("realm");
}
bool ReadCallback(Text head) { return login::CallbackQuery(std::string(head)).contains("state"); }

IpAddress SomeAddress() { return Must(IpAddress::Parse("192.0.2.1")); }

bool ReadHeartbeat(Text bytes) {
  const std::optional<node::Heartbeat> read = node::DecodeHeartbeat(bytes, SomeAddress());
  if (!read) return false;
  Require(node::DecodeHeartbeat(node::EncodeHeartbeat(*read, SomeAddress()), SomeAddress()) == read,
          "a heartbeat can be read back");
  return true;
}

bool ReadSocketAddress(Text bytes) {
  const auto read = node::ParseSocketAddress(bytes);
  Require(!read || node::ParseSocketAddress(node::SocketAddress(read->first, read->second)) == read,
          "a socket's address can be read back");
  return read.has_value();
}

bool ReadWireGuardDevice(Text bytes) {
  node::WireGuardDevice device;
  node::DecodeDevice(bytes, device);
  return !device.peers.empty();
}

std::string WireGuardSeed() {
  node::WireGuardPeers peers;
  peers[std::string(32, 'k')] = {SomeAddress(), 51820, {Must(IpRange::Parse("10.0.0.0/24"))}};
  return node::EncodePeerChanges({}, peers).at(0);
}

struct Parser {
  bool (*read)(Text);
  std::string seed;
};

std::vector<Parser> MakeParsers() {
  const auto ca = Must(crypto::MakeAuthority("ca", {0, 2'000'000'000}));
  return {{IsSpeltBack<IpAddress>, "2001:db8::1"},
          {IsSpeltBack<IpRange>, "10.0.0.0/8"},
          {IsSpeltBack<HostPort>, "[::1]:443"},
          {IsSpeltBack<Version>, "v1.34.3"},
          {IsSpeltBack<clients::ImageReference>, "images.test:5000/a/b:1.0"},
          {IsSpeltBack<model::UidRange>, "1000000000-1999999999/10000"},
          {IsSpeltBack<model::McsRange>, "s0:/2,512"},
          {IsSpeltBack<controllers::Ledger>, R"({"format": 1, "used": {"uids": [[1, 5], [7, 9]]}})"},
          {Parses<ParseBytes>, "1.5Gi"},
          {Parses<doc::ParseXml>, "<a b='c'><d>&lt;e</d></a>"},
          {Parses<spec::ReadHtpasswd>, "me:$2y$10$" + std::string(53, 'a') + "\n"},
          {Parses<spec::ReadManifests>,
           "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Pod, metadata: {name: a}}]\n---\n"},
          {Parses<login::ClaimsOf>, "e30." + login::Base64Url(R"({"sub": "me", "exp": 1})") + ".AA"},
          {Parses<crypto::AgeIdentity::FromFile>, TextAt(kKeptSet + "/throwaway-age-key.txt")},
          {Parses<crypto::PublicKey::FromDer>, ca.key.public_key().ToDer()},
          {ReadDuration, "1h30.5m250ms"},
          {ReadWindow, "Mon-Fri,Sun 22:00-02:00"},
          {ReadEncodings, "abcd"},
          {ReadJson, R"({"a": [1, -2.5e3, null, true, "\u00e9"]})"},
          {ReadYaml, "a: &x [1, 2.5, ~, 'no']\nb: {<<: {c: *x}}\nd: |\n  e\n"},
          {ReadHttp,
           "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: "
           "chunked\r\n\r\n1\r\na\r\n0\r\n\r\n"},
          {ReadUrl, "https://me:p%40@[::1]:8443/a?b=c"},
          {ReadCertificate, ca.certificate.ToDer()},
          {ReadKey, crypto::ReadPem(ca.key.ToPem()).at(0).der.value_or("")},
          {ReadLineage, ca.certificate.ToPem()},
          {ReadToml, "[plugins.\"cri\"]\n  a = [\"b\", 'c'] # d\n"},
          {ReadWal, DecodeHex("02000000000000000804080000000000000008011a0408011002").value_or("")},
          {ReadNetlink, node::wire::Attribute(1, "abcd")},
          {ReadWireGuardDevice, WireGuardSeed()},
          {ReadSocketAddress, node::SocketAddress(SomeAddress(), 443)},
          {ReadHeartbeat, node::EncodeHeartbeat({}, SomeAddress())},
          {ReadChallenge, R"(Basic realm="a,\"b", Bearer realm="https://a.test/token",service=c)"},
          {ReadCallback, "GET /callback?code=a&state=b%20c HTTP/1.1\r\n\r\n"},
          {ReadWebhookRequest, "POST /defaults?timeout=9s HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}"},
          {ReadAnnouncement, doc::ToJson(doc::Encode(Door::Only().welcome))},
          {Parses<clients::ArtifactIndex::Parse>,
           R"({"format": 1, "artifacts": [{"component": "lab", "version": "1", "arch": "amd64",
   "name": "kernel", "path": "a/b", "size": 1}]})"}};
}

const std::vector<Parser>& Parsers() {
  static const std::vector<Parser> parsers = MakeParsers();
  return parsers;
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const Parser& parser : Parsers()) seeds.push_back(WithChoice(seeds.size(), parser.seed));
  return seeds;
}

bool Run(Text input) {
  const Parser& parser = Parsers()[TakeChoice(input, Parsers().size())];
  return parser.read(input);
}

}  // namespace

const Target kTexts{.name = "texts", .seeds = Seeds, .run = Run};

}  // namespace slipway::fuzz
