#include "node/pki/signer.h"

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "clients/cfssl.h"
#include "crypto/digest.h"
#include "node/host_store.h"
#include "node/pki/leaves.h"

namespace slipway::node {
namespace {

using model::Ca;

constexpr Duration kCfsslTimeout = 15s;

// A request or a record may give any number of seconds. These can be added without overflow.
std::int64_t Bounded(std::int64_t seconds) {
  constexpr std::int64_t kMost = std::int64_t{1} << 40;
  return std::clamp(seconds, -kMost, kMost);
}

Result<crypto::Authority> ReadAuthority(const model::Values& values, Ca ca) {
  if (!values.contains(CaCertificateValue(ca)) || !values.contains(CaKeyValue(ca)))
    return NotFound("this host does not hold the {} CA", doc::NameOf(ca));
  crypto::Authority authority;
  TRY_ASSIGN(authority.certificate, crypto::Certificate::FromPem(values.at(CaCertificateValue(ca))));
  TRY_ASSIGN(authority.key, crypto::PrivateKey::FromPem(values.at(CaKeyValue(ca))));
  return authority;
}

// Nothing is stored: any edition is as good as another.
Result<crypto::Certificate> NewEdition(const crypto::Authority& authority, const model::Pki& pki,
                                       std::int64_t now) {
  return crypto::Certify(
      authority, authority.certificate,
      {authority.certificate.validity().not_before, now + Bounded(pki.policy.ca_lifetime)});
}

std::string Describe(const crypto::Certificate& certificate) {
  const crypto::CertificateSpec& spec = certificate.spec();
  std::vector<std::string> names = spec.dns_names;
  for (const IpAddress& address : spec.addresses) names.push_back(address.ToString());
  return fmt::format("user={} groups={} names={} until={} sha256={}", spec.common_name,
                     Join(spec.organizations, ","), Join(names, ","),
                     FormatTime(certificate.validity().not_after), crypto::Sha256(certificate.ToDer()));
}

struct Order {
  std::string what;  // For the log.
  Ca ca = Ca::kKubernetes;
  crypto::CertificateSpec spec;
  model::KeyRequest key;
  std::int64_t lifetime_seconds = 0;
  bool for_person = false;
};

class Issuer {
 public:
  Issuer(const System& system, const model::Pki& pki, model::Values values, const Context& context)
      : system_(system), pki_(pki), values_(std::move(values)), context_(context) {}

  // With its chain.
  Result<std::string> Issue(const Order& order) {
    TRY_ASSIGN(const auto key, crypto::PublicKey::FromPem(order.key.public_key));
    if (!key.algorithm()) return Refused("the key of {} is of a kind that Slipway does not make", order.what);
    TRY_ASSIGN(const std::string request,
               crypto::RequestPem(key, DecodeBase64(order.key.proof).value_or("")));
    TRY_ASSIGN(const crypto::Certificate certificate,
               pki_.SignsElsewhere(order.ca) ? AskCfssl(order, key, request) : SignHere(order, key));
    system_.machine.Log(model::kSigner, fmt::format("signed {}: {}", order.what, Describe(certificate)));
    return certificate.ToPem() + values_[ChainValue(order.ca)];
  }

 private:
  Result<crypto::Certificate> SignHere(const Order& order, const crypto::PublicKey& key) {
    const std::int64_t now = context_.clock().UnixSeconds();
    TRY_ASSIGN(crypto::Authority authority, ReadAuthority(values_, order.ca));
    if (pki_.IsOurs(order.ca) &&
        pki_.policy.CaIsNearItsEnd(authority.certificate.validity().not_after, now)) {
      TRY_ASSIGN(authority.certificate, NewEdition(authority, pki_, now));
    }
    return crypto::Issue(authority, order.spec, key,
                         {now - model::kBackdateSeconds, now + Bounded(order.lifetime_seconds)});
  }

  Result<crypto::Certificate> AskCfssl(const Order& order, const crypto::PublicKey& key,
                                       const std::string& request) {
    const model::Cfssl& server = *pki_.policy.cfssl;
    const std::string secret(model::kCfsslKeyValue);
    if (!values_.contains(secret)) return NotFound("this host does not hold cfssl's key");
    const std::string& profile = order.for_person ? server.user_profile : server.profile;
    const auto send = [&](const model::Http& call, const Credentials& credentials) {
      return system_.machine.Send(call, credentials, context_.WithTimeout(kCfsslTimeout));
    };
    TRY_ASSIGN(crypto::Certificate certificate,
               clients::SignWithCfssl(server, values_.at(secret), profile, request, order.spec, send));
    // Until a rotation switches, cfssl may sign with either CA.
    const bool either = pki_.rotation && pki_.rotation->stage == model::Stage::kTrust;
    TRY_ASSIGN(const auto accepted,
               crypto::Certificate::AllFromPem(
                   values_[either ? TrustValue(order.ca) : CaCertificateValue(order.ca)]));
    if (std::ranges::none_of(accepted, [&](const auto& ca) { return certificate.IsSignedBy(ca); }))
      return Refused(
          "cfssl has signed with another CA than that of pki.ca.certificate{}",
          pki_.rotation ? ". Have it sign with the new one from now on, or apply the label that does" : "");
    if (certificate.is_ca() || certificate.public_key() != key ||
        !model::Serves(certificate.spec(), order.spec)) {
      return Refused(
          "cfssl's certificate for {} is not what was asked for. Its profile '{}' must exist, allow `server "
          "auth` "
          "and `client auth`, and make no CA",
          order.what, profile);
    }
    return certificate;
  }

  const System& system_;
  const model::Pki& pki_;
  model::Values values_;
  const Context& context_;
};

Result<const model::RecordedHost*> Authenticate(const model::Record& record, const model::Sign& request) {
  const auto known = record.hosts.find(request.host);
  if (known == record.hosts.end()) return Refused("the record has no host named {}", request.host);
  if (known->second.retired) return Refused("{} has been removed from the cluster", request.host);
  const auto identity = crypto::PublicKey::FromPem(known->second.identity);
  if (!identity.ok() || !identity->Verify(SignedPartOf(request, record.stamp.cluster_id),
                                          DecodeBase64(request.signature).value_or(""))) {
    return Refused("the request is not signed by the key that is pinned for {}", request.host);
  }
  return &known->second;
}

}  // namespace

Result<model::Record> LoadRecord(Files& files) {
  TRY_ASSIGN(auto record, HostStore(files).Load<model::Record>(HostStore::kRecord));
  if (!record) return NotFound("this host holds no record");
  return std::move(*record);
}

Result<model::Issued> SignForHost(const System& system, const model::Record& record,
                                  const model::Sign& request, const Context& context) {
  TRY_ASSIGN(const model::RecordedHost* const host, Authenticate(record, request));
  std::map<std::string, Order> orders;
  for (const auto& [name, key] : request.keys) {
    const auto leaf = std::ranges::find(host->leaves, name, &model::Leaf::name);
    if (leaf == host->leaves.end())
      return Refused("the record grants {} no certificate named {}", request.host, name);
    orders[name] = {name + " for " + request.host, leaf->issuer, SpecOf(*leaf), key,
                    record.pki.policy.leaf_lifetime};
  }
  TRY_ASSIGN(const model::Values values, HostStore(system.files).StoredValues());
  Issuer issuer(system, record.pki, values, context);
  model::Issued issued;
  for (const auto& [name, order] : orders) {
    TRY_ASSIGN(const std::string pem, issuer.Issue(order));
    issued.certificates[name] = fmt::format("{}{}\n{}", kSeriesMark, record.pki.SeriesOf(order.ca), pem);
  }
  TRY_ASSIGN(issued.prolonged, Prolong(system, record.pki, CaExpiry(values), context));
  return issued;
}

Result<model::SignUser::Reply> SignForUser(const System& system, const model::SignUser& request,
                                           const Context& context) {
  TRY_ASSIGN(const model::Record record, LoadRecord(system.files));
  TRY_ASSIGN(model::Values values, HostStore(system.files).Values());
  const Order order{.what = "a person's credentials",
                    .spec = {.common_name = request.user, .organizations = request.groups, .client = true},
                    .key = request.key,
                    .lifetime_seconds = request.lifetime_seconds,
                    .for_person = true};
  TRY_ASSIGN(const std::string certificate, Issuer(system, record.pki, values, context).Issue(order));
  return model::SignUser::Reply{certificate, values[PublishedValue(Ca::kKubernetes)]};
}

Result<std::map<std::string, std::string>> Prolong(const System& system, const model::Pki& pki,
                                                   const std::map<std::string, std::int64_t>& ca_expiry,
                                                   const Context& context) {
  const std::int64_t now = context.clock().UnixSeconds();
  std::map<std::string, std::string> editions;
  for (const auto& [name, not_after] : ca_expiry) {
    const std::optional<Ca> ca = doc::EnumNamed<Ca>(name);
    if (!ca || !pki.IsOurs(*ca) || !pki.policy.CaIsNearItsEnd(Bounded(not_after), now)) continue;
    TRY_ASSIGN(const model::Values values, HostStore(system.files).StoredValues());
    TRY_ASSIGN(const crypto::Authority authority, ReadAuthority(values, *ca));
    TRY_ASSIGN(const crypto::Certificate edition, NewEdition(authority, pki, now));
    editions[name] = edition.ToPem();
    system.machine.Log(model::kSigner, fmt::format("signed the {} CA again: {}", name, Describe(edition)));
  }
  return editions;
}

}  // namespace slipway::node
