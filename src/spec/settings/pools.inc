// Pools and their hosts.

SLIPWAY_SECTION(.path = "pools", .doc = "The hosts, in named groups.", .required = true)

SLIPWAY_SECTION(.path = "pools.NAME",
    .doc = "Hosts that share their roles and settings. NAME is a DNS label. A pool has `hosts`, a `count` "
           "or a `maxCount`.")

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
    .doc = "How many machines provider `local` or `hetzner` makes. They are named NAME-1, NAME-2 and so on.",
    .when_unset = "the pool lists its `hosts`",
    .example = "3",
    .check = {.min = "0", .max = "10000"},
    .scope = Scope::kPool,
    .impact = Impact::kDelete)

SLIPWAY_SETTING(std::optional<int>, kPoolMaxCount,
    .path = "pools.NAME.maxCount",
    .doc = "With provider `boot`, how many workers may join from the pool's one boot config. A lower number "
           "removes none that have joined.",
    .when_unset = "the pool has fixed hosts",
    .example = "50",
    .check = {.min = "0", .max = "10000"},
    .scope = Scope::kPool,
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::vector<IpRange>, kPoolAllowedRanges,
    .path = "pools.NAME.allowedRanges",
    .doc = "The addresses that such a machine may have. With no list, any that reaches a signer.",
    .example = "[192.0.2.0/24]",
    .unordered = true,
    .scope = Scope::kPool,
    .impact = Impact::kNewHostsOnly,
    .needs = "pools.NAME.maxCount")

SLIPWAY_SETTING(int, kPoolTokenGeneration,
    .path = "pools.NAME.tokenGeneration",
    .doc = "Raise this, apply, and render again to rotate the pool's token. Older configs then admit no new machine.",
    .default_value = "1",
    .example = "2",
    .check = {.min = "1", .max = "1000000"},
    .scope = Scope::kPool,
    .impact = Impact::kNewHostsOnly,
    .needs = "pools.NAME.maxCount")

SLIPWAY_SETTING(std::optional<std::string>, kPoolType,
    .path = "pools.NAME.type",
    .doc = "The servers' type, with provider `hetzner`. They change to another one at a time, drained and "
           "powered off, and keep the size of their disks.",
    .when_unset = "each host names its own",
    .example = "cpx42",
    .check = {.rule = &kDnsLabel},
    .scope = Scope::kPool,
    .impact = Impact::kReboot)

SLIPWAY_SETTING(std::vector<std::string>, kPoolLocations,
    .path = "pools.NAME.locations",
    .doc = "Where the servers may be, with provider `hetzner`. A new one goes where the pool has fewest. One "
           "whose location leaves the list is replaced by a new host, which joins before it leaves.",
    .example = "[fsn1, hel1]",
    .check = {.rule = &kDnsLabel},
    .unordered = true,
    .scope = Scope::kPool,
    .impact = Impact::kReplace)

SLIPWAY_SETTING(bool, kPoolPublicAddress,
    .path = "pools.NAME.publicAddress",
    .doc = "Whether new servers get public addresses, with provider `hetzner`. Without, you reach them "
           "through `machines.ssh.jumpHost`, and they reach the internet only through a NAT host of yours.",
    .default_value = "true",
    .example = "false",
    .scope = Scope::kPool,
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(Records, kPoolVolumes,
    .path = "pools.NAME.volumes",
    .doc = "Volumes that provider `hetzner` makes and mounts, one of each for every host.",
    .example = "[{name: data, size: 50Gi, folder: /data}]",
    .scope = Scope::kPool,
    .impact = Impact::kDelete)

SLIPWAY_SECTION(.path = "pools.NAME.volumes[]",
    .doc = "One volume. It outlasts a rebuilt server, and is deleted when it or its host leaves the file.")

SLIPWAY_SETTING(std::string, kPoolVolumeName,
    .path = "pools.NAME.volumes[].name",
    .doc = "It is known by this.",
    .required = true,
    .example = "logs",
    .check = {.rule = &kDnsLabel},
    .scope = Scope::kPool,
    .impact = Impact::kForbidden,
    .why_fixed = kDisksStay)

SLIPWAY_SETTING(Bytes, kPoolVolumeSize,
    .path = "pools.NAME.volumes[].size",
    .doc = "Its size, rounded up to whole GiB. It can grow and never shrink.",
    .required = true,
    .example = "100Gi",
    .check = {.min = "10Gi", .max = "10Ti"},
    .scope = Scope::kPool,
    .impact = Impact::kForbidden,
    .why_fixed = "A volume cannot shrink. Add a smaller one, copy the data, and remove this one.")

SLIPWAY_SETTING(std::string, kPoolVolumeFolder,
    .path = "pools.NAME.volumes[].folder",
    .doc = "Where it is mounted. The folder must be empty.",
    .required = true,
    .example = "/srv/volumes",
    .check = {.rule = &kDataFolder},
    .scope = Scope::kPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kPoolVolumeFilesystem,
    .path = "pools.NAME.volumes[].filesystem",
    .doc = "What it is formatted with.",
    .default_value = "ext4",
    .example = "xfs",
    .check = {.one_of = "ext4 xfs"},
    .scope = Scope::kPool,
    .impact = Impact::kForbidden,
    .why_fixed = kDisksStay)

SLIPWAY_SETTING(Records, kPoolHosts,
    .path = "pools.NAME.hosts",
    .doc = "The pool's hosts. They are known by name, so their order means nothing.",
    .example = "[{name: cp-1, address: 192.0.2.11}]",
    .scope = Scope::kPool,
    .impact = Impact::kDelete)

SLIPWAY_SECTION(.path = "pools.NAME.hosts[]", .doc = "One host.")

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
    .doc = "Where the other hosts reach this one. It needs an address in each family of `network.pods`. "
           "Only provider `hetzner` can choose one itself.",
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

SLIPWAY_SETTING(std::optional<std::string>, kPoolHostType,
    .path = "pools.NAME.hosts[].type",
    .doc = "This server's type, with provider `hetzner`.",
    .when_unset = "it is the pool's",
    .example = "ccx23",
    .check = {.rule = &kDnsLabel},
    .scope = Scope::kPool,
    .impact = Impact::kReboot)

SLIPWAY_SETTING(std::optional<std::string>, kPoolHostLocation,
    .path = "pools.NAME.hosts[].location",
    .doc = "This server's location, with provider `hetzner`.",
    .when_unset = "it is one of the pool's",
    .example = "hel1",
    .check = {.rule = &kDnsLabel},
    .scope = Scope::kPool,
    .impact = Impact::kReplace)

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
