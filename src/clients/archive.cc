#include "clients/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "base/text.h"

namespace slipway::clients {
namespace {

constexpr size_t kBlockSize = 256 << 10;

Error Damaged(archive* reader) {
  const char* reason = archive_error_string(reader);
  return Refused("cannot unpack the archive: {}", Printable(reason != nullptr ? reason : "it is cut short"));
}

Result<std::string> ReadContent(archive* reader, archive_entry* entry, const Context& context) {
  const auto size = static_cast<size_t>(archive_entry_size(entry));
  if (size > kMaxArchiveMember) return Refused("it is larger than {} bytes", kMaxArchiveMember);
  std::string content(size, '\0');
  for (size_t done = 0; done < size;) {
    TRY(context.Check());
    const la_ssize_t count =
        archive_read_data(reader, content.data() + done, std::min(size - done, kBlockSize));
    if (count <= 0) return Damaged(reader);
    done += static_cast<size_t>(count);
  }
  return content;
}

}  // namespace

Status ReadArchiveMembers(const std::string& path, const std::vector<std::string>& wanted,
                          const MemberSink& sink, const Context& context) {
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
  archive* reader = owner.get();
  if (reader == nullptr) return Refused("out of memory");
  // Only these two: the other formats would link in 35 MB of libraries.
  archive_read_support_format_tar(reader);
  archive_read_support_filter_gzip(reader);
  if (archive_read_open_filename(reader, path.c_str(), kBlockSize) != ARCHIVE_OK) return Damaged(reader);
  for (;;) {
    TRY(context.Check());
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) return {};
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return Damaged(reader);
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG ||
        archive_entry_hardlink(entry) != nullptr)
      continue;
    const std::string member = name + (std::string_view(name).starts_with("./") ? 2 : 0);
    if (!Contains(wanted, member)) continue;
    TRY_ASSIGN(const std::string content, ReadContent(reader, entry, context).Within(member));
    TRY(sink(member, content));
  }
}

}  // namespace slipway::clients
