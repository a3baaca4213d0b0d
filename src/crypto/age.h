// Streams in the format of age, version 1 (https://c2sp.org/age), for X25519 keys. Both take constant memory.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "crypto/age_key.h"

namespace slipway::crypto {

inline constexpr size_t kMaxAgeRecipients = 100;

class AgeWriter {
 public:
  using Sink = std::function<Status(std::string_view)>;
  static Result<AgeWriter> Start(const std::vector<AgeRecipient>& recipients, Sink sink);

  Status Write(std::string_view plain);
  // Without this, readers refuse the stream as cut short.
  Status Finish();

 private:
  AgeWriter(std::string key, Sink sink) : key_(std::move(key)), sink_(std::move(sink)) {}
  Status WriteChunk(bool last);

  std::string key_;
  Sink sink_;
  std::string chunk_;
  std::uint64_t chunks_ = 0;
};

class AgeReader {
 public:
  // Reads at least one byte, or returns 0 at the end.
  using Source = std::function<Result<size_t>(std::span<char>)>;
  static Result<AgeReader> Open(const std::vector<AgeIdentity>& identities, Source source);

  // The next piece, valid until the next call. Only an empty one says that the stream was whole.
  Result<std::string_view> Read();

 private:
  explicit AgeReader(Source source) : source_(std::move(source)) {}
  // Fewer only at the end of the source.
  Status Buffer(size_t count);

  Source source_;
  std::string key_;
  std::string sealed_;
  std::string plain_;
  std::uint64_t chunks_ = 0;
  bool ended_ = false;
};

}  // namespace slipway::crypto
