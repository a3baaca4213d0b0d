#include "backup/archive.h"
#include "backup/layout.h"
#include "backup/tar_writer.h"
#include "base/files.h"
#include "base/text.h"
#include "crypto/age.h"
#include "doc/codec.h"

namespace slipway::backup {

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
