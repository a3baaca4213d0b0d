// Verifying a bundle, and reading its members.
#pragma once

#include <map>
#include <string>

#include "base/fd.h"
#include "bundle/manifest.h"

namespace slipway::bundle {

// Thread-safe. It keeps the file open, so replacing that changes nothing for it.
class Reader {
 public:
  // Reads to the end, in constant memory, and refuses a bundle that is not just as its manifest says.
  static Result<Reader> Verify(const std::string& path, const Context& context);

  const Manifest& manifest() const { return manifest_; }
  // `name` is one of the manifest's.
  Status Copy(const std::string& name, const backup::Sink& sink, const Context& context) const;

 private:
  Reader() = default;

  Fd file_;
  Manifest manifest_;
  std::map<std::string, std::int64_t> offsets_;
};

}  // namespace slipway::bundle
