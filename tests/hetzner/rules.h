// Rules that belong to one kind of object but are also needed by another. All throw a Refusal.
#pragma once

#include "hetzner/kind.h"

namespace slipway::fake::cloud {

// addresses.cc
IpAddress AddressIn(const Value& text, std::string_view field);
IpRange RangeIn(const Value& text, std::string_view field);
IpAddress FreePublicIpv4(Project& project);
IpRange FreePublicIpv6(Project& project);
// `body` is that of attach_to_network.
Attachment PlanAttachment(Project& project, const Host& host, const Value& body);
Effect PlanDetachment(Project& project, Host& host, const Value& body);
Effect PlanReverseName(Host& host, const Value& body);

// firewalls.cc
// A server or a label selector, spelt as both firewalls and load balancers spell it.
Target TargetIn(const Value& description);
void RequireRoomForFirewalls(const Machine& server, size_t count);

// placement_groups.cc
void RequireRoomInGroup(Project& project, Id group);

// volumes.cc
inline constexpr size_t kVolumesOfServer = 16;
void RequireAttachable(Project& project, const Volume& volume, const Machine& server);

// server_actions.cc
void RequireOffered(const Entry& type, const Entry& location, std::string_view code);
void RequireSomeNetwork(const Machine& server);
Effect PowerOn(Project& project, Id id, const Value& body);
void AddServerVerbs(Kind& kind);

// balancer_traffic.cc
void AddService(Balancer& balancer, const Value& service);
void AddTarget(Project& project, Balancer& balancer, const Value& description);
std::int64_t CountTargets(Project& project, const Balancer& balancer);
void AddTrafficVerbs(Kind& kind);

}  // namespace slipway::fake::cloud
