#include "crypto/key.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/x509.h>

#include <array>

#include "crypto/der.h"
#include "crypto/openssl.h"
#include "crypto/pem.h"

namespace slipway::crypto {
namespace {

using NativeKey = std::shared_ptr<EVP_PKEY>;
using KeyOperation = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using DigestOperation = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using Number = Owned<BIGNUM, BN_clear_free>;

struct Curve {
  int nid;
  size_t size;  // Of a coordinate or a private scalar, in bytes.

  bool IsUncompressed(std::string_view point) const { return point.size() == 1 + 2 * size && point[0] == 4; }
  std::string Identifier() const {
    return der::Sequence(der::ObjectId(NID_X9_62_id_ecPublicKey) + der::ObjectId(nid));
  }
};

// Those that Go, and so Kubernetes, can use for TLS.
constexpr std::array kCurves{Curve{NID_X9_62_prime256v1, 32}, Curve{NID_secp384r1, 48},
                             Curve{NID_secp521r1, 66}};

const Curve* FindCurve(int nid) {
  for (const Curve& curve : kCurves) {
    if (curve.nid == nid) return &curve;
  }
  return nullptr;
}

const Curve* CurveOf(const EVP_PKEY* key) {
  std::array<char, 64> name{};
  if (EVP_PKEY_get_group_name(key, name.data(), name.size(), nullptr) != 1) return nullptr;
  return FindCurve(OBJ_sn2nid(name.data()));
}

const Curve* TakeCurveIdentifier(der::Reader& reader) {
  der::Reader identifier = reader.Enter(der::kSequence);
  return identifier.TakeObjectId() == NID_X9_62_id_ecPublicKey ? FindCurve(identifier.TakeObjectId())
                                                               : nullptr;
}

// A public key if `scalar` is empty. nullptr if the point is not on the curve.
NativeKey MakeEcKey(const Curve& curve, std::string_view point, std::string_view scalar) {
  const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
  const Number secret(BN_bin2bn(Bytes(scalar), static_cast<int>(scalar.size()), nullptr));
  if (!builder || !secret) return nullptr;
  OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, OBJ_nid2sn(curve.nid), 0);
  OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size());
  if (!scalar.empty()) OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, secret.get());
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
  const KeyOperation operation(EVP_PKEY_CTX_new_from_name(nullptr, "EC", nullptr));
  EVP_PKEY* key = nullptr;
  if (!operation || EVP_PKEY_fromdata_init(operation.get()) != 1 ||
      EVP_PKEY_fromdata(operation.get(), &key, EVP_PKEY_KEYPAIR, parameters.get()) != 1) {
    ERR_clear_error();
    return nullptr;
  }
  return {key, EVP_PKEY_free};
}

// The two fast routes give nullptr for all but the usual encodings of an EC key.
NativeKey ReadEcPublicKey(std::string_view bytes) {
  bool valid = true;
  der::Reader outer(bytes, valid);
  der::Reader info = outer.Enter(der::kSequence);
  const Curve* curve = TakeCurveIdentifier(info);
  const std::string_view point = info.TakeBytes();
  if (!valid || !outer.AtEnd() || curve == nullptr || !curve->IsUncompressed(point)) return nullptr;
  return MakeEcKey(*curve, point, {});
}

NativeKey ReadEcPrivateKey(std::string_view bytes) {
  bool valid = true;
  der::Reader key = der::Reader(bytes, valid).Enter(der::kSequence);
  key.Take(der::kInteger);
  const Curve* curve = nullptr;
  if (key.NextIs(der::kSequence)) {  // PKCS#8, which has SEC1 inside.
    curve = TakeCurveIdentifier(key);
    key = key.Enter(der::kOctetString).Enter(der::kSequence);
    key.Take(der::kInteger);
  }
  const std::string_view scalar = key.Take(der::kOctetString).content;
  if (key.NextIs(der::Explicit(0))) curve = FindCurve(key.Enter(der::Explicit(0)).TakeObjectId());
  const std::string_view point = key.Enter(der::Explicit(1)).TakeBytes();
  if (!valid || curve == nullptr || scalar.empty() || !curve->IsUncompressed(point)) return nullptr;
  return MakeEcKey(*curve, point, scalar);
}

// A damaged scalar leaves the stored public half intact, and the key would seem to match its certificate.
bool HalvesAgree(EVP_PKEY* key) {
  const KeyOperation operation(EVP_PKEY_CTX_new_from_pkey(nullptr, key, nullptr));
  const bool agree = operation && EVP_PKEY_pairwise_check(operation.get()) == 1;
  ERR_clear_error();
  return agree;
}

std::string PointOf(const EVP_PKEY* key, const Curve& curve) {
  std::string point(1 + 2 * curve.size, '\0');
  size_t size = 0;
  EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, WritableBytes(point), point.size(),
                                  &size);
  point.resize(size);
  return point;
}

// One spelling for each key, so that equal keys have equal bytes.
std::string EncodePublicKey(EVP_PKEY* key) {
  const Curve* curve = CurveOf(key);
  if (curve == nullptr) return EncodeDer<EVP_PKEY>(i2d_PUBKEY, key);
  EVP_PKEY_set_utf8_string_param(key, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT, "uncompressed");
  return der::Sequence(curve->Identifier() + der::Bits(PointOf(key, *curve)));
}

std::string EncodePrivateKey(const EVP_PKEY* key) {
  const Curve* curve = CurveOf(key);
  if (curve == nullptr) {
    const Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> info(EVP_PKEY2PKCS8(key));
    return EncodeDer<PKCS8_PRIV_KEY_INFO>(i2d_PKCS8_PRIV_KEY_INFO, info.get());
  }
  BIGNUM* number = nullptr;
  if (EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &number) != 1) return {};
  const Number secret(number);
  std::string scalar(curve->size, '\0');
  BN_bn2binpad(secret.get(), WritableBytes(scalar), static_cast<int>(scalar.size()));
  const std::string sec1 = der::Sequence(der::SmallInteger(1) + der::Wrap(der::kOctetString, scalar) +
                                         der::Wrap(der::Explicit(1), der::Bits(PointOf(key, *curve))));
  return der::Sequence(der::SmallInteger(0) + curve->Identifier() + der::Wrap(der::kOctetString, sec1));
}

EVP_PKEY* GenerateNative(KeyAlgorithm algorithm) {
  if (algorithm == KeyAlgorithm::kRsa2048) return EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{2048});
  if (algorithm == KeyAlgorithm::kRsa4096) return EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{4096});
  return EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", algorithm == KeyAlgorithm::kP384 ? "P-384" : "P-256");
}

}  // namespace

struct PublicKey::State {
  NativeKey key;
  std::string der;
};

Result<PublicKey> PublicKey::FromPem(std::string_view pem) {
  for (const PemBlock& block : ReadPem(pem)) {
    if (block.label == "PUBLIC KEY") return FromDer(block.der.value_or(""));
  }
  return Refused("no public key found: expected a PEM block that starts with -----BEGIN PUBLIC KEY-----");
}

Result<PublicKey> PublicKey::FromDer(std::string_view der) {
  NativeKey key = ReadEcPublicKey(der);
  if (!key) key = DecodeDer<EVP_PKEY, EVP_PKEY_free>(d2i_PUBKEY, der);
  if (!key) return Refused("the public key is damaged");
  PublicKey result;
  result.state_ = std::make_shared<State>(State{key, EncodePublicKey(key.get())});
  return result;
}

std::string PublicKey::ToPem() const { return state_ ? WritePem("PUBLIC KEY", state_->der) : ""; }

const std::string& PublicKey::ToDer() const {
  static const std::string none;
  return state_ ? state_->der : none;
}

std::optional<KeyAlgorithm> PublicKey::algorithm() const {
  if (!state_) return std::nullopt;
  if (const Curve* curve = CurveOf(native())) {
    if (curve->nid == NID_X9_62_prime256v1) return KeyAlgorithm::kP256;
    if (curve->nid == NID_secp384r1) return KeyAlgorithm::kP384;
  } else if (EVP_PKEY_is_a(native(), "RSA") == 1) {
    if (EVP_PKEY_get_bits(native()) == 2048) return KeyAlgorithm::kRsa2048;
    if (EVP_PKEY_get_bits(native()) == 4096) return KeyAlgorithm::kRsa4096;
  }
  return std::nullopt;
}

bool PublicKey::Verify(std::string_view message, std::string_view signature) const {
  const DigestOperation operation(EVP_MD_CTX_new());
  const bool genuine = state_ && operation &&
                       EVP_DigestVerifyInit(operation.get(), nullptr, EVP_sha256(), nullptr, native()) == 1 &&
                       EVP_DigestVerify(operation.get(), Bytes(signature), signature.size(), Bytes(message),
                                        message.size()) == 1;
  ERR_clear_error();
  return genuine;
}

EVP_PKEY* PublicKey::native() const { return state_ ? state_->key.get() : nullptr; }

Result<PrivateKey> PrivateKey::Adopt(NativeKey key) {
  if (EVP_PKEY_is_a(key.get(), "RSA") != 1 && CurveOf(key.get()) == nullptr) {
    return Refused(
        "the private key is of a kind that Slipway does not use: it must be RSA, P-256, P-384 or P-521");
  }
  PrivateKey result;
  result.public_key_.state_ =
      std::make_shared<PublicKey::State>(PublicKey::State{key, EncodePublicKey(key.get())});
  result.key_ = std::move(key);
  return result;
}

Result<PrivateKey> PrivateKey::Generate(KeyAlgorithm algorithm) {
  EVP_PKEY* key = GenerateNative(algorithm);
  if (key == nullptr) return Refused("cannot make a key: {}", TakeLibraryError());
  return Adopt({key, EVP_PKEY_free});
}

Result<PrivateKey> PrivateKey::FromPem(std::string_view pem) {
  for (const PemBlock& block : ReadPem(pem)) {
    if (!block.label.ends_with("PRIVATE KEY")) continue;
    if (block.encrypted || block.label == "ENCRYPTED PRIVATE KEY") {
      return Refused(
          "the private key is protected by a passphrase; make a copy without one: openssl pkey -in KEY -out "
          "COPY");
    }
    if (block.label == "OPENSSH PRIVATE KEY") {
      return Refused("the private key is in OpenSSH's format; expected PKCS#1, SEC1 or PKCS#8");
    }
    const std::string der = block.der.value_or("");
    NativeKey key = ReadEcPrivateKey(der);
    if (!key) key = DecodeDer<EVP_PKEY, EVP_PKEY_free>(d2i_AutoPrivateKey, der);
    // The same check of an RSA key tests its primes, which takes too long to do on every read.
    if (!key || (CurveOf(key.get()) != nullptr && !HalvesAgree(key.get())))
      return Refused("the private key is damaged");
    return Adopt(std::move(key));
  }
  return Refused("no private key found: expected a PEM block such as -----BEGIN PRIVATE KEY-----");
}

std::string PrivateKey::ToPem() const {
  return key_ ? WritePem("PRIVATE KEY", EncodePrivateKey(native())) : "";
}

Result<std::string> PrivateKey::Sign(std::string_view message) const {
  if (!key_) return Refused("cannot sign without a key");
  const DigestOperation operation(EVP_MD_CTX_new());
  auto size = static_cast<size_t>(EVP_PKEY_get_size(native()));
  std::string signature(size, '\0');
  if (!operation || EVP_DigestSignInit(operation.get(), nullptr, EVP_sha256(), nullptr, native()) != 1 ||
      EVP_DigestSign(operation.get(), WritableBytes(signature), &size, Bytes(message), message.size()) != 1) {
    return Refused("cannot sign: {}", TakeLibraryError());
  }
  signature.resize(size);
  return signature;
}

}  // namespace slipway::crypto
