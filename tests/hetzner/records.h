// What a project holds. Each relation is kept on one side only, and the other side's view is derived from it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "doc/value.h"
#include "hetzner/labels.h"

namespace slipway::fake::cloud {

using doc::Array;
using doc::Object;
using doc::Value;

using Id = std::int64_t;  // Zero for none.

struct Record {
  Id id = 0;
  std::string name;
  Value labels;
  std::string created;
  bool is_protected = false;
};

// Something that is stored just as it is shown: a location, a type or an image.
struct Entry : Record {
  Value view;
};

struct Attachment {
  Id network = 0;
  IpAddress ip;
  std::vector<IpAddress> aliases;
};

// A server or a load balancer.
struct Host : Record {
  const Entry* location = nullptr;
  const Entry* type = nullptr;
  std::optional<IpAddress> ipv4;
  std::optional<IpRange> ipv6;
  std::map<IpAddress, std::string> reverse_names;
  std::vector<Attachment> attachments;

  const std::string& zone() const { return location->view["network_zone"].text(); }
  bool is_public() const { return ipv4 || ipv6; }
  const Attachment* AttachmentTo(Id network) const {
    for (const Attachment& attachment : attachments) {
      if (attachment.network == network) return &attachment;
    }
    return nullptr;
  }
};

struct Machine : Host {
  static constexpr std::string_view kNoun = "server";
  std::string status = "initializing";
  bool deleting = false;
  int boots = 0;
  Value image;
  std::int64_t disk = 0;
  std::string user_data;
  std::vector<std::string> public_keys;
  Id placement_group = 0;
};

// What a firewall is applied to or a load balancer sends to: one server, or else those that a selector finds.
struct Target {
  Id server = 0;
  Selector selector;
  bool use_private_ip = false;

  bool Covers(const Machine& machine) const {
    return server != 0 ? server == machine.id : selector.Matches(machine.labels);
  }
  bool operator==(const Target& other) const {
    return server == other.server && selector.text() == other.selector.text();
  }
};

struct Balancer : Host {
  static constexpr std::string_view kNoun = "load_balancer";
  bool public_interface = true;
  std::string algorithm;
  std::vector<Value> services;
  std::vector<Target> targets;
};

struct Subnet {
  IpRange range;
  std::string type;
  std::string zone;
};

struct Route {
  IpRange destination;
  IpAddress gateway;
  bool operator==(const Route&) const = default;
};

struct Network : Record {
  static constexpr std::string_view kNoun = "network";
  IpRange range;
  std::vector<Subnet> subnets;
  std::vector<Route> routes;

  IpAddress gateway() const { return *range.At(1); }
};

struct Firewall : Record {
  static constexpr std::string_view kNoun = "firewall";
  Value rules;
  std::vector<Target> targets;
};

struct PlacementGroup : Record {
  static constexpr std::string_view kNoun = "placement_group";
};

struct Volume : Record {
  static constexpr std::string_view kNoun = "volume";
  const Entry* location = nullptr;
  std::int64_t size = 0;
  Value format;
  Id server = 0;
  bool available = false;
};

struct SshKey : Record {
  static constexpr std::string_view kNoun = "ssh_key";
  std::string public_key;
  std::string fingerprint;
};

}  // namespace slipway::fake::cloud
