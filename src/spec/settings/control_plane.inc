// The API server, the controller manager and the scheduler.

SLIPWAY_SECTION(.path = "apiServer", .doc = "kube-apiserver.", .not_yet = "virtualAddress")

SLIPWAY_SETTING(std::optional<std::string>, kApiServerEndpoint,
    .path = "apiServer.endpoint",
    .doc = "Where clients outside the cluster reach the API, such as your load balancer. Its port defaults to "
           "`apiServer.port`. The hosts themselves do not use it.",
    .when_unset = "clients use a control-plane host",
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

SLIPWAY_SETTING(ExtraArgs, kApiServerExtraArgs,
    .path = "apiServer.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{event-ttl: 2h}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-apiserver"})

SLIPWAY_SECTION(.path = "controllerManager", .doc = "kube-controller-manager.")

SLIPWAY_SETTING(ExtraArgs, kControllerManagerExtraArgs,
    .path = "controllerManager.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{terminated-pod-gc-threshold: 1000}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-controller-manager"})

SLIPWAY_SECTION(.path = "scheduler", .doc = "kube-scheduler.")

SLIPWAY_SETTING(ExtraArgs, kSchedulerExtraArgs,
    .path = "scheduler.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{v: 2}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-scheduler"})

SLIPWAY_SETTING(Config, kSchedulerConfig,
    .path = "scheduler.config",
    .doc = "Merged into the KubeSchedulerConfiguration. A null removes a field.",
    .example = "{percentageOfNodesToScore: 50}",
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-scheduler"})
