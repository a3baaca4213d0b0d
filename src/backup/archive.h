// A backup: a tar archive that ends in a signed manifest, encrypted with age. Neither side holds it in
// memory.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/context.h"
#include "crypto/age_key.h"
#include "crypto/key.h"

namespace slipway::backup {

inline constexpr int kFormat = 1;

struct Manifest {
  struct File {
    std::int64_t size = 0;
    std::string sha256;
    bool operator==(const File&) const = default;
    static void Fields(auto& self, auto&& field) { field("size", self.size), field("sha256", self.sha256); }
  };

  int format = kFormat;
  std::string cluster_name;
  std::string cluster_id;
  std::int64_t made_at = 0;
  std::string made_by;                          // A host.
  std::map<std::string, std::string> versions;  // Those that ran.
  std::int64_t epoch = 1;
  // The public key that signed the manifest, as PEM. Anyone can encrypt to a recipient and sign with a key of
  // their own, so it proves the origin only if it is one that the reader knows.
  std::string signer;
  std::map<std::string, File> files;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("clusterName", self.cluster_name),
        field("clusterId", self.cluster_id);
    field("madeAt", self.made_at), field("madeBy", self.made_by), field("signer", self.signer);
    field("files", self.files), field("versions", self.versions), field("epoch", self.epoch);
  }
};

using Sink = std::function<Status(std::string_view piece)>;

struct Content {
  std::string name;  // Lower-case letters, digits, '-' and '.'.
  std::int64_t size = 0;
  std::function<Status(const Sink&)> write;

  static Content OfText(std::string name, std::string text);
};

// Fills in the manifest's signer and files. The file appears whole or not at all.
Result<Manifest> WriteBackup(const std::string& path, Manifest manifest, const std::vector<Content>& contents,
                             const crypto::PrivateKey& signer,
                             const std::vector<crypto::AgeRecipient>& recipients, const Context& context);

struct Expected {
  std::string cluster_name;
  std::string cluster_id;                  // Any, if empty.
  std::vector<crypto::PublicKey> signers;  // Any, if empty.
};

// Gives a sink for the file of that name, or nullptr to pass over it.
using OpenFile = std::function<Result<Sink>(const std::string& name)>;

// Reads to the end. What the sinks were given may be used only once this has succeeded.
Result<Manifest> ReadBackup(const std::string& path, const std::vector<crypto::AgeIdentity>& identities,
                            const Expected& expected, const OpenFile& open_file, const Context& context);

}  // namespace slipway::backup
