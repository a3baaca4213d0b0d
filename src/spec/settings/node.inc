// What runs on every node.

SLIPWAY_SECTION(.path = "kubelet", .doc = "The kubelet. A pool may give these again, under `pools.NAME.kubelet`.")

SLIPWAY_SETTING(int, kKubeletMaxPods,
    .path = "kubelet.maxPods",
    .doc = "Most pods that one node will run. They must fit in the node's block of `network.pods`.",
    .default_value = "110",
    .example = "200",
    .check = {.min = "1", .max = "10000"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet", .field = "maxPods"})

SLIPWAY_SETTING(std::optional<std::string>, kKubeletResolvConf,
    .path = "kubelet.resolvConf",
    .doc = "The file on the host that lists the upstream DNS servers.",
    .when_unset = "it is chosen on each host, passing over one that lists only a local stub",
    .example = "/etc/resolv.upstream.conf",
    .check = {.rule = &kHostPath},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(ExtraArgs, kKubeletExtraArgs,
    .path = "kubelet.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{v: 2}",
    .check = kFlagsCheck,
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet"})

SLIPWAY_SETTING(Config, kKubeletConfig,
    .path = "kubelet.config",
    .doc = "Merged into the KubeletConfiguration. A null removes a field.",
    .example = "{containerLogMaxSize: 50Mi}",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet"})

SLIPWAY_SECTION(.path = "kubeProxy", .doc = "kube-proxy, which carries traffic to Services.")

SLIPWAY_SETTING(std::string, kKubeProxyMode,
    .path = "kubeProxy.mode",
    .doc = "Which of the kernel's packet filters kube-proxy programs.",
    .default_value = "nftables",
    .example = "iptables",
    .check = {.one_of = "nftables iptables", .not_yet = "ipvs"},
    .impact = Impact::kForbidden,
    .why_fixed = "The old mode's rules would stay on every node. Create a new cluster with the other mode and "
                 "move the workloads to it.",
    .feeds = {.component = "kube-proxy", .field = "mode"})

SLIPWAY_SETTING(ExtraArgs, kKubeProxyExtraArgs,
    .path = "kubeProxy.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{v: 2}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-proxy"})

SLIPWAY_SETTING(Config, kKubeProxyConfig,
    .path = "kubeProxy.config",
    .doc = "Merged into the KubeProxyConfiguration. A null removes a field.",
    .example = "{configSyncPeriod: 10m}",
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-proxy"})

SLIPWAY_SECTION(.path = "containerd", .doc = "The container runtime.", .not_yet = "extraArgs config")

SLIPWAY_SETTING(std::optional<Version>, kContainerdVersion,
    .path = "containerd.version",
    .doc = "The version of containerd.",
    .when_unset = kPinnedVersion,
    .example = "2.1.4",
    .check = {.min = "1.7"},
    .impact = Impact::kForbidden,
    .why_fixed = kNoUpgrades)

SLIPWAY_SETTING(std::optional<Version>, kContainerdRuncVersion,
    .path = "containerd.runcVersion",
    .doc = "The version of runc.",
    .when_unset = kPinnedVersion,
    .example = "1.3.3",
    .impact = Impact::kForbidden,
    .why_fixed = kNoUpgrades)

SLIPWAY_SETTING(std::string, kContainerdLogLevel,
    .path = "containerd.logLevel",
    .doc = "How much containerd logs.",
    .default_value = "info",
    .example = "debug",
    .check = {.one_of = "trace debug info warn error fatal panic"},
    .impact = Impact::kRestart)
