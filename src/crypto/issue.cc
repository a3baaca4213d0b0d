// Making certificates, as RFC 5280 lays them out.
#include <openssl/x509v3.h>

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "base/units.h"
#include "crypto/certificate.h"
#include "crypto/der.h"
#include "crypto/digest.h"
#include "crypto/openssl.h"
#include "crypto/pem.h"

namespace slipway::crypto {
namespace {

constexpr bool kCritical = true;

std::string True() { return der::Wrap(der::kBoolean, "\xff"); }
bool IsRsa(const PublicKey& key) { return EVP_PKEY_is_a(key.native(), "RSA") == 1; }

Status CheckNameText(std::string_view text) {
  const bool utf8 = ASN1_mbstring_copy(nullptr, Bytes(text), static_cast<int>(text.size()), MBSTRING_UTF8,
                                       B_ASN1_UTF8STRING) > 0;
  ERR_clear_error();
  if (text.empty() || !utf8 || std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
    return Refused("'{}' cannot be a name in a certificate", Printable(text));
  }
  return {};
}

// Each attribute is a set of its own, since the members of one set would be sorted. RFC 5280's limit of 64
// characters is not applied: "system:node:" and a host's name can be longer, and Go reads that.
Result<std::string> Subject(const CertificateSpec& spec) {
  std::string attributes;
  const auto add = [&attributes](int type, std::string_view text) {
    attributes +=
        der::Wrap(der::kSet, der::Sequence(der::ObjectId(type) + der::Wrap(der::kUtf8String, text)));
    return CheckNameText(text);
  };
  for (const std::string& organization : spec.organizations) TRY(add(NID_organizationName, organization));
  if (!spec.common_name.empty()) TRY(add(NID_commonName, spec.common_name));
  if (attributes.empty()) return Refused("a certificate needs a common name or an organization");
  return der::Sequence(attributes);
}

std::string Extension(int type, std::string_view value, bool critical = false) {
  return der::Sequence(der::ObjectId(type) + (critical ? True() : "") + der::Wrap(der::kOctetString, value));
}

std::string KeyUsage(unsigned usages) {
  const std::string bits(1, static_cast<char>(usages));
  return Extension(NID_key_usage, der::Bits(bits, static_cast<char>(std::countr_zero(usages))), kCritical);
}

std::string KeyIdentifier(const PublicKey& key) {
  constexpr size_t kLength = 20;
  std::string digest(EVP_MAX_MD_SIZE, '\0');
  EVP_Digest(key.ToDer().data(), key.ToDer().size(), WritableBytes(digest), nullptr, EVP_sha256(), nullptr);
  return Extension(NID_subject_key_identifier, der::Wrap(der::kOctetString, digest.substr(0, kLength)));
}

std::string IssuerIdentifier(const Certificate& issuer) {
  if (issuer.key_identifier().empty()) return "";
  return Extension(NID_authority_key_identifier,
                   der::Sequence(der::Wrap(der::Implicit(0), issuer.key_identifier())));
}

std::string CaExtensions() {
  return KeyUsage(KU_DIGITAL_SIGNATURE | KU_KEY_CERT_SIGN | KU_CRL_SIGN) +
         Extension(NID_basic_constraints, der::Sequence(True()), kCritical);
}

std::string SignatureAlgorithm(const PublicKey& signer) {
  return der::Sequence(IsRsa(signer) ? der::ObjectId(NID_sha256WithRSAEncryption) + der::Wrap(der::kNull, "")
                                     : der::ObjectId(NID_ecdsa_with_SHA256));
}

Result<std::string> LeafExtensions(const CertificateSpec& spec, const PublicKey& key,
                                   const Certificate& issuer) {
  std::string extensions = KeyUsage(KU_DIGITAL_SIGNATURE | (IsRsa(key) ? KU_KEY_ENCIPHERMENT : 0)) +
                           Extension(NID_basic_constraints, der::Sequence(""), kCritical) +
                           KeyIdentifier(key) + IssuerIdentifier(issuer);
  const std::string usages = (spec.server ? der::ObjectId(NID_server_auth) : "") +
                             (spec.client ? der::ObjectId(NID_client_auth) : "");
  if (!usages.empty()) extensions += Extension(NID_ext_key_usage, der::Sequence(usages));

  std::string names;
  for (const std::string& name : spec.dns_names) {
    if (name.empty() || std::ranges::any_of(name, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
      return Refused("'{}' cannot be a DNS name in a certificate", Printable(name));
    }
    names += der::Wrap(der::Implicit(GEN_DNS), name);
  }
  for (const IpAddress& address : spec.addresses)
    names += der::Wrap(der::Implicit(GEN_IPADD), address.Bytes());
  if (!names.empty()) extensions += Extension(NID_subject_alt_name, der::Sequence(names));
  return extensions;
}

std::string RandomSerial() {
  std::string serial = RandomBytes(16);
  serial[0] = static_cast<char>((serial[0] & 0x3f) | 0x40);  // Positive, and without a leading zero.
  return der::Wrap(der::kInteger, serial);
}

struct Draft {
  std::string_view issuer;
  std::string_view subject;
  std::string_view key;
  std::string_view extensions;
  Validity validity;
};

Result<Certificate> Sign(const Draft& draft, const PrivateKey& signer) {
  const std::optional<std::string> start = der::Time(draft.validity.not_before);
  const std::optional<std::string> end = der::Time(draft.validity.not_after);
  if (!start || !end) return Refused("a certificate's dates must lie between the years 1950 and 9999");
  if (draft.validity.not_after <= draft.validity.not_before)
    return Refused("a certificate must end after it starts");
  const std::string algorithm = SignatureAlgorithm(signer.public_key());

  std::string body =
      der::Wrap(der::Explicit(0), der::SmallInteger(X509_VERSION_3)) + RandomSerial() + algorithm;
  body.append(draft.issuer).append(der::Sequence(*start + *end)).append(draft.subject).append(draft.key);
  body = der::Sequence(body + der::Wrap(der::Explicit(3), der::Sequence(draft.extensions)));
  TRY_ASSIGN(const std::string signature, signer.Sign(body));
  return Certificate::FromDer(der::Sequence(body + algorithm + der::Bits(signature)));
}

}  // namespace

Result<Certificate> SelfSign(std::string_view common_name, Validity validity, const PrivateKey& key) {
  TRY_ASSIGN(const std::string name, Subject({.common_name = std::string(common_name)}));
  return Sign(
      {name, name, key.public_key().ToDer(), CaExtensions() + KeyIdentifier(key.public_key()), validity},
      key);
}

Result<Authority> MakeAuthority(std::string_view common_name, Validity validity, KeyAlgorithm algorithm) {
  TRY_ASSIGN(const PrivateKey key, PrivateKey::Generate(algorithm));
  TRY_ASSIGN(const Certificate certificate, SelfSign(common_name, validity, key));
  return Authority{certificate, key};
}

Result<Certificate> Issue(const Authority& authority, const CertificateSpec& spec, const PublicKey& key,
                          Validity validity) {
  const Certificate& ca = authority.certificate;
  const std::string ca_name = Printable(ca.spec().common_name);
  if (!ca.is_ca()) return Refused("the certificate of '{}' is not that of a CA", ca_name);
  if (!ca.Matches(authority.key))
    return Refused("the key of the CA '{}' belongs to another certificate", ca_name);
  if (ca.validity().not_after <= validity.not_before) {
    return Refused("the CA '{}' expired at {}", ca_name, FormatTime(ca.validity().not_after));
  }
  if (key.native() == nullptr) return Refused("cannot issue a certificate without a public key");
  validity.not_after = std::min(validity.not_after, ca.validity().not_after);
  TRY_ASSIGN(const std::string subject, Subject(spec));
  TRY_ASSIGN(const std::string extensions, LeafExtensions(spec, key, ca));
  return Sign({ca.subject_der(), subject, key.ToDer(), extensions, validity}, authority.key);
}

Result<Certificate> Certify(const Authority& issuer, const Certificate& subject, Validity validity) {
  std::string extensions = CaExtensions();
  if (!subject.key_identifier().empty())
    extensions +=
        Extension(NID_subject_key_identifier, der::Wrap(der::kOctetString, subject.key_identifier()));
  if (!subject.Matches(issuer.key)) extensions += IssuerIdentifier(issuer.certificate);
  return Sign({issuer.certificate.subject_der(), subject.subject_der(), subject.public_key().ToDer(),
               extensions, validity},
              issuer.key);
}

Result<Certificate> Endorse(const PrivateKey& signer, const PublicKey& key) {
  constexpr std::int64_t kEndOfYear9999 = 253402300799;
  TRY_ASSIGN(const std::string name, Subject({.common_name = "slipway"}));
  return Sign({name, name, key.ToDer(), KeyUsage(KU_DIGITAL_SIGNATURE), {0, kEndOfYear9999}}, signer);
}

Status TryOut(const Lineage& lineage, const PrivateKey& key, const CertificateSpec& spec, std::int64_t now) {
  TRY_ASSIGN(const PrivateKey leaf_key, PrivateKey::Generate());
  TRY_ASSIGN(const Certificate leaf,
             Issue({lineage.ca, key}, spec, leaf_key.public_key(), {now - 1, now + 1}));
  TRY_ASSIGN(const auto issuers, Certificate::AllFromPem(lineage.whole));
  const Owned<X509_STORE, X509_STORE_free> store(X509_STORE_new());
  for (const Certificate& issuer : issuers)
    X509_STORE_add_cert(store.get(), DecodeDer<X509, X509_free>(d2i_X509, issuer.ToDer()).get());
  const auto native = DecodeDer<X509, X509_free>(d2i_X509, leaf.ToDer());
  for (const int purpose : {X509_PURPOSE_SSL_SERVER, X509_PURPOSE_SSL_CLIENT}) {
    const Owned<X509_STORE_CTX, X509_STORE_CTX_free> check(X509_STORE_CTX_new());
    if (!check || X509_STORE_CTX_init(check.get(), store.get(), native.get(), nullptr) != 1)
      return Refused("{}", TakeLibraryError());
    X509_STORE_CTX_set_purpose(check.get(), purpose);
    X509_VERIFY_PARAM* parameters = X509_STORE_CTX_get0_param(check.get());
    // Dates are judged apart.
    X509_VERIFY_PARAM_set_flags(
        parameters, X509_V_FLAG_NO_CHECK_TIME |
                        (issuers.back().IsSignedBy(issuers.back()) ? 0 : X509_V_FLAG_PARTIAL_CHAIN));
    X509_VERIFY_PARAM_set_auth_level(parameters, 2);
    const bool verified = X509_verify_cert(check.get()) == 1;
    ERR_clear_error();
    if (!verified) return Refused("{}", X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get())));
  }
  return {};
}

std::string RequestBody(const PublicKey& key) {
  return der::Sequence(der::SmallInteger(0) + der::Sequence("") + key.ToDer() +
                       der::Wrap(der::Explicit(0), ""));
}

Result<std::string> RequestPem(const PublicKey& key, std::string_view signature) {
  const std::string body = RequestBody(key);
  if (!key.Verify(body, signature)) return Refused("the request was not made by the holder of the key");
  return WritePem("CERTIFICATE REQUEST",
                  der::Sequence(body + SignatureAlgorithm(key) + der::Bits(signature)));
}

}  // namespace slipway::crypto
