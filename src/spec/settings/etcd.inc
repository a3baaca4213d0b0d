// etcd.

SLIPWAY_SECTION(.path = "etcd", .doc = "The store that holds all of the cluster's objects.")

SLIPWAY_SETTING(std::optional<Version>, kEtcdVersion,
    .path = "etcd.version",
    .doc = "The version of etcd.",
    .when_unset = kPinnedVersion,
    .example = "3.5.16",
    .check = {.min = "3.5", .max = "3.7"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Bytes>, kEtcdQuotaBackendBytes,
    .path = "etcd.quotaBackendBytes",
    .doc = "How large the database may grow before etcd refuses writes.",
    .when_unset = kOwnDefault,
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
    .feeds = {.component = "etcd", .flag = "heartbeat-interval", .unit = Unit::kMilliseconds})

SLIPWAY_SETTING(Duration, kEtcdElectionTimeout,
    .path = "etcd.electionTimeout",
    .doc = "How long a member waits for the leader before it calls an election. At least five heartbeats.",
    .default_value = "2500ms",
    .example = "5s",
    .check = {.min = "5ms", .max = "50s"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "election-timeout", .unit = Unit::kMilliseconds})

SLIPWAY_SETTING(std::optional<Duration>, kEtcdCompactionRetention,
    .path = "etcd.compactionRetention",
    .doc = "How much history etcd keeps when it compacts by itself. The API servers compact every five "
           "minutes as well.",
    .when_unset = "only the API servers compact",
    .example = "8h",
    .check = {.min = "1m"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "auto-compaction-retention"})

SLIPWAY_SETTING(int, kEtcdSnapshotCount,
    .path = "etcd.snapshotCount",
    .doc = "How many commits there are between two Raft snapshots.",
    .default_value = "10000",
    .example = "100000",
    .check = {.min = "100"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "snapshot-count"})

SLIPWAY_SETTING(std::optional<int>, kEtcdMaxSnapshots,
    .path = "etcd.maxSnapshots",
    .doc = "How many Raft snapshot files are kept. 0 keeps all.",
    .when_unset = kOwnDefault,
    .example = "10",
    .check = {.min = "0"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "max-snapshots"})

SLIPWAY_SETTING(std::optional<int>, kEtcdMaxWals,
    .path = "etcd.maxWals",
    .doc = "How many files of the write-ahead log are kept. 0 keeps all.",
    .when_unset = kOwnDefault,
    .example = "10",
    .check = {.min = "0"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "max-wals"})

SLIPWAY_SETTING(std::optional<Bytes>, kEtcdMaxRequestBytes,
    .path = "etcd.maxRequestBytes",
    .doc = "The largest request that etcd takes.",
    .when_unset = kOwnDefault,
    .example = "4Mi",
    .check = {.min = "256Ki", .max = "1Gi"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "max-request-bytes"})

SLIPWAY_SETTING(std::optional<std::string>, kEtcdLogLevel,
    .path = "etcd.logLevel",
    .doc = "How much etcd logs.",
    .when_unset = kOwnDefault,
    .example = "warn",
    .check = {.one_of = "debug info warn error panic fatal"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "log-level"})

SLIPWAY_SETTING(std::optional<std::string>, kEtcdMetrics,
    .path = "etcd.metrics",
    .doc = "Which metrics etcd keeps. `extensive` adds histograms of its calls.",
    .when_unset = kOwnDefault,
    .example = "extensive",
    .check = {.one_of = "basic extensive"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "metrics"})

SLIPWAY_SETTING(std::optional<int>, kEtcdMetricsPort,
    .path = "etcd.metricsPort",
    .doc = "A port on each member's address and on loopback that serves metrics over plain HTTP.",
    .when_unset = "metrics are served on 127.0.0.1:2381 alone",
    .example = "2381",
    .check = {.min = "1", .max = "65535"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kEtcdMetricsUrls,
    .path = "etcd.metricsUrls",
    .doc = "More listeners for metrics. One with https asks for a client certificate.",
    .example = "[\"http://0.0.0.0:2382\"]",
    .check = {.rule = &kListenUrl},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(bool, kEtcdClientAuth,
    .path = "etcd.clientAuth",
    .doc = "Whether a client needs a certificate from etcd's CA. Without that, whoever reaches the port "
           "controls the cluster.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kRestart)

SLIPWAY_SETTING(bool, kEtcdPeerAuth,
    .path = "etcd.peerAuth",
    .doc = "Whether a member that connects needs a certificate from etcd's CA.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kEtcdCipherSuites,
    .path = "etcd.cipherSuites",
    .doc = kCipherSuitesDoc,
    .example = "[TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]",
    .check = {.rule = &kCipherSuite},
    .unordered = true,
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "cipher-suites"})

SLIPWAY_SETTING(std::optional<bool>, kEtcdInitialCorruptCheck,
    .path = "etcd.initialCorruptCheck",
    .doc = "Whether a member compares the hash of its data with the others' before it serves.",
    .when_unset = kOwnDefault,
    .example = "true",
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Duration>, kEtcdCorruptCheckInterval,
    .path = "etcd.corruptCheckInterval",
    .doc = "How often the leader compares the members' hashes.",
    .when_unset = "it does not",
    .example = "4h",
    .check = {.min = "1m"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "corrupt-check-time"})

SLIPWAY_SETTING(std::optional<Duration>, kEtcdWatchProgressInterval,
    .path = "etcd.watchProgressInterval",
    .doc = "How often a watch that has no events is told the current revision.",
    .when_unset = kOwnDefault,
    .example = "5s",
    .check = {.min = "100ms"},
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd", .flag = "watch-progress-notify-interval"})

SLIPWAY_SETTING(std::string, kEtcdDataDir,
    .path = "etcd.dataDir",
    .doc = "The folder of a member's data. A member keeps the one that it joined with, until `slipway "
           "replace` rebuilds it.",
    .default_value = "/var/lib/etcd",
    .example = "/data/etcd",
    .check = {.rule = &kDataFolder},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::optional<std::string>, kEtcdDataDisk,
    .path = "etcd.dataDisk",
    .doc = "A device to mount on `etcd.dataDir`, formatted as ext4 only if it is blank. A member keeps the "
           "one that it joined with, until `slipway replace` rebuilds it. For a device that differs by host, "
           "give each host `disks`.",
    .when_unset = "the data is on the disk that has that folder",
    .example = "/dev/disk/by-id/virtio-etcd",
    .check = {.rule = &kDevice},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SETTING(std::string, kEtcdRunAs,
    .path = "etcd.runAs",
    .doc = kRunAsDoc,
    .default_value = "unit",
    .example = "pod",
    .check = {.one_of = "unit pod"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Labels, kEtcdExtraEnv,
    .path = "etcd.extraEnv",
    .doc = "More environment variables. One that starts with ETCD_ is checked as the flag that it stands "
           "for.",
    .example = "{GOMAXPROCS: 4}",
    .check = {.rule = &kOneLine, .key_rule = &kVariableName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(ExtraArgs, kEtcdExtraArgs,
    .path = "etcd.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{max-txn-ops: 256}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "etcd"})

SLIPWAY_SECTION(.path = "etcd.tracing",
    .doc = "OpenTelemetry traces of etcd's calls. Each member's name is its instance ID.")

SLIPWAY_SETTING(bool, kEtcdTracingEnabled,
    .path = "etcd.tracing.enabled",
    .doc = "Whether etcd sends traces.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kEtcdTracingAddress,
    .path = "etcd.tracing.address",
    .doc = "The collector, which takes OTLP over gRPC.",
    .default_value = "localhost:4317",
    .example = "\"otel.example.com:4317\"",
    .check = {.rule = &kHostAndPort},
    .impact = Impact::kRestart,
    .needs = "etcd.tracing.enabled",
    .feeds = {.component = "etcd", .flag = "distributed-tracing-address"})

SLIPWAY_SETTING(std::string, kEtcdTracingServiceName,
    .path = "etcd.tracing.serviceName",
    .doc = "The service that the traces name.",
    .default_value = "etcd",
    .example = "prod-etcd",
    .check = {.rule = &kOneLine},
    .impact = Impact::kRestart,
    .needs = "etcd.tracing.enabled",
    .feeds = {.component = "etcd", .flag = "distributed-tracing-service-name"})

SLIPWAY_SETTING(int, kEtcdTracingSamplesPerMillion,
    .path = "etcd.tracing.samplesPerMillion",
    .doc = "How many of a million spans are kept.",
    .default_value = "100",
    .example = "1000",
    .check = {.min = "0", .max = "1000000"},
    .impact = Impact::kRestart,
    .needs = "etcd.tracing.enabled",
    .feeds = {.component = "etcd", .flag = "distributed-tracing-sampling-rate"})

SLIPWAY_SECTION(.path = "etcd.external",
    .doc = "An etcd that Slipway does not run. No pool then has the role `etcd`. A cluster cannot move "
           "between that and its own.")

SLIPWAY_SETTING(std::vector<std::string>, kEtcdExternalEndpoints,
    .path = "etcd.external.endpoints",
    .doc = "Its members' client URLs. An edit must keep one of them, and a new one must be of the same etcd.",
    .required = true,
    .example = "[\"https://192.0.2.31:2379\", \"https://192.0.2.32:2379\"]",
    .check = {.rule = &kEtcdUrl},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Content, kEtcdExternalCa,
    .path = "etcd.external.ca",
    .doc = "The CA that its members' certificates are from.",
    .required = true,
    .example = "{file: etcd-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Content>, kEtcdExternalCertificate,
    .path = "etcd.external.certificate",
    .doc = "The API servers' client certificate.",
    .when_unset = "they present none",
    .example = "{file: etcd-client.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kRestart,
    .needs = "etcd.external.key")

SLIPWAY_SETTING(std::optional<Secret>, kEtcdExternalKey,
    .path = "etcd.external.key",
    .doc = "The key of that certificate.",
    .when_unset = "they present no certificate",
    .example = "{file: etcd-client.key}",
    .check = {.holds = Holds::kKey},
    .impact = Impact::kRestart,
    .needs = "etcd.external.certificate")
