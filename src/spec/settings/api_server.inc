// The API server.

SLIPWAY_SECTION(.path = "apiServer", .doc = "kube-apiserver.")

SLIPWAY_SETTING(std::optional<std::string>, kApiServerEndpoint,
    .path = "apiServer.endpoint",
    .doc = "Where clients outside the cluster reach the API, such as your load balancer. Its port defaults to "
           "`apiServer.port`. The hosts themselves do not use it.",
    .when_unset = "clients use `apiServer.virtualAddress`, or else a control-plane host",
    .example = "api.example.com",
    .check = {.rule = &kEndpoint},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerNames,
    .path = "apiServer.names",
    .doc = "More names and addresses for the API server's certificate.",
    .example = "[kubernetes.example.com, 192.0.2.10]",
    .check = {.rule = &kCertificateName},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(int, kApiServerPort,
    .path = "apiServer.port",
    .doc = "The port that the API servers listen on.",
    .default_value = "6443",
    .example = "8443",
    .check = {.min = "1", .max = "65535"},
    .impact = Impact::kForbidden,
    .why_fixed = "Every host and every kubeconfig reaches the API on this port. Put a load balancer on the "
                 "port that you want, and name it in apiServer.endpoint.",
    .feeds = {.component = "kube-apiserver", .flag = "secure-port"})

SLIPWAY_SETTING(Duration, kApiServerShutdownDelay,
    .path = "apiServer.shutdownDelay",
    .doc = "How long a stopping API server keeps serving after it reports not ready, so that proxies and load "
           "balancers can turn away from it.",
    .default_value = "8s",
    .example = "30s",
    .check = {.min = "2s", .max = "2m"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "shutdown-delay-duration"})

SLIPWAY_SETTING(std::optional<IpAddress>, kApiServerVirtualAddress,
    .path = "apiServer.virtualAddress",
    .doc = "An address that floats between the healthy control-plane hosts, for clients where there is no "
           "load balancer. It must be a free address of a link that those hosts share.",
    .when_unset = "there is none",
    .example = "192.0.2.10",
    .check = {.rule = &kReachableAddress},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kApiServerBindAddress,
    .path = "apiServer.bindAddress",
    .doc = "Where the API servers listen. `host` is each one's first address, and no other.",
    .when_unset = "they listen on all addresses",
    .example = "host",
    .check = {.one_of = "0.0.0.0 :: host"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kApiServerExternalHostname,
    .path = "apiServer.externalHostname",
    .doc = "The host in the URLs that the API server makes, as for OpenID discovery.",
    .when_unset = "it is each server's own address",
    .example = "api.example.com",
    .check = {.rule = &kNameOrAddress},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "external-hostname"})

SLIPWAY_SETTING(std::vector<std::string>, kApiServerCorsOrigins,
    .path = "apiServer.corsOrigins",
    .doc = "The origins whose pages may call the API from a browser. One without a scheme means https, and "
           "`*.` stands for one label.",
    .example = "[\"https://console.example.com\"]",
    .check = {.rule = &kOrigin},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<int>, kApiServerMaxRequestsInflight,
    .path = "apiServer.maxRequestsInflight",
    .doc = "How many reads a server works on at once. Priority and fairness shares out the sum of this and "
           "the next.",
    .when_unset = kOwnDefault,
    .example = "800",
    .check = {.min = "1"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "max-requests-inflight"})

SLIPWAY_SETTING(std::optional<int>, kApiServerMaxMutatingRequestsInflight,
    .path = "apiServer.maxMutatingRequestsInflight",
    .doc = "How many writes a server works on at once.",
    .when_unset = kOwnDefault,
    .example = "400",
    .check = {.min = "1"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "max-mutating-requests-inflight"})

SLIPWAY_SETTING(std::optional<Duration>, kApiServerRequestTimeout,
    .path = "apiServer.requestTimeout",
    .doc = "How long an ordinary request may take.",
    .when_unset = kOwnDefault,
    .example = "2m",
    .check = {.min = "10s", .max = "5m"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "request-timeout"})

SLIPWAY_SETTING(std::optional<Duration>, kApiServerMinWatchTimeout,
    .path = "apiServer.minWatchTimeout",
    .doc = "A watch is ended after one to two times this.",
    .when_unset = kOwnDefault,
    .example = "1h",
    .check = {.min = "1m", .max = "24h"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "min-request-timeout", .unit = Unit::kSeconds})

SLIPWAY_SETTING(FeatureGates, kApiServerRuntimeConfig,
    .path = "apiServer.runtimeConfig",
    .doc = "API groups and versions to turn on or off.",
    .example = "{networking.k8s.io/v1beta1: true}",
    .check = {.key_rule = &kApiSwitch},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "runtime-config"})

SLIPWAY_SETTING(std::string, kApiServerEtcdPrefix,
    .path = "apiServer.etcdPrefix",
    .doc = "What the keys of all objects start with in etcd.",
    .default_value = "/registry",
    .example = "/kubernetes.io",
    .check = {.rule = &kKeyPrefix},
    .impact = Impact::kForbidden,
    .why_fixed = "Under another prefix the API servers would be healthy and empty. Create a new cluster with the "
           "new prefix and move the workloads to it.",
    .feeds = {.component = "kube-apiserver", .flag = "etcd-prefix"})

SLIPWAY_SETTING(std::optional<Duration>, kApiServerNotReadyToleration,
    .path = "apiServer.notReadyToleration",
    .doc = "How long a pod stays on a node that is not ready. Only pods that are made later get it.",
    .when_unset = kOwnDefault,
    .example = "1m",
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "default-not-ready-toleration-seconds", .unit = Unit::kSeconds})

SLIPWAY_SETTING(std::optional<Duration>, kApiServerUnreachableToleration,
    .path = "apiServer.unreachableToleration",
    .doc = "How long a pod stays on a node that cannot be reached. Only pods that are made later get it.",
    .when_unset = kOwnDefault,
    .example = "1m",
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "default-unreachable-toleration-seconds", .unit = Unit::kSeconds})

SLIPWAY_SETTING(std::string, kApiServerRunAs,
    .path = "apiServer.runAs",
    .doc = kRunAsDoc,
    .default_value = "unit",
    .example = "pod",
    .check = {.one_of = "unit pod"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(ExtraArgs, kApiServerExtraArgs,
    .path = "apiServer.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{event-ttl: 2h}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver"})

SLIPWAY_SECTION(.path = "apiServer.tls",
    .doc = "What the API servers accept of TLS.")

SLIPWAY_SETTING(std::string, kApiServerTlsMinVersion,
    .path = "apiServer.tls.minVersion",
    .doc = "The oldest version.",
    .default_value = "1.2",
    .example = "1.3",
    .check = {.one_of = "1.2 1.3"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerTlsCipherSuites,
    .path = "apiServer.tls.cipherSuites",
    .doc = kCipherSuitesDoc,
    .example = "[TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]",
    .check = {.rule = &kCipherSuite},
    .unordered = true,
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "tls-cipher-suites"})

SLIPWAY_SETTING(Records, kApiServerNamedCertificates,
    .path = "apiServer.namedCertificates",
    .doc = "Certificates of your own, each served to the clients that ask for one of its names.",
    .example = "[{names: api.example.com, certificate: {file: api.crt}, key: {file: api.key}}]",
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "apiServer.namedCertificates[]",
    .doc = "One certificate.")

SLIPWAY_SETTING(std::vector<std::string>, kNamedCertificateNames,
    .path = "apiServer.namedCertificates[].names",
    .doc = "The names. None may be one that the cluster itself uses.",
    .required = true,
    .example = "[\"*.example.com\"]",
    .check = {.rule = &kPublicName},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Content, kNamedCertificateChain,
    .path = "apiServer.namedCertificates[].certificate",
    .doc = "The certificate, followed by its chain. A renewed one is served with no restart.",
    .required = true,
    .example = "{file: wildcard.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Secret, kNamedCertificateKey,
    .path = "apiServer.namedCertificates[].key",
    .doc = "Its key.",
    .required = true,
    .example = "{file: wildcard.key}",
    .check = {.holds = Holds::kKey},
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "apiServer.serviceAccount",
    .doc = "The tokens of service accounts.")

SLIPWAY_SETTING(std::optional<std::string>, kApiServerServiceAccountIssuer,
    .path = "apiServer.serviceAccount.issuer",
    .doc = "The issuer that new tokens name. On a running cluster, first apply it under `acceptedIssuers`, "
           "so that every server takes its tokens before one makes them.",
    .when_unset = "it is https://kubernetes.default.svc. and `network.dnsDomain`, which is always accepted",
    .example = "https://id.example.com",
    .check = {.rule = &kHttpsUrl},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerServiceAccountAcceptedIssuers,
    .path = "apiServer.serviceAccount.acceptedIssuers",
    .doc = "More issuers whose tokens are valid. Keep a former one here until its tokens have run out.",
    .example = "[https://old-id.example.com]",
    .check = {.rule = &kHttpsUrl},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerServiceAccountAudiences,
    .path = "apiServer.serviceAccount.audiences",
    .doc = "Audiences that the API accepts besides the issuers.",
    .example = "[vault]",
    .check = {.rule = &kOneWord},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "apiServer.audit",
    .doc = "A record of the requests to the API. `logPath` or `webhook` turns it on.")

SLIPWAY_SETTING(std::optional<std::string>, kApiServerAuditLogPath,
    .path = "apiServer.audit.logPath",
    .doc = "The log file on each control-plane host.",
    .when_unset = "there is no log",
    .example = "/var/log/kubernetes/audit.log",
    .check = {.rule = &kLogFile},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "audit-log-path"})

SLIPWAY_SETTING(int, kApiServerAuditMaxAgeDays,
    .path = "apiServer.audit.maxAgeDays",
    .doc = "How long full log files are kept. 0 sets no limit.",
    .default_value = "30",
    .example = "90",
    .check = {.min = "0"},
    .impact = Impact::kRestart,
    .needs = "apiServer.audit.logPath",
    .feeds = {.component = "kube-apiserver", .flag = "audit-log-maxage"})

SLIPWAY_SETTING(int, kApiServerAuditMaxBackups,
    .path = "apiServer.audit.maxBackups",
    .doc = "How many full log files are kept. 0 sets no limit.",
    .default_value = "10",
    .example = "3",
    .check = {.min = "0"},
    .impact = Impact::kRestart,
    .needs = "apiServer.audit.logPath",
    .feeds = {.component = "kube-apiserver", .flag = "audit-log-maxbackup"})

SLIPWAY_SETTING(Bytes, kApiServerAuditMaxSize,
    .path = "apiServer.audit.maxSize",
    .doc = "The size at which a log file is full.",
    .default_value = "100Mi",
    .example = "1Gi",
    .check = {.min = "1Mi", .max = "1Ti"},
    .impact = Impact::kRestart,
    .needs = "apiServer.audit.logPath",
    .feeds = {.component = "kube-apiserver", .flag = "audit-log-maxsize", .unit = Unit::kMebibytes})

SLIPWAY_SETTING(std::string, kApiServerAuditFormat,
    .path = "apiServer.audit.format",
    .doc = "The format of the log's lines.",
    .default_value = "json",
    .example = "legacy",
    .check = {.one_of = "json legacy"},
    .impact = Impact::kRestart,
    .needs = "apiServer.audit.logPath",
    .feeds = {.component = "kube-apiserver", .flag = "audit-log-format"})

SLIPWAY_SETTING(Config, kApiServerAuditPolicy,
    .path = "apiServer.audit.policy",
    .doc = "The audit Policy, which needs no `apiVersion` or `kind`. With no policy, the metadata of every "
           "request but health checks and leases is recorded.",
    .example = "{rules: [{level: Request}]}",
    .impact = Impact::kRestart,
    .needs = "apiServer.audit.logPath apiServer.audit.webhook.url")

SLIPWAY_SETTING(std::optional<Content>, kApiServerAuditPolicyFile,
    .path = "apiServer.audit.policyFile",
    .doc = "A whole audit Policy in a file, instead of `policy`.",
    .when_unset = "`policy` applies",
    .example = "{file: audit-policy.yaml}",
    .check = {.holds = Holds::kAuditPolicy},
    .impact = Impact::kRestart,
    .needs = "apiServer.audit.logPath apiServer.audit.webhook.url")

SLIPWAY_SECTION(.path = "apiServer.audit.webhook",
    .doc = "A server that is sent the audit events.")

SLIPWAY_SETTING(std::string, kApiServerAuditWebhookUrl,
    .path = "apiServer.audit.webhook.url",
    .doc = "Where they are posted.",
    .required = true,
    .example = "https://audit.example.com/events",
    .check = {.rule = &kHttpUrl},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Content>, kApiServerAuditWebhookCa,
    .path = "apiServer.audit.webhook.ca",
    .doc = "The CA of that server's certificate.",
    .when_unset = kHostsCas,
    .example = "{file: audit-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Secret>, kApiServerAuditWebhookToken,
    .path = "apiServer.audit.webhook.token",
    .doc = "A bearer token for that server. It is sent only over https.",
    .when_unset = "none is sent",
    .example = "{env: AUDIT_TOKEN}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kApiServerAuditWebhookMode,
    .path = "apiServer.audit.webhook.mode",
    .doc = "`batch` sends in the background. `blocking` holds each request for the server, and "
           "`blocking-strict` fails the request if that fails.",
    .default_value = "batch",
    .example = "blocking",
    .check = {.one_of = "batch blocking blocking-strict"},
    .impact = Impact::kRestart,
    .needs = "apiServer.audit.webhook.url",
    .feeds = {.component = "kube-apiserver", .flag = "audit-webhook-mode"})

SLIPWAY_SECTION(.path = "apiServer.admission",
    .doc = "The admission plugins. NodeRestriction is on besides upstream's defaults, unless it is disabled "
           "by name.")

SLIPWAY_SETTING(std::vector<std::string>, kApiServerAdmissionEnable,
    .path = "apiServer.admission.enable",
    .doc = "Plugins to turn on.",
    .example = "[AlwaysPullImages]",
    .check = {.rule = &kOneWord},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerAdmissionDisable,
    .path = "apiServer.admission.disable",
    .doc = "Plugins to turn off.",
    .example = "[DefaultStorageClass]",
    .check = {.rule = &kOneWord},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Config, kApiServerAdmissionConfig,
    .path = "apiServer.admission.config",
    .doc = "Each plugin's own configuration, by the plugin's name.",
    .example = "{PodSecurity: {apiVersion: pod-security.admission.config.k8s.io/v1, kind: "
           "PodSecurityConfiguration, defaults: {warn: baseline}}}",
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "apiServer.aggregation",
    .doc = "Aggregated APIs, and proxies that say in headers who the user is. What the API servers "
           "themselves send is always accepted.")

SLIPWAY_SETTING(std::optional<bool>, kApiServerAggregationDirectRouting,
    .path = "apiServer.aggregation.directRouting",
    .doc = "Whether aggregated APIs and webhooks are called at a pod's address instead of their Service's.",
    .when_unset = kOwnDefault,
    .example = "true",
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver", .flag = "enable-aggregator-routing"})

SLIPWAY_SETTING(std::optional<Content>, kApiServerAggregationClientCa,
    .path = "apiServer.aggregation.clientCa",
    .doc = "Another CA whose clients may name a user. Use it for nothing else.",
    .when_unset = "only the cluster's front-proxy CA is trusted",
    .example = "{file: proxy-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerAggregationAllowedNames,
    .path = "apiServer.aggregation.allowedNames",
    .doc = "More common names of the clients that may name a user.",
    .example = "[auth-proxy]",
    .check = {.rule = &kOneWord},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerAggregationUsernameHeaders,
    .path = "apiServer.aggregation.usernameHeaders",
    .doc = "Headers with the user's name, looked at after X-Remote-User.",
    .example = "[X-Forwarded-User]",
    .check = {.rule = &kHeaderName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerAggregationGroupHeaders,
    .path = "apiServer.aggregation.groupHeaders",
    .doc = "Headers with the user's groups, besides X-Remote-Group.",
    .example = "[X-Forwarded-Groups]",
    .check = {.rule = &kHeaderName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kApiServerAggregationExtraHeaderPrefixes,
    .path = "apiServer.aggregation.extraHeaderPrefixes",
    .doc = "Prefixes of headers with more about the user, besides X-Remote-Extra-.",
    .example = "[X-Forwarded-Extra-]",
    .check = {.rule = &kHeaderName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Records, kApiServerOidc,
    .path = "apiServer.oidc",
    .doc = "OpenID Connect providers whose ID tokens log users in.",
    .example = "[{issuer: \"https://login.example.com\", audiences: kubernetes}]",
    .impact = Impact::kRestart)

SLIPWAY_SECTION(.path = "apiServer.oidc[]",
    .doc = "One provider.")

SLIPWAY_SETTING(std::string, kOidcIssuer,
    .path = "apiServer.oidc[].issuer",
    .doc = "The issuer, exactly as its tokens name it.",
    .required = true,
    .example = "https://accounts.example.com",
    .check = {.rule = &kHttpsUrl},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::vector<std::string>, kOidcAudiences,
    .path = "apiServer.oidc[].audiences",
    .doc = "The client IDs. A token must be for one of them.",
    .required = true,
    .example = "[kubectl, dashboard]",
    .check = {.rule = &kOneLine},
    .unordered = true,
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kOidcDiscoveryUrl,
    .path = "apiServer.oidc[].discoveryUrl",
    .doc = "Where the API servers fetch the provider's configuration.",
    .when_unset = "it is under the issuer",
    .example = "https://login.internal/.well-known/openid-configuration",
    .check = {.rule = &kHttpsUrl},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<Content>, kOidcCa,
    .path = "apiServer.oidc[].ca",
    .doc = "The CA of the provider's certificate.",
    .when_unset = kHostsCas,
    .example = "{file: login-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kOidcUsernameClaim,
    .path = "apiServer.oidc[].usernameClaim",
    .doc = "The claim that names the user.",
    .default_value = "sub",
    .example = "email",
    .check = {.rule = &kOneLine},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kOidcUsernamePrefix,
    .path = "apiServer.oidc[].usernamePrefix",
    .doc = "Put before each user's name, so that it cannot pass for another's. `-` is none.",
    .when_unset = "it is the issuer and `#`, or nothing for the claim `email`",
    .example = "\"corp:\"",
    .check = {.rule = &kIdentityPrefix},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kOidcGroupsClaim,
    .path = "apiServer.oidc[].groupsClaim",
    .doc = "The claim that lists the user's groups.",
    .default_value = "groups",
    .example = "roles",
    .check = {.rule = &kOneLine},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kOidcGroupsPrefix,
    .path = "apiServer.oidc[].groupsPrefix",
    .doc = "Put before each group, so that the provider cannot grant one such as system:masters. `-` is "
           "none.",
    .default_value = "\"oidc:\"",
    .example = "\"corp:\"",
    .check = {.rule = &kIdentityPrefix},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(Labels, kOidcRequiredClaims,
    .path = "apiServer.oidc[].requiredClaims",
    .doc = "Claims that a token must have as text, with these values.",
    .example = "{hd: example.com}",
    .check = {.rule = &kOneLine, .key_rule = &kOneWord},
    .impact = Impact::kRestart)
