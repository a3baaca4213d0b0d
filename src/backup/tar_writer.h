// A tar archive, written as a stream.
#pragma once

#include <memory>

#include "backup/archive.h"

struct archive;

namespace slipway::backup {

class TarWriter {
 public:
  TarWriter(Sink sink, std::int64_t time);
  ~TarWriter();

  enum Compression { kPlain, kGzip };
  Status Start(Compression compression = kPlain);
  Result<Manifest::File> Add(const Content& content, const Context& context);
  Status Finish();

 private:
  Status Check(bool succeeded) const;

  Sink sink_;
  std::int64_t time_;
  Status written_;
  std::unique_ptr<archive, int (*)(archive*)> tar_;
};

}  // namespace slipway::backup
