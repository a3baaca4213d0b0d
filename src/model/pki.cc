#include "model/pki.h"

#include "base/text.h"
#include "crypto/certificate.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::model {

Result<Values> MakeClusterValues(const std::string& cluster_name, std::int64_t now) {
  Values values;
  for (const Ca ca : kAllCas) {
    // Cut so that the name stays within X.509's 64 characters.
    const std::string name = fmt::format("{:.40} {} CA", cluster_name, doc::NameOf(ca));
    TRY_ASSIGN(const auto authority,
               crypto::MakeAuthority(name, {now - kBackdateSeconds, now + kCaLifetimeSeconds}));
    values[CaCertificateValue(ca)] = values[TrustValue(ca)] = authority.certificate.ToPem();
    values[CaKeyValue(ca)] = authority.key.ToPem();
  }
  TRY_ASSIGN(const auto token_key, crypto::PrivateKey::Generate());
  values.emplace(kServiceAccountKeyValue, token_key.ToPem());
  values.emplace(kServiceAccountPublicValue, token_key.public_key().ToPem());
  values.emplace(kEncryptionKeyValue, Base64(crypto::RandomBytes(32)));
  return values;
}

std::string MakeClusterId() { return Hex(crypto::RandomBytes(10)); }

}  // namespace slipway::model
