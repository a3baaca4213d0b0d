// Writing, sending and reading netlink messages, of any protocol.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/fd.h"

namespace slipway::node::wire {

template <class T>
std::string BytesOf(const T& item) {
  return {reinterpret_cast<const char*>(&item), sizeof item};
}

// Zero where `bytes` fall short.
template <class T>
T As(std::string_view bytes) {
  T item{};
  bytes.copy(reinterpret_cast<char*>(&item), sizeof item);
  return item;
}

// What follows a header of `size` bytes and its padding.
std::string_view After(std::string_view bytes, size_t size);
std::string Attribute(std::uint16_t type, std::string_view value);
// Generic netlink refuses nested attributes that are not marked as such.
std::string Nested(std::uint16_t type, std::string_view attributes);
// The values of a list of attributes, whose types mean nothing.
std::vector<std::string_view> Elements(std::string_view bytes);

class Attributes {
 public:
  explicit Attributes(std::string_view bytes);
  std::string_view operator[](int type) const {
    const auto found = values_.find(type);
    return found == values_.end() ? std::string_view() : found->second;
  }
  std::string Text(int type) const { return std::string((*this)[type].substr(0, (*this)[type].find('\0'))); }
  std::optional<IpAddress> Address(int type) const { return IpAddress::FromBytes((*this)[type]); }

 private:
  std::map<int, std::string_view> values_;
};

std::uint8_t FamilyOf(const IpAddress& address);

struct Answer {
  int error = 0;  // As in errno.
  bool inconsistent = false;
  std::vector<std::string> items;
};

Result<Fd> OpenSocket(int protocol);
Answer Ask(const Fd& socket, int type, int flags, const std::string& payload);
Result<std::vector<std::string>> Dump(const Fd& socket, int type, const std::string& payload,
                                      std::string_view what);
Status Change(const Fd& socket, int type, int flags, const std::string& payload, std::string_view action);

}  // namespace slipway::node::wire
