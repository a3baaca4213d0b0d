#include "node/boot/store.h"

#include "node/host_store.h"
#include "node/originals.h"
#include "node/pki/identity.h"
#include "spec/load.h"

namespace slipway::node {
namespace {

constexpr std::string_view kCandidateFolder = "/run/slipway-boot/candidates";
constexpr Duration kCandidateLifetime = 2min;

Result<spec::Spec> LoadClusterFile(const std::string& text,
                                   const std::map<std::string, std::string>& outside) {
  spec::LoadResult loaded = spec::LoadWithOutside(text, outside);
  if (!loaded.spec)
    return Refused("this Slipway cannot read the cluster's file:\n{}", loaded.diagnostics.Format());
  return std::move(*loaded.spec);
}

}  // namespace

Result<model::BootConfig> LoadBootConfig(Files& files) {
  TRY_ASSIGN(auto config, HostStore(files).Load<model::BootConfig>(model::kBootConfigFile));
  if (!config) return NotFound("{} is missing or damaged", model::kBootConfigFile);
  return std::move(*config);
}

Result<Credentials> BootIdentity(Files& files, const Context& context) {
  if (ReadIdentity(files).empty()) TRY(Identify(files, {}, context));
  return IdentityCredentials(files);
}

Result<std::optional<std::vector<model::Peer>>> KnownPeers(Files& files) {
  HostStore store(files);
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  if (record) return record->Peers();
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  return enrolment ? std::optional(enrolment->peers) : std::nullopt;
}

Status ClaimWrittenFiles(Files& files, const model::BootConfig& config, const Context& context) {
  TRY_ASSIGN(const auto peers, KnownPeers(files));
  if (peers || config.written.empty()) return {};
  TRY_ASSIGN(const auto guard, LockOriginals(files, context));
  TRY_ASSIGN(Originals originals, LoadOriginals(files));
  for (const std::string& path : config.written) originals.files.emplace(path, OriginalFile());
  return SaveOriginals(files, originals);
}

Result<std::optional<model::FirstSigner>> LoadFirstSigner(Files& files, const Context& context) {
  if (files.Stat(std::string(model::kFirstSignerFile)).Is(ErrorKind::kNotFound)) return std::nullopt;
  TRY_ASSIGN(const auto guard, files.Lock("first-signer", context));
  TRY_ASSIGN(auto first, HostStore(files).Load<model::FirstSigner>(model::kFirstSignerFile));
  if (!first || first->bootstrap_key.empty()) return first;
  TRY_ASSIGN(const auto bootstrap_key, crypto::PrivateKey::FromPem(std::exchange(first->bootstrap_key, "")));
  TRY_ASSIGN(const model::SignersKey key, model::SignersKey::Make(bootstrap_key, first->token_key));
  first->signers_key = doc::ToJson(doc::Encode(key));
  TRY(HostStore(files).Save(model::kFirstSignerFile, *first));
  return first;
}

Result<model::SignersKey> LoadSignersKey(Files& files, const Context& context) {
  TRY_ASSIGN(const model::Values values, HostStore(files).StoredValues());
  if (const auto held = values.find(std::string(model::kSignersKeyValue)); held != values.end())
    return doc::DecodeJson<model::SignersKey>(held->second);
  TRY_ASSIGN(const auto first, LoadFirstSigner(files, context));
  if (!first) return NotFound("this host is not one of the cluster's signers yet");
  return doc::DecodeJson<model::SignersKey>(first->signers_key);
}

Result<Registry> LoadRegistry(Files& files, const Context& context) {
  TRY_ASSIGN(const model::SignersKey key, LoadSignersKey(files, context));
  TRY_ASSIGN(auto record, HostStore(files).Load<model::Record>(HostStore::kRecord));
  TRY_ASSIGN(auto first, LoadFirstSigner(files, context));
  if (!record && !first) return NotFound("this host holds no record");
  auto outside = first.value_or(model::FirstSigner()).outside;
  if (const auto applied = files.Read(std::string(model::kOutsideFile)); applied.ok()) {
    TRY_ASSIGN(outside,
               doc::DecodeJson<std::map<std::string, std::string>>(*applied).Within(model::kOutsideFile));
  }
  TRY_ASSIGN(spec::Spec spec, LoadClusterFile(record ? record->file : first->file, outside));
  TRY_ASSIGN(auto candidates, LoadCandidates(files, context));
  return Registry{std::move(spec), std::move(record), key.token_key, std::move(candidates)};
}

Status SaveCandidate(Files& files, const model::Candidate& candidate, const Context& context) {
  doc::Value stored = doc::Encode(candidate);
  stored.Set("until", (context.clock().Monotonic() + kCandidateLifetime).count());
  return files.Write(model::In(kCandidateFolder, candidate.name), doc::ToJson(stored), 0600);
}

Result<std::vector<model::Candidate>> LoadCandidates(Files& files, const Context& context) {
  std::vector<model::Candidate> candidates;
  TRY_ASSIGN(const auto names, ListOrNothing(files, kCandidateFolder));
  for (const std::string& name : names) {
    // One that is being written has a name that no host can.
    if (name.starts_with('.')) continue;
    const doc::Value stored =
        doc::ParseJson(files.Read(model::In(kCandidateFolder, name)).ValueOr("")).ValueOr({});
    if (Duration(stored["until"].integer()) < context.clock().Monotonic()) {
      TRY(RemoveCandidate(files, name));
    } else {
      TRY_ASSIGN(candidates.emplace_back(), doc::Decode<model::Candidate>(stored));
    }
  }
  return candidates;
}

Status RemoveCandidate(Files& files, const std::string& name) {
  return files.Remove(model::In(kCandidateFolder, name));
}

}  // namespace slipway::node
