#include "clients/artifact_source.h"

#include <unistd.h>

#include <condition_variable>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "clients/archive.h"
#include "clients/artifact_cache.h"
#include "clients/artifact_index.h"
#include "clients/artifact_site.h"
#include "clients/artifact_upstream.h"
#include "crypto/digest.h"
#include "model/pulled_image.h"

namespace slipway::clients {
namespace {

using model::Artifact;

constexpr const char* kIndexFile = "index.json";

// Lets one thread at a time work on a thing, so that the next finds it done.
class Turns {
 public:
  template <class Work>
  auto Take(const std::string& thing, const Context& context, const Work& work) -> decltype(work()) {
    std::unique_lock lock(mutex_);
    while (!busy_.insert(thing).second) {
      TRY(context.Check());
      freed_.wait_for(lock, Context::kCheckInterval);
    }
    lock.unlock();
    auto result = work();
    lock.lock();
    busy_.erase(thing);
    freed_.notify_all();
    return result;
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> busy_;
};

// A note holds the digest of one of upstream's files and, for an archive, those of its members:
//   {"sha256": ..., "members": {PATH: {"sha256": ..., "size": ...}}}
Result<Artifact> ReadNote(const doc::Value& note, const UpstreamFile& file, Artifact artifact) {
  const doc::Value& facts = file.member.empty() ? note : note["members"][file.member];
  artifact.sha256 = facts["sha256"].text();
  artifact.size = facts["size"].integer();
  if (!crypto::IsSha256(artifact.sha256)) return NotFound("{} has no member {}", file.path, file.member);
  return artifact;
}

class Source final : public ArtifactSource {
 public:
  Source(const std::string& location, const std::string& cache_folder)
      : site_(location), cache_(cache_folder) {}

  Result<std::vector<Artifact>> Index(const Context& context) override {
    TRY_ASSIGN(const ArtifactIndex* index, LoadIndex(context));
    return index != nullptr ? index->artifacts() : std::vector<Artifact>();
  }

  Result<Version> NewestKubernetes(const Context& context) override {
    TRY_ASSIGN(const ArtifactIndex* index, LoadIndex(context));
    const std::string action = "cannot find the newest Kubernetes in " + site_.name();
    if (index != nullptr) return index->Newest("kubernetes").Within(action);
    const std::string path(kStableKubernetesPath);
    TRY_ASSIGN(const std::string text, site_.ReadText(path, context).Within(action));
    const Result<Version> version = Version::Parse(Trim(text));
    return version.ok() ? version : Refused("{}: {} does not hold a version", action, site_.Locate(path));
  }

  Result<Artifact> Describe(const Artifact& wanted, const Context& context) override {
    TRY(site_.Check());
    return Identify(wanted, context).Within(Wanting(wanted));
  }

  Result<std::string> Fetch(const Artifact& artifact, const Context& context) override {
    TRY(site_.Check());
    const bool in_place = artifact.component == kLabComponent && site_.is_folder();
    const auto find = [&] {
      return in_place ? FindLabFile(artifact, context) : FindContent(artifact, context);
    };
    return turns_.Take("content " + artifact.sha256, context, find).Within(Wanting(artifact));
  }

 private:
  std::string Wanting(const Artifact& artifact) const {
    return Printable(fmt::format("cannot get {} of {} {} for {} from {}", artifact.name, artifact.component,
                                 artifact.version, artifact.arch, site_.name()));
  }

  // nullptr for upstream's layout.
  Result<const ArtifactIndex*> LoadIndex(const Context& context) {
    return turns_.Take(kIndexFile, context, [&]() -> Result<const ArtifactIndex*> {
      if (!index_loaded_ && !site_.is_upstream()) {
        TRY_ASSIGN(const std::optional<std::string> text, ReadIndex(context));
        if (text) {
          TRY_ASSIGN(index_, ArtifactIndex::Parse(*text).Within(site_.Locate(kIndexFile)));
        }
        index_loaded_ = true;
      }
      return index_ ? &*index_ : nullptr;
    });
  }

  // While a mirror is down, what it said last stands in for it.
  Result<std::optional<std::string>> ReadIndex(const Context& context) {
    TRY(site_.Check());
    const Result<std::string> text = site_.ReadText(kIndexFile, context);
    const std::string key = site_.Locate(kIndexFile);
    if (text.ok() || text.Is(ErrorKind::kNotFound)) {
      if (!site_.is_folder())
        cache_.Remember(key, doc::Object({{"index", text.ok() ? *text : doc::Value()}}));
      return text.ok() ? std::optional(*text) : std::nullopt;
    }
    const doc::Value last = cache_.Recall(key);
    if (!text.Is(ErrorKind::kUnavailable) || !last.is_map()) return text.error();
    return last["index"].is_text() ? std::optional(last["index"].text()) : std::nullopt;
  }

  // A published release never changes, so its digest need not be asked for twice. That does not hold for the
  // files of a folder, nor once a mirror has gained an index.
  std::optional<Artifact> RecallRelease(const Artifact& wanted) const {
    const Result<UpstreamFile> file = FindUpstream(wanted);
    if (!file.ok() || site_.is_folder() || cache_.Recall(site_.Locate(kIndexFile))["index"].is_text())
      return std::nullopt;
    const Result<Artifact> noted = ReadNote(cache_.Recall(site_.Locate(file->path)), *file, wanted);
    return noted.ok() ? std::optional(*noted) : std::nullopt;
  }

  Result<Artifact> Identify(const Artifact& wanted, const Context& context) {
    if (const std::optional<Artifact> known = RecallRelease(wanted)) return *known;
    TRY_ASSIGN(const ArtifactIndex* index, LoadIndex(context));
    if (index != nullptr) {
      TRY_ASSIGN(const ArtifactIndex::Entry entry, index->Find(wanted));
      return entry.artifact;
    }
    TRY_ASSIGN(const UpstreamFile file, FindUpstream(wanted));
    return turns_.Take(file.path, context, [&]() -> Result<Artifact> {
      if (const std::optional<Artifact> known = RecallRelease(wanted)) return *known;
      TRY_ASSIGN(const std::string sha256, ReadChecksum(file, context));
      const doc::Value note = cache_.Recall(site_.Locate(file.path));
      Result<Artifact> noted = ReadNote(note, file, wanted);
      if (noted.ok() && note["sha256"].text() == sha256) return noted;
      TRY_ASSIGN(const doc::Value fresh, Examine(file, sha256, context));
      return ReadNote(fresh, file, wanted);
    });
  }

  Result<std::string> ReadChecksum(const UpstreamFile& file, const Context& context) const {
    TRY_ASSIGN(const std::string text, site_.ReadText(file.checksum_path, context));
    return FindChecksum(text, file.path).Within(site_.Locate(file.checksum_path));
  }

  // Makes the note for a file whose digest is known, unpacking it into the cache if it is an archive.
  Result<doc::Value> Examine(const UpstreamFile& file, const std::string& sha256, const Context& context) {
    doc::Value note = doc::Object({{"sha256", sha256}});
    if (!file.members.empty()) {
      TRY_ASSIGN(const std::string archive, Obtain(file.path, sha256, 0, context));
      const MemberSink keep = [&](const std::string& member, std::string_view content) -> Status {
        TRY_ASSIGN(const std::string digest, cache_.Store(content));
        note.Member("members").Set(member, doc::Object({{"sha256", digest}, {"size", content.size()}}));
        return {};
      };
      TRY(ReadArchiveMembers(archive, file.members, keep, context).Within(site_.Locate(file.path)));
    }
    cache_.Remember(site_.Locate(file.path), note);
    return note;
  }

  // A verified local file with the content of the site's `path`.
  Result<std::string> Obtain(const std::string& path, const std::string& sha256, std::int64_t size,
                             const Context& context) {
    if (site_.is_folder()) {
      TRY(cache_.Verify(site_.Locate(path), sha256));
      return site_.Locate(path);
    }
    if (!cache_.Has(sha256)) {
      const auto transfer = [&](const net::OpenSink& open_sink) {
        return site_.Download(path, open_sink, context);
      };
      TRY(cache_.Receive(sha256, size, site_.Locate(path), transfer));
    }
    return cache_.PathOf(sha256);
  }

  Result<std::string> FindLabFile(const Artifact& artifact, const Context& context) {
    TRY_ASSIGN(const ArtifactIndex* index, LoadIndex(context));
    if (index == nullptr) return FindUpstream(artifact).error();
    TRY_ASSIGN(const ArtifactIndex::Entry entry, index->Find(artifact));
    std::string path = site_.Locate(entry.path);
    if (access(path.c_str(), R_OK) != 0) return SystemError("cannot read " + path);
    return path;
  }

  Result<std::string> FindContent(const Artifact& artifact, const Context& context) {
    const std::string& sha256 = artifact.sha256;
    if (!crypto::IsSha256(sha256)) return Refused("its digest is not known");
    if (cache_.Has(sha256)) return cache_.PathOf(sha256);
    if (model::IsPulled(artifact)) return NotFound("the cluster has it from a bundle; give --bundle");
    TRY_ASSIGN(const ArtifactIndex* index, LoadIndex(context));
    if (index != nullptr) {
      if (const auto* entry = index->FindContent(artifact))
        return Obtain(entry->path, sha256, entry->artifact.size, context);
      TRY(index->Find(artifact));
      return NotFound("its index lists another build, not the one with SHA-256 {}", sha256);
    }
    TRY_ASSIGN(const UpstreamFile file, FindUpstream(artifact));
    if (file.member.empty()) return Obtain(file.path, sha256, artifact.size, context);
    return turns_.Take(file.path, context, [&] { return Unpack(file, sha256, context); });
  }

  Result<std::string> Unpack(const UpstreamFile& archive, const std::string& sha256, const Context& context) {
    // Another member of the same archive may have had its turn first.
    if (!cache_.Has(sha256)) {
      TRY_ASSIGN(const std::string archive_sha256, ReadChecksum(archive, context));
      TRY(Examine(archive, archive_sha256, context));
    }
    if (!cache_.Has(sha256))
      return NotFound("{} holds no file with SHA-256 {}", site_.Locate(archive.path), sha256);
    return cache_.PathOf(sha256);
  }

  const ArtifactSite site_;
  ArtifactCache cache_;
  Turns turns_;
  // Written only during the turn of the index file.
  bool index_loaded_ = false;
  std::optional<ArtifactIndex> index_;
};

}  // namespace

std::unique_ptr<ArtifactSource> OpenArtifactSource(const std::string& location,
                                                   const std::string& cache_folder) {
  return std::make_unique<Source>(location, cache_folder);
}

std::string DefaultCacheFolder() {
  // The XDG specification says to ignore a relative path.
  const std::string xdg = EnvironmentVariable("XDG_CACHE_HOME").value_or("");
  return (xdg.starts_with('/') ? xdg : EnvironmentVariable("HOME").value_or(".") + "/.cache") + "/slipway";
}

}  // namespace slipway::clients
