// The hosts' operating system, and their way out.

SLIPWAY_SECTION(.path = "os",
    .doc = "The operating system of every host. A pool may give most of these again, under `pools.NAME.os`.")

SLIPWAY_SETTING(std::optional<std::string>, kOsFamily,
    .path = "os.family",
    .doc = "With `flatcar`, the settings under `os.flatcar` apply.",
    .when_unset = "it is any distribution with systemd",
    .example = "flatcar",
    .check = {.one_of = "flatcar"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "os.flatcar",
    .doc = "Flatcar Container Linux. A file or unit of your own replaces the one of the same name that these give.")

SLIPWAY_SETTING(std::string, kFlatcarUpdateEngine,
    .path = "os.flatcar.updateEngine",
    .doc = "Whether it downloads updates. With `omitted`, Slipway says nothing about that.",
    .default_value = "enabled",
    .example = "disabled",
    .check = {.one_of = "enabled disabled omitted"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "os.family")

SLIPWAY_SETTING(std::string, kFlatcarLocksmithd,
    .path = "os.flatcar.locksmithd",
    .doc = "Whether locksmithd reboots it after an update, with no drain. `os.updates.reboot` drains and takes turns.",
    .default_value = "disabled",
    .example = "enabled",
    .check = {.one_of = "enabled disabled omitted"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "os.family")

SLIPWAY_SETTING(bool, kFlatcarStaggerEtcd,
    .path = "os.flatcar.staggerEtcd",
    .doc = "Whether locksmithd reboots each etcd member only in an hour of its own: by name, from 10:00, 12:00 and so on.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kRestart,
    .needs = "os.family")

SLIPWAY_SETTING(bool, kFlatcarMetadataSshKeys,
    .path = "os.flatcar.metadataSshKeys",
    .doc = "Whether the SSH keys in the cloud's metadata may log in as `core`, from the next boot.",
    .default_value = "false",
    .example = "true",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "os.family")

SLIPWAY_SETTING(std::string, kFlatcarContainerd,
    .path = "os.flatcar.containerd",
    .doc = "Whose containerd runs, with Slipway's configuration either way. With `slipway`, a boot config takes Flatcar's away for good.",
    .default_value = "slipway",
    .example = "flatcar",
    .check = {.one_of = "slipway flatcar"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kDrain,
    .needs = "os.family")

SLIPWAY_SETTING(bool, kFlatcarReprovision,
    .path = "os.flatcar.reprovision",
    .doc = "With provider `boot`, every boot wipes the root file system but for the host's identity, and a signer installs it anew.",
    .default_value = "false",
    .example = "true",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kNewHostsOnly,
    .needs = "os.family")

SLIPWAY_SETTING(Labels, kOsSysctls,
    .path = "os.sysctls",
    .doc = "Kernel settings. One that leaves the map gets its earlier value back.",
    .example = "{vm.max_map_count: 262144}",
    .check = {.rule = &kSysctlValue, .key_rule = &kSysctlName},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kOsModules,
    .path = "os.modules",
    .doc = "Kernel modules to load. A pool's are added to the cluster's. One that leaves the list stays "
           "loaded until the next boot.",
    .example = "[iscsi_tcp]",
    .check = {.rule = &kModuleName},
    .unordered = true,
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kOsPackages,
    .path = "os.packages",
    .doc = "The distribution's packages to install. A pool's are added to the cluster's. One that leaves the "
           "list is removed if Slipway installed it.",
    .example = "[nfs-common]",
    .check = {.rule = &kPackageName},
    .unordered = true,
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_FILES(kOsFiles, "os.files", Scope::kCluster, "Files for every host.")
SLIPWAY_UNITS(kOsUnits, "os.units", Scope::kCluster, "Units for every host.")
SLIPWAY_DISKS(kOsDisks, "os.disks", Scope::kCluster, "Data disks of every host.")

SLIPWAY_SECTION(.path = "os.nodeExporter",
    .doc = "Prometheus' node_exporter, as a unit. It also reads /var/lib/node-exporter/*.prom.")

SLIPWAY_SETTING(bool, kOsNodeExporterEnabled,
    .path = "os.nodeExporter.enabled",
    .doc = "Whether it runs.",
    .default_value = "false",
    .example = "true",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Version>, kOsNodeExporterVersion,
    .path = "os.nodeExporter.version",
    .doc = "Its version.",
    .when_unset = kPinnedVersion,
    .example = "1.9.1",
    .impact = Impact::kRestart,
    .needs = "os.nodeExporter.enabled")

SLIPWAY_SETTING(int, kOsNodeExporterPort,
    .path = "os.nodeExporter.port",
    .doc = "Its port, on all of the host's addresses.",
    .default_value = "9100",
    .example = "9101",
    .check = {.min = "1", .max = "65535"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "os.nodeExporter.enabled")

SLIPWAY_SETTING(ExtraArgs, kOsNodeExporterExtraArgs,
    .path = "os.nodeExporter.extraArgs",
    .doc = "More flags, named without dashes. `true` and `false` turn a switch on and off.",
    .example = "{collector.systemd: true}",
    .check = kFlagsCheck,
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "os.nodeExporter.enabled",
    .feeds = {.component = "node-exporter"})

SLIPWAY_SECTION(.path = "proxy",
    .doc = "An outbound proxy for image pulls, packages, and the API servers' calls to names outside the "
           "cluster. This computer's own downloads follow its environment.")

SLIPWAY_SETTING(std::optional<std::string>, kProxyHttp,
    .path = "proxy.http",
    .doc = "The proxy for http.",
    .when_unset = "there is none",
    .example = "http://proxy.example.com:3128",
    .check = {.rule = &kProxyUrl},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kProxyHttps,
    .path = "proxy.https",
    .doc = "The proxy for https.",
    .when_unset = "there is none",
    .example = "http://proxy.example.com:3128",
    .check = {.rule = &kProxyUrl},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kProxyNoProxy,
    .path = "proxy.noProxy",
    .doc = "Names, domains, addresses and ranges to reach directly, besides loopback and the cluster's own "
           "ranges and domain. A pool's are added to the cluster's.",
    .example = "[.corp.example.com, 10.0.0.0/8]",
    .check = {.rule = &kOneWord},
    .unordered = true,
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "proxy.http proxy.https")

SLIPWAY_SETTING(std::optional<std::string>, kProxyUsername,
    .path = "proxy.username",
    .doc = "The login at the proxy.",
    .when_unset = "there is none",
    .example = "cluster",
    .check = {.rule = &kOneLine},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "proxy.http proxy.https")

SLIPWAY_SETTING(std::optional<Secret>, kProxyPassword,
    .path = "proxy.password",
    .doc = "Its password.",
    .when_unset = "there is none",
    .example = "{env: PROXY_PASSWORD}",
    .check = {.holds = Holds::kWord},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "proxy.username")
