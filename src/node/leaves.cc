#include "node/leaves.h"

#include "base/text.h"
#include "crypto/certificate.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

Result<crypto::PrivateKey> ReadKey(Files& files, const std::string& path) {
  TRY_ASSIGN(const std::string pem, files.Read(path));
  return crypto::PrivateKey::FromPem(pem);
}

// A key is kept when its certificate is renewed, so that no moment has one file old and the other new.
Result<crypto::PrivateKey> EnsureKey(Files& files, const std::string& path) {
  const auto pem = files.Read(path);
  if (!pem.Is(ErrorKind::kNotFound)) {
    TRY(pem);
    if (auto key = crypto::PrivateKey::FromPem(*pem); key.ok()) return key;
  }
  TRY_ASSIGN(crypto::PrivateKey key, crypto::PrivateKey::Generate());
  TRY(files.Write(path, key.ToPem(), 0600));
  return key;
}

Status CheckName(const std::string& name) {
  if (!name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos) return {};
  return Refused("'{}' is not the name of a certificate", name);
}

}  // namespace

std::string ReadIdentity(Files& files) {
  const auto key = ReadKey(files, HostStore::PathOf(HostStore::kIdentity));
  return key.ok() ? key->public_key().ToPem() : "";
}

Result<std::string> EnsureIdentity(Files& files, const Context& context) {
  TRY_ASSIGN(const auto guard, HostStore(files).Exclusive(context));
  TRY(files.MakeFolder(std::string(model::kStateFolder), 0700));
  TRY_ASSIGN(const crypto::PrivateKey key, EnsureKey(files, HostStore::PathOf(HostStore::kIdentity)));
  return key.public_key().ToPem();
}

std::string SignedPartOf(const model::Sign& request, const std::string& cluster_id) {
  return doc::ToJson(
      doc::Array({"slipway-sign-1", cluster_id, request.host, doc::Encode(request.public_keys)}));
}

Result<model::Sign> RequestLeaves(Files& files, const model::RequestLeaves& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const model::Enrolment enrolment, store.Admit(request.stamp, context));
  TRY_ASSIGN(const auto guard, files.Lock("leaves", context));
  TRY(files.MakeFolder(std::string(model::kLeafFolder), 0700));
  model::Sign signing{.host = enrolment.host};
  for (const std::string& name : request.names) {
    TRY(CheckName(name));
    TRY_ASSIGN(const crypto::PrivateKey key, EnsureKey(files, model::KeyPath(name)));
    signing.public_keys[name] = key.public_key().ToPem();
  }
  TRY_ASSIGN(const crypto::PrivateKey identity, ReadKey(files, HostStore::PathOf(HostStore::kIdentity)));
  TRY_ASSIGN(const std::string signature, identity.Sign(SignedPartOf(signing, enrolment.stamp.cluster_id)));
  signing.signature = Base64(signature);
  return signing;
}

Status InstallLeaves(Files& files, const model::InstallLeaves& request, const Context& context) {
  TRY(HostStore(files).Admit(request.stamp, context));
  TRY_ASSIGN(const auto guard, files.Lock("leaves", context));
  for (const auto& [name, pem] : request.certificates) {
    TRY(CheckName(name));
    TRY_ASSIGN(const auto certificate, crypto::Certificate::FromPem(pem));
    TRY_ASSIGN(const auto key, ReadKey(files, model::KeyPath(name)));
    if (!certificate.Matches(key)) return Refused("the certificate for {} is not for this host's key", name);
    TRY(files.Write(model::CertificatePath(name), pem, 0644));
  }
  return {};
}

Result<std::map<std::string, model::LeafReport>> ReportLeaves(Files& files, const model::Values& values) {
  std::vector<std::pair<model::Ca, crypto::Certificate>> roots;
  for (const model::Ca ca : model::kAllCas) {
    if (!values.contains(TrustValue(ca))) continue;
    for (const auto& root : crypto::Certificate::AllFromPem(values.at(TrustValue(ca))).ValueOr({})) {
      roots.emplace_back(ca, root);
    }
  }
  std::map<std::string, model::LeafReport> reports;
  TRY_ASSIGN(const auto entries, ListOrNothing(files, model::kLeafFolder));
  for (const std::string& entry : entries) {
    if (!entry.ends_with(".crt")) continue;
    const std::string name = entry.substr(0, entry.rfind('.'));
    const auto certificate =
        crypto::Certificate::FromPem(files.Read(model::CertificatePath(name)).ValueOr(""));
    const auto key = ReadKey(files, model::KeyPath(name));
    if (!certificate.ok() || !key.ok() || !certificate->Matches(*key)) continue;
    const auto root = std::find_if(roots.begin(), roots.end(), [&](const auto& candidate) {
      return certificate->IsSignedBy(candidate.second);
    });
    if (root == roots.end()) continue;
    const crypto::CertificateSpec& spec = certificate->spec();
    reports[name] = {.leaf = {name, root->first, spec.common_name, spec.organizations, spec.dns_names,
                              spec.addresses, spec.server, spec.client},
                     .not_before = certificate->validity().not_before,
                     .not_after = certificate->validity().not_after};
  }
  return reports;
}

}  // namespace slipway::node
