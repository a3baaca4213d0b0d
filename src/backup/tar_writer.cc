#include "backup/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include "crypto/digest.h"

namespace slipway::backup {

TarWriter::TarWriter(Sink sink, std::int64_t time)
    : sink_(std::move(sink)), time_(time), tar_(archive_write_new(), archive_write_free) {}

// Unless it has failed, libarchive fills a half-written file with zeros. If it has, only closing frees its
// buffer.
TarWriter::~TarWriter() {
  if (!tar_) return;
  written_ = Refused("the archive was abandoned");
  archive_write_fail(tar_.get());
  archive_write_close(tar_.get());
}

Status TarWriter::Start(Compression compression) {
  const auto pass_on = [](archive* /*tar*/, void* self, const void* bytes, size_t size) -> la_ssize_t {
    TarWriter& writer = *static_cast<TarWriter*>(self);
    if (writer.written_.ok()) writer.written_ = writer.sink_({static_cast<const char*>(bytes), size});
    return writer.written_.ok() ? static_cast<la_ssize_t>(size) : -1;
  };
  if (!tar_) return Refused("out of memory");
  if (compression == kGzip) {
    TRY(Check(archive_write_add_filter_gzip(tar_.get()) == ARCHIVE_OK &&
              archive_write_set_bytes_in_last_block(tar_.get(), 1) == ARCHIVE_OK));
  }
  // Plain ustar ends at 8 GiB, and pax would link in iconv.
  return Check(archive_write_set_format_gnutar(tar_.get()) == ARCHIVE_OK &&
               archive_write_open(tar_.get(), this, nullptr, pass_on, nullptr) == ARCHIVE_OK);
}

Result<Manifest::File> TarWriter::Add(const Content& content, const Context& context) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!entry) return Refused("out of memory");
  archive_entry_set_pathname(entry.get(), content.name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0600);
  archive_entry_set_size(entry.get(), content.size);
  archive_entry_set_mtime(entry.get(), time_, 0);
  TRY(Check(archive_write_header(tar_.get(), entry.get()) == ARCHIVE_OK));
  crypto::Hasher hasher;
  std::int64_t size = 0;
  TRY(content.write([&](std::string_view piece) -> Status {
    TRY(context.Check());
    size += std::ssize(piece);
    if (size > content.size)
      return Refused("it has more than the {} bytes that were announced", content.size);
    hasher.Add(piece);
    return Check(archive_write_data(tar_.get(), piece.data(), piece.size()) == std::ssize(piece));
  }));
  if (size < content.size) return Unavailable("it ended after {} of {} bytes", size, content.size);
  return Manifest::File{size, hasher.Finish()};
}

Status TarWriter::Finish() { return Check(archive_write_close(tar_.get()) == ARCHIVE_OK); }

Status TarWriter::Check(bool succeeded) const {
  if (succeeded || !written_.ok()) return written_;
  const char* reason = archive_error_string(tar_.get());
  return Refused("cannot write the archive: {}", reason != nullptr ? reason : "no reason was given");
}

}  // namespace slipway::backup
