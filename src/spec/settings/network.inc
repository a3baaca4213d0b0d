// Pod and service networking.

SLIPWAY_SECTION(.path = "network",
    .doc = "The addresses of pods and Services, and how traffic reaches them.")

SLIPWAY_SETTING(std::vector<IpRange>, kNetworkPods,
    .path = "network.pods",
    .doc = "The addresses of pods. Each node gets one block of each range. The first range's family is the "
           "cluster's primary one.",
    .default_value = "10.244.0.0/16",
    .example = "10.32.0.0/14",
    .check = {.rule = &kUnicastRange, .one_per_family = true},
    .impact = Impact::kForbidden,
    .why_fixed = "Kubernetes never changes a node's pod block. Create a new cluster with the new range and "
                 "move the workloads to it.")

SLIPWAY_SETTING(std::vector<IpRange>, kNetworkServices,
    .path = "network.services",
    .doc = "The addresses of Services, in the families and the order of `network.pods`. At most a /12, or a "
           "/108 for IPv6.",
    .default_value = "10.96.0.0/16",
    .example = "10.112.0.0/20",
    .check = {.rule = &kUnicastRange, .one_per_family = true},
    .impact = Impact::kForbidden,
    .why_fixed = "Every Service holds an address from this range. Create a new cluster with the new range and "
                 "move the workloads to it.")

SLIPWAY_SETTING(int, kNetworkNodePrefix,
    .path = "network.nodePrefix",
    .doc = "The length of each node's block of the IPv4 pod range.",
    .default_value = "24",
    .example = "25",
    .check = {.min = "8", .max = "28"},
    .impact = Impact::kForbidden,
    .why_fixed = kBlocksAreFixed)

SLIPWAY_SETTING(int, kNetworkNodePrefixV6,
    .path = "network.nodePrefixV6",
    .doc = "The length of each node's block of the IPv6 pod range.",
    .default_value = "64",
    .example = "72",
    .check = {.min = "32", .max = "124"},
    .impact = Impact::kForbidden,
    .why_fixed = kBlocksAreFixed)

SLIPWAY_SETTING(std::string, kNetworkPlugin,
    .path = "network.plugin",
    .doc = "The pod network. `builtin` is the reference CNI plugins plus kernel routes, and enforces no "
           "NetworkPolicy. `cilium`, `calico` and `flannel` turn on the add-on of that name. With `none` you "
           "install your own, and apply waits neither for nodes to be Ready nor for DNS.",
    .default_value = "builtin",
    .example = "none",
    .check = {.one_of = "builtin cilium calico flannel none"},
    .impact = Impact::kForbidden,
    .why_fixed = "Running pods are wired by the plugin that started them. Create a new cluster with the other "
                 "plugin and move the workloads to it.")

SLIPWAY_SETTING(std::string, kNetworkRouting,
    .path = "network.routing",
    .doc = "How pod traffic crosses between hosts. `vxlan` tunnels it over any network; `direct` needs all "
           "hosts on one link.",
    .default_value = "vxlan",
    .example = "direct",
    .check = {.one_of = "vxlan direct"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kNetworkEncryption,
    .path = "network.encryption",
    .doc = "With `wireguard`, pod traffic between hosts goes through WireGuard. `builtin` and `flannel` "
           "then pass over `routing`, and use UDP port 51820.",
    .default_value = "none",
    .example = "wireguard",
    .check = {.one_of = "none wireguard"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<int>, kNetworkMtu,
    .path = "network.mtu",
    .doc = "The MTU of pods.",
    .when_unset = "each host works it out from its own link",
    .example = "1400",
    .check = {.min = "576", .max = "65535"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Version>, kNetworkCniPluginsVersion,
    .path = "network.cniPluginsVersion",
    .doc = "The version of the reference CNI plugins.",
    .when_unset = kPinnedVersion,
    .example = "1.8.0",
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kNetworkDnsDomain,
    .path = "network.dnsDomain",
    .doc = "The domain of Services' names.",
    .default_value = "cluster.local",
    .example = "prod.internal",
    .check = {.rule = &kDnsName},
    .impact = Impact::kForbidden,
    .why_fixed = "Running pods and certificates hold names in this domain. Create a new cluster with the new "
                 "domain and move the workloads to it.")

SLIPWAY_SETTING(std::optional<IpAddress>, kNetworkDnsAddress,
    .path = "network.dnsAddress",
    .doc = "The address of the cluster's DNS Service, inside the first service range.",
    .when_unset = "it is the tenth address of that range",
    .example = "10.96.0.53",
    .impact = Impact::kForbidden,
    .why_fixed = "Every running pod has this address as its resolver. Keep it, and add a second Service if "
                 "DNS must also answer elsewhere.")

SLIPWAY_SETTING(int, kNetworkDnsReplicas,
    .path = "network.dnsReplicas",
    .doc = "How many CoreDNS pods run.",
    .default_value = "2",
    .example = "3",
    .check = {.min = "1", .max = "1000"},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kNetworkNodePorts,
    .path = "network.nodePorts",
    .doc = "The ports that NodePort Services may take. They must not include one that a component uses.",
    .default_value = "30000-32767",
    .example = "20000-32767",
    .check = {.rule = &kPortRange},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "service-node-port-range"})

SLIPWAY_SETTING(std::vector<std::string>, kNetworkExternalIps,
    .path = "network.externalIps",
    .doc = "The ranges that a Service's `externalIPs` may be in. A range after `!` is refused even if "
           "another allows it, so `!0.0.0.0/0` alone refuses all. With no list, a project may use none, and all else any.",
    .example = "[198.51.100.0/24, \"!198.51.100.0/28\"]",
    .check = {.rule = &kRangeOrNot},
    .unordered = true,
    .impact = Impact::kLive)
