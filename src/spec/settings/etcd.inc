// etcd.

SLIPWAY_SECTION(.path = "etcd", .doc = "The store that holds all of the cluster's objects.", .not_yet = "runAs")

SLIPWAY_SETTING(std::optional<Version>, kEtcdVersion,
    .path = "etcd.version",
    .doc = "The version of etcd.",
    .when_unset = kPinnedVersion,
    .example = "3.5.16",
    .check = {.min = "3.5", .max = "3.7"},
    .impact = Impact::kForbidden,
    .why_fixed = kNoUpgrades)

SLIPWAY_SETTING(std::optional<Bytes>, kEtcdQuotaBackendBytes,
    .path = "etcd.quotaBackendBytes",
    .doc = "How large the database may grow before etcd refuses writes.",
    .when_unset = "etcd's own default applies",
    .example = "4Gi",
    .check = {.min = "16Mi", .max = "1Ti"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "quota-backend-bytes"})

SLIPWAY_SETTING(Duration, kEtcdHeartbeatInterval,
    .path = "etcd.heartbeatInterval",
    .doc = "How often the leader tells the other members that it is alive.",
    .default_value = "250ms",
    .example = "100ms",
    .check = {.min = "1ms", .max = "10s"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "heartbeat-interval", .in_milliseconds = true})

SLIPWAY_SETTING(Duration, kEtcdElectionTimeout,
    .path = "etcd.electionTimeout",
    .doc = "How long a member waits for the leader before it calls an election. At least five heartbeats.",
    .default_value = "2500ms",
    .example = "5s",
    .check = {.min = "5ms", .max = "50s"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "election-timeout", .in_milliseconds = true})

SLIPWAY_SETTING(ExtraArgs, kEtcdExtraArgs,
    .path = "etcd.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{snapshot-count: 20000}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd"})
