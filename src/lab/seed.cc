#include "lab/seed.h"

#include "base/text.h"
#include "lab/addressing.h"

namespace slipway::lab {
namespace {

constexpr size_t kSectorSize = 512;

std::string Assignment(std::string_view name, std::string_view value) {
  return fmt::format("LAB_{}={}\n", name, ShellQuote(Trim(value)));
}

}  // namespace

std::string RenderSeed(const Seed& seed) {
  const MachineSpec& spec = seed.machine.spec;
  std::string hosts = "127.0.0.1 localhost\n::1 localhost ip6-localhost\n";
  std::string ip_commands = "link set lo up\nlink set vec0 up\n";
  std::vector<std::string> gateways;
  for (const IpAddress& address : spec.addresses) {
    const IpRange network = NetworkOf(address, seed.networks).value();
    gateways.push_back(Gateway(network).ToString());
    hosts += fmt::format("{} {}\n", address.ToString(), spec.name);
    ip_commands += fmt::format("address add {}/{} dev vec0{}\nroute add default via {}\n", address.ToString(),
                               network.prefix(), address.is_v6() ? " nodad" : "", gateways.back());
    // Delayed acknowledgements would add 40 ms to each of the operator's SSH logins.
    ip_commands += fmt::format("route add {} dev vec0 quickack 1\n", gateways.back());
  }
  const auto offset = std::chrono::round<std::chrono::seconds>(seed.machine.clock_offset);
  std::string text = Assignment("HOSTNAME", spec.name) + Assignment("HOSTS", hosts) +
                     Assignment("IP_COMMANDS", ip_commands) + Assignment("NAMESERVER", gateways.at(0)) +
                     Assignment("CLOCK_OFFSET", std::to_string(offset.count())) +
                     Assignment("MACHINE_ID", seed.machine_id) + Assignment("HOST_KEY", seed.host_key) +
                     Assignment("AUTHORIZED_KEY", seed.authorized_key);
  text.append(kSectorSize - text.size() % kSectorSize, '\n');
  return text;
}

}  // namespace slipway::lab
