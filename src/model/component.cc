#include "model/component.h"

#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::model {

std::string File::Display() const {
  std::string shown;
  for (const Piece& piece : content)
    shown += piece.reference.empty() ? piece.text : "<" + piece.reference + ">";
  return shown;
}

std::vector<Artifact> Component::Artifacts() const {
  std::vector<Artifact> artifacts = images;
  for (const Binary& binary : binaries) artifacts.push_back(binary.artifact);
  return artifacts;
}

std::set<std::string> Component::References() const {
  std::set<std::string> names;
  for (const File& file : files) {
    for (const Piece& piece : file.content) {
      if (!piece.reference.empty() && !given.contains(piece.reference)) names.insert(piece.reference);
    }
  }
  for (const Leaf& leaf : leaves) names.insert(TrustValue(leaf.issuer));
  return names;
}

std::string Component::Digest() const {
  doc::Value encoded = doc::Encode(*this);
  encoded.Erase("settings");
  return crypto::Sha256(doc::ToJson(encoded));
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
