// Charts and manifests.

SLIPWAY_SETTING(std::optional<Version>, kArtifactsHelmVersion,
    .path = "artifacts.helmVersion",
    .doc = "The version of Helm, which installs the add-ons' charts from a control-plane host.",
    .when_unset = kPinnedVersion,
    .example = "4.2.0",
    .check = {.min = "4.0", .max = "4.99"},
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "addons",
    .doc = "What is installed in the cluster: add-ons of the catalogue, and charts and manifests of your own.")

SLIPWAY_SECTION(.path = "addons.NAME",
    .doc = "One add-on. `true` or `false` alone stands for `enabled`. A name that is not in the catalogue "
           "needs a `chart` or `manifests`.",
    .is_switch = true)

SLIPWAY_SETTING(bool, kAddonEnabled,
    .path = "addons.NAME.enabled",
    .doc = "One that is turned off, or left out, is uninstalled. Its CRDs, volumes and namespace stay.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kLive)

SLIPWAY_SETTING(bool, kAddonPurge,
    .path = "addons.NAME.purge",
    .doc = "Uninstalling it also deletes its CRDs, and so all objects of their kinds, and its volume claims. "
           "It goes with `enabled: false`.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kDelete)

SLIPWAY_SETTING(std::optional<std::string>, kAddonChart,
    .path = "addons.NAME.chart",
    .doc = "A chart's name in `repository`, or the path of its archive or folder, such as ./charts/web.",
    .when_unset = "it is the catalogue's",
    .example = "web",
    .check = {.rule = &kChartNameOrPath},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kAddonRepository,
    .path = "addons.NAME.repository",
    .doc = "Where the chart is: a chart repository, or oci:// and a registry's path. A login to it comes from "
           "`containerd.credentials`.",
    .when_unset = "it is the catalogue's",
    .example = "oci://registry.example.com/charts",
    .check = {.rule = &kChartRepository},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kAddonVersion,
    .path = "addons.NAME.version",
    .doc = "The chart's exact version.",
    .when_unset = "it is the one that the catalogue pins",
    .example = "2.1.0",
    .check = {.rule = &kChartVersion},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kAddonNamespace,
    .path = "addons.NAME.namespace",
    .doc = "Its namespace, which is made if it is missing. A release cannot move: turn it off, apply, and turn "
           "it on in the other.",
    .when_unset = "it is the catalogue's, or a chart's own name, or `default` for manifests alone",
    .example = "tools",
    .check = {.rule = &kDnsLabel},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Config, kAddonValues,
    .path = "addons.NAME.values",
    .doc = "The chart's values, laid over those that Slipway derives from this file.",
    .example = "{replicaCount: 2}",
    .impact = Impact::kLive)

SLIPWAY_SETTING(Records, kAddonSecretValues,
    .path = "addons.NAME.secretValues",
    .doc = "Values that no plan shows.",
    .example = "[{key: auth.password, value: {env: WEB_PASSWORD}}]",
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "addons.NAME.secretValues[]", .doc = "One value, which is text.")

SLIPWAY_SETTING(std::string, kSecretValueKey,
    .path = "addons.NAME.secretValues[].key",
    .doc = "Its place among the values, with dots. A backslash makes a dot part of a name.",
    .required = true,
    .example = "database.password",
    .check = {.rule = &kValuePath},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Secret, kSecretValueValue,
    .path = "addons.NAME.secretValues[].value",
    .doc = "What it is. The line ending of a text of one line is dropped.",
    .required = true,
    .example = "{file: password.txt}",
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<Content>, kAddonManifests,
    .path = "addons.NAME.manifests",
    .doc = "Kubernetes objects as kubectl reads them, applied server-side after the chart. One that leaves "
           "the list is deleted, unless it is a CRD, a volume or a namespace.",
    .example = "[\"{apiVersion: v1, kind: ConfigMap, metadata: {name: site}}\", {file: more.yaml}]",
    .check = {.holds = Holds::kManifests},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kAddonNeeds,
    .path = "addons.NAME.needs",
    .doc = "Add-ons that are installed before it, and uninstalled after it.",
    .example = "[reloader]",
    .check = {.rule = &kAddonName},
    .unordered = true)

SLIPWAY_SETTING(Duration, kAddonTimeout,
    .path = "addons.NAME.timeout",
    .doc = "How long its workloads have to become ready. An update that fails is rolled back.",
    .default_value = "10m",
    .example = "20m",
    .check = {.min = "10s", .max = "2h"})
