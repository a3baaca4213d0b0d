// Namespaces for teams, and the rules that hold in them.

SLIPWAY_SECTION(.path = "projects",
    .doc = "Namespaces for teams, and the rules that hold in every namespace but the system's. `true` or `false` "
           "alone stands for `enabled`.",
    .is_switch = true)

SLIPWAY_SETTING(bool, kProjectsEnabled,
    .path = "projects.enabled",
    .doc = "Runs the controllers on the control-plane hosts. From then on, a new pod outside the system "
           "namespaces runs unprivileged, as a user of its namespace's block.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kProjectsSystemNamespaces,
    .path = "projects.systemNamespaces",
    .doc = "Namespaces that no rule binds, besides Kubernetes' own and those with the label "
           "`slipway.dev/system=true`. They are made if they are missing, and never deleted.",
    .example = "[monitoring]",
    .check = {.rule = &kDnsLabel},
    .unordered = true,
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::vector<std::string>, kProjectsSharedNamespaces,
    .path = "projects.sharedNamespaces",
    .doc = "Namespaces whose ConfigMaps all who are logged in may read. They are made if they are missing, "
           "and never deleted.",
    .example = "[shared]",
    .check = {.rule = &kDnsLabel},
    .unordered = true,
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::vector<Content>, kProjectsBootstrapRoles,
    .path = "projects.bootstrapRoles",
    .doc = "ClusterRoles and ClusterRoleBindings, as kubectl reads them. One that leaves the list is deleted.",
    .example = "[\"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: node-reader}, "
               "rules: [{apiGroups: [''], resources: [nodes], verbs: [list]}]}\"]",
    .check = {.holds = Holds::kManifests},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SECTION(.path = "projects.requests",
    .doc = "Who gets a project by `kubectl create namespace`, and what is in it.")

SLIPWAY_SETTING(std::vector<std::string>, kProjectsRequestGroups,
    .path = "projects.requests.groups",
    .doc = "The groups that may request projects, as `kubectl auth whoami` names them.",
    .example = "[developers]",
    .check = {.rule = &kOneLine},
    .unordered = true,
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::vector<std::string>, kProjectsRequestUsers,
    .path = "projects.requests.users",
    .doc = "The users who may, whatever their groups.",
    .example = "[dana@example.com]",
    .check = {.rule = &kOneLine},
    .unordered = true,
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::optional<std::string>, kProjectsRequestMessage,
    .path = "projects.requests.message",
    .doc = "What all others are told.",
    .when_unset = "they get Kubernetes' own refusal",
    .example = "Ask the platform team for a project.",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::vector<Content>, kProjectsRequestTemplate,
    .path = "projects.requests.template",
    .doc = "Objects that each new project gets, once. A Namespace among them gives it labels and annotations. In "
           "texts, `${PROJECT_NAME}`, `${PROJECT_ADMIN_USER}`, `${PROJECT_REQUESTING_USER}`, "
           "`${PROJECT_DISPLAYNAME}` and `${PROJECT_DESCRIPTION}` are filled in.",
    .example = "[\"{apiVersion: v1, kind: ResourceQuota, metadata: {name: pods}, spec: {hard: {pods: 20}}}\"]",
    .check = {.holds = Holds::kManifests},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::string, kProjectsUidRange,
    .path = "projects.uidRange",
    .doc = "The user IDs that are handed out, and how many a namespace gets. No ID is handed out twice. After a "
           "change, namespaces keep the blocks that they have.",
    .default_value = "1000000000-1999999999/10000",
    .example = "2000000000-2099999999/1000",
    .check = {.rule = &kUidBlocks},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::string, kProjectsMcsRange,
    .path = "projects.mcsRange",
    .doc = "The SELinux levels that are handed out: a sensitivity, how many categories make a level and, after "
           "a comma, how many of the 1024 are used. After a change, namespaces keep the levels that they have.",
    .default_value = "s0:/2",
    .example = "s0:/2,512",
    .check = {.rule = &kMcsLevels},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(int, kProjectsMcsLabelsPerProject,
    .path = "projects.mcsLabelsPerProject",
    .doc = "How many levels are set aside for each namespace. Its pods get the first.",
    .default_value = "5",
    .example = "1",
    .check = {.min = "1", .max = "1000"},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(Labels, kProjectsNodeSelector,
    .path = "projects.nodeSelector",
    .doc = "Labels that a node must have to run a project's pods. A namespace's annotation "
           "`slipway.dev/node-selector` takes its place.",
    .example = "{tier: apps}",
    .check = {.rule = &kLabelValue, .key_rule = &kSelectorKey},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::vector<std::string>, kProjectsServiceAccounts,
    .path = "projects.serviceAccounts",
    .doc = "Service accounts that every project has, besides `default`. One that leaves the list is deleted.",
    .example = "[builder, deployer]",
    .check = {.rule = &kDnsLabel},
    .unordered = true,
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(bool, kProjectsLimitSecretReferences,
    .path = "projects.limitSecretReferences",
    .doc = "A pod may use only the Secrets that its service account lists.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::vector<std::string>, kProjectsAllowedRegistries,
    .path = "projects.allowedRegistries",
    .doc = "The registries, or paths in them, that pods' images may come from. With no list, any is allowed.",
    .example = "[registry.example.com, docker.io/library]",
    .check = {.rule = &kRegistryOrPath},
    .unordered = true,
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::vector<IpRange>, kProjectsLoadBalancerRange,
    .path = "projects.loadBalancerRange",
    .doc = "The addresses that LoadBalancer Services get: a range, or one for each IP family. Your network must "
           "route it to the nodes. A Service whose address is outside a new range gets another.",
    .example = "203.0.113.0/24",
    .check = {.rule = &kUnicastRange, .one_per_family = true},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(std::optional<std::string>, kProjectsRoutingSubdomain,
    .path = "projects.routingSubdomain",
    .doc = "An Ingress or HTTPRoute that names no host gets NAME-NAMESPACE under this domain.",
    .when_unset = "it matches every host",
    .example = "apps.example.com",
    .check = {.rule = &kDnsName},
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SECTION(.path = "projects.serviceCertificates",
    .doc = "TLS Secrets for annotated Services, from the cluster's service CA.")

SLIPWAY_SETTING(bool, kProjectsCertificatesEnabled,
    .path = "projects.serviceCertificates.enabled",
    .doc = "It takes that CA's key on the control-plane hosts, so it cannot go with a pool of the role `ca`.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kLive,
    .needs = "projects.enabled")

SLIPWAY_SETTING(Duration, kProjectsCertificatesLifetime,
    .path = "projects.serviceCertificates.lifetime",
    .doc = "How long each lasts. It is renewed after two thirds of that.",
    .default_value = "8760h",
    .example = "720h",
    .check = {.min = "1m", .max = "43800h"},
    .impact = Impact::kLive,
    .needs = "projects.enabled")
