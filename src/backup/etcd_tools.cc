#include "backup/etcd_tools.h"

#include "base/text.h"
#include "crypto/certificate.h"
#include "doc/json.h"
#include "net/socket.h"

namespace slipway::backup {
namespace {

constexpr Duration kStartTimeout = 15min;

// With no environment, since etcd's programs take flags from it. They log at length, and say why they failed
// last.
Result<std::string> RunTool(std::vector<std::string> argv, const Context& context) {
  const std::string what = argv.at(1) + " " + argv.at(2);
  argv.insert(argv.begin(), {"env", "-i"});
  TRY_ASSIGN(const Finished finished, Run(argv, context).Within(what));
  if (finished.status == 0) return finished.output;
  const std::vector<std::string> lines = Lines(finished.errors);
  return Unavailable("{} failed: {:.400}", what, lines.empty() ? "" : Printable(lines.back()));
}

Result<std::string> Etcdctl(const EtcdLogin& login, const std::string& url, std::vector<std::string> words,
                            const Context& context) {
  words.insert(words.begin(), login.etcdctl);
  words.insert(words.end(), {"--endpoints=" + url, "--cacert=" + login.trust, "--cert=" + login.certificate,
                             "--key=" + login.key, "--dial-timeout=10s"});
  return RunTool(std::move(words), context);
}

Result<net::TlsOptions> MakeScratchKeys(const EtcdLogin& paths, std::int64_t now) {
  const crypto::Validity validity{now - 3600, now + 7 * 86400};
  TRY_ASSIGN(const crypto::Authority authority, crypto::MakeAuthority("scratch CA", validity));
  TRY_ASSIGN(const auto key, crypto::PrivateKey::Generate(crypto::KeyAlgorithm::kP256));
  const crypto::CertificateSpec spec{.common_name = "scratch",
                                     .addresses = {*IpAddress::Parse("127.0.0.1")},
                                     .server = true,
                                     .client = true};
  TRY_ASSIGN(const auto certificate, crypto::Issue(authority, spec, key.public_key(), validity));
  net::TlsOptions tls{authority.certificate.ToPem(), certificate.ToPem(), key.ToPem()};
  TRY(WriteFileAtomically(paths.trust, tls.ca_pem, 0600));
  TRY(WriteFileAtomically(paths.certificate, tls.certificate_pem, 0600));
  TRY(WriteFileAtomically(paths.key, tls.key_pem, 0600));
  return tls;
}

Result<std::pair<HostPort, HostPort>> TwoFreePorts() {
  TRY_ASSIGN(const Fd one, net::Listen({"127.0.0.1", 0}));
  TRY_ASSIGN(const Fd other, net::Listen({"127.0.0.1", 0}));
  TRY_ASSIGN(const int first, net::LocalPort(one.get()));
  TRY_ASSIGN(const int second, net::LocalPort(other.get()));
  return std::pair(HostPort{"127.0.0.1", first}, HostPort{"127.0.0.1", second});
}

}  // namespace

Result<std::int64_t> DatabaseSize(const EtcdLogin& login, const std::string& url, const Context& context) {
  TRY_ASSIGN(
      const std::string output,
      Etcdctl(login, url, {"endpoint", "status", "--write-out=json", "--command-timeout=15s"}, context));
  TRY_ASSIGN(const doc::Value members, doc::ParseJson(output));
  if (members.list().empty() || members.list()[0]["Status"]["leader"].is_null())
    return Unavailable("it has no leader");
  return members.list()[0]["Status"]["dbSize"].integer();
}

Status SaveSnapshot(const EtcdLogin& login, const std::string& url, const std::string& path,
                    const Context& context) {
  TRY(Etcdctl(login, url, {"snapshot", "save", path}, context));
  return {};
}

Status UnpackSnapshot(const Unpacking& how, const Context& context) {
  std::vector<std::string> argv{how.etcdutl,
                                "snapshot",
                                "restore",
                                how.snapshot,
                                "--data-dir=" + how.folder,
                                "--name=" + how.name,
                                "--initial-cluster=" + how.name + "=" + how.peer_url,
                                "--initial-cluster-token=" + how.token,
                                "--initial-advertise-peer-urls=" + how.peer_url};
  if (how.revision_bump > 0)
    argv.insert(argv.end(), {fmt::format("--bump-revision={}", how.revision_bump), "--mark-compacted"});
  TRY(RunTool(std::move(argv), context));
  return {};
}

Result<ScratchEtcd> ScratchEtcd::Start(const std::string& etcd, const std::string& data_folder,
                                       const ScratchFolder& scratch, const Context& context) {
  const EtcdLogin login{"", scratch.PathOf("ca.crt"), scratch.PathOf("etcd.crt"), scratch.PathOf("etcd.key")};
  const std::string log = scratch.PathOf("etcd.log");
  TRY_ASSIGN(const net::TlsOptions tls, MakeScratchKeys(login, context.clock().UnixSeconds()));
  TRY_ASSIGN(const auto ports, TwoFreePorts());
  std::vector<std::string> argv{"env",
                                "-i",
                                etcd,
                                "--name=scratch",
                                "--data-dir=" + data_folder,
                                "--force-new-cluster",
                                "--listen-client-urls=" + ports.first.Url(),
                                "--advertise-client-urls=" + ports.first.Url(),
                                "--listen-peer-urls=" + ports.second.Url(),
                                "--quota-backend-bytes=-1",
                                "--log-level=error",
                                "--log-outputs=" + log};
  for (const std::string side : {"--", "--peer-"}) {
    argv.insert(argv.end(), {side + "client-cert-auth", side + "trusted-ca-file=" + login.trust,
                             side + "cert-file=" + login.certificate, side + "key-file=" + login.key});
  }
  TRY_ASSIGN(Process process, Process::Start(argv));
  ScratchEtcd started(std::move(process), net::HttpClient(ports.first, tls), login);
  TRY(WaitUntil(context.WithTimeout(kStartTimeout), 200ms, [&]() -> Status {
        if (const auto status = started.process_.Wait(context.WithTimeout(1ms)); status.ok()) {
          const std::vector<std::string> lines = Lines(ReadFile(log).ValueOr(""));
          return Refused("it exits with {}: {:.600}", *status, lines.empty() ? "" : Printable(lines.back()));
        }
        const auto read = started.Range(doc::Object({{"key", Base64("/")}}), context.WithTimeout(10s));
        return read.ok() ? Status() : Unavailable("{}", read.error().message);
      }).Within("a scratch etcd does not start on the data"));
  return started;
}

Result<doc::Value> ScratchEtcd::Range(const doc::Value& range, const Context& context) const {
  TRY_ASSIGN(const auto response,
             client_.Send({.method = "POST", .target = "/v3/kv/range", .body = doc::ToJson(range)},
                          context.WithTimeout(2min)));
  if (!response.successful())
    return Unavailable("etcd answers {}: {:.200}", response.status, Trim(response.body));
  return doc::ParseJson(response.body);
}

Status ScratchEtcd::Save(const std::string& etcdctl, const std::string& path, const Context& context) const {
  EtcdLogin login = login_;
  login.etcdctl = etcdctl;
  return SaveSnapshot(login, client_.origin().Url(), path, context);
}

}  // namespace slipway::backup
