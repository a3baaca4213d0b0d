#include "clients/frames.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "doc/json.h"
#include "model/protocol.h"

namespace slipway::clients {
namespace {

// A piece of an artifact fits, and so is never moved.
constexpr size_t kFirstRoom = size_t{8} << 20;

void AppendSize(std::string& bytes, size_t size) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(size >> shift);
}

size_t SizeIn(std::string_view bytes) {
  size_t size = 0;
  for (const char byte : bytes) size = size << 8 | static_cast<unsigned char>(byte);
  return size;
}

Status CheckSizes(size_t header, size_t body) {
  if (header > kMaxFrameHeader) {
    return Refused("a frame's header has {} bytes, and the limit is {}", header, kMaxFrameHeader);
  }
  if (body > kMaxFrameBody)
    return Refused("a frame's body has {} bytes, and the limit is {}", body, kMaxFrameBody);
  return {};
}

}  // namespace

std::string HelloLine() { return fmt::format("{}{}\n", kHelloPrefix, model::kProtocolVersion); }

std::string ArchOfMachine(std::string_view machine) {
  if (machine == "x86_64") return "amd64";
  if (machine == "aarch64") return "arm64";
  return std::string(machine);
}

Result<std::string> EncodeFrameStart(const doc::Value& header, size_t body_size) {
  const std::string json = doc::ToJson(header);
  TRY(CheckSizes(json.size(), body_size));
  std::string start;
  AppendSize(start, json.size());
  AppendSize(start, body_size);
  start += json;
  return start;
}

Result<bool> FrameReader::Fill(int fd, std::string& part, size_t size) {
  while (filled_ < size) {
    // Memory follows the bytes that have come, not the size that eight of them claim.
    if (filled_ == part.size()) part.resize(std::min(size, std::max(kFirstRoom, filled_ * 4)));
    const ssize_t count = read(fd, part.data() + filled_, part.size() - filled_);
    if (count > 0) {
      filled_ += static_cast<size_t>(count);
    } else if (count == 0) {
      return Unavailable("the connection was closed");
    } else if (errno == EAGAIN) {
      return false;
    } else if (errno != EINTR) {
      return SystemError("the connection broke");
    }
  }
  filled_ = 0;
  return true;
}

Result<std::optional<Frame>> FrameReader::ReadFrom(int fd) {
  if (part_ == Part::kSizes) {
    TRY_ASSIGN(const bool whole, Fill(fd, sizes_, kSizesLength));
    if (!whole) return std::nullopt;
    part_ = Part::kHeader;
  }
  const size_t header_size = SizeIn(sizes_.substr(0, 4));
  const size_t body_size = SizeIn(sizes_.substr(4));
  TRY(CheckSizes(header_size, body_size));
  if (part_ == Part::kHeader) {
    TRY_ASSIGN(const bool whole, Fill(fd, header_, header_size));
    if (!whole) return std::nullopt;
    part_ = Part::kBody;
  }
  TRY_ASSIGN(const bool whole, Fill(fd, body_, body_size));
  if (!whole) return std::nullopt;
  part_ = Part::kSizes;

  TRY_ASSIGN(doc::Value header, doc::ParseJson(std::exchange(header_, {})).Within("a frame's header"));
  if (!header["id"].is_integer()) return Refused("a frame's header has no id");
  return Frame{std::move(header), std::exchange(body_, {})};
}

}  // namespace slipway::clients
