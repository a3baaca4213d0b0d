#include "bundle/read.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "clients/registry.h"
#include "crypto/digest.h"

namespace slipway::bundle {
namespace {

constexpr std::int64_t kPieceSize = 256 << 10;
constexpr std::int64_t kMaxManifest = 16 << 20;
constexpr std::int64_t kTarBlock = 512;

Error CutShort(std::string_view where) { return Refused("it is cut short {}; copy it again", where); }

Status ReadRange(const Fd& file, std::int64_t offset, std::int64_t size, const backup::Sink& sink,
                 const Context& context) {
  std::string buffer(static_cast<size_t>(std::min(size, kPieceSize)), '\0');
  for (const std::int64_t end = offset + size; offset < end;) {
    TRY(context.Check());
    const ssize_t count =
        pread(file.get(), buffer.data(), static_cast<size_t>(std::min(end - offset, kPieceSize)), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return SystemError("cannot read it");
    if (count == 0) return CutShort(fmt::format("at byte {}", offset));
    TRY(sink({buffer.data(), static_cast<size_t>(count)}));
    offset += count;
  }
  return {};
}

struct Member {
  std::string name;
  std::int64_t offset = 0;
  std::int64_t size = 0;

  std::int64_t padded_end() const { return offset + (size + kTarBlock - 1) / kTarBlock * kTarBlock; }
};

// Walks through the archive's headers, and says where each member's content lies.
class Headers {
 public:
  Headers(const Fd& file, std::int64_t file_size) : file_size_(file_size) {
    opened_ = tar_ && archive_read_support_format_tar(tar_.get()) == ARCHIVE_OK &&
              archive_read_open_fd(tar_.get(), file.get(), kPieceSize) == ARCHIVE_OK;
  }

  // nullopt after the last.
  Result<std::optional<Member>> Next() {
    if (file_size_ < end_ + 2 * kTarBlock) return CutShort(fmt::format("at byte {}", file_size_));
    archive_entry* entry = nullptr;
    const int status = opened_ ? archive_read_next_header(tar_.get(), &entry) : ARCHIVE_FATAL;
    // A GNU header has two sizes. One says where the next header is, and we are given the other.
    if (status >= ARCHIVE_OK && archive_read_header_position(tar_.get()) != end_) return Damaged();
    if (status == ARCHIVE_EOF) return std::optional<Member>();
    if (status != ARCHIVE_OK || archive_entry_pathname(entry) == nullptr || archive_entry_size(entry) < 0)
      return Damaged();
    Member member{archive_entry_pathname(entry), archive_filter_bytes(tar_.get(), 0),
                  archive_entry_size(entry)};
    last_name_ = member.name;
    TRY(CheckMemberName(member.name));
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr ||
        archive_entry_sparse_count(entry) != 0) {
      return Refused("its member {} is not a plain file", member.name);
    }
    if (member.size > file_size_ - member.offset) return CutShort("in " + member.name);
    end_ = member.padded_end();
    return std::optional(std::move(member));
  }

  // Of the last member, with its padding.
  std::int64_t end() const { return end_; }
  // Of the last header that could be read, even if it was refused.
  const std::string& last_name() const { return last_name_; }

 private:
  Error Damaged() const { return Refused("the tar header at byte {} is damaged", end_); }

  const std::unique_ptr<archive, int (*)(archive*)> tar_{archive_read_new(), archive_read_free};
  const std::int64_t file_size_;
  bool opened_ = false;
  std::int64_t end_ = 0;
  std::string last_name_;
};

Result<std::string> ReadText(const Fd& file, const Member& member, const Context& context) {
  std::string text;
  TRY(ReadRange(file, member.offset, member.size, clients::SinkInto(text, kMaxManifest), context)
          .Within(member.name));
  return text;
}

Result<Manifest> ReadManifest(const Fd& file, Headers& headers, const Context& context) {
  const Result<std::optional<Member>> first = headers.Next();
  if (headers.last_name() != kManifestName) {
    return Refused(
        "it is not one that `slipway bundle` made, which is an uncompressed tar archive that starts with {}",
        kManifestName);
  }
  TRY(first);
  TRY_ASSIGN(const std::string text, ReadText(file, **first, context));
  TRY_ASSIGN(const std::optional<Member> second, headers.Next());
  if (!second || second->name != kChecksumName) {
    // A newer format may be laid out in another way.
    TRY(Manifest::Parse(text));
    return Refused("it lacks {}", kChecksumName);
  }
  TRY_ASSIGN(const std::string checksum, ReadText(file, *second, context));
  if (checksum != ChecksumText(text))
    return Refused("its manifest is damaged: it does not match {}", kChecksumName);
  return Manifest::Parse(text);
}

Status CheckContent(const Fd& file, const Member& member, const Manifest& manifest, const Context& context) {
  const auto listed = manifest.members.find(member.name);
  if (listed == manifest.members.end()) return Refused("its manifest does not list {}", member.name);
  if (member.size != listed->second.size)
    return Refused("{} is damaged: it has {} bytes, not {}", member.name, member.size, listed->second.size);
  crypto::Hasher hasher;
  const backup::Sink hash = [&](std::string_view piece) {
    hasher.Add(piece);
    return Status();
  };
  TRY(ReadRange(file, member.offset, member.size, hash, context));
  if (const std::string found = hasher.Finish(); found != listed->second.sha256)
    return Refused("{} is damaged: its SHA-256 is {}, not {}", member.name, found,
                   Printable(listed->second.sha256));
  return {};
}

}  // namespace

Result<Reader> Reader::Verify(const std::string& path, const Context& context) {
  Reader reader;
  // Opening a pipe would otherwise wait for a writer.
  reader.file_ = Fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info{};
  if (!reader.file_.valid() || fstat(reader.file_.get(), &info) != 0) return SystemError("cannot read it");
  if (!S_ISREG(info.st_mode)) return Refused("it is not a regular file");
  Headers headers(reader.file_, info.st_size);
  TRY_ASSIGN(reader.manifest_, ReadManifest(reader.file_, headers, context));
  for (;;) {
    TRY_ASSIGN(const std::optional<Member> member, headers.Next());
    if (!member) break;
    if (!reader.offsets_.emplace(member->name, member->offset).second)
      return Refused("it holds {} twice", member->name);
    TRY(CheckContent(reader.file_, *member, reader.manifest_, context));
  }
  for (const auto& listed : reader.manifest_.members) {
    if (!reader.offsets_.contains(listed.first))
      return Refused("it lacks {}, which its manifest lists", listed.first);
  }
  const backup::Sink only_zeros = [](std::string_view piece) -> Status {
    if (piece.find_first_not_of('\0') == std::string_view::npos) return {};
    return Refused("something follows the end of its archive");
  };
  TRY(ReadRange(reader.file_, headers.end(), info.st_size - headers.end(), only_zeros, context));
  return reader;
}

Status Reader::Copy(const std::string& name, const backup::Sink& sink, const Context& context) const {
  return ReadRange(file_, offsets_.at(name), manifest_.members.at(name).size, sink, context);
}

}  // namespace slipway::bundle
