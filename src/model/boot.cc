#include "model/boot.h"

#include "base/text.h"

namespace slipway::model {
namespace {

// No signature made for one purpose can serve another.
std::string Vouching(const std::string& signers_key) { return "slipway signers' key\n" + signers_key; }
std::string Proving(const crypto::PublicKey& identity) { return "slipway signer\n" + identity.ToDer(); }

Result<std::string> SignatureOf(const crypto::PrivateKey& key, const std::string& message) {
  TRY_ASSIGN(const std::string signature, key.Sign(message));
  return Base64(signature);
}

bool IsSigned(const std::string& public_key, const std::string& message, const std::string& signature) {
  return crypto::PublicKey::FromPem(public_key)
      .ValueOr({})
      .Verify(message, DecodeBase64(signature).value_or(""));
}

}  // namespace

bool SignerProof::Holds(const std::string& bootstrap_key, const crypto::PublicKey& identity) const {
  return IsSigned(bootstrap_key, Vouching(signers_key), voucher) &&
         IsSigned(signers_key, Proving(identity), signature);
}

Result<SignersKey> SignersKey::Make(const crypto::PrivateKey& bootstrap_key, std::string token_key) {
  TRY_ASSIGN(const auto key, crypto::PrivateKey::Generate());
  TRY_ASSIGN(std::string voucher, SignatureOf(bootstrap_key, Vouching(key.public_key().ToPem())));
  return SignersKey{key.ToPem(), std::move(voucher), std::move(token_key)};
}

Result<SignerProof> SignersKey::Prove(const crypto::PublicKey& identity) const {
  TRY_ASSIGN(const auto own, crypto::PrivateKey::FromPem(key));
  TRY_ASSIGN(std::string signature, SignatureOf(own, Proving(identity)));
  return SignerProof{own.public_key().ToPem(), voucher, std::move(signature)};
}

std::string HostClaim(const std::string& host) { return "slipway host\n" + host; }
std::string PoolClaim(const std::string& pool, int generation) {
  return fmt::format("slipway pool\n{}\n{}", pool, generation);
}

Result<std::string> MakeToken(const crypto::PrivateKey& token_key, const std::string& claim) {
  return SignatureOf(token_key, claim);
}
bool IsTokenFor(const std::string& token, const std::string& claim, const std::string& token_key) {
  return IsSigned(token_key, claim, token);
}

}  // namespace slipway::model
