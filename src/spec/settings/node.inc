// What runs on every node.

SLIPWAY_SECTION(.path = "nodes",
    .doc = "What all Nodes share.")

SLIPWAY_SETTING(Labels, kNodesLabels,
    .path = "nodes.labels",
    .doc = "Labels of every node. A pool's and a host's win over them.",
    .example = "{site: berlin}",
    .check = {.rule = &kLabelValue, .key_rule = &kNodeLabelKey},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<Taint>, kNodesTaints,
    .path = "nodes.taints",
    .doc = "Taints of every node. A pool's taint of the same key and effect wins.",
    .example = "['site=berlin:PreferNoSchedule']",
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(Duration, kNodesDrainTimeout,
    .path = "nodes.drainTimeout",
    .doc = "How long a node's pods have to leave before a drain gives up.",
    .default_value = "5m",
    .example = "15m",
    .check = {.min = "10s", .max = "24h"})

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

SLIPWAY_SETTING(Labels, kKubeletSystemReserved,
    .path = "kubelet.systemReserved",
    .doc = "What is held back from pods for the operating system.",
    .example = "{cpu: 100m, memory: 256Mi}",
    .check = {.rule = &kQuantity, .key_rule = &kReservedResource},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet", .field = "systemReserved"})

SLIPWAY_SETTING(Labels, kKubeletKubeReserved,
    .path = "kubelet.kubeReserved",
    .doc = "What is held back from pods for the kubelet and containerd.",
    .example = "{memory: 256Mi}",
    .check = {.rule = &kQuantity, .key_rule = &kReservedResource},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet", .field = "kubeReserved"})

SLIPWAY_SETTING(Labels, kKubeletEvictionHard,
    .path = "kubelet.evictionHard",
    .doc = "The levels below which pods are evicted at once. A signal that is left out keeps the kubelet's "
           "default.",
    .example = "{memory.available: 200Mi}",
    .check = {.rule = &kThreshold, .key_rule = &kEvictionSignal},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet", .field = "evictionHard"})

SLIPWAY_SETTING(Labels, kKubeletEvictionSoft,
    .path = "kubelet.evictionSoft",
    .doc = "The levels below which pods are evicted after the grace period.",
    .example = "{memory.available: 400Mi}",
    .check = {.rule = &kThreshold, .key_rule = &kEvictionSignal},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet", .field = "evictionSoft"})

SLIPWAY_SETTING(Duration, kKubeletEvictionSoftGracePeriod,
    .path = "kubelet.evictionSoftGracePeriod",
    .doc = "How long a soft level must be crossed.",
    .default_value = "1m",
    .example = "2m",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "kubelet.evictionSoft")

SLIPWAY_SETTING(std::vector<IpAddress>, kKubeletClusterDns,
    .path = "kubelet.clusterDns",
    .doc = "The resolvers of pods, instead of the cluster's DNS Service. Only pods that start later get "
           "them.",
    .example = "[169.254.20.10]",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .feeds = {.component = "kubelet", .field = "clusterDNS"})

SLIPWAY_SETTING(FeatureGates, kKubeletFeatureGates,
    .path = "kubelet.featureGates",
    .doc = "Feature gates of the kubelet alone. They win over `kubernetes.featureGates`.",
    .example = "{MemoryQoS: true}",
    .check = {.key_rule = &kFeatureGateName},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(int, kKubeletPort,
    .path = "kubelet.port",
    .doc = "The port on which the API servers reach the kubelet.",
    .default_value = "10250",
    .example = "11250",
    .check = {.min = "1", .max = "65535"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Records, kKubeletCredentialProviders,
    .path = "kubelet.credentialProviders",
    .doc = "Programs that give the kubelet logins for a registry, such as a cloud's. They must be on the hosts already.",
    .example = "[{name: ecr-credential-provider, matchImages: ['*.dkr.ecr.*.amazonaws.com']}]",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "kubelet.credentialProviders[]", .doc = "One program.")

SLIPWAY_SETTING(std::string, kCredentialProviderName,
    .path = "kubelet.credentialProviders[].name",
    .doc = "Its name in `kubelet.credentialProviderDir`.",
    .required = true,
    .example = "auth-provider-gcp",
    .check = {.rule = &kDnsName},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kCredentialProviderImages,
    .path = "kubelet.credentialProviders[].matchImages",
    .doc = "The registries that it is asked about. `*` stands for one part of a name.",
    .required = true,
    .example = "['*.example.com']",
    .check = {.rule = &kOneWord},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kCredentialProviderArgs,
    .path = "kubelet.credentialProviders[].args",
    .doc = "Its arguments.",
    .example = "[get-credentials]",
    .check = {.rule = &kOneLine},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Labels, kCredentialProviderEnv,
    .path = "kubelet.credentialProviders[].env",
    .doc = "Its variables, which are not secret.",
    .example = "{AWS_PROFILE: pull}",
    .check = {.rule = &kOneLine, .key_rule = &kVariableName},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Duration, kCredentialProviderCache,
    .path = "kubelet.credentialProviders[].cacheFor",
    .doc = "How long a login is used, unless the program says.",
    .default_value = "10m",
    .example = "12h",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kKubeletCredentialProviderDir,
    .path = "kubelet.credentialProviderDir",
    .doc = "The folder of those programs.",
    .default_value = "/opt/bin",
    .example = "/opt/credential-providers",
    .check = {.rule = &kHostPath},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart,
    .needs = "kubelet.credentialProviders")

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

SLIPWAY_SECTION(.path = "containerd",
    .doc = "The container runtime. A pool's list takes the place of the cluster's.",
    .not_yet = "extraArgs config")

SLIPWAY_SETTING(std::optional<Version>, kContainerdVersion,
    .path = "containerd.version",
    .doc = "The version of containerd. A new minor version drains each node in turn, and a patch only restarts.",
    .when_unset = kPinnedVersion,
    .example = "2.1.4",
    .check = {.min = "1.7"},
    .impact = Impact::kDrain)

SLIPWAY_SETTING(std::optional<Version>, kContainerdRuncVersion,
    .path = "containerd.runcVersion",
    .doc = "The version of runc.",
    .when_unset = kPinnedVersion,
    .example = "1.3.3",
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kContainerdLogLevel,
    .path = "containerd.logLevel",
    .doc = "How much containerd logs.",
    .default_value = "info",
    .example = "debug",
    .check = {.one_of = "trace debug info warn error fatal panic"},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Records, kContainerdMirrors,
    .path = "containerd.mirrors",
    .doc = "Where images are pulled from. A registry's mirrors are tried in this order, and the registry "
           "itself last.",
    .example = "[{registry: docker.io, url: \"https://mirror.example.com\"}]",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "containerd.mirrors[]",
    .doc = "One mirror. To give a registry a CA, list it as its own mirror.")

SLIPWAY_SETTING(std::string, kMirrorRegistry,
    .path = "containerd.mirrors[].registry",
    .doc = "The registry as images name it, or `*` for all that have no mirror of their own.",
    .required = true,
    .example = "registry.k8s.io",
    .check = {.rule = &kRegistryOrAny},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kMirrorUrl,
    .path = "containerd.mirrors[].url",
    .doc = "The mirror. A path must lead to its API, such as /v2/docker-hub.",
    .required = true,
    .example = "https://harbor.example.com/v2/k8s",
    .check = {.rule = &kHttpUrl},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<Content>, kMirrorCa,
    .path = "containerd.mirrors[].ca",
    .doc = "The CA of the mirror's certificate.",
    .when_unset = kHostsCas,
    .example = "{file: mirror-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(bool, kMirrorSkipVerify,
    .path = "containerd.mirrors[].skipVerify",
    .doc = "Whether any certificate will do.",
    .default_value = "false",
    .example = "true",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(Records, kContainerdCredentials,
    .path = "containerd.credentials",
    .doc = "Logins for registries and mirrors. A pod's own pull secret wins over them.",
    .example = "[{host: mirror.example.com, username: puller, password: {env: MIRROR_PASSWORD}}]",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "containerd.credentials[]",
    .doc = "One login.")

SLIPWAY_SETTING(std::string, kCredentialHost,
    .path = "containerd.credentials[].host",
    .doc = "The registry or the mirror, with its port if it has one.",
    .required = true,
    .example = "docker.io",
    .check = {.rule = &kEndpoint},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kCredentialUsername,
    .path = "containerd.credentials[].username",
    .doc = "The user.",
    .required = true,
    .example = "robot",
    .check = {.rule = &kOneLine},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Secret, kCredentialPassword,
    .path = "containerd.credentials[].password",
    .doc = "The password or token.",
    .required = true,
    .example = "{file: registry-password}",
    .check = {.holds = Holds::kWord},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kRestart)
