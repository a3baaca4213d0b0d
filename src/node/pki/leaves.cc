#include "node/pki/leaves.h"

#include "base/text.h"
#include "base/units.h"
#include "node/host_store.h"
#include "node/pki/editions.h"
#include "node/pki/identity.h"

namespace slipway::node {
namespace {

using Roots = std::vector<std::pair<model::Ca, crypto::Certificate>>;

std::string Next(const std::string& path) { return path + ".next"; }

Status CheckName(const std::string& name) {
  if (!name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos) return {};
  return Refused("'{}' is not the name of a certificate", name);
}

Roots RootsIn(const model::Values& values) {
  Roots roots;
  for (const model::Ca ca : model::kAllCas) {
    if (!values.contains(TrustValue(ca))) continue;
    for (const auto& root : crypto::Certificate::AllFromPem(values.at(TrustValue(ca))).ValueOr({}))
      roots.emplace_back(ca, root);
  }
  return roots;
}

std::optional<model::Ca> IssuerOf(const crypto::Certificate& certificate, const Roots& roots) {
  for (const auto& [ca, root] : roots) {
    if (certificate.IsSignedBy(root)) return ca;
  }
  return std::nullopt;
}

// Gives whether the certificate is for the key that waits. Otherwise another request has just put that in
// use.
Result<bool> CheckIssued(Files& files, const std::string& name, const std::string& pem, const Roots& roots,
                         std::int64_t now) {
  TRY(CheckName(name));
  TRY_ASSIGN(const auto certificate, crypto::Certificate::FromPem(pem));
  if (!IssuerOf(certificate, roots)) return Refused("it is not from a CA that this host trusts");
  const crypto::Validity validity = certificate.validity();
  if (now < validity.not_before || now >= validity.not_after) {
    return Refused("it is valid from {} to {}, and this host's clock says {}",
                   FormatTime(validity.not_before), FormatTime(validity.not_after), FormatTime(now));
  }
  if (certificate.Matches(ReadKey(files, Next(model::KeyPath(name))).ValueOr({}))) return true;
  if (certificate.Matches(ReadKey(files, model::KeyPath(name)).ValueOr({}))) return false;
  return Refused("it is not for this host's key");
}

// Once a component has files made from a CA, only the renewer may change that CA's edition.
Result<bool> UsesNoCaYet(HostStore& store) {
  TRY_ASSIGN(const auto components, store.LoadComponents());
  return std::ranges::all_of(components, [](const auto& entry) {
    return entry.second.current() == nullptr || entry.second.current()->References().empty();
  });
}

}  // namespace

std::string SignedPartOf(const model::Sign& request, const std::string& cluster_id) {
  return doc::ToJson(doc::Array({"slipway-sign-1", cluster_id, request.host, doc::Encode(request.keys)}));
}

Result<model::Sign> RequestLeaves(Files& files, const model::RequestLeaves& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const model::Enrolment enrolment, store.Admit(request.stamp, context));
  TRY_ASSIGN(const auto guard, files.Lock("leaves", context));
  TRY(files.MakeFolder(std::string(model::kLeafFolder), 0700));
  model::Sign signing{.host = enrolment.host};
  for (const std::string& name : request.names) {
    TRY(CheckName(name));
    TRY_ASSIGN(const crypto::PrivateKey key, EnsureKey(files, Next(model::KeyPath(name)), request.algorithm));
    TRY_ASSIGN(signing.keys[name], model::RequestFor(key));
  }
  TRY_ASSIGN(const crypto::PrivateKey identity, ReadIdentityKey(files));
  TRY_ASSIGN(const std::string signature, identity.Sign(SignedPartOf(signing, enrolment.stamp.cluster_id)));
  signing.signature = Base64(signature);
  return signing;
}

Status InstallLeaves(Files& files, const model::InstallLeaves& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto guard, files.Lock("leaves", context));
  TRY(store.Admit(request.stamp, context));
  if (!request.issued.prolonged.empty() && UsesNoCaYet(store).ValueOr(false))
    TRY(AdoptEditions(files, request.issued.prolonged, Restarts::kNone, context));
  TRY_ASSIGN(const model::Values values, store.Values());
  const Roots roots = RootsIn(values);
  std::map<std::string, bool> new_keys;
  for (const auto& [name, pem] : request.issued.certificates) {
    TRY_ASSIGN(new_keys[name], CheckIssued(files, name, pem, roots, context.clock().UnixSeconds())
                                   .Within("the certificate " + name));
  }
  // Two renames, so that a reader can hardly find one half old and the other new. One that does tries again.
  for (const auto& [name, pem] : request.issued.certificates) {
    TRY(files.Write(Next(model::CertificatePath(name)), pem, 0644));
    if (new_keys.at(name)) TRY(files.Rename(Next(model::KeyPath(name)), model::KeyPath(name)));
    TRY(files.Rename(Next(model::CertificatePath(name)), model::CertificatePath(name)));
  }
  return {};
}

Status RemoveLeaf(Files& files, const std::string& name) {
  for (const std::string& path : {model::CertificatePath(name), model::KeyPath(name)}) {
    TRY(files.Remove(path));
    TRY(files.Remove(Next(path)));
  }
  return {};
}

Result<std::map<std::string, model::LeafReport>> ReportLeaves(Files& files, const model::Values& values) {
  const Roots roots = RootsIn(values);
  std::map<std::string, model::LeafReport> reports;
  TRY_ASSIGN(const auto entries, ListOrNothing(files, model::kLeafFolder));
  for (const std::string& entry : entries) {
    if (!entry.ends_with(".crt")) continue;
    const std::string name = entry.substr(0, entry.rfind('.'));
    const std::string pem = files.Read(model::CertificatePath(name)).ValueOr("");
    const auto certificate = crypto::Certificate::FromPem(pem);
    const auto key = ReadKey(files, model::KeyPath(name));
    if (!certificate.ok() || !key.ok() || !certificate->Matches(*key)) continue;
    const std::optional<model::Ca> issuer = IssuerOf(*certificate, roots);
    if (!issuer) continue;
    const crypto::CertificateSpec& spec = certificate->spec();
    reports[name] = {
        .leaf = {name, *issuer, spec.common_name, spec.organizations, spec.dns_names, spec.addresses,
                 spec.server, spec.client},
        .not_before = certificate->validity().not_before,
        .not_after = certificate->validity().not_after,
        .series = pem.starts_with(kSeriesMark) ? Lines(pem).at(0).substr(kSeriesMark.size()) : ""};
  }
  return reports;
}

}  // namespace slipway::node
