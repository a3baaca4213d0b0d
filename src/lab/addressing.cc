#include "lab/addressing.h"

#include "base/text.h"
#include "base/units.h"
#include "lab/state.h"

namespace slipway::lab {
namespace {

constexpr std::int64_t kLeastMemory = std::int64_t{256} << 20;

// FNV-1a. Existing labs are found by these names, so this can never change.
std::uint64_t Fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

template <class T>
bool OnePerFamily(const std::vector<T>& items) {
  return items.size() == 1 || (items.size() == 2 && items[0].family() != items[1].family());
}

Status CheckAddress(const IpAddress& address, const std::vector<IpRange>& networks) {
  const auto network = NetworkOf(address, networks);
  if (!network) {
    std::vector<std::string> ranges;
    ranges.reserve(networks.size());
    for (const IpRange& range : networks) ranges.push_back(range.ToString());
    return Refused("{} is outside the lab's network, {}", address.ToString(), Join(ranges, " and "));
  }
  const bool broadcast = !address.is_v6() && address == network->At(network->CountBlocks(32) - 1);
  if (address == network->first() || address == Gateway(*network) || broadcast) {
    return Refused("{} is reserved in {}: machines start at {}", address.ToString(), network->ToString(),
                   network->At(2)->ToString());
  }
  return {};
}

}  // namespace

std::string NamespaceName(const Lab& lab) {
  return fmt::format("slipway-{}-{:08x}", lab.name(), Fingerprint(lab.directory()) & 0xffffffff);
}

// A link's name has at most 15 characters.
std::string TapName(const std::string& machine) {
  return fmt::format("tap{:012x}", Fingerprint(machine) & 0xffffffffffff);
}

std::string MacAddress(const std::string& machine) {
  const std::uint64_t hash = Fingerprint(machine);
  std::string address = "02";  // Locally administered, unicast.
  for (int shift = 32; shift >= 0; shift -= 8) address += fmt::format(":{:02x}", (hash >> shift) & 0xff);
  return address;
}

IpAddress Gateway(const IpRange& network) { return network.At(1).value(); }

std::optional<IpRange> NetworkOf(const IpAddress& address, const std::vector<IpRange>& networks) {
  for (const IpRange& network : networks) {
    if (network.Contains(address)) return network;
  }
  return std::nullopt;
}

Status CheckNetworks(const std::vector<IpRange>& networks) {
  if (!OnePerFamily(networks)) return Refused("a lab needs one network, or one of each IP family");
  for (const IpRange& network : networks) {
    if (!network.At(3)) return Refused("{} has no room for a machine", network.ToString());
    const IpAddress& first = network.first();
    if (first.IsLoopback() || first.IsLinkLocal() || first.IsMulticast() || first.IsUnspecified()) {
      return Refused("{} cannot be a lab's network: use a private range", network.ToString());
    }
  }
  return {};
}

Status CheckMachine(const MachineSpec& spec, const std::vector<IpRange>& networks,
                    const std::vector<MachineSpec>& others) {
  TRY(CheckName("machine", spec.name));
  if (spec.memory_bytes < kLeastMemory) {
    return Refused("{}: a machine needs at least {} of memory", spec.name, DescribeBytes(kLeastMemory));
  }
  if (!OnePerFamily(spec.addresses)) {
    return Refused("{}: a machine needs one address, or one of each IP family", spec.name);
  }
  for (const IpAddress& address : spec.addresses) {
    TRY(CheckAddress(address, networks).Within(spec.name));
    for (const MachineSpec& other : others) {
      if (other.name != spec.name && Contains(other.addresses, address)) {
        return Refused("{}: {} belongs to {}", spec.name, address.ToString(), other.name);
      }
    }
  }
  return {};
}

}  // namespace slipway::lab
