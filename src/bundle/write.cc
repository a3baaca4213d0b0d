#include "bundle/write.h"

#include <algorithm>
#include <set>

#include "backup/tar_writer.h"
#include "base/files.h"
#include "bundle/manifest.h"
#include "crypto/digest.h"

namespace slipway::bundle {

Result<backup::Manifest::File> WriteBundle(const std::string& path, std::vector<Item> items,
                                           const Context& context) {
  std::ranges::sort(items, {}, &Item::artifact);
  std::vector<model::Artifact> artifacts;
  artifacts.reserve(items.size());
  for (const Item& item : items) artifacts.push_back(item.artifact);
  const std::string manifest = ManifestText(artifacts);
  // Better refused here than at the offline site.
  TRY(Manifest::Parse(manifest));

  TRY_ASSIGN(PendingFile file, PendingFile::Create(path, 0644));
  crypto::Hasher hasher;
  std::int64_t size = 0;
  const backup::Sink append = [&](std::string_view piece) {
    hasher.Add(piece);
    size += std::ssize(piece);
    return file.Append(piece);
  };
  backup::TarWriter tar(append, 0);
  TRY(tar.Start());
  TRY(tar.Add(backup::Content::OfText(kManifestName, manifest), context));
  TRY(tar.Add(backup::Content::OfText(kChecksumName, ChecksumText(manifest)), context));
  std::set<std::string> names;
  for (const Item& item : items) {
    const std::string name = MemberNameOf(item.artifact);
    // One image may serve two purposes.
    if (!names.insert(name).second) continue;
    TRY_ASSIGN(const backup::Manifest::File written,
               tar.Add({name, item.artifact.size, item.write}, context).Within(name));
    if (written.sha256 != item.artifact.sha256) return Refused("{} changed while it was being packed", name);
  }
  TRY(tar.Finish());
  TRY(file.Commit());
  return backup::Manifest::File{size, hasher.Finish()};
}

}  // namespace slipway::bundle
