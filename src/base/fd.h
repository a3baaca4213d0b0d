// File descriptors, and reading and writing them under a deadline.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/context.h"

namespace slipway {

// Owns a descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.Release()) {}
  Fd& operator=(Fd&& other) noexcept;
  ~Fd() { Close(); }

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  int Release() { return std::exchange(fd_, -1); }
  void Close();

 private:
  int fd_ = -1;
};

Status SetNonBlocking(int fd);
// Waits until `fd` has one of poll's `events`, or an error or hang-up.
Status WaitFor(int fd, short events, const Context& context);
// Reads at least one byte, or returns 0 at the end of input.
Result<size_t> ReadSome(int fd, std::span<char> buffer, const Context& context);
// Keeps to the deadline only on a non-blocking descriptor.
Status WriteAll(int fd, std::string_view data, const Context& context);

}  // namespace slipway
