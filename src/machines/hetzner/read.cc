#include "machines/hetzner/read.h"

#include <charconv>

#include "base/text.h"
#include "doc/codec.h"
#include "machines/hetzner/labels.h"

namespace slipway::machines::hetzner {
namespace {

using doc::Object;

IpRange RangeOf(const doc::Value& text) { return IpRange::Parse(text.text()).ValueOr({}); }
IpAddress AddressOf(const doc::Value& text) { return IpAddress::Parse(text.text()).ValueOr({}); }

// Where it is on the cluster's network, if it is.
std::optional<IpAddress> PrivateAddress(const doc::Value& member, const model::Cloud& found) {
  for (const doc::Value& net : member["private_net"].list()) {
    if (found.network && net["network"].integer() == found.network->resource.id) return AddressOf(net["ip"]);
  }
  return std::nullopt;
}

// Empty unless Slipway has set one. If the addresses do not agree, it is a name that no file gives.
std::string ReverseName(const doc::Value& member) {
  if (member["labels"][kReverseLabel].is_null()) return "";
  const doc::Value& v6 = member["public_net"]["ipv6"];
  const std::string& name = member["public_net"]["ipv4"]["dns_ptr"].text();
  std::string second = v6["dns_ptr"].text();
  for (const doc::Value& entry : v6["dns_ptr"].list()) {
    if (Contains(PublicAddresses(member), AddressOf(entry["ip"]))) second = entry["dns_ptr"].text();
  }
  return name.empty() || (v6["ip"].is_text() && second != name) ? "?" : name;
}

model::BalancedPort ReadService(const doc::Value& service) {
  model::BalancedPort port{.port = static_cast<int>(service["listen_port"].integer()),
                           .proxy_protocol = service["proxyprotocol"].flag(),
                           .checks_readiness = service["health_check"]["protocol"].text() == "http"};
  port.altered = !doc::Includes(service, ServiceFor(port));
  return port;
}

}  // namespace

std::string ArchOf(const doc::Value& object) {
  return object["architecture"].text() == "arm" ? "arm64" : "amd64";
}

double ReadAmount(const doc::Value& price) {
  const std::string& text = price["net"].text();
  double amount = 0;
  std::from_chars(text.data(), text.data() + text.size(), amount);
  return amount;
}

std::map<std::string, double> ReadPrices(const doc::Value& priced) {
  std::map<std::string, double> prices;
  for (const doc::Value& price : priced["prices"].list())
    prices[price["location"].text()] = ReadAmount(price["price_monthly"]);
  return prices;
}

std::int64_t HolderOf(const doc::Value& volume) {
  return volume["assignee"].is_map() ? volume["assignee"]["id"].integer() : volume["server"].integer();
}

std::vector<IpAddress> PublicAddresses(const doc::Value& member) {
  std::vector<IpAddress> addresses;
  for (const char* family : {"ipv4", "ipv6"}) {
    const std::string& text = member["public_net"][family]["ip"].text();
    if (const auto address = IpAddress::Parse(text); address.ok()) {
      addresses.push_back(*address);
    } else if (const auto range = IpRange::Parse(text); range.ok()) {
      addresses.push_back(range->At(1).value_or(range->first()));
    }
  }
  return addresses;
}

model::Resource ReadResource(const doc::Value& object) {
  return {.id = object["id"].integer(),
          .name = object["name"].text(),
          .is_protected = object["protection"]["delete"].flag()};
}

model::CloudNetwork ReadNetwork(const doc::Value& network) {
  model::CloudNetwork read{.resource = ReadResource(network), .range = RangeOf(network["ip_range"])};
  for (const doc::Value& subnet : network["subnets"].list()) {
    read.subnets.push_back(RangeOf(subnet["ip_range"]));
    read.zone = subnet["network_zone"].text();
  }
  for (const doc::Value& route : network["routes"].list())
    read.routes.push_back({RangeOf(route["destination"]), AddressOf(route["gateway"])});
  return read;
}

model::Firewall ReadFirewall(const doc::Value& firewall) {
  model::Firewall read{ReadResource(firewall)};
  for (const doc::Value& given : firewall["rules"].list()) {
    model::FirewallRule rule{.protocol = given["protocol"].text(),
                             .ports = given["port"].text(),
                             .outbound = given["direction"].text() == "out"};
    for (const doc::Value& range : given[rule.outbound ? "destination_ips" : "source_ips"].list())
      rule.from.push_back(RangeOf(range));
    std::ranges::sort(rule.from);
    read.rules.push_back(std::move(rule));
  }
  std::ranges::sort(read.rules);
  read.rules.erase(std::unique(read.rules.begin(), read.rules.end()), read.rules.end());
  return read;
}

model::Server ReadServer(const doc::Value& server, const model::Cloud& found) {
  const doc::Value& labels = server["labels"];
  const std::optional<IpAddress> address = PrivateAddress(server, found);
  const std::vector<IpAddress> outside = PublicAddresses(server);
  model::Server read{.resource = ReadResource(server),
                     .slot = labels[kSlotLabel].text(),
                     .type = server["server_type"]["name"].text(),
                     .location = server["location"]["name"].text(),
                     .arch = ArchOf(server["server_type"]),
                     .address = address.value_or(AddressOf(labels[kAddressLabel])),
                     .is_public = !outside.empty(),
                     .control_plane = labels[kControlPlaneLabel].is_text(),
                     .worker = labels[kWorkerLabel].is_text(),
                     .reverse_name = ReverseName(server),
                     .attached = address.has_value(),
                     .on = server["status"].text() == "running" || server["status"].text() == "migrating",
                     .disk_gb = static_cast<std::int64_t>(server["primary_disk_size"].real()),
                     .login = labels[kLoginLabel].text() == "core" ? "core" : "root",
                     .host_key = HostKeyOf(labels)};
  read.fresh = labels[kFreshLabel].is_text();
  read.resource.price = ReadPrices(server["server_type"])[read.location];
  if (!outside.empty()) read.public_address = outside.front();
  for (const doc::Value& firewall : server["public_net"]["firewalls"].list())
    read.firewalled |= found.firewall && firewall["id"].integer() == found.firewall->resource.id;
  if (const doc::Value& group = server["placement_group"]; group.is_map()) {
    read.group = model::ExistingGroupKey(group["name"].text());
    for (const auto& [key, known] : found.groups) {
      if (known.id == group["id"].integer()) read.group = key;
    }
  }
  return read;
}

model::LoadBalancer ReadBalancer(const doc::Value& balancer, const model::Cloud& found) {
  const doc::Value& labels = balancer["labels"];
  const std::optional<IpAddress> address = PrivateAddress(balancer, found);
  model::LoadBalancer read{.resource = ReadResource(balancer),
                           .for_api = labels[kBalancesLabel].text() == "api",
                           .given_name = labels[kNameLabel].text(),
                           .type = balancer["load_balancer_type"]["name"].text(),
                           .location = balancer["location"]["name"].text(),
                           .address = address.value_or(AddressOf(labels[kAddressLabel])),
                           .is_public = balancer["public_net"]["enabled"].flag(),
                           .reverse_name = ReverseName(balancer),
                           .public_addresses = PublicAddresses(balancer),
                           .attached = address.has_value(),
                           .has_targets = false};
  read.resource.price = ReadPrices(balancer["load_balancer_type"])[read.location];
  for (const doc::Value& service : balancer["services"].list()) read.ports.push_back(ReadService(service));
  std::ranges::sort(read.ports);
  for (const doc::Value& target : balancer["targets"].list()) {
    if (target["label_selector"]["selector"].text() != TargetSelector(labels[kIdLabel].text(), read.for_api))
      continue;
    read.has_targets = true;
    for (const doc::Value& server : target["targets"].list()) {
      for (const doc::Value& health : server["health_status"].list())
        read.serves |= health["status"].text() == "healthy";
    }
  }
  return read;
}

model::Volume ReadVolume(const doc::Value& volume, const model::Cloud& found) {
  model::Volume read{.resource = ReadResource(volume),
                     .slot = volume["labels"][kSlotLabel].text(),
                     .given_name = volume["labels"][kNameLabel].text(),
                     .location = volume["location"]["name"].text(),
                     .size_gb = static_cast<std::int64_t>(volume["size"].real())};
  // It goes into a unit, so it is not taken from the reply.
  read.device = fmt::format("/dev/disk/by-id/scsi-0HC_Volume_{}", read.resource.id);
  for (const auto& [name, server] : found.servers) {
    if (server.resource.id == HolderOf(volume)) read.host = name;
  }
  read.resource.strangers = HolderOf(volume) != 0 && read.host.empty() ? 1 : 0;
  return read;
}

model::CloudType ReadType(const doc::Value& type, const std::string& today) {
  model::CloudType read{.arch = ArchOf(type),
                        .disk_gb = static_cast<std::int64_t>(type["disk"].real()),
                        .max_targets = type["max_targets"].integer()};
  std::map<std::string, double> prices = ReadPrices(type);
  doc::Value::List places = type["locations"].list();
  // A type of load balancer is wherever it has a price.
  if (!type["locations"].is_list()) {
    for (const auto& entry : prices)
      places.push_back(Object({{"name", entry.first}, {"deprecation", type["deprecation"]}}));
  }
  for (const doc::Value& place : places) {
    const std::string ends = place["deprecation"]["unavailable_after"].text().substr(0, 10);
    if (!ends.empty() && ends <= today.substr(0, 10)) continue;
    read.places[place["name"].text()] = {prices[place["name"].text()],
                                         place["available"] != doc::Value(false), ends};
  }
  return read;
}

doc::Value ServiceFor(const model::BalancedPort& port) {
  // The shortest interval and no second try, so that it turns away within an API server's shutdown delay.
  doc::Value check = Object({{"protocol", port.checks_readiness ? "http" : "tcp"},
                             {"port", port.port},
                             {"interval", 3},
                             {"timeout", 2},
                             {"retries", 1}});
  if (port.checks_readiness)
    check.Set("http", Object({{"domain", "kubernetes"},
                              {"path", "/readyz"},
                              {"status_codes", doc::Array({"200"})},
                              {"tls", true}}));
  return Object({{"protocol", "tcp"},
                 {"listen_port", port.port},
                 {"destination_port", port.port},
                 {"proxyprotocol", port.proxy_protocol},
                 {"health_check", check}});
}

doc::Value RulesFor(const model::Firewall& firewall) {
  doc::Value rules = doc::Array();
  for (const model::FirewallRule& rule : firewall.rules) {
    doc::Value item =
        Object({{"direction", "in"}, {"protocol", rule.protocol}, {"source_ips", doc::Encode(rule.from)}});
    if (!rule.ports.empty()) item.Set("port", rule.ports);
    rules.Append(std::move(item));
  }
  return rules;
}

}  // namespace slipway::machines::hetzner
