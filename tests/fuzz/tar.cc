#include "fuzz/tar.h"

#include "backup/tar_writer.h"
#include "fuzz/target.h"

namespace slipway::fuzz {
namespace {

constexpr size_t kBlock = 512, kChecksumAt = 148, kChecksumSize = 8, kMagicAt = 257;

}  // namespace

std::string TarOf(const Members& members) {
  std::string bytes;
  backup::TarWriter tar(
      [&](std::string_view piece) {
        bytes += piece;
        return Status();
      },
      0);
  Must(tar.Start());
  for (const auto& [name, content] : members) {
    if (!tar.Add(backup::Content::OfText(name, content), Context()).ok()) return "";
  }
  Must(tar.Finish());
  // Two empty blocks end it. Mutations of the padding after them would be wasted.
  bytes.resize(std::min(bytes.size(), (bytes.find_last_not_of('\0') / kBlock + 4) * kBlock));
  return bytes;
}

std::string WithChecksums(std::string tar) {
  for (size_t at = 0; at + kBlock <= tar.size(); at += kBlock) {
    if (tar.compare(at + kMagicAt, 5, "ustar") != 0) continue;
    tar.replace(at + kChecksumAt, kChecksumSize, kChecksumSize, ' ');
    unsigned sum = 0;
    for (const unsigned char byte : std::string_view(tar).substr(at, kBlock)) sum += byte;
    tar.replace(at + kChecksumAt, kChecksumSize, fmt::format("{:06o}{} ", sum, '\0'));
  }
  return tar;
}

}  // namespace slipway::fuzz
