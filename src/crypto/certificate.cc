// Reading certificates. Making them is in issue.cc.
#include "crypto/certificate.h"

#include <openssl/x509v3.h>

#include <algorithm>

#include "crypto/der.h"
#include "crypto/openssl.h"
#include "crypto/pem.h"

namespace slipway::crypto {
namespace {

constexpr std::string_view kLabel = "CERTIFICATE";

// The views point into the encoded certificate.
struct Parts {
  std::string_view signed_part, signature, issuer, subject, key, key_identifier;
  int signature_algorithm = NID_undef;
  CertificateSpec spec;
  Validity validity;
  bool marked_ca = false;
  bool may_sign_certificates = true;  // Unless a key usage says otherwise.
};

// Other tools write names in any of several encodings.
std::string TakeText(der::Reader& reader) {
  const der::Element element = reader.Any();
  const Owned<ASN1_STRING, ASN1_STRING_free> encoded(ASN1_STRING_type_new(element.tag));
  unsigned char* utf8 = nullptr;
  int size = -1;
  if (encoded &&
      ASN1_STRING_set(encoded.get(), element.content.data(), static_cast<int>(element.content.size())) == 1) {
    size = ASN1_STRING_to_UTF8(&utf8, encoded.get());
  }
  reader.Require(size >= 0);
  std::string text = size > 0 ? std::string(reinterpret_cast<char*>(utf8), static_cast<size_t>(size)) : "";
  OPENSSL_free(utf8);
  return text;
}

void ReadSubject(der::Reader subject, CertificateSpec& spec) {
  while (!subject.AtEnd()) {
    for (der::Reader group = subject.Enter(der::kSet); !group.AtEnd();) {
      der::Reader attribute = group.Enter(der::kSequence);
      const int type = attribute.TakeObjectId();
      if (type == NID_commonName) spec.common_name = TakeText(attribute);
      if (type == NID_organizationName) spec.organizations.push_back(TakeText(attribute));
    }
  }
}

void ReadAlternativeNames(der::Reader names, CertificateSpec& spec) {
  while (!names.AtEnd()) {
    const der::Element name = names.Any();
    if (name.tag == der::Implicit(GEN_DNS)) spec.dns_names.emplace_back(name.content);
    if (name.tag == der::Implicit(GEN_IPADD)) {
      const std::optional<IpAddress> address = IpAddress::FromBytes(name.content);
      names.Require(address.has_value());
      spec.addresses.push_back(address.value_or(IpAddress()));
    }
  }
}

void ReadExtension(der::Reader extension, Parts& parts) {
  const int type = extension.TakeObjectId();
  if (extension.NextIs(der::kBoolean)) extension.Any();  // Whether it is critical.
  der::Reader value = extension.Enter(der::kOctetString);
  if (type == NID_subject_alt_name) {
    ReadAlternativeNames(value.Enter(der::kSequence), parts.spec);
  } else if (type == NID_subject_key_identifier) {
    parts.key_identifier = value.Take(der::kOctetString).content;
  } else if (type == NID_basic_constraints) {
    der::Reader constraints = value.Enter(der::kSequence);
    parts.marked_ca = constraints.NextIs(der::kBoolean) && !constraints.Any().content.starts_with('\0');
  } else if (type == NID_key_usage) {
    const std::string_view bits = value.Take(der::kBitString).content;
    parts.may_sign_certificates = bits.size() >= 2 && (bits[1] & KU_KEY_CERT_SIGN) != 0;
  } else if (type == NID_ext_key_usage) {
    for (der::Reader usages = value.Enter(der::kSequence); !usages.AtEnd();) {
      const int usage = usages.TakeObjectId();
      parts.spec.server |= usage == NID_server_auth;
      parts.spec.client |= usage == NID_client_auth;
    }
  }
}

// RFC 5280, section 4.1.
std::optional<Parts> ReadParts(std::string_view bytes) {
  Parts parts;
  bool valid = true;
  der::Reader outer(bytes, valid);
  der::Reader certificate = outer.Enter(der::kSequence);
  const der::Element signed_part = certificate.Take(der::kSequence);
  parts.signed_part = signed_part.whole;
  const std::string_view outer_algorithm = certificate.Take(der::kSequence).whole;
  parts.signature = certificate.TakeBytes();
  outer.Require(outer.AtEnd() && certificate.AtEnd());

  der::Reader body = outer.Within(signed_part);
  if (body.NextIs(der::Explicit(0))) body.Any();  // The version.
  body.Take(der::kInteger);                       // The serial number.
  const der::Element algorithm = body.Take(der::kSequence);
  body.Require(algorithm.whole == outer_algorithm);
  parts.signature_algorithm = body.Within(algorithm).TakeObjectId();
  parts.issuer = body.Take(der::kSequence).whole;
  der::Reader validity = body.Enter(der::kSequence);
  parts.validity = {validity.TakeTime(), validity.TakeTime()};
  const der::Element subject = body.Take(der::kSequence);
  parts.subject = subject.whole;
  ReadSubject(body.Within(subject), parts.spec);
  parts.key = body.Take(der::kSequence).whole;
  while (!body.AtEnd() && !body.NextIs(der::Explicit(3))) body.Any();  // Obsolete unique identifiers.
  if (!body.AtEnd()) {
    der::Reader extensions = body.Enter(der::Explicit(3)).Enter(der::kSequence);
    while (!extensions.AtEnd()) ReadExtension(extensions.Enter(der::kSequence), parts);
  }
  ERR_clear_error();
  return valid ? std::optional(std::move(parts)) : std::nullopt;
}

}  // namespace

struct Certificate::State {
  std::string der;
  Parts parts;
  PublicKey key;
};

Certificate::Certificate() {
  static const auto none = std::make_shared<const State>();
  state_ = none;
}

Result<Certificate> Certificate::FromDer(std::string der) {
  auto state = std::make_shared<State>();
  state->der = std::move(der);
  std::optional<Parts> parts = ReadParts(state->der);
  if (!parts) return Refused("the certificate is damaged");
  state->parts = std::move(*parts);
  TRY_ASSIGN(state->key, PublicKey::FromDer(state->parts.key).Within("the certificate is damaged"));
  Certificate certificate;
  certificate.state_ = std::move(state);
  return certificate;
}

Result<Certificate> Certificate::FromPem(std::string_view pem) {
  for (const PemBlock& block : ReadPem(pem)) {
    if (block.label == kLabel) return FromDer(block.der.value_or(""));
  }
  return Refused("no certificate found: expected a PEM block that starts with -----BEGIN CERTIFICATE-----");
}

Result<std::vector<Certificate>> Certificate::AllFromPem(std::string_view pem) {
  std::vector<Certificate> certificates;
  for (const PemBlock& block : ReadPem(pem)) {
    if (block.label != kLabel) continue;
    TRY_ASSIGN(certificates.emplace_back(), FromDer(block.der.value_or("")));
  }
  if (certificates.empty()) return FromPem(pem).error();
  return certificates;
}

std::string Certificate::ToPem() const { return ToDer().empty() ? "" : WritePem(kLabel, ToDer()); }
const std::string& Certificate::ToDer() const { return state_->der; }
const CertificateSpec& Certificate::spec() const { return state_->parts.spec; }
Validity Certificate::validity() const { return state_->parts.validity; }
const PublicKey& Certificate::public_key() const { return state_->key; }
bool Certificate::is_ca() const { return state_->parts.marked_ca && state_->parts.may_sign_certificates; }
std::string_view Certificate::subject_der() const { return state_->parts.subject; }
std::string_view Certificate::key_identifier() const { return state_->parts.key_identifier; }

bool Certificate::IsSignedBy(const Certificate& issuer) const {
  // Names are compared as bytes, as Go compares them.
  return issuer.is_ca() && state_->parts.issuer == issuer.subject_der() && IsSignedWith(issuer.public_key());
}

bool Certificate::IsSignedWith(const PublicKey& key) const {
  const Parts& parts = state_->parts;
  if (parts.signature_algorithm == NID_ecdsa_with_SHA256 ||
      parts.signature_algorithm == NID_sha256WithRSAEncryption) {
    return key.Verify(parts.signed_part, parts.signature);
  }
  const auto whole = DecodeDer<X509, X509_free>(d2i_X509, ToDer());
  const bool genuine = whole && key.native() != nullptr && X509_verify(whole.get(), key.native()) == 1;
  ERR_clear_error();
  return genuine;
}

Result<Lineage> FindLineage(std::string_view certificates_pem, const PrivateKey* key) {
  TRY_ASSIGN(std::vector<Certificate> left, Certificate::AllFromPem(certificates_pem));
  auto next = std::ranges::find_if(left, [&](const Certificate& candidate) {
    if (key != nullptr) return candidate.Matches(*key);
    return std::ranges::none_of(
        left, [&](const Certificate& other) { return other != candidate && other.IsSignedBy(candidate); });
  });
  if (next == left.end()) return NotFound("none of the certificates is that of the key");
  Lineage lineage{.ca = *next};
  while (next != left.end()) {
    const Certificate current = *next;
    lineage.whole += current.ToPem();
    if (current.IsSignedBy(current)) break;
    lineage.chain += current.ToPem();
    std::erase(left, current);
    next = std::ranges::find_if(left, [&](const Certificate& other) { return current.IsSignedBy(other); });
  }
  return lineage;
}

}  // namespace slipway::crypto
