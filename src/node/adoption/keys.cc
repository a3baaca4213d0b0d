#include "node/adoption/keys.h"

#include "base/files.h"
#include "crypto/digest.h"
#include "doc/yaml.h"
#include "model/keys.h"
#include "model/paths.h"

namespace slipway::node {
namespace {

using model::Ca;

// Each tool has its own name for a CA's key, and all keep it beside the certificate.
Status AddCa(Files& files, Ca ca, const std::string& path, model::Values& values) {
  if (path.empty()) return {};
  TRY_ASSIGN(const std::string text, files.Read(path));
  TRY_ASSIGN(const auto bundle, crypto::Certificate::AllFromPem(text).Within(path));
  std::string trust;
  for (const crypto::Certificate& certificate : bundle) trust += certificate.ToPem();
  values[TrustValue(ca)] = values[PublishedValue(ca)] = trust;
  const std::string folder = ParentOf(path);
  for (const std::string& name : files.List(folder).ValueOr({})) {
    const auto key = crypto::PrivateKey::FromPem(files.Read(model::In(folder, name)).ValueOr(""));
    // The first is the one that signs.
    if (!key.ok() || !bundle.front().Matches(*key)) continue;
    values[CaCertificateValue(ca)] = bundle.front().ToPem();
    values[CaKeyValue(ca)] = key->ToPem();
    values[ChainValue(ca)] = "";
  }
  return {};
}

// A file may have several, public or private.
std::string PublicKeysIn(std::string_view text) {
  constexpr std::string_view kBegin = "-----BEGIN";
  std::string keys;
  for (size_t at = text.find(kBegin); at != std::string_view::npos;) {
    const size_t next = text.find(kBegin, at + 1);
    const std::string_view block = text.substr(at, next - at);
    keys += crypto::PublicKey::FromPem(block)
                .ValueOr(crypto::PrivateKey::FromPem(block).ValueOr({}).public_key())
                .ToPem();
    at = next;
  }
  return keys;
}

Status AddServiceAccounts(Files& files, const model::InheritedProgram& server, model::Values& values) {
  const std::string path = server.Flag("service-account-signing-key-file");
  if (path.empty() || !server.flags.contains("service-account-key-file"))
    return Refused("its API server has no file with the service-account key");
  TRY_ASSIGN(const std::string text, files.Read(path));
  TRY_ASSIGN(const auto key, crypto::PrivateKey::FromPem(text).Within(path));
  std::string accepted;
  for (const std::string& file : server.flags.at("service-account-key-file")) {
    TRY_ASSIGN(const std::string keys, files.Read(file));
    accepted += PublicKeysIn(keys);
  }
  values.emplace(model::kServiceAccountKeyValue, key.ToPem());
  values.emplace(model::kServiceAccountPublicValue, accepted);
  values.emplace(model::kTokenSeriesValue, crypto::Sha256(accepted));
  return {};
}

}  // namespace

Result<doc::Value> ReadEncryptionConfig(Files& files, const model::InheritedProgram& server) {
  const std::string path = server.Flag("encryption-provider-config");
  if (path.empty()) return doc::Value();
  TRY_ASSIGN(const std::string text, files.Read(path));
  // The parser's words might quote a key.
  const doc::Value config = doc::ParseYaml(text).ValueOr({});
  if (!config["resources"].is_list()) return Refused("{} is not an EncryptionConfiguration", path);
  return config;
}

Result<model::Values> ReadInheritedKeys(Files& files, const model::InheritedHost& host) {
  model::Values values;
  if (const model::InheritedProgram* etcd = host.Find(model::kEtcd))
    TRY(AddCa(files, Ca::kEtcd, etcd->Flag("peer-trusted-ca-file", etcd->Flag("trusted-ca-file")), values));
  const model::InheritedProgram* server = host.Find(model::kApiServer);
  if (server == nullptr) return values;
  const model::Values of_member = values;
  TRY(AddCa(files, Ca::kEtcd, server->Flag("etcd-cafile"), values));
  if (!std::ranges::includes(values, of_member))
    return Refused("its etcd has one CA for peers and another for clients");
  TRY(AddCa(files, Ca::kKubernetes, server->Flag("client-ca-file"), values));
  TRY(AddCa(files, Ca::kFrontProxy, server->Flag("requestheader-client-ca-file"), values));
  TRY(AddServiceAccounts(files, *server, values));
  TRY_ASSIGN(const doc::Value encryption, ReadEncryptionConfig(files, *server));
  values.merge(model::InheritEncryption(encryption));
  return values;
}

}  // namespace slipway::node
