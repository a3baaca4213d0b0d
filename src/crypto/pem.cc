#include "crypto/pem.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slipway::crypto {

std::vector<PemBlock> ReadPem(std::string_view text) {
  constexpr std::string_view kBegin = "-----BEGIN ";
  constexpr std::string_view kDashes = "-----";

  std::vector<PemBlock> blocks;
  std::optional<std::string> base64;  // Set while a block is open.
  for (const std::string& whole_line : Lines(text)) {
    // A bundle is often several files joined, each with its own mark.
    const std::string_view line = Trim(WithoutByteOrderMark(whole_line));
    if (line.starts_with(kBegin) && line.ends_with(kDashes)) {
      blocks.emplace_back().label = line.substr(kBegin.size(), line.size() - kBegin.size() - kDashes.size());
      base64.emplace();
    } else if (!base64) {
      continue;
    } else if (line.starts_with(kDashes)) {
      if (line == "-----END " + blocks.back().label + "-----") blocks.back().der = DecodeBase64(*base64);
      base64.reset();
    } else if (line.find(':') != std::string_view::npos) {
      blocks.back().encrypted |= line.ends_with("ENCRYPTED");
    } else {
      *base64 += line;
    }
  }
  return blocks;
}

std::string WritePem(std::string_view label, std::string_view der) {
  constexpr size_t kBytesPerLine = 48;
  std::string lines;
  for (size_t at = 0; at < der.size(); at += kBytesPerLine)
    lines += Base64(der.substr(at, kBytesPerLine)) + "\n";
  return fmt::format("-----BEGIN {0}-----\n{1}-----END {0}-----\n", label, lines);
}

}  // namespace slipway::crypto
