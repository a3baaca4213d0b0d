// Backups. An input is the file itself; or the tar archive inside, which is then encrypted; or the JSON of a
// manifest and its files, which is then signed, packed and encrypted as anyone who knows the recipient could.

#include "backup/layout.h"
#include "backup/payload.h"
#include "base/text.h"
#include "crypto/age.h"
#include "crypto/digest.h"
#include "doc/codec.h"
#include "fuzz/files.h"
#include "fuzz/tar.h"
#include "fuzz/target.h"

namespace slipway::fuzz {
namespace {

struct Keys {
  crypto::PrivateKey signer =
      Must(crypto::PrivateKey::FromPem(TextAt(kKeptSet + "/host/at-rest/var/lib/slipway/identity.key")));
  std::vector<crypto::AgeIdentity> identities =
      Must(crypto::AgeIdentity::FromFile(TextAt(kKeptSet + "/throwaway-age-key.txt")));
};

const Keys& TheKeys() {
  static const Keys keys;
  return keys;
}

constexpr std::string_view kSnapshot = "a snapshot";

doc::Value Genuine() {
  model::Record record{.stamp = {.cluster_id = "id", .cluster_name = "kept"},
                       .values = {{"key", crypto::Sha256("secret")}}};
  record.hosts["cp-1"] = {.host = {.name = "cp-1", .addresses = {Must(IpAddress::Parse("192.0.2.1"))}},
                          .identity = TheKeys().signer.public_key().ToPem(),
                          .leaves = {{.name = "leaf"}}};
  const backup::Manifest manifest{
      .cluster_name = "kept", .cluster_id = "id", .made_by = "cp-1", .signer = record.hosts["cp-1"].identity};
  return doc::Object({{"format", "1\n"},
                      {"manifest", doc::Encode(manifest)},
                      {"files", doc::Object({{"record.json", doc::Encode(record)},
                                             {"keys.json", doc::Object({{"key", "secret"}})},
                                             {backup::kSnapshotFile, kSnapshot}})}});
}

std::string SignedTar(const doc::Value& parts) {
  Members members{{std::string(backup::kFormatFile), parts["format"].text()}};
  doc::Value manifest;
  for (const auto& [name, file] : parts["files"].map()) {
    const std::string& content =
        members.emplace_back(name, file.is_text() ? file.text() : doc::ToJson(file)).second;
    manifest.Member("files").Set(
        name, doc::Encode(backup::Manifest::File{std::ssize(content), crypto::Sha256(content)}));
  }
  doc::Merge(manifest, parts["manifest"]);
  members.emplace_back(backup::kManifestFile, doc::ToJson(manifest));
  members.emplace_back(backup::kSignatureFile, Must(TheKeys().signer.Sign(members.back().second)));
  return TarOf(members);
}

std::string Encrypted(std::string_view plain) {
  std::string sealed;
  auto writer =
      Must(crypto::AgeWriter::Start({TheKeys().identities[0].recipient()}, [&](std::string_view piece) {
        sealed += piece;
        return Status();
      }));
  Must(writer.Write(plain));
  Must(writer.Finish());
  return sealed;
}

std::vector<std::string> Seeds() {
  return {doc::ToJson(Genuine()), SignedTar(Genuine()), Encrypted(SignedTar(Genuine()))};
}

bool Run(std::string_view input) {
  const doc::Value parts = input.starts_with('{') ? doc::ParseJson(input).ValueOr({}) : doc::Value();
  std::string file(input);
  if (!input.starts_with("age")) file = Encrypted(parts.is_map() ? SignedTar(parts) : WithChecksums(file));

  std::string snapshot;
  const backup::Sink keep = [&](std::string_view piece) {
    snapshot += piece;
    return Status();
  };
  const std::string path = WriteScratch("backup.tar.age", file);
  const auto opened = backup::OpenBackup(path, TheKeys().identities,
                                         {.cluster_name = "kept", .signers = {TheKeys().signer.public_key()}},
                                         keep, Context());
  if (!opened.ok()) {
    const std::string& said = opened.error().message;
    Require(said.starts_with(path) && Printable(said) == said, "an error names the file, and is safe to show",
            said);
    return false;
  }
  for (const auto& [name, listed] : opened->manifest.files) {
    Require(!Contains(name, '/') && !name.starts_with('.'), "no file's name leads out of a folder", name);
    Require(name != backup::kSnapshotFile || listed.sha256 == crypto::Sha256(snapshot),
            "the snapshot is the listed one");
  }
  if (parts.is_map()) return true;
  Require(snapshot == kSnapshot && doc::Encode(opened->payload.record) == Genuine()["files"]["record.json"] &&
              doc::Encode(opened->payload.values) == Genuine()["files"]["keys.json"],
          "nothing can be changed without the signer's key");
  return true;
}

}  // namespace

const Target kBackup{.name = "backup", .seeds = Seeds, .run = Run, .tree_share = 90};

}  // namespace slipway::fuzz
