#include "model/component.h"

#include <algorithm>

#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::model {

void File::Append(std::initializer_list<Piece> pieces) {
  std::vector<Piece>& all = content.Edit();
  all.insert(all.end(), pieces);
}

std::string File::Display() const {
  std::string shown;
  for (const Piece& piece : content)
    shown += piece.reference.empty() ? piece.text : "<" + piece.reference + ">";
  return shown;
}

std::set<std::string> File::ClusterValues() const {
  std::set<std::string> names;
  for (const Piece& piece : content) {
    const std::string& name = piece.reference;
    if (!name.empty() && !name.starts_with(kHostValuePrefix) && !name.starts_with(kGivenPrefix))
      names.insert(name);
  }
  return names;
}

std::vector<Artifact> Component::Artifacts() const {
  std::vector<Artifact> artifacts = images;
  artifacts.reserve(images.size() + binaries->size());
  for (const Binary& binary : binaries) artifacts.push_back(binary.artifact);
  return artifacts;
}

std::set<std::string> Component::References() const {
  std::set<std::string> names;
  for (const File& file : files) names.merge(file.ClusterValues());
  for (const Leaf& leaf : leaves) names.insert(TrustValue(leaf.issuer));
  return names;
}

bool Component::GivesUnder(const std::string& setting) const {
  const std::string name = std::string(kGivenPrefix) + setting;
  return std::ranges::any_of(given,
                             [&](const auto& entry) { return (entry.first + "/").starts_with(name + "/"); });
}

std::string Component::Digest() const {
  doc::Value encoded = doc::Encode(*this);
  encoded.Erase("settings");
  return crypto::Sha256(doc::ToJson(encoded));
}

std::string DiskComponent(std::string_view folder) {
  std::string name(kDiskPrefix);
  for (const char c : folder.substr(1)) {
    const bool escaped = c == '-' || c == '.' || c == '_';
    name += escaped ? fmt::format("_{:02x}", c) : std::string(1, c == '/' ? '-' : c);
  }
  return name;
}

bool IsControlPlane(std::string_view component) {
  return component == kEtcd || component == kApiServer || component == kControllerManager ||
         component == kScheduler;
}

Endpoint LocalEtcd() {
  constexpr int kGatewayPort = 2378;
  return {{"127.0.0.1", kGatewayPort}, Ca::kEtcd, std::string(kAgentEtcdLeaf)};
}

Endpoint LocalApiServer(int port) {
  return {{"127.0.0.1", port}, Ca::kKubernetes, std::string(kAgentApiLeaf)};
}

}  // namespace slipway::model
