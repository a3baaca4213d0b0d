#include "node/pki/identity.h"

#include "node/host_store.h"

namespace slipway::node {
namespace {

constexpr std::string_view kIdentity = "identity.key";
constexpr std::string_view kNextIdentity = "identity-next.key";
constexpr std::string_view kEndorsement = "identity.crt";

std::string PublicHalf(Files& files, std::string_view name) {
  return ReadKey(files, HostStore::PathOf(name)).ValueOr({}).public_key().ToPem();
}

}  // namespace

Result<crypto::PrivateKey> ReadKey(Files& files, const std::string& path) {
  TRY_ASSIGN(const std::string pem, files.Read(path));
  return crypto::PrivateKey::FromPem(pem);
}

Result<crypto::PrivateKey> EnsureKey(Files& files, const std::string& path,
                                     std::optional<crypto::KeyAlgorithm> algorithm) {
  const auto pem = files.Read(path);
  if (!pem.Is(ErrorKind::kNotFound)) {
    TRY(pem);
    auto key = crypto::PrivateKey::FromPem(*pem);
    if (key.ok() && (!algorithm || key->public_key().algorithm() == algorithm)) return key;
  }
  TRY_ASSIGN(crypto::PrivateKey key,
             crypto::PrivateKey::Generate(algorithm.value_or(crypto::KeyAlgorithm::kP256)));
  TRY(files.Write(path, key.ToPem(), 0600));
  return key;
}

Result<crypto::PrivateKey> ReadIdentityKey(Files& files) {
  return ReadKey(files, HostStore::PathOf(kIdentity));
}
std::string ReadIdentity(Files& files) { return PublicHalf(files, kIdentity); }
std::string ReadNextIdentity(Files& files) { return PublicHalf(files, kNextIdentity); }

Result<std::string> Identify(Files& files, const model::Identify& request, const Context& context) {
  TRY_ASSIGN(const auto guard, HostStore(files).Exclusive(context));
  TRY(files.MakeFolder(std::string(model::kStateFolder), 0700));
  const std::string path = HostStore::PathOf(request.anew ? kNextIdentity : kIdentity);
  // One from an earlier attempt may have been copied since.
  if (request.anew) TRY(files.Remove(path));
  TRY_ASSIGN(const crypto::PrivateKey key, EnsureKey(files, path));
  return key.public_key().ToPem();
}

Status FollowPin(Files& files, const std::string& pinned) {
  const auto next = ReadKey(files, HostStore::PathOf(kNextIdentity));
  if (!next.ok() || next->public_key().ToPem() != pinned) return {};
  if (const auto old = ReadIdentityKey(files); old.ok()) {
    TRY_ASSIGN(const auto endorsement, crypto::Endorse(*old, next->public_key()));
    TRY(HostStore(files).Write(kEndorsement, endorsement.ToPem()));
  }
  return files.Rename(HostStore::PathOf(kNextIdentity), HostStore::PathOf(kIdentity));
}

Result<Credentials> IdentityCredentials(Files& files) {
  TRY_ASSIGN(const crypto::PrivateKey key, ReadIdentityKey(files));
  auto certificate = crypto::Certificate::FromPem(files.Read(HostStore::PathOf(kEndorsement)).ValueOr(""));
  if (!certificate.ok() || !certificate->Matches(key)) certificate = crypto::Endorse(key, key.public_key());
  TRY(certificate);
  return Credentials{.certificate = certificate->ToPem(), .key = key.ToPem()};
}

}  // namespace slipway::node
