// Following the log that a container runtime writes for the kubelet.
#pragma once

#include <string>

#include "base/fd.h"

namespace slipway::node {

class ContainerLog {
 public:
  // The file need not exist yet.
  explicit ContainerLog(std::string path) : path_(std::move(path)) {}

  // What the container has written since the last call, across a rotation. A flood comes in parts.
  std::string Read();
  bool exists() const { return file_.valid(); }

 private:
  // False if there is more to read.
  bool Drain(std::string& text);

  std::string path_;
  Fd file_;
  std::string unfinished_;  // The start of a record.
};

}  // namespace slipway::node
