// Machines that something else creates from boot configs.

SLIPWAY_SECTION(.path = "machines.boot",
    .doc = "Machines that start from the configs of `slipway render --format`, with provider `boot`.",
    .providers = "boot")

SLIPWAY_SETTING(std::optional<std::string>, kBootAgentUrl,
    .path = "machines.boot.agentUrl",
    .doc = "Where a new machine fetches the agent, which is checked by its digest. Serve the `slipway` that "
           "`render` writes beside the configs there, for as long as they are in use.",
    .when_unset = "the configs name a placeholder, and cannot boot a machine",
    .example = "https://files.example.com/slipway-1",
    .check = {.rule = &kHttpUrl},
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::string, kBootCloud,
    .path = "machines.boot.cloud",
    .doc = "The cloud whose metadata service gives a machine its provider ID and zone and, in a pool with "
           "`maxCount`, its name. With `none` that is its host name.",
    .default_value = "none",
    .example = "aws",
    .check = {.one_of = "none aws gce"},
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::string, kBootMetadataUrl,
    .path = "machines.boot.metadataUrl",
    .doc = "That service. Pods are kept from its address.",
    .default_value = "http://169.254.169.254",
    .example = "http://192.0.2.254",
    .check = {.rule = &kUrlOfAddress},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(bool, kBootPodsReachMetadata,
    .path = "machines.boot.podsReachMetadata",
    .doc = "Lets pods reach the metadata service, where they can read their host's boot config and its "
           "token. Only the `builtin` network keeps them from it.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Duration, kBootForgetAfter,
    .path = "machines.boot.forgetAfter",
    .doc = "A host of a pool with `maxCount` is removed, and frees its place, once it does not answer and its "
           "Node has not been Ready for this long. It can then come back only with a new disk.",
    .default_value = "1h",
    .example = "15m",
    .check = {.min = "1m"},
    .impact = Impact::kNewHostsOnly)
