// What travels between the operator and an agent. The agent first writes HelloLine(); all else is frames: the
// sizes of a JSON header and of a raw body, as 32-bit big-endian numbers, then the header, then the body.
//
//   request  {"id", "method", "arguments", "timeout"}   the timeout is in milliseconds, and may be absent
//   cancel   {"id", "cancel": true}
//   reply    {"id", "result"} or {"id", "error": {"kind", "message"}}, in any order
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::clients {

inline constexpr size_t kMaxFrameHeader = size_t{256} << 20;
inline constexpr size_t kMaxFrameBody = size_t{16} << 20;

// What a login says first, before what uname calls the machine.
inline constexpr std::string_view kArchPrefix = "slipway-arch ";
// The hello is this, then the protocol's version.
inline constexpr std::string_view kHelloPrefix = "slipway-agent ";
std::string HelloLine();
// An agent that was sent for one session is named this, then the ID of a process that lasts as long as it.
inline constexpr std::string_view kAgentCopyPrefix = ".agent-";
// What both sides call the architecture that uname calls `machine`.
std::string ArchOfMachine(std::string_view machine);

struct Frame {
  doc::Value header;
  std::string body;
};

// All of a frame but its body, which can so be sent without being copied. kRefused past a limit.
Result<std::string> EncodeFrameStart(const doc::Value& header, size_t body_size);

class FrameReader {
 public:
  // Reads what a non-blocking descriptor has, as far as the end of one frame; nullopt if that is still to
  // come. The end of input is kUnavailable, and anything but a frame is kRefused. Either is final.
  Result<std::optional<Frame>> ReadFrom(int fd);

 private:
  enum class Part { kSizes, kHeader, kBody };
  static constexpr size_t kSizesLength = 8;
  Result<bool> Fill(int fd, std::string& part, size_t size);

  Part part_ = Part::kSizes;
  size_t filled_ = 0;
  std::string sizes_ = std::string(kSizesLength, '\0');
  std::string header_, body_;
};

}  // namespace slipway::clients
