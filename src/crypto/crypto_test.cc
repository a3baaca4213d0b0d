// The stock `openssl` command is the judge of what we write, and the author of what we must read.
#include <gmock/gmock.h>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "crypto/certificate.h"
#include "crypto/digest.h"
#include "support/testing.h"

namespace slipway::crypto {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

constexpr std::int64_t kNow = 1'800'000'000;
constexpr std::int64_t kYear = std::int64_t{365} * 86400;
constexpr Validity kDecade{kNow - 60, kNow + 10 * kYear};
constexpr Validity kOneYear{kNow - 60, kNow + kYear};

class Crypto : public ::testing::Test {
 protected:
  // Words that start with "@" are files in the test's folder.
  Result<std::string> Openssl(std::string_view arguments, std::string_view input = {}) const {
    std::vector<std::string> argv{"openssl"};
    for (const std::string& word : Words(arguments)) {
      argv.push_back(word.starts_with('@') ? (folder_ / word.substr(1)).string() : word);
    }
    return RunChecked(argv, Context().WithTimeout(120s), input);
  }
  void Save(const std::string& name, std::string_view content) const {
    ASSERT_OK(WriteFileAtomically(folder_ / name, content, 0600));
  }
  std::string Load(const std::string& name) const { return Must(ReadFile(folder_ / name)); }

  Result<std::string> Verify(const Certificate& leaf, const Certificate& ca, std::string_view options) const {
    Save("trusted", ca.ToPem());
    return Openssl(fmt::format("verify -no-CApath -no-CAstore -CAfile @trusted {}", options), leaf.ToPem());
  }

  const testing::TempDir folder_;
  const Authority ca_ = Must(MakeAuthority("kubernetes", kDecade));
  const PrivateKey key_ = Must(PrivateKey::Generate());
};

TEST_F(Crypto, DigestsMatchTheStandardHoweverTheContentIsCut) {
  const std::string abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  EXPECT_EQ(Sha256("abc"), abc);
  Hasher hasher;
  for (const char* piece : {"a", "", "bc"}) hasher.Add(piece);
  EXPECT_EQ(hasher.Finish(), abc);
  EXPECT_EQ(hasher.Finish(), Sha256(""));

  const std::string large = RandomBytes(3'000'000);
  Save("large", large);
  EXPECT_EQ(Must(Sha256OfFile(folder_ / "large")), Sha256(large));
  EXPECT_TRUE(Sha256OfFile(folder_ / "absent").Is(ErrorKind::kNotFound));
  EXPECT_TRUE(IsSha256(abc));
  EXPECT_FALSE(IsSha256("../" + abc.substr(3)));
  EXPECT_NE(RandomBytes(16), RandomBytes(16));
}

TEST_F(Crypto, KeysAndSignaturesAreThoseOfOpenssl) {
  for (const KeyAlgorithm algorithm : {KeyAlgorithm::kP256, KeyAlgorithm::kP384, KeyAlgorithm::kRsa2048}) {
    const PrivateKey key = Must(PrivateKey::Generate(algorithm));
    EXPECT_EQ(Must(Openssl("pkey -check", key.ToPem())), "Key is valid\n" + key.ToPem());
    EXPECT_EQ(Must(Openssl("pkey -pubout", key.ToPem())), key.public_key().ToPem());
    EXPECT_EQ(Must(PrivateKey::FromPem(key.ToPem())).ToPem(), key.ToPem());

    Save("key", key.ToPem());
    Save("signature", Must(key.Sign("message")));
    EXPECT_OK(Openssl("dgst -sha256 -prverify @key -signature @signature", "message"));
    const std::string signature = Must(Openssl("dgst -sha256 -sign @key", "message"));
    const PublicKey public_key = Must(PublicKey::FromPem(key.public_key().ToPem()));
    EXPECT_EQ(public_key, key.public_key());
    EXPECT_TRUE(public_key.Verify("message", signature));
    EXPECT_FALSE(public_key.Verify("massage", signature));
    EXPECT_FALSE(public_key.Verify("message", ""));
    EXPECT_FALSE(key_.public_key().Verify("message", signature));
    EXPECT_FALSE(PublicKey().Verify("message", signature));
  }
}

TEST_F(Crypto, EveryPlainEncodingOfAKeyReadsAsTheSameKey) {
  for (const char* conversion : {"pkey -traditional", "ec -no_public", "ec -conv_form compressed"}) {
    const std::string pem = Must(Openssl(conversion, key_.ToPem()));
    EXPECT_EQ(Must(PrivateKey::FromPem(pem)).ToPem(), key_.ToPem()) << conversion;
  }
  const std::string compressed = Must(Openssl("ec -pubout -conv_form compressed", key_.ToPem()));
  EXPECT_EQ(Must(PublicKey::FromPem(compressed)), key_.public_key());

  const std::string pkcs1 = Must(Openssl("genrsa -traditional 2048"));
  EXPECT_EQ(Must(PrivateKey::FromPem(pkcs1)).ToPem(), Must(Openssl("pkey", pkcs1)));
  const std::string after_parameters = Must(Openssl("ecparam -genkey -name secp521r1"));
  EXPECT_EQ(Must(PrivateKey::FromPem(after_parameters)).ToPem(), Must(Openssl("pkey", after_parameters)));
  const std::string from_windows =
      "\xef\xbb\xbf" + Join(Lines(key_.ToPem() + ca_.certificate.ToPem()), "\r\n");
  EXPECT_EQ(Must(PrivateKey::FromPem(from_windows)).ToPem(), key_.ToPem());
  EXPECT_EQ(Must(Certificate::FromPem(from_windows)), ca_.certificate);
  const std::string marked = "\xef\xbb\xbf" + ca_.certificate.ToPem();
  EXPECT_EQ(Must(Certificate::AllFromPem(marked + marked)).size(), 2);
}

TEST_F(Crypto, AKeyThatCannotBeUsedIsExplained) {
  for (const char* lock : {"pkey -aes256 -passout pass:secret", "ec -aes256 -passout pass:secret"}) {
    EXPECT_THAT(MessageOf(PrivateKey::FromPem(Must(Openssl(lock, key_.ToPem())))), HasSubstr("passphrase"));
  }
  EXPECT_THAT(MessageOf(PrivateKey::FromPem(Must(Openssl("genpkey -algorithm ed25519")))),
              HasSubstr("must be RSA, P-256"));
  EXPECT_THAT(MessageOf(PrivateKey::FromPem(ca_.certificate.ToPem())), HasSubstr("no private key found"));
  EXPECT_EQ(MessageOf(PrivateKey::FromPem(key_.ToPem().substr(0, 100))), "the private key is damaged");

  std::string wrong_scalar = key_.ToPem();
  char& digit = wrong_scalar.at(wrong_scalar.find('\n') + 60);
  digit = digit == 'A' ? 'B' : 'A';
  EXPECT_EQ(MessageOf(PrivateKey::FromPem(wrong_scalar)), "the private key is damaged");
}

TEST_F(Crypto, ACertificateIsGoodForWhatItsSpecSaysAndNothingElse) {
  const CertificateSpec spec{
      .common_name = "system:node:" + std::string(63, 'n'),
      .organizations = {"system:nodes", "a/CN=b,DNS:c+\xc3\xa9"},
      .dns_names = {"z.example", "a.example"},
      .addresses = {Must(IpAddress::Parse("fd00::1")), Must(IpAddress::Parse("10.0.0.1"))},
      .server = true};
  const Certificate issued = Must(Issue(ca_, spec, key_.public_key(), kOneYear));
  const Certificate leaf = Must(Certificate::FromPem(Must(Openssl("x509", issued.ToPem()))));
  EXPECT_EQ(leaf.spec(), spec);
  EXPECT_EQ(leaf.validity(), kOneYear);
  EXPECT_TRUE(leaf.Matches(key_));
  EXPECT_FALSE(leaf.Matches(ca_.key));
  EXPECT_FALSE(leaf.is_ca());
  EXPECT_NE(Must(Issue(ca_, spec, key_.public_key(), kOneYear)).ToDer().substr(0, 32),
            leaf.ToDer().substr(0, 32));

  const auto good_for = [&](const Certificate& certificate, std::string_view use, std::int64_t time = kNow) {
    return Verify(certificate, ca_.certificate,
                  fmt::format("-x509_strict -check_ss_sig -attime {} {}", time, use))
        .ok();
  };
  EXPECT_TRUE(good_for(leaf, "-purpose sslserver -verify_hostname a.example -verify_ip fd00::1"));
  EXPECT_FALSE(good_for(leaf, "-purpose sslclient"));
  EXPECT_FALSE(good_for(leaf, "-verify_hostname c"));
  EXPECT_FALSE(good_for(leaf, "", kOneYear.not_after + 1));
  const Certificate client =
      Must(Issue(ca_, {.common_name = "admin", .client = true}, key_.public_key(), kOneYear));
  EXPECT_TRUE(good_for(client, "-purpose sslclient"));
  EXPECT_FALSE(good_for(client, "-purpose sslserver"));
}

TEST_F(Crypto, OnlyTheTrueIssuerCountsAsSigner) {
  const Certificate leaf = Must(Issue(ca_, {.common_name = "leaf"}, key_.public_key(), kOneYear));
  const Authority namesake = Must(MakeAuthority("kubernetes", kDecade));
  EXPECT_TRUE(leaf.IsSignedBy(ca_.certificate));
  EXPECT_TRUE(ca_.certificate.IsSignedBy(ca_.certificate));
  EXPECT_FALSE(leaf.IsSignedBy(namesake.certificate));
  EXPECT_FALSE(leaf.IsSignedBy(leaf));
  EXPECT_FALSE(leaf.IsSignedBy(Certificate()));
  EXPECT_THAT(
      Must(Certificate::AllFromPem(namesake.certificate.ToPem() + "# old\n" + ca_.certificate.ToPem())),
      ::testing::ElementsAre(namesake.certificate, ca_.certificate));
  EXPECT_FALSE(Certificate::AllFromPem(leaf.ToPem() + leaf.ToPem().substr(0, 200)).ok());
  EXPECT_FALSE(Certificate::AllFromPem("").ok());
}

TEST_F(Crypto, NoCertificateOutlastsItsAuthority) {
  const Authority lasting = Must(MakeAuthority("lasting", {kNow, kNow + 100 * kYear}));
  EXPECT_THAT(Must(Openssl("x509 -noout -enddate", lasting.certificate.ToPem())), HasSubstr("2126 GMT"));
  const Certificate leaf =
      Must(Issue(lasting, {.common_name = "leaf"}, key_.public_key(), {kNow, kNow + 200 * kYear}));
  EXPECT_EQ(leaf.validity().not_after, kNow + 100 * kYear);
  EXPECT_EQ(MessageOf(Issue(ca_, {.common_name = "leaf"}, key_.public_key(),
                            {kNow + 11 * kYear, kNow + 12 * kYear})),
            "the CA 'kubernetes' expired at 2037-01-12T08:00:00Z");
}

TEST_F(Crypto, WhatCannotBeIssuedIsRefused) {
  const auto refusal = [this](const Authority& ca, const CertificateSpec& spec) {
    return MessageOf(Issue(ca, spec, key_.public_key(), kOneYear));
  };
  const Certificate leaf = Must(Issue(ca_, {.common_name = "leaf"}, key_.public_key(), kOneYear));
  EXPECT_THAT(refusal({leaf, key_}, {.common_name = "x"}), HasSubstr("not that of a CA"));
  EXPECT_THAT(refusal({ca_.certificate, key_}, {.common_name = "x"}), HasSubstr("belongs to another"));
  EXPECT_THAT(refusal(ca_, {.common_name = std::string("admin\0x", 7)}), HasSubstr("cannot be a name"));
  EXPECT_THAT(refusal(ca_, {.common_name = "\xff"}), HasSubstr("cannot be a name"));
  EXPECT_THAT(refusal(ca_, {.common_name = "x", .dns_names = {"a b"}}), HasSubstr("cannot be a DNS name"));
  EXPECT_THAT(refusal(ca_, {}), HasSubstr("needs a common name"));
}

TEST_F(Crypto, IssuesFromAnAuthorityThatAnotherToolMade) {
  for (const char* kind : {"rsa:2048 -sha512", "rsa:2048 -sigopt rsa_padding_mode:pss",
                           "ec -pkeyopt ec_paramgen_curve:P-384 -sha384"}) {
    ASSERT_OK(Openssl(
        fmt::format("req -x509 -nodes -subj /C=DE/O=Acme/CN=Root -keyout @key -out @ca -newkey {}", kind)));
    const Authority theirs{Must(Certificate::FromPem(Load("ca"))), Must(PrivateKey::FromPem(Load("key")))};
    EXPECT_EQ(theirs.certificate.spec(), (CertificateSpec{.common_name = "Root", .organizations = {"Acme"}}));
    EXPECT_TRUE(theirs.certificate.IsSignedBy(theirs.certificate));
    const Certificate leaf = Must(Issue(theirs, {.common_name = "leaf", .client = true}, key_.public_key(),
                                        theirs.certificate.validity()));
    EXPECT_TRUE(leaf.IsSignedBy(theirs.certificate));
    EXPECT_OK(Verify(leaf, theirs.certificate, "-purpose sslclient"));
  }
}

TEST_F(Crypto, NoDamageToACertificateGoesUnnoticed) {
  const CertificateSpec spec{
      .common_name = "leaf", .dns_names = {"leaf"}, .addresses = {IpAddress()}, .server = true};
  const std::string der = Must(Issue(ca_, spec, key_.public_key(), kOneYear)).ToDer();
  for (size_t at = 0; at < der.size(); ++at) {
    EXPECT_FALSE(Certificate::FromDer(der.substr(0, at)).ok()) << at;
    for (const int bit : {0x01, 0x80}) {
      std::string damaged = der;
      damaged[at] = static_cast<char>(damaged[at] ^ bit);
      const Result<Certificate> read = Certificate::FromDer(damaged);
      EXPECT_FALSE(read.ok() && read->IsSignedBy(ca_.certificate)) << at;
    }
  }
}

TEST_F(Crypto, ARequestProvesItsKeyToOpenssl) {
  for (const KeyAlgorithm algorithm : {KeyAlgorithm::kP256, KeyAlgorithm::kP384, KeyAlgorithm::kRsa2048}) {
    const PrivateKey key = Must(PrivateKey::Generate(algorithm));
    EXPECT_EQ(key.public_key().algorithm(), algorithm);
    const std::string request =
        Must(RequestPem(key.public_key(), Must(key.Sign(RequestBody(key.public_key())))));
    EXPECT_EQ(Must(Openssl("req -verify -noout -pubkey", request)), key.public_key().ToPem());
    EXPECT_FALSE(RequestPem(key.public_key(), Must(key.Sign("something else"))).ok());
  }
}

TEST_F(Crypto, OpensslFollowsABridgeAndAcceptsAProlongedCa) {
  const Authority old_ca = Must(MakeAuthority("CA", kDecade));
  const Authority new_ca = Must(MakeAuthority("CA", kOneYear));
  const Certificate leaf =
      Must(Issue(new_ca, {.common_name = "leaf"}, Must(PrivateKey::Generate()).public_key(), kOneYear));
  const auto verify = [&](const Certificate& trusted, const Certificate& offered) -> Result<std::string> {
    TRY(WriteFileAtomically(folder_ / "trusted", trusted.ToPem(), 0600));
    TRY(WriteFileAtomically(folder_ / "offered", offered.ToPem(), 0600));
    return Openssl(fmt::format("verify -attime {} -CAfile @trusted -untrusted @offered", kNow), leaf.ToPem());
  };
  const Certificate bridge = Must(Certify(old_ca, new_ca.certificate, kOneYear));
  EXPECT_FALSE(verify(old_ca.certificate, new_ca.certificate).ok());
  EXPECT_OK(verify(old_ca.certificate, bridge));
  EXPECT_OK(verify(new_ca.certificate, bridge));
  EXPECT_OK(verify(Must(Certify(new_ca, new_ca.certificate, kDecade)), leaf));
}

TEST_F(Crypto, HmacGivesCfsslsToken) {
  const std::string key = DecodeHex("00112233445566778899AAbbccddeeff").value_or("");
  EXPECT_EQ(Base64(HmacSha256(key, R"({"profile":"p"})")), "Bnrg5FJ4fv8AEau1+f6UOja1n+femBRZ83NWSPALPeQ=");
  for (const char* bad : {"0", "0g", "-1", " 1"}) EXPECT_FALSE(DecodeHex(bad)) << bad;
}

}  // namespace
}  // namespace slipway::crypto
