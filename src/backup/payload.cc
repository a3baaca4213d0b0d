#include "backup/payload.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::backup {
namespace {

constexpr const char* kRecordFile = "record.json";
constexpr const char* kKeysFile = "keys.json";
constexpr const char* kClusterFile = "cluster.yaml";
constexpr size_t kLongestText = size_t{64} << 20;
constexpr std::int64_t kChecksumSize = 32;

Status CopySnapshot(const std::string& path, std::int64_t size, const Sink& sink) {
  crypto::Hasher hasher;
  std::string checksum;
  std::int64_t left = std::max<std::int64_t>(0, size - kChecksumSize);
  TRY(ReadInPieces(path, [&](std::string_view piece) {
    const std::string_view data = piece.substr(0, static_cast<size_t>(left));
    hasher.Add(data);
    checksum += piece.substr(data.size(), kChecksumSize);
    left -= std::ssize(data);
    return sink(piece);
  }));
  return Hex(checksum) == hasher.Finish() ? Status()
                                          : Refused("it does not have the checksum that etcd gave it");
}

Status CheckKeys(const Payload& payload) {
  for (const auto& [name, digest] : payload.record.values) {
    if (!payload.values.contains(name) || crypto::Sha256(payload.values.at(name)) != digest)
      return Refused("it lacks {}, which its record names", Printable(name));
  }
  return {};
}

}  // namespace

Result<std::vector<Content>> ContentsOf(const Payload& payload, const std::string& snapshot) {
  TRY(CheckKeys(payload));
  std::vector<Content> contents{Content::OfText(kClusterFile, payload.record.file),
                                Content::OfText(kRecordFile, doc::ToPrettyJson(doc::Encode(payload.record))),
                                Content::OfText(kKeysFile, doc::ToPrettyJson(doc::Encode(payload.values)))};
  if (snapshot.empty()) return contents;
  struct stat file{};
  if (stat(snapshot.c_str(), &file) != 0) return SystemError("cannot read " + snapshot);
  contents.push_back(
      {std::string(kSnapshotFile), file.st_size, std::bind_front(CopySnapshot, snapshot, file.st_size)});
  return contents;
}

Result<Opened> OpenBackup(const std::string& path, const std::vector<crypto::AgeIdentity>& identities,
                          const Expected& expected, const Sink& snapshot, const Context& context) {
  std::map<std::string, std::string> texts;
  const auto open_file = [&](const std::string& name) -> Result<Sink> {
    if (name != kRecordFile && name != kKeysFile) return name == kSnapshotFile ? snapshot : nullptr;
    return [&text = texts[name], name](std::string_view piece) -> Status {
      text += piece;
      return text.size() > kLongestText ? Refused("its {} is too long", name) : Status();
    };
  };
  Opened opened;
  TRY_ASSIGN(opened.manifest, ReadBackup(path, identities, expected, open_file, context));
  const doc::Value record = doc::ParseJson(texts[kRecordFile]).ValueOr({});
  if (record["format"].integer() > model::Record::kFormat)
    return Refused("{}: its record takes a newer Slipway", path);
  TRY_ASSIGN(opened.payload.record,
             doc::Decode<model::Record>(record).Within(path + ": its record is damaged"));
  TRY_ASSIGN(opened.payload.values,
             doc::DecodeJson<model::Values>(texts[kKeysFile]).Within(path + ": its keys are damaged"));
  const model::Record& held = opened.payload.record;
  const auto maker = held.hosts.find(opened.manifest.made_by);
  if (held.stamp.cluster_id != opened.manifest.cluster_id || maker == held.hosts.end() ||
      maker->second.identity != opened.manifest.signer) {
    return Refused("{}: it is not signed by a host of the record that it holds", path);
  }
  TRY(CheckKeys(opened.payload).Within(path));
  return opened;
}

}  // namespace slipway::backup
