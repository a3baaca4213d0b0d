#include "base/address.h"

#include <arpa/inet.h>

#include <array>
#include <limits>

#include "base/text.h"

namespace slipway {

Result<IpAddress> IpAddress::Parse(std::string_view text) {
  const bool v6 = text.find(':') != std::string_view::npos;
  std::array<char, 16> bytes{};
  if (text.find('\0') != std::string_view::npos ||
      inet_pton(v6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) != 1) {
    return Refused("'{}' is not an IP address", text);
  }
  const IpAddress address = *FromBytes({bytes.data(), v6 ? 16U : 4U});
  if (v6 && address.number_ >> 32 == 0xffff) return Refused("'{}' is an IPv4 address written as IPv6", text);
  return address;
}

std::optional<IpAddress> IpAddress::FromBytes(std::string_view bytes) {
  if (bytes.size() != 4 && bytes.size() != 16) return std::nullopt;
  Number number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return IpAddress(bytes.size() == 4 ? IpFamily::kV4 : IpFamily::kV6, number);
}

std::string IpAddress::Bytes() const {
  std::string bytes;
  for (int shift = bits() - 8; shift >= 0; shift -= 8) bytes += static_cast<char>(number_ >> shift & 255);
  return bytes;
}

std::string IpAddress::ToString() const {
  // inet_ntop would go through sprintf.
  const auto byte = [&](int shift) { return std::to_string(static_cast<unsigned>(number_ >> shift & 255)); };
  if (!is_v6()) return byte(24) + '.' + byte(16) + '.' + byte(8) + '.' + byte(0);
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(AF_INET6, Bytes().data(), text.data(), text.size());
  return text.data();
}

bool IpAddress::IsLoopback() const { return is_v6() ? number_ == 1 : number_ >> 24 == 127; }
bool IpAddress::IsLinkLocal() const { return is_v6() ? number_ >> 118 == 0x3fa : number_ >> 16 == 0xa9fe; }
bool IpAddress::IsMulticast() const { return is_v6() ? number_ >> 120 == 0xff : number_ >> 28 == 0xe; }

Result<IpRange> IpRange::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) return Refused("'{}' is not a range: it has no /length", text);
  TRY_ASSIGN(const IpAddress address, IpAddress::Parse(text.substr(0, slash)));
  const std::string_view length = text.substr(slash + 1);
  const auto prefix = ParseInteger(length);
  if (!prefix || *prefix < 0 || *prefix > address.bits() || std::to_string(*prefix) != length) {
    return Refused("'{}' is not a range: the length must be from 0 to {}", text, address.bits());
  }
  const IpRange range = Around(address, static_cast<int>(*prefix));
  if (range.first_ != address) {
    return Refused("'{}' does not start at the first address of its range, {}", text, range.ToString());
  }
  return range;
}

IpRange IpRange::Around(const IpAddress& address, int prefix) {
  const int host_bits = address.bits() - prefix;
  // Shifting by the whole width is undefined.
  return {{address.family_, host_bits >= 128 ? 0 : address.number_ >> host_bits << host_bits}, prefix};
}

std::string IpRange::ToString() const { return fmt::format("{}/{}", first_.ToString(), prefix_); }

bool IpRange::Contains(const IpAddress& address) const {
  return address.family() == family() && Around(address, prefix_).first_ == first_;
}

bool IpRange::Overlaps(const IpRange& other) const {
  return Contains(other.first_) || other.Contains(first_);
}

std::optional<IpAddress> IpRange::At(std::uint64_t index) const {
  const auto block = Block(first_.bits(), index);
  if (!block) return std::nullopt;
  return block->first_;
}

std::uint64_t IpRange::CountBlocks(int prefix) const {
  if (prefix < prefix_ || prefix > first_.bits()) return 0;
  if (prefix - prefix_ >= 64) return std::numeric_limits<std::uint64_t>::max();
  return std::uint64_t{1} << (prefix - prefix_);
}

std::optional<IpRange> IpRange::Block(int prefix, std::uint64_t index) const {
  if (index >= CountBlocks(prefix)) return std::nullopt;
  if (index == 0) return IpRange(first_, prefix);
  const IpAddress::Number offset = IpAddress::Number{index} << (first_.bits() - prefix);
  return IpRange({family(), first_.number_ + offset}, prefix);
}

Result<HostPort> HostPort::Parse(std::string_view text, std::optional<int> default_port) {
  std::string_view host = text;
  std::optional<std::string_view> port;
  if (text.starts_with('[')) {
    const size_t close = text.find(']');
    if (close == std::string_view::npos) return Refused("'{}' lacks a closing bracket", text);
    host = text.substr(1, close - 1);
    TRY_ASSIGN(const IpAddress address, IpAddress::Parse(host));
    const std::string_view rest = text.substr(close + 1);
    if (!address.is_v6() || (!rest.empty() && rest[0] != ':')) return Refused("'{}' is not host:port", text);
    if (!rest.empty()) port = rest.substr(1);
  } else if (const size_t colon = text.find(':'); colon != text.rfind(':')) {
    TRY(IpAddress::Parse(text));
  } else if (colon != std::string_view::npos) {
    host = text.substr(0, colon);
    port = text.substr(colon + 1);
  }
  if (host.empty()) return Refused("'{}' has no host", text);
  if (!port && !default_port) return Refused("'{}' has no port", text);
  const std::int64_t number = port ? ParseInteger(*port).value_or(0) : *default_port;
  if (number < 1 || number > 65535) return Refused("the port in '{}' must be from 1 to 65535", text);
  return HostPort{std::string(host), static_cast<int>(number)};
}

std::string HostPort::ToString() const {
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

std::string HostPort::Url(std::string_view scheme) const {
  return fmt::format("{}://{}", scheme, ToString());
}

}  // namespace slipway
