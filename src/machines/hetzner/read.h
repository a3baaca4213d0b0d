// From the API's objects to ours. Whatever is unknown in them is passed over.
#pragma once

#include "doc/value.h"
#include "model/cloud.h"

namespace slipway::machines::hetzner {

// Those that take `found` look up what the object refers to in it.
model::Resource ReadResource(const doc::Value& object);
model::CloudNetwork ReadNetwork(const doc::Value& network);
model::Firewall ReadFirewall(const doc::Value& firewall);
model::Server ReadServer(const doc::Value& server, const model::Cloud& found);
model::LoadBalancer ReadBalancer(const doc::Value& balancer, const model::Cloud& found);
model::Volume ReadVolume(const doc::Value& volume, const model::Cloud& found);
// `today` is as the API writes a time. A location that has withdrawn the type is left out.
model::CloudType ReadType(const doc::Value& type, const std::string& today);
// By location.
std::map<std::string, double> ReadPrices(const doc::Value& priced);
// Of a type or an image, as Kubernetes names it.
std::string ArchOf(const doc::Value& object);
double ReadAmount(const doc::Value& price);
// Of the server that has it, or 0.
std::int64_t HolderOf(const doc::Value& volume);
// The public addresses that get a reverse name: the IPv4 address, and the first of the IPv6 range.
std::vector<IpAddress> PublicAddresses(const doc::Value& member);

// As the API takes and shows them.
doc::Value ServiceFor(const model::BalancedPort& port);
doc::Value RulesFor(const model::Firewall& firewall);

}  // namespace slipway::machines::hetzner
