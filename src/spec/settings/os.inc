// The hosts' operating system, and their way out.

SLIPWAY_SECTION(.path = "os",
    .doc = "The operating system of every host. A pool may give most of these again, under `pools.NAME.os`.",
    .not_yet = "family")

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
