// The text armour around keys and certificates.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slipway::crypto {

struct PemBlock {
  std::string label;               // "CERTIFICATE"
  bool encrypted = false;          // In the old way, with a Proc-Type header.
  std::optional<std::string> der;  // nullopt if the block is damaged or cut short.
};

// Passes over text between blocks, indentation and carriage returns.
std::vector<PemBlock> ReadPem(std::string_view text);
std::string WritePem(std::string_view label, std::string_view der);

}  // namespace slipway::crypto
