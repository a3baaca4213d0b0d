#include "cli/assets.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "model/keys.h"
#include "render/kubeconfig.h"

namespace slipway::cli {
namespace {

using model::Ca;

constexpr std::string_view kMarker = ".slipway-assets";
constexpr std::string_view kFormat = "format: 1\n";
// The leaves with which a component logs in to the API.
constexpr std::string_view kWithKubeconfig = "controller-manager scheduler kubelet-client kube-proxy";

// A CA, with what follows its leaves and what clients are given.
struct Signer {
  crypto::Authority authority;
  std::string chain;
  std::string published;
};

class AssetFolder {
 public:
  AssetFolder(const spec::Spec& spec, const model::Desired& desired, std::string folder,
              const Context& context)
      : spec_(spec),
        desired_(desired),
        folder_(std::move(folder)),
        context_(context),
        now_(context.clock().UnixSeconds()) {}

  Result<size_t> Write() && {
    TRY(Open());
    TRY_ASSIGN(fresh_, model::MakeClusterValues(desired_.name, desired_.pki, desired_.supplied, now_));
    for (const Ca ca : model::kAllCas) TRY(WriteCa(ca));
    TRY_ASSIGN(const auto token_key, KeyAt("service-account.key"));
    TRY(Put("service-account.pub", token_key.public_key().ToPem()));
    TRY(Keep("encryption.key", fresh_.at(std::string(model::kEncryptionKeyValue)) + "\n"));
    server_ = render::ApiAddressForPeople(
        spec_, desired_.hosts.at(desired_.HostsWith(model::Role::kControlPlane).at(0)).host);
    TRY(WriteLeaf(
        "admin",
        {.common_name = "slipway-admin", .groups = {std::string(model::kAdminGroup)}, .client = true}, true));
    for (const auto& [name, host] : desired_.hosts) {
      for (const model::Leaf& leaf : host.Leaves())
        TRY(WriteLeaf(fmt::format("hosts/{}/{}", name, leaf.name), leaf,
                      Contains(Words(kWithKubeconfig), leaf.name)));
    }
    return written_;
  }

 private:
  std::string PathOf(std::string_view name) const { return fmt::format("{}/{}", folder_, name); }

  Status Open() {
    if (desired_.pki.cfssl)
      return Refused("with pki.cfssl, only that server can sign, and `render` uses no network");
    const Result<std::string> marker = ReadFile(PathOf(kMarker));
    if (marker.ok() && *marker != kFormat) return Refused("{} was written by a newer Slipway", folder_);
    if (!marker.ok() && !ListDirectory(folder_).ValueOr({}).empty())
      return Refused("{} exists and was not written by `slipway render`; choose another folder", folder_);
    TRY(MakeDirectories(folder_, 0700));
    if (chmod(folder_.c_str(), 0700) != 0) return SystemError("cannot set the mode of " + folder_);
    return marker.ok() ? Status() : WriteFileAtomically(PathOf(kMarker), kFormat, 0600);
  }

  Status Put(const std::string& name, const std::string& content) {
    TRY(context_.Check());
    if (ReadFile(PathOf(name)).ValueOr("") == content) return {};
    for (size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1))
      TRY(MakeDirectories(PathOf(name.substr(0, slash)), 0700));
    ++written_;
    return WriteFileAtomically(PathOf(name), content, 0600);
  }

  // What the file holds, which is `otherwise` if there was none.
  Result<std::string> Keep(const std::string& name, const std::string& otherwise) {
    Result<std::string> kept = ReadFile(PathOf(name), spec::kMaxContentBytes);
    if (!kept.Is(ErrorKind::kNotFound)) return kept;
    TRY(Put(name, otherwise));
    return otherwise;
  }

  Result<crypto::PrivateKey> KeyAt(const std::string& name) {
    const Result<std::string> pem = ReadFile(PathOf(name), spec::kMaxContentBytes);
    if (!pem.Is(ErrorKind::kNotFound)) {
      TRY(pem);
      return crypto::PrivateKey::FromPem(*pem).Within(PathOf(name));
    }
    TRY_ASSIGN(crypto::PrivateKey key, crypto::PrivateKey::Generate(desired_.pki.algorithm));
    TRY(Put(name, key.ToPem()));
    return key;
  }

  crypto::Certificate CertificateAt(const std::string& name) const {
    return crypto::Certificate::FromPem(ReadFile(PathOf(name), spec::kMaxContentBytes).ValueOr(""))
        .ValueOr({});
  }

  Status WriteCa(Ca ca) {
    const std::string stem = fmt::format("ca/{}", doc::NameOf(ca));
    const crypto::Certificate kept = CertificateAt(stem + ".crt");
    const bool own = ca == Ca::kKubernetes && !desired_.pki.own_ca.empty();
    if (!own && kept.is_ca() && ReadFile(PathOf(stem + ".key")).Is(ErrorKind::kNotFound))
      return Refused("{0}.crt is there without {0}.key. Put the key back, or remove both", PathOf(stem));
    Signer& signer = signers_[ca] = {.chain = fresh_.at(ChainValue(ca))};
    crypto::Authority& authority = signer.authority;
    TRY(Keep(stem + ".key", fresh_.at(CaKeyValue(ca))));
    TRY_ASSIGN(authority.key, KeyAt(stem + ".key"));
    TRY_ASSIGN(authority.certificate, crypto::Certificate::FromPem(fresh_.at(CaCertificateValue(ca))));
    const std::string name = authority.certificate.spec().common_name;
    if (own && !authority.certificate.Matches(authority.key))
      return Refused("{}.key is that of another CA than pki.ca; choose another folder", PathOf(stem));
    if (!own && kept.Matches(authority.key) && kept.spec().common_name == name &&
        !desired_.pki.CaIsNearItsEnd(kept.validity().not_after, now_)) {
      authority.certificate = kept;
    } else if (!authority.certificate.Matches(authority.key)) {
      TRY_ASSIGN(authority.certificate,
                 crypto::SelfSign(name, authority.certificate.validity(), authority.key));
    }
    signer.published = own ? fresh_.at(PublishedValue(ca)) : authority.certificate.ToPem();
    return Put(stem + ".crt", signer.published);
  }

  Status WriteLeaf(const std::string& stem, const model::Leaf& leaf, bool with_kubeconfig) {
    const Signer& signer = signers_.at(leaf.issuer);
    TRY_ASSIGN(const crypto::PrivateKey key, KeyAt(stem + ".key"));
    crypto::Certificate certificate = CertificateAt(stem + ".crt");
    const std::int64_t lifetime = desired_.pki.leaf_lifetime;
    if (!certificate.Matches(key) || certificate.spec() != SpecOf(leaf) ||
        !certificate.IsSignedBy(signer.authority.certificate) ||
        certificate.validity().not_after > now_ + lifetime ||
        now_ >= desired_.pki.RenewalTime(certificate.validity(), 0)) {
      TRY_ASSIGN(certificate, crypto::Issue(signer.authority, SpecOf(leaf), key.public_key(),
                                            {now_ - model::kBackdateSeconds, now_ + lifetime}));
    }
    const std::string pem = certificate.ToPem() + signer.chain;
    TRY(Put(stem + ".crt", pem));
    if (!with_kubeconfig) return {};
    return Put(stem + ".kubeconfig",
               doc::ToYaml(render::Kubeconfig(desired_.name, leaf.common_name,
                                              render::EmbeddedCluster(spec_, server_, signer.published),
                                              render::EmbeddedUser(pem, key.ToPem()), desired_.name)));
  }

  const spec::Spec& spec_;
  const model::Desired& desired_;
  std::string folder_;
  const Context& context_;
  std::int64_t now_;
  model::Values fresh_;  // For whatever the folder lacks.
  std::map<Ca, Signer> signers_;
  HostPort server_;
  size_t written_ = 0;
};

}  // namespace

Result<size_t> WriteAssets(const spec::Spec& spec, const model::Desired& desired, const std::string& folder,
                           const Context& context) {
  return AssetFolder(spec, desired, folder, context).Write();
}

}  // namespace slipway::cli
