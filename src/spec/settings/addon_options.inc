// What only some add-ons of the catalogue take. addon_options.cc says which.

SLIPWAY_SETTING(std::string, kAddonExpose,
    .path = "addons.NAME.expose",
    .doc = "For `traefik` and `ingressNginx`: how requests arrive. With `hostPorts` it answers on ports 80 and "
           "443 of every worker. With `loadBalancer` it has a Service that something must give an address.",
    .default_value = "hostPorts",
    .example = "loadBalancer",
    .check = {.one_of = "hostPorts loadBalancer"},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<IpRange>, kAddonProxyProtocolFrom,
    .path = "addons.NAME.proxyProtocolFrom",
    .doc = "For `traefik` and `ingressNginx`: the load balancers that may name a client by the PROXY protocol. "
           "Those of `machines.hetzner.ingressLoadBalancers` need no listing.",
    .example = "[192.0.2.0/28]",
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "addons.NAME.acme",
    .doc = "For `certManager`: the ClusterIssuers that get certificates by ACME. `false` alone makes none.",
    .is_switch = true)

SLIPWAY_SETTING(bool, kAcmeEnabled,
    .path = "addons.NAME.acme.enabled",
    .doc = "Whether there are any. Each registers an account, which accepts its server's terms.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kAcmeEmail,
    .path = "addons.NAME.acme.email",
    .doc = "The accounts' contact.",
    .when_unset = "they have none",
    .example = "ops@example.com",
    .check = {.rule = &kEmailAddress},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Labels, kAcmeIssuers,
    .path = "addons.NAME.acme.issuers",
    .doc = "Each issuer's name, and the URL of its server's directory.",
    .default_value = "{letsencrypt: 'https://acme-v02.api.letsencrypt.org/directory', "
                     "letsencrypt-staging: 'https://acme-staging-v02.api.letsencrypt.org/directory'}",
    .example = "{internal: 'https://ca.example.com/acme/directory'}",
    .check = {.rule = &kHttpsUrl, .key_rule = &kDnsLabel},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<IpRange>, kAddonAddresses,
    .path = "addons.NAME.addresses",
    .doc = "For `metallb`: free addresses on the nodes' link, for Services of type LoadBalancer.",
    .example = "[192.0.2.128/28]",
    .check = {.rule = &kUnicastRange},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(Secret, kAddonToken,
    .path = "addons.NAME.token",
    .doc = "For `hcloudCcm` and `hcloudCsi`: an API token that may write, which the cluster keeps. Give one of "
           "its own if HCLOUD_TOKEN is not the same in every run.",
    .default_value = "{env: HCLOUD_TOKEN}",
    .example = "{env: HCLOUD_CLUSTER_TOKEN}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Content>, kAddonCloudConfig,
    .path = "addons.NAME.cloudConfig",
    .doc = "For `awsCcm` and `gcpCcm`: the controller's own configuration file.",
    .when_unset = "it asks the metadata service",
    .example = "{file: cloud.conf}",
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kAddonImage,
    .path = "addons.NAME.image",
    .doc = "For `gcpCcm`, which has no chart: its image.",
    .when_unset = "it is upstream's for the version of Kubernetes",
    .example = "\"registry.example.com/cloud-controller-manager:v34.2.0\"",
    .check = {.rule = &kImage},
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "addons.NAME.ceph",
    .doc = "For `cephRbd` and `cephFs`: the Ceph cluster. Without it only the driver is installed.")

SLIPWAY_SETTING(std::string, kCephClusterId,
    .path = "addons.NAME.ceph.clusterId",
    .doc = "What `ceph fsid` prints. Volumes are known by it.",
    .required = true,
    .example = "b9127830-b0cc-4e34-aa47-9d1a2e9949a8",
    .check = {.rule = &kDnsLabel},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kCephMonitors,
    .path = "addons.NAME.ceph.monitors",
    .doc = "Its monitors.",
    .required = true,
    .example = "[\"192.0.2.41:6789\", \"192.0.2.42:6789\"]",
    .check = {.rule = &kHostAndPort},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kCephStore,
    .path = "addons.NAME.ceph.store",
    .doc = "Where volumes are made: the pool for `cephRbd`, and the file system for `cephFs`.",
    .required = true,
    .example = "kubernetes",
    .check = {.rule = &kCephName},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kCephUser,
    .path = "addons.NAME.ceph.user",
    .doc = "The driver's user, without `client.`.",
    .required = true,
    .example = "csi",
    .check = {.rule = &kCephName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Secret, kCephKey,
    .path = "addons.NAME.ceph.key",
    .doc = "What `ceph auth get-key` prints for that user.",
    .required = true,
    .example = "{env: CEPH_KEY}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kAddonFolder,
    .path = "addons.NAME.folder",
    .doc = "For `localVolumes`: each disk that is mounted directly in this folder of a node becomes a volume. "
           "Its files are deleted when its claim is.",
    .default_value = "/mnt/local-volumes",
    .example = "/srv/volumes",
    .check = {.rule = &kDataFolder},
    .impact = Impact::kLive)
