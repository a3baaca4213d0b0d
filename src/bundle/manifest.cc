#include "bundle/manifest.h"

#include <cctype>

#include "base/text.h"
#include "clients/own_agent.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::bundle {
namespace {

bool IsPlainName(const std::string& part) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || Contains(std::string_view("._-+~"), c);
  };
  return !part.empty() && part != "." && part != ".." && std::ranges::all_of(part, is_plain);
}

Result<Manifest> Decode(const doc::Value& root, std::string_view text) {
  Manifest manifest;
  TRY_ASSIGN(manifest.members, doc::Decode<decltype(manifest.members)>(root["members"]));
  for (const auto& member : manifest.members) TRY(CheckMemberName(member.first));
  TRY_ASSIGN(manifest.index, clients::ArtifactIndex::Parse(text));
  for (const model::Artifact& artifact : manifest.index.artifacts()) {
    TRY_ASSIGN(const clients::ArtifactIndex::Entry entry, manifest.index.Find(artifact));
    const auto member = manifest.members.find(entry.path);
    if (member == manifest.members.end() ||
        member->second != backup::Manifest::File{artifact.size, artifact.sha256})
      return Refused("its artifacts and its members disagree about {}", entry.path);
  }
  return manifest;
}

}  // namespace

Result<Manifest> Manifest::Parse(std::string_view text) {
  TRY_ASSIGN(const doc::Value root, doc::ParseJson(text).Within("its manifest is malformed"));
  if (root["format"].integer() > kFormat) {
    return Refused("its format is {}, which needs a newer Slipway; it was made by version {}",
                   root["format"].integer(), Printable(root["madeBy"].text()));
  }
  return Decode(root, text).Within("its manifest is malformed");
}

std::string ManifestText(const std::vector<model::Artifact>& artifacts) {
  doc::Value root = doc::Object({{"format", kFormat},
                                 {"madeBy", clients::SlipwayVersion()},
                                 {"members", doc::Object()},
                                 {"artifacts", doc::Array()}});
  for (const model::Artifact& artifact : artifacts) {
    const std::string name = MemberNameOf(artifact);
    doc::Value entry = doc::Encode(artifact);
    if (artifact.image.empty()) entry.Erase("image");
    entry.Set("path", name);
    root.Member("artifacts").Append(std::move(entry));
    root.Member("members").Set(name, doc::Encode(backup::Manifest::File{artifact.size, artifact.sha256}));
  }
  return doc::ToPrettyJson(root);
}

std::string ChecksumText(std::string_view manifest_text) {
  return fmt::format("{}  {}\n", crypto::Sha256(manifest_text), kManifestName);
}

std::string MemberNameOf(const model::Artifact& artifact) {
  if (!artifact.image.empty()) return fmt::format("images/{}/{}.tar", artifact.arch, artifact.sha256);
  // Two repositories may each have a chart of one name and version.
  if (artifact.component == model::kChart)
    return fmt::format("charts/{}-{}-{:.12}.tgz", artifact.name, artifact.version,
                       crypto::Sha256(artifact.origin.value_or("")));
  return fmt::format("programs/{}/{}/{}/{}", artifact.arch, artifact.component, artifact.version,
                     artifact.name);
}

Status CheckMemberName(const std::string& name) {
  if (std::ranges::all_of(Split(name, '/'), IsPlainName)) return {};
  return Refused("a member has the unsafe name '{}'", Printable(name));
}

}  // namespace slipway::bundle
