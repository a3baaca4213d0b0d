// A connection as a stream of bytes, whether plain or TLS.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/fd.h"

namespace slipway::net {

// For one thread at a time. Destroying it closes the connection in good order. Never raises SIGPIPE.
class Stream {
 public:
  virtual ~Stream() = default;

  // Reads at least one byte, or returns 0 once the peer has closed in good order. A reset is kUnavailable,
  // and so is TLS that ends without its closing message; kRefused means that the peer rejected our
  // certificate.
  virtual Result<size_t> Read(std::span<char> buffer, const Context& context) = 0;
  virtual Status Write(std::string_view data, const Context& context) = 0;
  // Without waiting: whether the peer has neither closed nor sent anything, so that a request may be sent.
  virtual bool IsIdle() = 0;
  // The socket underneath.
  virtual Fd& socket() = 0;
};

// `socket` is connected and non-blocking.
std::unique_ptr<Stream> PlainStream(Fd socket);

}  // namespace slipway::net
