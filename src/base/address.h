// IP addresses and ranges of both families, and the one place where an address meets a port.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace slipway {

enum class IpFamily { kV4, kV6 };

class IpAddress {
 public:
  IpAddress() = default;
  // Strict: no leading zeros, zone, brackets or IPv4-mapped form.
  static Result<IpAddress> Parse(std::string_view text);
  // From 4 or 16 bytes in network order.
  static std::optional<IpAddress> FromBytes(std::string_view bytes);

  IpFamily family() const { return family_; }
  bool is_v6() const { return family_ == IpFamily::kV6; }
  int bits() const { return is_v6() ? 128 : 32; }
  // The canonical spelling, never in brackets.
  std::string ToString() const;
  std::string Bytes() const;
  bool IsLoopback() const;
  bool IsLinkLocal() const;
  bool IsMulticast() const;
  bool IsUnspecified() const { return number_ == 0; }
  auto operator<=>(const IpAddress&) const = default;

 private:
  friend class IpRange;
  __extension__ using Number = unsigned __int128;
  IpAddress(IpFamily family, Number number) : family_(family), number_(number) {}
  IpFamily family_ = IpFamily::kV4;
  Number number_ = 0;
};

class IpRange {
 public:
  IpRange() = default;
  // Refuses "10.0.0.1/8", naming the range that was probably meant.
  static Result<IpRange> Parse(std::string_view text);
  // The range of that length which holds the address. The prefix must fit the family.
  static IpRange Around(const IpAddress& address, int prefix);

  const IpAddress& first() const { return first_; }
  int prefix() const { return prefix_; }
  IpFamily family() const { return first_.family(); }
  bool is_v6() const { return first_.is_v6(); }
  std::string ToString() const;

  bool Contains(const IpAddress& address) const;
  bool Overlaps(const IpRange& other) const;
  // The address `index` places after the first, if the range reaches that far.
  std::optional<IpAddress> At(std::uint64_t index) const;
  // How many ranges of length `prefix` this one holds; saturates at the largest uint64.
  std::uint64_t CountBlocks(int prefix) const;
  std::optional<IpRange> Block(int prefix, std::uint64_t index) const;
  auto operator<=>(const IpRange&) const = default;

 private:
  IpRange(IpAddress first, int prefix) : first_(first), prefix_(prefix) {}
  IpAddress first_;
  int prefix_ = 0;
};

struct HostPort {
  std::string host;  // A name, or an address without brackets.
  int port = 0;

  // Reads "host:port" or "[v6]:port"; with a default, also "host", "v6" and "[v6]".
  static Result<HostPort> Parse(std::string_view text, std::optional<int> default_port = std::nullopt);
  // Puts an IPv6 address in brackets.
  std::string ToString() const;
  std::string Url(std::string_view scheme = "https") const;
  auto operator<=>(const HostPort&) const = default;
};

}  // namespace slipway
