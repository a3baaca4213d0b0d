#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <memory>

#include "backup/archive.h"
#include "backup/layout.h"
#include "base/fd.h"
#include "base/text.h"
#include "crypto/age.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::backup {
namespace {

constexpr size_t kLongestOwnFile = 1 << 20;
constexpr size_t kPieceSize = 256 << 10;

Error NotABackup() { return Refused("it opens, but is not a backup that Slipway made"); }

class TarReader {
 public:
  explicit TarReader(crypto::AgeReader& source) : source_(source) {}

  Status Start() {
    const auto fetch = [](archive* /*tar*/, void* self, const void** bytes) -> la_ssize_t {
      TarReader& reader = *static_cast<TarReader*>(self);
      if (reader.piece_.ok()) reader.piece_ = reader.source_.Read();
      if (!reader.piece_.ok()) return -1;
      *bytes = reader.piece_->data();
      return std::ssize(*reader.piece_);
    };
    if (!tar_) return Refused("out of memory");
    archive_read_support_format_tar(tar_.get());
    return archive_read_open(tar_.get(), this, nullptr, fetch, nullptr) == ARCHIVE_OK ? Status() : Failure();
  }

  // Empty after the last.
  Result<std::string> NextName() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(tar_.get(), &entry);
    if (status == ARCHIVE_EOF) return "";
    if (status != ARCHIVE_OK) return Failure();
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || !IsFileName(name) || archive_entry_filetype(entry) != AE_IFREG ||
        archive_entry_sparse_count(entry) > 0) {
      return NotABackup();
    }
    return name;
  }

  Result<Manifest::File> ReadContent(const Sink& sink) {
    crypto::Hasher hasher;
    std::string buffer(kPieceSize, '\0');
    for (std::int64_t size = 0;;) {
      const la_ssize_t count = archive_read_data(tar_.get(), buffer.data(), buffer.size());
      if (count < 0) return Failure();
      if (count == 0) return Manifest::File{size, hasher.Finish()};
      const std::string_view piece(buffer.data(), static_cast<size_t>(count));
      size += count;
      hasher.Add(piece);
      if (sink) TRY(sink(piece));
    }
  }

  Result<std::string> ReadText() {
    std::string text;
    TRY(ReadContent([&](std::string_view piece) -> Status {
      text += piece;
      return text.size() > kLongestOwnFile ? NotABackup() : Status();
    }));
    return text;
  }

  // The archive may end before the encrypted stream has shown itself to be whole.
  Status Finish() {
    while (piece_.ok() && !piece_->empty()) piece_ = source_.Read();
    return piece_.ok() ? Status() : piece_.error();
  }

 private:
  Error Failure() const { return piece_.ok() ? NotABackup() : piece_.error(); }

  crypto::AgeReader& source_;
  Result<std::string_view> piece_ = std::string_view();
  std::unique_ptr<archive, int (*)(archive*)> tar_{archive_read_new(), archive_read_free};
};

Status CheckFormat(TarReader& tar) {
  TRY_ASSIGN(const std::string name, tar.NextName());
  if (name != kFormatFile) return NotABackup();
  TRY_ASSIGN(const std::string text, tar.ReadText());
  const std::int64_t format = ParseInteger(Trim(text)).value_or(0);
  if (format > kFormat) return Refused("it has format {}, which takes a newer Slipway", format);
  return format > 0 ? Status() : NotABackup();
}

Status CheckOrigin(const Manifest& manifest, const crypto::PublicKey& signer, const Expected& expected) {
  const bool other_id = !expected.cluster_id.empty() && manifest.cluster_id != expected.cluster_id;
  if (other_id || manifest.cluster_name != expected.cluster_name) {
    return Refused("it is of another cluster: {}, with the id {}", Printable(manifest.cluster_name),
                   Printable(manifest.cluster_id));
  }
  if (expected.signers.empty() || Contains(expected.signers, signer)) return {};
  return Refused("it is signed by a key that the cluster does not know");
}

Result<Manifest> ReadArchive(TarReader& tar, const Expected& expected, const OpenFile& open_file) {
  TRY(tar.Start());
  TRY(CheckFormat(tar));
  std::map<std::string, Manifest::File> files;
  for (;;) {
    TRY_ASSIGN(const std::string name, tar.NextName());
    if (name == kManifestFile) break;
    if (name.empty() || IsOwnFile(name) || files.contains(name) || files.size() == kMostFiles)
      return NotABackup();
    TRY_ASSIGN(const Sink sink, open_file(name));
    TRY_ASSIGN(files[name], tar.ReadContent(sink));
  }
  TRY_ASSIGN(const std::string text, tar.ReadText());
  TRY_ASSIGN(const std::string next, tar.NextName());
  if (next != kSignatureFile) return Refused("its manifest is not signed");
  TRY_ASSIGN(const std::string signature, tar.ReadText());
  TRY_ASSIGN(const std::string extra, tar.NextName());
  if (!extra.empty()) return Refused("{} has been added to it", extra);
  TRY(tar.Finish());

  TRY_ASSIGN(Manifest manifest, doc::DecodeJson<Manifest>(text).Within("its manifest is damaged"));
  const auto signer = crypto::PublicKey::FromPem(manifest.signer).ValueOr({});
  if (!signer.Verify(text, signature)) return Refused("its manifest has been altered since it was signed");
  TRY(CheckOrigin(manifest, signer, expected));
  for (const auto& [name, listed] : manifest.files) {
    const auto found = files.extract(name);
    if (!found) return Refused("it lacks {}", Printable(name));
    if (found.mapped() != listed) return Refused("its {} has been altered", name);
  }
  if (!files.empty()) return Refused("{} has been added to it", files.begin()->first);
  return manifest;
}

}  // namespace

Result<Manifest> ReadBackup(const std::string& path, const std::vector<crypto::AgeIdentity>& identities,
                            const Expected& expected, const OpenFile& open_file, const Context& context) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return SystemError("cannot read " + path);
  const auto source = [&](std::span<char> buffer) -> Result<size_t> {
    TRY(context.Check());
    return ReadSome(file.get(), buffer, context);
  };
  TRY_ASSIGN(auto opened, crypto::AgeReader::Open(identities, source).Within(path));
  TarReader tar(opened);
  return ReadArchive(tar, expected, open_file).Within(path);
}

}  // namespace slipway::backup
