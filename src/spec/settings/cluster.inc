// The cluster's identity, its version and where its binaries come from.

SLIPWAY_SECTION(.path = "",
    .doc = "The cluster file describes one cluster.")

SLIPWAY_SETTING(std::string, kApiVersion,
    .path = "apiVersion",
    .doc = "The format of this file.",
    .required = true,
    .example = "slipway/v1",
    .check = {.one_of = "slipway/v1"})

SLIPWAY_SETTING(std::string, kName,
    .path = "name",
    .doc = "The cluster's name.",
    .required = true,
    .example = "prod",
    .check = {.rule = &kDnsLabel},
    .impact = Impact::kForbidden,
    .why_fixed = "The name is part of the cluster's identity on every host. Create a new cluster under the "
                 "new name and move the workloads to it.")

SLIPWAY_SETTING(std::optional<std::string>, kId,
    .path = "id",
    .doc = "Ties this file to one cluster: hosts that carry another ID are refused. `init` writes one.",
    .when_unset = "the cluster is recognised by its name",
    .example = "k3v9x2m7q4w8",
    .check = {.rule = &kClusterId},
    .impact = Impact::kForbidden,
    .why_fixed = "Another ID names another cluster. A file that has none may be given the one that `status` shows.")

SLIPWAY_SETTING(std::vector<std::string>, kAllowUnknown,
    .path = "allowUnknown",
    .doc = "Flags, feature gates, admission plugins, controllers and config fields to pass on although "
           "Slipway's tables lack them. A flag that Slipway owns stays refused.",
    .example = "[a-new-flag, ANewGate]",
    .check = {.rule = &kOneWord},
    .unordered = true)

SLIPWAY_SECTION(.path = "kubernetes", .doc = "What all Kubernetes components share.")

SLIPWAY_SETTING(std::optional<Version>, kKubernetesVersion,
    .path = "kubernetes.version",
    .doc = "The version of Kubernetes. A new minor version drains each node in turn, and a patch only restarts.",
    .when_unset = kPinnedVersion,
    .example = "1.34.3",
    .check = {.min = "1.32", .max = "1.37"},
    .impact = Impact::kDrain)

SLIPWAY_SETTING(FeatureGates, kKubernetesFeatureGates,
    .path = "kubernetes.featureGates",
    .doc = "Feature gates to turn on or off in every Kubernetes component.",
    .example = "{ImageVolume: true}",
    .check = {.key_rule = &kFeatureGateName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kKubernetesCloudProvider,
    .path = "kubernetes.cloudProvider",
    .doc = "With `external`, a new node takes no workloads until the cloud controller that you install has "
           "set it up.",
    .default_value = "none",
    .example = "external",
    .check = {.one_of = "none external"},
    .impact = Impact::kForbidden,
    .why_fixed = "A cloud controller sets up only the nodes that registered for it. Create a new cluster with the "
           "setting and move the workloads to it.")

SLIPWAY_SECTION(.path = "artifacts", .doc = "The binaries and images that Slipway installs.")

SLIPWAY_SETTING(std::optional<std::string>, kArtifactsSource,
    .path = "artifacts.source",
    .doc = "A mirror or a folder to take the binaries from.",
    .when_unset = "SLIPWAY_ARTIFACTS applies, or else upstream's download sites",
    .example = "https://mirror.example.com/slipway",
    .check = {.rule = &kUrlOrFolder})

SLIPWAY_SETTING(Labels, kArtifactsDigests,
    .path = "artifacts.digests",
    .doc = "The SHA-256 that a program or an image archive must have, by its name or by NAME/ARCHITECTURE. A "
           "plan fails if the source or the cluster has another.",
    .example = "{kubelet/amd64: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08}",
    .check = {.rule = &kSha256, .key_rule = &kArtifactName})

SLIPWAY_SETTING(Labels, kArtifactsImages,
    .path = "artifacts.images",
    .doc = "Images to use instead of upstream's. They win over `artifacts.imagePattern`. Pods that are "
           "running keep their pause image.",
    .example = "{pause: \"registry.example.com/pause:3.10\"}",
    .check = {.rule = &kImage, .key_rule = &kImageName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kArtifactsImagePattern,
    .path = "artifacts.imagePattern",
    .doc = "Where every image comes from. `{name}` stands for its name, such as `coredns`, `{path}` for its "
           "path in upstream's registry, such as `coredns/coredns`, and `{tag}` for its tag.",
    .when_unset = "images come from the artifact folder if it has them, or else from upstream's registry",
    .example = "\"registry.example.com/k8s/{name}:{tag}\"",
    .check = {.rule = &kImagePattern},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kArtifactsImagePullPolicy,
    .path = "artifacts.imagePullPolicy",
    .doc = "When CoreDNS and the components that run as pods pull their images. `Always` follows a tag that "
           "moves.",
    .default_value = "IfNotPresent",
    .example = "Always",
    .check = {.one_of = "IfNotPresent Always Never"},
    .impact = Impact::kRestart)
