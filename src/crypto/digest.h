// SHA-256 and random bytes.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

struct evp_md_ctx_st;

namespace slipway::crypto {

// SHA-256 of content that arrives in pieces.
class Hasher {
 public:
  Hasher();
  void Add(std::string_view data);
  // Lower-case hex. The hasher starts afresh afterwards.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

// Lower-case hex.
std::string Sha256(std::string_view data);
// In constant memory. kNotFound if there is no such file.
Result<std::string> Sha256OfFile(const std::string& path);
// Whether `text` is spelt as Sha256 spells a digest.
bool IsSha256(std::string_view text);

// As raw bytes.
std::string HmacSha256(std::string_view key, std::string_view message);

// Fit for keys. Ends the process if the system has no randomness to give.
std::string RandomBytes(size_t count);

}  // namespace slipway::crypto
