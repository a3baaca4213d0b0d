#include "clients/artifact_index.h"

#include <set>
#include <tuple>

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::clients {
namespace {

constexpr int kFormat = 1;

auto IdentityOf(const model::Artifact& artifact) {
  return std::tie(artifact.component, artifact.version, artifact.arch, artifact.name, artifact.origin);
}

Result<ArtifactIndex::Entry> ParseEntry(const doc::Value& value) {
  TRY_ASSIGN(const model::Artifact artifact, doc::Decode<model::Artifact>(value));
  for (const char* key : {"component", "version", "arch", "name", "path"}) {
    const std::string& text = value[key].text();
    if (text.empty()) return Refused("it has no '{}'", key);
    if (Printable(text) != text) return Refused("its '{}' has a control character", key);
  }
  const std::string& path = value["path"].text();
  if (path.starts_with('/') || Contains(Split(path, '/'), ".."))
    return Refused("its path '{}' leads out of the folder", path);
  const bool may_lack_digest = artifact.component == kLabComponent && artifact.sha256.empty();
  if (!crypto::IsSha256(artifact.sha256) && !may_lack_digest)
    return Refused("its 'sha256' is not 64 lower-case hex digits");
  if (artifact.size < 0) return Refused("its 'size' is negative");
  return ArtifactIndex::Entry{artifact, path};
}

}  // namespace

Result<ArtifactIndex> ArtifactIndex::Parse(std::string_view json) {
  TRY_ASSIGN(const doc::Value root, doc::ParseJson(json));
  if (root["format"].integer() > kFormat)
    return Refused("its format is {}, which needs a newer Slipway", root["format"].integer());
  if (root["format"].integer() != kFormat || !root["artifacts"].is_list()) {
    return Refused(R"(expected {{"format": 1, "artifacts": [...]}})");
  }
  ArtifactIndex index;
  for (const doc::Value& value : root["artifacts"].list()) {
    const std::string where = fmt::format("artifacts[{}]", index.entries_.size());
    TRY_ASSIGN(Entry entry, ParseEntry(value).Within(where));
    for (const Entry& earlier : index.entries_) {
      if (IdentityOf(earlier.artifact) == IdentityOf(entry.artifact))
        return Refused("{}: it is listed twice", where);
    }
    index.entries_.push_back(std::move(entry));
  }
  return index;
}

std::vector<model::Artifact> ArtifactIndex::artifacts() const {
  std::vector<model::Artifact> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_) all.push_back(entry.artifact);
  return all;
}

Result<ArtifactIndex::Entry> ArtifactIndex::Find(const model::Artifact& wanted) const {
  std::vector<std::string> versions;
  for (const Entry& entry : entries_) {
    const model::Artifact& listed = entry.artifact;
    if (IdentityOf(listed) == IdentityOf(wanted)) return entry;
    if (listed.component == wanted.component && listed.arch == wanted.arch && listed.name == wanted.name) {
      versions.push_back(listed.version);
    }
  }
  return NotFound("its index lists {}",
                  versions.empty() ? "no version of it" : "only " + Join(versions, ", "));
}

const ArtifactIndex::Entry* ArtifactIndex::FindContent(const model::Artifact& wanted) const {
  const Entry* twin = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.artifact.sha256 != wanted.sha256) continue;
    if (IdentityOf(entry.artifact) == IdentityOf(wanted)) return &entry;
    if (!wanted.sha256.empty()) twin = &entry;
  }
  return twin;
}

Result<Version> ArtifactIndex::Newest(std::string_view component) const {
  std::set<Version> versions;
  for (const Entry& entry : entries_) {
    const Result<Version> version = Version::Parse(entry.artifact.version);
    if (entry.artifact.component == component && version.ok()) versions.insert(*version);
  }
  if (versions.empty()) return NotFound("its index lists no release of {}", component);
  return *versions.rbegin();
}

}  // namespace slipway::clients
