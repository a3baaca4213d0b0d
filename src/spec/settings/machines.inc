// Where the hosts come from and how they are reached.

SLIPWAY_SECTION(.path = "machines", .doc = "Where the hosts come from.")

SLIPWAY_SETTING(std::string, kMachinesProvider,
    .path = "machines.provider",
    .doc = "`local` runs virtual machines on this computer; `ssh` uses hosts that already exist; "
           "`hetzner` makes servers on Hetzner Cloud; `boot` writes configs for machines that something else creates.",
    .default_value = "local",
    .example = "ssh",
    .check = {.one_of = "local ssh hetzner boot"},
    .impact = Impact::kForbidden,
    .why_fixed = "Hosts cannot move between providers. Create a new cluster with the other provider and move "
                 "the workloads to it.")

SLIPWAY_SECTION(.path = "machines.ssh",
    .doc = "How to log in to the hosts, with provider `ssh`, `hetzner` or `boot`. Your ssh config decides whatever is "
           "left out, but for a Hetzner server's login, port and host key.",
    .providers = "ssh hetzner boot")

SLIPWAY_SETTING(std::optional<std::string>, kMachinesSshUser,
    .path = "machines.ssh.user",
    .doc = "The login: root, or a user who may run sudo without a password.",
    .when_unset = kSshConfigDecides,
    .example = "admin",
    .check = {.rule = &kSshWord})

SLIPWAY_SETTING(std::optional<int>, kMachinesSshPort,
    .path = "machines.ssh.port",
    .doc = "The port that sshd listens on.",
    .when_unset = kSshConfigDecides,
    .example = "2222",
    .check = {.min = "1", .max = "65535"})

SLIPWAY_SETTING(std::optional<std::string>, kMachinesSshIdentityFile,
    .path = "machines.ssh.identityFile",
    .doc = "The private key to log in with.",
    .when_unset = kSshConfigDecides,
    .example = "~/.ssh/id_ed25519",
    .check = {.rule = &kLocalPath})

SLIPWAY_SETTING(std::optional<std::string>, kMachinesSshConfigFile,
    .path = "machines.ssh.configFile",
    .doc = "An ssh config file to use instead of your own.",
    .when_unset = "ssh reads its usual files",
    .example = "ssh_config",
    .check = {.rule = &kLocalPath})

SLIPWAY_SETTING(std::optional<std::string>, kMachinesSshKnownHostsFile,
    .path = "machines.ssh.knownHostsFile",
    .doc = "The file that lists the hosts' public keys.",
    .when_unset = kSshConfigDecides,
    .example = "known_hosts",
    .check = {.rule = &kLocalPath})

SLIPWAY_SETTING(std::optional<std::string>, kMachinesSshJumpHost,
    .path = "machines.ssh.jumpHost",
    .doc = "A host to connect through, as `ssh -J` takes it.",
    .when_unset = kSshConfigDecides,
    .example = "admin@bastion.example.com:2222",
    .check = {.rule = &kSshWord})

SLIPWAY_SECTION(.path = "machines.local",
    .doc = "The virtual machines of provider `local`.",
    .providers = "local")

SLIPWAY_SETTING(std::vector<IpRange>, kMachinesLocalNetwork,
    .path = "machines.local.network",
    .doc = "The machines' network. The first usable address of each range is the bridge's.",
    .default_value = "192.168.77.0/24",
    .example = "192.168.78.0/24",
    .check = {.rule = &kUnicastRange, .one_per_family = true},
    .unordered = true,
    .impact = Impact::kForbidden,
    .why_fixed = "The hosts' addresses are in etcd's member list and in certificates. Destroy the cluster and "
                 "create it again on the new network.")

SLIPWAY_SETTING(Bytes, kMachinesLocalMemory,
    .path = "machines.local.memory",
    .doc = "The memory of each machine.",
    .default_value = "2Gi",
    .example = "4Gi",
    .check = {.min = "1Gi", .max = "1Ti"},
    .impact = Impact::kNewHostsOnly)
