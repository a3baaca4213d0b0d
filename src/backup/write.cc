#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "backup/archive.h"
#include "backup/layout.h"
#include "base/files.h"
#include "base/text.h"
#include "crypto/age.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::backup {
namespace {

class TarWriter {
 public:
  TarWriter(Sink sink, std::int64_t time) : sink_(std::move(sink)), time_(time) {}
  // libarchive would otherwise fill a half-written file with zeros.
  ~TarWriter() {
    if (tar_) archive_write_fail(tar_.get());
  }

  Status Start() {
    const auto pass_on = [](archive* /*tar*/, void* self, const void* bytes, size_t size) -> la_ssize_t {
      TarWriter& writer = *static_cast<TarWriter*>(self);
      if (writer.written_.ok()) writer.written_ = writer.sink_({static_cast<const char*>(bytes), size});
      return writer.written_.ok() ? static_cast<la_ssize_t>(size) : -1;
    };
    if (!tar_) return Refused("out of memory");
    // Plain ustar ends at 8 GiB, and pax would link in iconv.
    return Check(archive_write_set_format_gnutar(tar_.get()) == ARCHIVE_OK &&
                 archive_write_open(tar_.get(), this, nullptr, pass_on, nullptr) == ARCHIVE_OK);
  }

  Result<Manifest::File> Add(const Content& content, const Context& context) {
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

  Status Finish() { return Check(archive_write_close(tar_.get()) == ARCHIVE_OK); }

 private:
  Status Check(bool succeeded) const {
    if (succeeded || !written_.ok()) return written_;
    const char* reason = archive_error_string(tar_.get());
    return Refused("cannot write the archive: {}", reason != nullptr ? reason : "no reason was given");
  }

  Sink sink_;
  std::int64_t time_;
  Status written_;
  std::unique_ptr<archive, int (*)(archive*)> tar_{archive_write_new(), archive_write_free};
};

}  // namespace

Content Content::OfText(std::string name, std::string text) {
  const std::int64_t size = std::ssize(text);
  return {std::move(name), size, [text = std::move(text)](const Sink& sink) { return sink(text); }};
}

Result<Manifest> WriteBackup(const std::string& path, Manifest manifest, const std::vector<Content>& contents,
                             const crypto::PrivateKey& signer,
                             const std::vector<crypto::AgeRecipient>& recipients, const Context& context) {
  if (contents.size() > kMostFiles) return Refused("a backup holds at most {} files", kMostFiles);
  TRY_ASSIGN(PendingFile file, PendingFile::Create(path, 0600));
  TRY_ASSIGN(auto sealed, crypto::AgeWriter::Start(
                              recipients, [&](std::string_view piece) { return file.Append(piece); }));
  TarWriter tar([&](std::string_view piece) { return sealed.Write(piece); }, manifest.made_at);
  TRY(tar.Start());
  TRY(tar.Add(Content::OfText(std::string(kFormatFile), fmt::format("{}\n", manifest.format)), context));
  manifest.files.clear();
  for (const Content& content : contents) {
    if (!IsFileName(content.name) || IsOwnFile(content.name) || manifest.files.contains(content.name))
      return Refused("a backup cannot take a file named '{}'", Printable(content.name));
    TRY_ASSIGN(manifest.files[content.name], tar.Add(content, context).Within(content.name));
  }
  manifest.signer = signer.public_key().ToPem();
  const std::string text = doc::ToPrettyJson(doc::Encode(manifest));
  TRY_ASSIGN(const std::string signature, signer.Sign(text));
  TRY(tar.Add(Content::OfText(std::string(kManifestFile), text), context));
  TRY(tar.Add(Content::OfText(std::string(kSignatureFile), signature), context));
  TRY(tar.Finish());
  TRY(sealed.Finish());
  TRY(file.Commit());
  return manifest;
}

}  // namespace slipway::backup
