// The cluster's identity, its version and where its binaries come from.

SLIPWAY_SECTION(.path = "",
    .doc = "The cluster file describes one cluster.",
    .not_yet = "access addons auth backup os pki projects proxy")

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
    .check = {.rule = &kClusterId})

SLIPWAY_SECTION(.path = "kubernetes", .doc = "What all Kubernetes components share.")

SLIPWAY_SETTING(std::optional<Version>, kKubernetesVersion,
    .path = "kubernetes.version",
    .doc = "The version of Kubernetes.",
    .when_unset = kPinnedVersion,
    .example = "1.34.3",
    .check = {.min = "1.32", .max = "1.37"},
    .impact = Impact::kForbidden,
    .why_fixed = kNoUpgrades)

SLIPWAY_SETTING(FeatureGates, kKubernetesFeatureGates,
    .path = "kubernetes.featureGates",
    .doc = "Feature gates to turn on or off in every Kubernetes component.",
    .example = "{ImageVolume: true}",
    .check = {.key_rule = &kFeatureGateName},
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "artifacts", .doc = "The binaries that Slipway installs.")

SLIPWAY_SETTING(std::optional<std::string>, kArtifactsSource,
    .path = "artifacts.source",
    .doc = "A mirror or a folder to take the binaries from.",
    .when_unset = "SLIPWAY_ARTIFACTS applies, or else upstream's download sites",
    .example = "https://mirror.example.com/slipway",
    .check = {.rule = &kUrlOrFolder})
