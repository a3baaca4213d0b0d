// Servers, their network and their load balancers on Hetzner Cloud.

SLIPWAY_SECTION(.path = "machines.hetzner",
    .doc = "Hetzner Cloud, with provider `hetzner`. The API token comes from HCLOUD_TOKEN.",
    .providers = "hetzner")

SLIPWAY_SETTING(std::vector<std::string>, kHetznerSshKeys,
    .path = "machines.hetzner.sshKeys",
    .doc = "The names of SSH keys in the project. Each may log in to the servers that are made from now on; "
           "`access.admins` changes who may log in to all of them.",
    .required = true,
    .example = "[deploy, on-call]",
    .check = {.rule = &kOneLine},
    .unordered = true,
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::string, kHetznerImage,
    .path = "machines.hetzner.image",
    .doc = "The Debian or Ubuntu image of new servers.",
    .default_value = "debian-13",
    .example = "ubuntu-24.04",
    .check = {.rule = &kDnsName},
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::optional<std::string>, kHetznerFlatcarSnapshot,
    .path = "machines.hetzner.flatcarSnapshot",
    .doc = "A snapshot of Flatcar for new servers: its ID, or a label selector, which takes the newest that "
           "matches for each architecture.",
    .when_unset = "servers start from `image`",
    .example = "os=flatcar",
    .check = {.rule = &kOneLine},
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::optional<std::string>, kHetznerDomain,
    .path = "machines.hetzner.domain",
    .doc = "Servers and load balancers are named under this domain, and their public addresses get that name "
           "as reverse DNS. Nodes keep their names, and the forward records are yours to make.",
    .when_unset = "Hetzner's own reverse names stay",
    .example = "k8s.example.com",
    .check = {.rule = &kDnsName},
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "machines.hetzner.network",
    .doc = "The private network, which carries all traffic between the hosts.")

SLIPWAY_SETTING(std::optional<std::string>, kHetznerNetworkExisting,
    .path = "machines.hetzner.network.existing",
    .doc = "The name of a network to use. Slipway adds subnets and routes to it, and never deletes it.",
    .when_unset = "the cluster gets a network of its own",
    .example = "shared",
    .check = {.rule = &kOneLine},
    .impact = Impact::kForbidden,
    .why_fixed = kNetworkIsFixed)

SLIPWAY_SETTING(IpRange, kHetznerNetworkRange,
    .path = "machines.hetzner.network.range",
    .doc = "The whole network. Its first usable address is the gateway. If it holds `network.pods`, the "
           "network gets a route to each node's pods.",
    .default_value = "10.8.0.0/14",
    .example = "10.16.0.0/14",
    .check = {.rule = &kPrivateRange},
    .impact = Impact::kForbidden,
    .why_fixed = kNetworkIsFixed)

SLIPWAY_SETTING(std::optional<std::string>, kHetznerNetworkZone,
    .path = "machines.hetzner.network.zone",
    .doc = "The network zone, which must hold every location of the cluster.",
    .when_unset = "it is that of the first servers",
    .example = "eu-central",
    .check = {.rule = &kDnsLabel},
    .impact = Impact::kForbidden,
    .why_fixed = kNetworkIsFixed)

SLIPWAY_SECTION(.path = "machines.hetzner.network.subnets",
    .doc = "Where in the network each kind of member gets its address: the lowest that is free, for good.")

SLIPWAY_SETTING(std::optional<IpRange>, kHetznerControlSubnet,
    .path = "machines.hetzner.network.subnets.control",
    .doc = "For hosts with the role `control-plane`, `etcd` or `ca`.",
    .when_unset = "it is the eleventh /24 of the range, such as 10.8.10.0/24",
    .example = "10.8.20.0/24",
    .check = {.rule = &kPrivateRange},
    .impact = Impact::kForbidden,
    .why_fixed = kNetworkIsFixed)

SLIPWAY_SETTING(std::optional<IpRange>, kHetznerWorkerSubnet,
    .path = "machines.hetzner.network.subnets.workers",
    .doc = "For the other hosts.",
    .when_unset = "it is the twelfth /24 of the range, such as 10.8.11.0/24",
    .example = "10.8.21.0/24",
    .check = {.rule = &kPrivateRange},
    .impact = Impact::kForbidden,
    .why_fixed = kNetworkIsFixed)

SLIPWAY_SETTING(std::optional<IpRange>, kHetznerApiSubnet,
    .path = "machines.hetzner.network.subnets.apiLoadBalancers",
    .doc = "For the load balancers of the API.",
    .when_unset = "it is the third /24 of the range, such as 10.8.2.0/24",
    .example = "10.8.22.0/24",
    .check = {.rule = &kPrivateRange},
    .impact = Impact::kForbidden,
    .why_fixed = kNetworkIsFixed)

SLIPWAY_SETTING(std::optional<IpRange>, kHetznerIngressSubnet,
    .path = "machines.hetzner.network.subnets.ingressLoadBalancers",
    .doc = "For the load balancers of ingress. Each passes no traffic while it moves to another subnet.",
    .when_unset = "it is the fourth /24 of the range, such as 10.8.3.0/24",
    .example = "10.8.23.0/24",
    .check = {.rule = &kPrivateRange},
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "machines.hetzner.firewall",
    .doc = "What may reach the servers' public addresses. All else but ICMP is dropped. Hetzner filters "
           "neither the private network nor load balancers.")

SLIPWAY_SETTING(std::vector<IpRange>, kHetznerFirewallSsh,
    .path = "machines.hetzner.firewall.ssh",
    .doc = "Who may reach SSH, which takes only keys. The default lets in a CI runner whose address changes. "
           "With an empty list, Slipway uses the servers' private addresses.",
    .default_value = "[0.0.0.0/0, '::/0']",
    .example = "[198.51.100.0/24]",
    .unordered = true,
    .may_be_empty = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<IpRange>, kHetznerFirewallApi,
    .path = "machines.hetzner.firewall.api",
    .doc = "Who may reach the API servers other than through a load balancer.",
    .example = "[198.51.100.0/24]",
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(Records, kHetznerFirewallRules,
    .path = "machines.hetzner.firewall.rules",
    .doc = "What else is let in.",
    .example = "[{ports: 30000-32767, from: [198.51.100.0/24]}]",
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "machines.hetzner.firewall.rules[]", .doc = "One rule.")

SLIPWAY_SETTING(std::string, kHetznerRuleProtocol,
    .path = "machines.hetzner.firewall.rules[].protocol",
    .doc = "The protocol.",
    .default_value = "tcp",
    .example = "udp",
    .check = {.one_of = "tcp udp"},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kHetznerRulePorts,
    .path = "machines.hetzner.firewall.rules[].ports",
    .doc = "A port, or a range of them.",
    .required = true,
    .example = "\"443\"",
    .check = {.rule = &kPortOrRange},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<IpRange>, kHetznerRuleFrom,
    .path = "machines.hetzner.firewall.rules[].from",
    .doc = "Who may send it.",
    .required = true,
    .example = "[0.0.0.0/0]",
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(bool, kHetznerPlacementGroups,
    .path = "machines.hetzner.placementGroups",
    .doc = "Spreads each pool's servers over different physical hosts, in groups of ten. A server that exists "
           "is drained and powered off to join one.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kReboot)

SLIPWAY_SETTING(std::optional<std::string>, kHetznerExistingPlacementGroup,
    .path = "machines.hetzner.existingPlacementGroup",
    .doc = "The name of a placement group for all servers, which holds ten at most. It is never deleted.",
    .when_unset = "the cluster gets groups of its own",
    .example = "spread",
    .check = {.rule = &kOneLine},
    .impact = Impact::kReboot)

// Their members are NAME##Name and so on.
#define SLIPWAY_LOAD_BALANCERS(NAME, PATH, DOC) \
  SLIPWAY_SETTING(Records, NAME, \
      .path = PATH, \
      .doc = DOC, \
      .example = "[{name: main, location: nbg1}]", \
      .impact = Impact::kDelete) \
  SLIPWAY_SECTION(.path = PATH "[]", .doc = "One load balancer.") \
  SLIPWAY_SETTING(std::string, NAME##Name, \
      .path = PATH "[].name", \
      .doc = "It is known by this. One with another name is another load balancer, with other addresses.", \
      .required = true, \
      .example = "spare", \
      .check = {.rule = &kDnsLabel}, \
      .impact = Impact::kDelete) \
  SLIPWAY_SETTING(std::string, NAME##Type, \
      .path = PATH "[].type", \
      .doc = "Its type, which limits the number of targets.", \
      .default_value = "lb11", \
      .example = "lb21", \
      .check = {.rule = &kDnsLabel}, \
      .impact = Impact::kLive) \
  SLIPWAY_SETTING(std::string, NAME##Location, \
      .path = PATH "[].location", \
      .doc = "Where it is. In another location it is made anew, with other addresses.", \
      .required = true, \
      .example = "hel1", \
      .check = {.rule = &kDnsLabel}, \
      .impact = Impact::kReplace) \
  SLIPWAY_SETTING(bool, NAME##Public, \
      .path = PATH "[].public", \
      .doc = "Whether it can be reached from the internet as well as from the network.", \
      .default_value = "true", \
      .example = "false", \
      .impact = Impact::kLive)

SLIPWAY_LOAD_BALANCERS(kHetznerApiBalancers, "machines.hetzner.apiLoadBalancers",
    "Load balancers in front of the API servers. `kubeconfig` names the first that is public, or else the "
    "first. The API's certificate has the addresses of all.")
SLIPWAY_LOAD_BALANCERS(kHetznerIngressBalancers, "machines.hetzner.ingressLoadBalancers",
    "Load balancers that pass ports 80 and 443 to the same ports of the workers.")

SLIPWAY_SETTING(bool, kHetznerProxyProtocol,
    .path = "machines.hetzner.ingressProxyProtocol",
    .doc = "Whether those tell the ingress controller each client's address by the PROXY protocol.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kLive,
    .needs = "machines.hetzner.ingressLoadBalancers")

SLIPWAY_SETTING(bool, kHetznerHostsUseBalancer,
    .path = "machines.hetzner.hostsUseLoadBalancer",
    .doc = "Each host reaches the API through the first of `apiLoadBalancers` in its location, or else the "
           "first that is listed. Otherwise it balances over the API servers itself.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kLive,
    .needs = "machines.hetzner.apiLoadBalancers")
