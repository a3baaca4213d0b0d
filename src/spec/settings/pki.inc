// Certificates, and who may log in to the hosts.

SLIPWAY_SECTION(.path = "pki", .doc = "The cluster's CAs, and the certificates that its hosts renew by themselves.")

SLIPWAY_SETTING(Duration, kPkiLeafLifetime,
    .path = "pki.leafLifetime",
    .doc = "How long each component's certificate lasts.",
    .default_value = "168h",
    .example = "72h",
    .check = {.min = "15m", .max = "17520h"},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kPkiKeyAlgorithm,
    .path = "pki.keyAlgorithm",
    .doc = "The kind of key that is made. Certificates follow at once, and the CAs and the service-account key "
           "when they are next rotated.",
    .default_value = "p256",
    .example = "p384",
    .check = {.one_of = "p256 p384 rsa2048 rsa4096"},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<int>, kPkiMetricsPort,
    .path = "pki.metricsPort",
    .doc = "A port on each host's address that serves the expiry dates to Prometheus, over plain HTTP.",
    .when_unset = "they are served on 127.0.0.1:7449 alone, and by node_exporter",
    .example = "7449",
    .check = {.min = "1", .max = "65535"},
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "pki.renewal", .doc = "When a host renews. If that fails, it tries again every minute.")

SLIPWAY_SETTING(std::optional<Duration>, kPkiRenewalInterval,
    .path = "pki.renewal.interval",
    .doc = "The age at which certificates are renewed.",
    .when_unset = "it is a seventh of `pki.leafLifetime`, so a day",
    .example = "12h",
    .check = {.min = "1m", .max = "17520h"},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<Duration>, kPkiRenewalJitter,
    .path = "pki.renewal.jitter",
    .doc = "The most that a host waits beyond that, by chance, so that not all ask at once.",
    .when_unset = "it is a 24th of the interval, so an hour",
    .example = "30m",
    .check = {.max = "17520h"},
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "pki.ca",
    .doc = "The Kubernetes CA. Those of etcd, the front proxy and services are always Slipway's own.")

SLIPWAY_SETTING(std::optional<std::string>, kPkiCaCommonName,
    .path = "pki.ca.commonName",
    .doc = "Its name.",
    .when_unset = "it is named after the cluster",
    .example = "Edge CA",
    .check = {.rule = &kCaName},
    .impact = Impact::kForbidden,
    .why_fixed = "That is another CA. `slipway rotate ca kubernetes` moves the cluster to it.")

SLIPWAY_SETTING(Duration, kPkiCaLifetime,
    .path = "pki.ca.lifetime",
    .doc = "How long each CA that Slipway makes lasts. Once it has less than a third of this left, it is signed "
           "again with the same key, and the hosts restart their components in turn.",
    .default_value = "87600h",
    .example = "17520h",
    .check = {.min = "1h", .max = "876000h"},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<Content>, kPkiCaCertificate,
    .path = "pki.ca.certificate",
    .doc = "Your own CA: a root, or an intermediate with its issuers in any order. Whoever it signs for can log "
           "in to the API, so give the cluster one of its own. `apply` spreads a new edition, with the same name "
           "and key, by restarts.",
    .when_unset = "Slipway makes one",
    .example = "{file: ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kForbidden,
    .why_fixed = "That is another CA. `slipway rotate ca kubernetes` moves the cluster to it.",
    .needs = "pki.ca.key pki.cfssl.url")

SLIPWAY_SETTING(std::optional<Secret>, kPkiCaKey,
    .path = "pki.ca.key",
    .doc = "Its key: RSA or ECDSA, with no passphrase. It need be there only when the cluster is created or moves "
           "to this CA.",
    .when_unset = "Slipway makes one, or cfssl has it",
    .example = "{file: ca.key}",
    .check = {.holds = Holds::kKey},
    .needs = "pki.ca.certificate")

SLIPWAY_SECTION(.path = "pki.signer",
    .doc = "The hosts that sign: those with the role `ca` or, if there are none, the control plane.")

SLIPWAY_SETTING(std::optional<std::string>, kPkiSignerDataDisk,
    .path = "pki.signer.dataDisk",
    .doc = "A device for the CAs' keys on each host with the role `ca`, formatted as ext4 only if it is blank. A "
           "host keeps the one that it joined with, and finds its keys there after a new system is installed.",
    .when_unset = "the keys are on the disk that has /var/lib/slipway-ca",
    .example = "/dev/disk/by-id/virtio-ca",
    .check = {.rule = &kDevice},
    .impact = Impact::kNewHostsOnly)

SLIPWAY_SECTION(.path = "pki.cfssl",
    .doc = "A cfssl server that has the key of `pki.ca.certificate`. The signers decide what a host may have, and "
           "ask it to sign that. A cluster has one from its creation, or never.")

SLIPWAY_SETTING(std::optional<std::string>, kPkiCfsslUrl,
    .path = "pki.cfssl.url",
    .doc = "Where the signers reach it.",
    .when_unset = "they sign by themselves",
    .example = "http://192.0.2.5:8888",
    .check = {.rule = &kHttpUrl},
    .impact = Impact::kLive,
    .needs = "pki.cfssl.authKey")

SLIPWAY_SETTING(std::optional<Secret>, kPkiCfsslAuthKey,
    .path = "pki.cfssl.authKey",
    .doc = "The key of its `auth_keys` entry, as 32 or more hex digits. Only the signers get it.",
    .when_unset = "there is no cfssl",
    .example = "{env: CFSSL_AUTH_KEY}",
    .check = {.holds = Holds::kHexKey},
    .impact = Impact::kLive,
    .needs = "pki.cfssl.url")

SLIPWAY_SETTING(std::optional<Content>, kPkiCfsslServerCa,
    .path = "pki.cfssl.serverCa",
    .doc = "The CA of its own TLS certificate, for an https URL.",
    .when_unset = "the URL is an http one",
    .example = "{file: cfssl-tls.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kLive,
    .needs = "pki.cfssl.url")

SLIPWAY_SETTING(std::optional<std::string>, kPkiCfsslLabel,
    .path = "pki.cfssl.label",
    .doc = "Which of a multirootca's signers to use.",
    .when_unset = "it is the default one",
    .example = "kubernetes",
    .check = {.rule = &kOneWord},
    .impact = Impact::kLive,
    .needs = "pki.cfssl.url")

SLIPWAY_SETTING(std::optional<std::string>, kPkiCfsslProfile,
    .path = "pki.cfssl.profile",
    .doc = "The profile for components. It must allow `server auth` and `client auth`, and its expiry takes the "
           "place of `pki.leafLifetime`.",
    .when_unset = "it is the default one",
    .example = "cluster",
    .check = {.rule = &kOneWord},
    .impact = Impact::kLive,
    .needs = "pki.cfssl.url")

SLIPWAY_SETTING(std::optional<std::string>, kPkiCfsslUserProfile,
    .path = "pki.cfssl.userProfile",
    .doc = "The profile for `slipway kubeconfig`. Its expiry must be no longer than `--ttl`.",
    .when_unset = "it is that for components",
    .example = "people",
    .check = {.rule = &kOneWord},
    .impact = Impact::kLive,
    .needs = "pki.cfssl.url")

SLIPWAY_SECTION(.path = "access",
    .doc = "Who may log in to the hosts. A key that leaves this section is taken out of the authorized_keys of "
           "`access.user` and of root, whoever put it there. Keys that it never named are left alone.")

SLIPWAY_SETTING(Labels, kAccessAdmins,
    .path = "access.admins",
    .doc = "A public SSH key for each name. These can do everything.",
    .example = "{laptop: \"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g\"}",
    .check = {.rule = &kSshPublicKey, .key_rule = &kPersonsName},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Labels, kAccessObservers,
    .path = "access.observers",
    .doc = "The same for those who can only run `plan` and `status`, such as a pull request's job.",
    .example = "{ci: \"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICAfHh0cGxoZGBcWFRQTEhEQDw4NDAsKCQgHBgUEAwIB\"}",
    .check = {.rule = &kSshPublicKey, .key_rule = &kPersonsName},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kAccessUser,
    .path = "access.user",
    .doc = "The account that those keys log in to. It must exist, and be root or have sudo without a password.",
    .when_unset = "it is `machines.ssh.user`, or root on lab machines",
    .example = "operator",
    .check = {.rule = &kSshWord},
    .impact = Impact::kLive,
    .needs = "access.admins access.observers")
