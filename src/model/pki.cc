#include "model/pki.h"

#include "base/text.h"
#include "base/units.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::model {

std::int64_t PkiPolicy::RenewalTime(crypto::Validity leaf, double chance) const {
  const std::int64_t issued = leaf.not_before + kBackdateSeconds;
  // One that cfssl or the end of its CA has cut short is renewed as much sooner.
  const double share =
      std::min(1.0, static_cast<double>(leaf.not_after - issued) / static_cast<double>(leaf_lifetime));
  const double wait = static_cast<double>(renewal_interval) + chance * static_cast<double>(renewal_jitter);
  return issued + static_cast<std::int64_t>(share * wait);
}

std::int64_t PkiPolicy::OverdueTime(crypto::Validity leaf) const {
  return (RenewalTime(leaf, 1) + leaf.not_after) / 2;
}

bool Rotation::Replaces(Ca ca) const { return Contains(cas, ca); }

std::string Pki::SeriesOf(Ca ca) const {
  const auto count = reissues.find(std::string(doc::NameOf(ca)));
  const std::string terms =
      SignsElsewhere(ca) ? crypto::Sha256(policy.cfssl->label + "/" + policy.cfssl->profile).substr(0, 8)
                         : fmt::format("{}s", policy.leaf_lifetime);
  return fmt::format("{}/{}/{}", count == reissues.end() ? 0 : count->second, doc::NameOf(policy.algorithm),
                     terms);
}

bool Pki::IsOurs(Ca ca) const {
  if (ca != Ca::kKubernetes) return true;
  // The policy describes the new CA from a rotation's first stage, while the old one still signs.
  if (rotation && rotation->Replaces(ca) && rotation->stage == Stage::kTrust) return rotation->bridged;
  return policy.own_ca.empty();
}

std::string WarningOfCaEnd(const Pki& pki, const std::string& ca, std::int64_t not_after, std::int64_t now) {
  constexpr std::int64_t kNotice = 90 * kDaySeconds;
  const std::string end = fmt::format("the {} CA ends at {}", ca, FormatTime(not_after));
  if (pki.IsOurs(doc::EnumNamed<Ca>(ca).value_or(Ca::kEtcd))) {
    return pki.policy.CaIsNearItsEnd(not_after, now)
               ? end + ", so it is signed again, and the hosts restart their components in turn by themselves"
               : "";
  }
  if (not_after - now >= kNotice) return "";
  return end +
         ". It is your own: sign it again and apply that, or put another under pki.ca and run `slipway "
         "rotate ca kubernetes`";
}

crypto::CertificateSpec SpecOf(const Leaf& leaf) {
  return {leaf.common_name, leaf.groups, leaf.dns_names, leaf.addresses, leaf.server, leaf.client};
}

bool Serves(crypto::CertificateSpec found, crypto::CertificateSpec wanted) {
  found.server &= wanted.server;
  found.client &= wanted.client;
  for (crypto::CertificateSpec* spec : {&found, &wanted}) {
    std::ranges::sort(spec->organizations);
    std::ranges::sort(spec->dns_names);
    std::ranges::sort(spec->addresses);
  }
  return found == wanted;
}

std::string MakeClusterId() { return Hex(crypto::RandomBytes(10)); }

}  // namespace slipway::model
