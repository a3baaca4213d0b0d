// The pace of upgrades, and what the hosts do by themselves: backups, defragmenting and reboots.

SLIPWAY_SECTION(.path = "upgrade",
    .doc = "How an upgrade or a reboot goes through the workers: pool by pool, in the order of their names.")

SLIPWAY_SETTING(std::string, kUpgradeMaxUnavailable,
    .path = "upgrade.maxUnavailable",
    .doc = "How many of a pool's hosts may be out at once, or what share of them. The first always goes alone.",
    .default_value = "\"1\"",
    .example = "100%",
    .check = {.rule = &kCountOrShare},
    .scope = Scope::kClusterOrPool)

SLIPWAY_SETTING(std::optional<Duration>, kUpgradePauseAfterFirstHost,
    .path = "upgrade.pauseAfterFirstHost",
    .doc = "How long to wait after the first host of a pool, which must then still be Ready.",
    .when_unset = "there is no pause",
    .example = "10m",
    .check = {.max = "24h"},
    .scope = Scope::kClusterOrPool)

SLIPWAY_SETTING(std::optional<Duration>, kUpgradePauseAfterFirstPool,
    .path = "upgrade.pauseAfterFirstPool",
    .doc = "The same between the first pool and the second.",
    .when_unset = "there is no pause",
    .example = "1h",
    .check = {.max = "24h"})

SLIPWAY_SECTION(.path = "os.updates",
    .doc = "What follows the distribution's own updates, which Slipway does not install.")

SLIPWAY_SETTING(bool, kOsUpdatesReboot,
    .path = "os.updates.reboot",
    .doc = "Whether a host that has /run/reboot-required reboots by itself: in its turn, and drained first.",
    .default_value = "false",
    .example = "true",
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kOsUpdatesWindow,
    .path = "os.updates.window",
    .doc = "When such a reboot may begin, in UTC.",
    .when_unset = "it may at any time",
    .example = kWindowExample,
    .check = {.rule = &kTimeWindow},
    .scope = Scope::kClusterOrPool,
    .impact = Impact::kLive,
    .needs = "os.updates.reboot")

SLIPWAY_SECTION(.path = "etcd.defrag",
    .doc = "Each member gives unused space back by itself, one at a time, once that is a third of its database.")

SLIPWAY_SETTING(bool, kEtcdDefragEnabled,
    .path = "etcd.defrag.enabled",
    .doc = "Whether it does.",
    .default_value = "true",
    .example = "false",
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kEtcdDefragWindow,
    .path = "etcd.defrag.window",
    .doc = "When it may, in UTC. Requests to that member wait meanwhile.",
    .when_unset = "it may at any time",
    .example = kWindowExample,
    .check = {.rule = &kTimeWindow},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Bytes, kEtcdDefragLeastGain,
    .path = "etcd.defrag.leastGain",
    .doc = "How much it must free to be worth that.",
    .default_value = "128Mi",
    .example = "16Mi",
    .check = {.min = "1Mi", .max = "1Ti"},
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "backup",
    .doc = "Backups of etcd, the keys, the record and this file. The hosts that sign make them.")

SLIPWAY_SETTING(std::vector<std::string>, kBackupRecipients,
    .path = "backup.recipients",
    .doc = "The public age keys that backups are encrypted to. Without one there are no backups. `init` makes "
           "one, and so does `age-keygen`.",
    .example = "[age1ql3z7hjy54pw3hyww5ayyfg7zqgvc7w3j2elw8zmrj2kg5sfn9aqmcac8p]",
    .check = {.rule = &kAgeRecipient},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(Duration, kBackupInterval,
    .path = "backup.interval",
    .doc = "How old a store's newest backup may get before another is made. With 0, they are made only on demand "
           "and before an upgrade.",
    .default_value = "6h",
    .example = "1h",
    .check = {.max = "8760h"},
    .impact = Impact::kLive,
    .needs = "backup.recipients")

SLIPWAY_SETTING(int, kBackupKeep,
    .path = "backup.keep",
    .doc = "How many of this cluster's backups each store keeps.",
    .default_value = "12",
    .example = "48",
    .check = {.min = "1", .max = "100000"},
    .impact = Impact::kLive,
    .needs = "backup.recipients")

SLIPWAY_SETTING(std::optional<std::string>, kBackupFolder,
    .path = "backup.folder",
    .doc = "A folder on those hosts to keep them in, which may be a network mount.",
    .when_unset = "it is /var/lib/slipway-backups, or none if there is a bucket",
    .example = "/mnt/backups",
    .check = {.rule = &kDataFolder},
    .impact = Impact::kLive,
    .needs = "backup.recipients")

SLIPWAY_SECTION(.path = "backup.s3",
    .doc = "A bucket of S3-compatible storage. The hosts write to it, through `proxy` if that is set, and this "
           "computer reads from it.")

SLIPWAY_SETTING(std::optional<std::string>, kBackupS3Bucket,
    .path = "backup.s3.bucket",
    .doc = "Its name. It must exist.",
    .when_unset = "there is none",
    .example = "backups",
    .check = {.rule = &kBucketName},
    .impact = Impact::kLive,
    .needs = "backup.recipients")

SLIPWAY_SETTING(std::optional<std::string>, kBackupS3Endpoint,
    .path = "backup.s3.endpoint",
    .doc = "The service's URL.",
    .when_unset = "it is Amazon's for the region",
    .example = "https://s3.example.com",
    .check = {.rule = &kHttpUrl},
    .impact = Impact::kLive,
    .needs = "backup.s3.bucket")

SLIPWAY_SETTING(std::string, kBackupS3Region,
    .path = "backup.s3.region",
    .doc = "The region that requests are signed for.",
    .default_value = "us-east-1",
    .example = "eu-central-1",
    .check = {.rule = &kDnsLabel},
    .impact = Impact::kLive,
    .needs = "backup.s3.bucket")

SLIPWAY_SETTING(std::optional<std::string>, kBackupS3Prefix,
    .path = "backup.s3.prefix",
    .doc = "A folder in the bucket.",
    .when_unset = "they lie at its top",
    .example = "clusters/prod",
    .check = {.rule = &kBucketPrefix},
    .impact = Impact::kLive,
    .needs = "backup.s3.bucket")

SLIPWAY_SETTING(bool, kBackupS3BucketInHost,
    .path = "backup.s3.bucketInHost",
    .doc = "Whether the bucket's name goes before the endpoint's host name, and not in the path.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kLive,
    .needs = "backup.s3.bucket")

SLIPWAY_SETTING(std::optional<Secret>, kBackupS3AccessKey,
    .path = "backup.s3.accessKey",
    .doc = "The ID of a key that may list, read, write and delete there.",
    .when_unset = "there is no bucket",
    .example = "{env: AWS_ACCESS_KEY_ID}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kLive,
    .needs = "backup.s3.bucket")

SLIPWAY_SETTING(std::optional<Secret>, kBackupS3SecretKey,
    .path = "backup.s3.secretKey",
    .doc = "Its secret.",
    .when_unset = "there is no bucket",
    .example = "{env: AWS_SECRET_ACCESS_KEY}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kLive,
    .needs = "backup.s3.bucket")

SLIPWAY_SETTING(std::optional<Content>, kBackupS3Ca,
    .path = "backup.s3.ca",
    .doc = "The CA of the service's certificate.",
    .when_unset = kHostsCas,
    .example = "{file: s3-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kLive,
    .needs = "backup.s3.bucket")
