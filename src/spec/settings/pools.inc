// Pools and their hosts.

SLIPWAY_SECTION(.path = "pools", .doc = "The hosts, in named groups.", .required = true)

SLIPWAY_SECTION(.path = "pools.NAME",
    .doc = "Hosts that share their roles and settings. NAME is a DNS label. A pool has `hosts` or a `count`.",
    .not_yet = "maxCount type locations")

SLIPWAY_SETTING(std::vector<std::string>, kPoolRoles,
    .path = "pools.NAME.roles",
    .doc = "What the hosts run. A cluster needs a control-plane host and an odd number of etcd hosts, "
           "unless it has `etcd.external`. If any host has the role `ca`, only those hold the CAs' keys.",
    .required = true,
    .example = "[control-plane, etcd]",
    .check = {.one_of = "control-plane etcd worker ca"},
    .unordered = true,
    .scope = Scope::kPool,
    .impact = Impact::kForbidden,
    .why_fixed = "A host keeps the roles that it joined with. Add a pool with the roles that you want, on "
                 "other hosts.")

SLIPWAY_SETTING(std::optional<int>, kPoolCount,
    .path = "pools.NAME.count",
    .doc = "How many machines provider `local` makes. They are named NAME-1, NAME-2 and so on.",
    .when_unset = "the pool lists its `hosts`",
    .example = "3",
    .check = {.min = "0", .max = "10000"},
    .scope = Scope::kPool,
    .impact = Impact::kDelete)

SLIPWAY_SETTING(Records, kPoolHosts,
    .path = "pools.NAME.hosts",
    .doc = "The pool's hosts. They are known by name, so their order means nothing.",
    .example = "[{name: cp-1, address: 192.0.2.11}]",
    .scope = Scope::kPool,
    .impact = Impact::kDelete)

SLIPWAY_SECTION(.path = "pools.NAME.hosts[]", .doc = "One host.", .not_yet = "type location")

SLIPWAY_SETTING(std::string, kPoolHostName,
    .path = "pools.NAME.hosts[].name",
    .doc = "The name of the node and of the etcd member, whatever the host calls itself.",
    .required = true,
    .example = "cp-1",
    .check = {.rule = &kHostName},
    .scope = Scope::kPool,
    .impact = Impact::kForbidden,
    .why_fixed = "A host is known by its name. Remove it in one apply, and add it under the new name in the next.")

SLIPWAY_SETTING(std::vector<IpAddress>, kPoolHostAddress,
    .path = "pools.NAME.hosts[].address",
    .doc = "Where the other hosts reach this one. It needs an address in each family of `network.pods`.",
    .required = true,
    .example = "192.0.2.11",
    .check = {.rule = &kReachableAddress, .one_per_family = true},
    .scope = Scope::kPool,
    .impact = Impact::kForbidden,
    .why_fixed = "etcd and the other nodes know a host by its address. Add the new address as a host with "
                 "another name, and remove this one.")

SLIPWAY_SETTING(std::optional<std::string>, kPoolHostSshAddress,
    .path = "pools.NAME.hosts[].sshAddress",
    .doc = "Where you reach this host, with provider `ssh`: an address, a name or an alias in your ssh config.",
    .when_unset = "the host's first address is used",
    .example = "cp-1.example.com",
    .check = {.rule = &kSshHost},
    .scope = Scope::kPool)

SLIPWAY_SETTING(Labels, kPoolHostLabels,
    .path = "pools.NAME.hosts[].labels",
    .doc = "Labels of this node alone. They win over the pool's.",
    .example = "{topology.kubernetes.io/zone: rack-1}",
    .check = {.rule = &kLabelValue, .key_rule = &kNodeLabelKey},
    .scope = Scope::kPool,
    .impact = Impact::kLive)

SLIPWAY_DISKS(kPoolHostDisks, "pools.NAME.hosts[].disks", Scope::kPool,
    "Data disks of this host alone. One wins over the pool's and the cluster's for the same folder.")

SLIPWAY_SETTING(Labels, kPoolLabels,
    .path = "pools.NAME.labels",
    .doc = "Labels of the pool's nodes. They are set through the API, so role labels work too.",
    .example = "{tier: general}",
    .check = {.rule = &kLabelValue, .key_rule = &kNodeLabelKey},
    .scope = Scope::kPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<Taint>, kPoolTaints,
    .path = "pools.NAME.taints",
    .doc = "Taints of the pool's nodes, each as `key=value:Effect` or as a map of `key`, `value` and `effect`.",
    .example = "['dedicated=gpu:NoSchedule']",
    .unordered = true,
    .scope = Scope::kPool,
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "pools.NAME.kubernetes", .doc = "Kubernetes on this pool's hosts.")

SLIPWAY_SETTING(std::optional<Version>, kPoolKubernetesVersion,
    .path = "pools.NAME.kubernetes.version",
    .doc = "Holds a pool of workers at this version, which may be up to three minor versions behind the cluster's.",
    .when_unset = "the pool follows `kubernetes.version`",
    .example = "1.33.4",
    .check = {.min = "1.32", .max = "1.37"},
    .scope = Scope::kPool,
    .impact = Impact::kDrain)

SLIPWAY_FILES(kPoolFiles, "pools.NAME.files", Scope::kPool,
    "Files for the pool's hosts. One wins over that of `os.files` with the same path.")
SLIPWAY_UNITS(kPoolUnits, "pools.NAME.units", Scope::kPool,
    "Units for the pool's hosts. One wins over that of `os.units` with the same name.")
SLIPWAY_DISKS(kPoolDisks, "pools.NAME.disks", Scope::kPool,
    "Data disks of the pool's hosts. One wins over that of `os.disks` for the same folder.")
