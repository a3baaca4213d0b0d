#include "node/signer.h"

#include "base/text.h"
#include "crypto/certificate.h"
#include "model/pki.h"
#include "node/host_store.h"
#include "node/leaves.h"

namespace slipway::node {
namespace {

Result<std::string> IssueWith(const model::Values& values, model::Ca ca, const crypto::CertificateSpec& spec,
                              const std::string& public_key, std::int64_t lifetime_seconds,
                              const Context& context) {
  if (!values.contains(CaCertificateValue(ca)) || !values.contains(CaKeyValue(ca))) {
    return NotFound("this host does not hold the {} CA", doc::NameOf(ca));
  }
  crypto::Authority authority;
  TRY_ASSIGN(authority.certificate, crypto::Certificate::FromPem(values.at(CaCertificateValue(ca))));
  TRY_ASSIGN(authority.key, crypto::PrivateKey::FromPem(values.at(CaKeyValue(ca))));
  TRY_ASSIGN(const auto key, crypto::PublicKey::FromPem(public_key));
  const std::int64_t now = context.clock().UnixSeconds();
  TRY_ASSIGN(const auto issued,
             Issue(authority, spec, key, {now - model::kBackdateSeconds, now + lifetime_seconds}));
  return issued.ToPem();
}

}  // namespace

Result<model::Sign::Reply> SignForHost(Files& files, const model::Sign& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  if (!record) return NotFound("this host holds no record");
  const auto known = record->hosts.find(request.host);
  if (known == record->hosts.end()) return Refused("the record has no host named {}", request.host);
  const auto identity = crypto::PublicKey::FromPem(known->second.identity);
  if (!identity.ok() || !identity->Verify(SignedPartOf(request, record->stamp.cluster_id),
                                          DecodeBase64(request.signature).value_or(""))) {
    return Refused("the request is not signed by the key that is pinned for {}", request.host);
  }

  TRY_ASSIGN(const model::Values values, store.Values());
  const std::vector<model::Leaf>& granted = known->second.leaves;
  model::Sign::Reply certificates;
  for (const auto& [name, public_key] : request.public_keys) {
    const auto leaf = std::ranges::find(granted, name, &model::Leaf::name);
    if (leaf == granted.end())
      return Refused("the record grants {} no certificate named {}", request.host, name);
    const crypto::CertificateSpec spec{leaf->common_name, leaf->groups, leaf->dns_names,
                                       leaf->addresses,   leaf->server, leaf->client};
    TRY_ASSIGN(certificates[name],
               IssueWith(values, leaf->issuer, spec, public_key, model::kLeafLifetimeSeconds, context));
  }
  return certificates;
}

Result<model::SignUser::Reply> SignForUser(Files& files, const model::SignUser& request,
                                           const Context& context) {
  TRY_ASSIGN(model::Values values, HostStore(files).Values());
  const crypto::CertificateSpec spec{
      .common_name = request.user, .organizations = request.groups, .client = true};
  TRY_ASSIGN(const std::string certificate, IssueWith(values, model::Ca::kKubernetes, spec,
                                                      request.public_key, request.lifetime_seconds, context));
  return model::SignUser::Reply{certificate, values[TrustValue(model::Ca::kKubernetes)]};
}

}  // namespace slipway::node
