// The controller manager and the scheduler.

SLIPWAY_SECTION(.path = "controllerManager", .doc = "kube-controller-manager.")

SLIPWAY_SETTING(std::vector<std::string>, kControllerManagerControllers,
    .path = "controllerManager.controllers",
    .doc = "The controllers to run: `*` for the usual ones, a name to add one, and a minus before a name to "
           "leave it out.",
    .example = "[\"*\", -ttl-controller]",
    .check = {.rule = &kOneWord},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-controller-manager", .flag = "controllers"})

SLIPWAY_SETTING(std::optional<int>, kControllerManagerQps,
    .path = "controllerManager.qps",
    .doc = "How many requests a second each controller may make to the API.",
    .when_unset = kOwnDefault,
    .example = "200",
    .check = {.min = "1"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-controller-manager", .flag = "kube-api-qps"})

SLIPWAY_SETTING(std::optional<int>, kControllerManagerBurst,
    .path = "controllerManager.burst",
    .doc = "How many it may make at once.",
    .when_unset = kOwnDefault,
    .example = "400",
    .check = {.min = "1"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-controller-manager", .flag = "kube-api-burst"})

SLIPWAY_SETTING(std::optional<std::string>, kControllerManagerContentType,
    .path = "controllerManager.contentType",
    .doc = "How it encodes its requests.",
    .when_unset = kOwnDefault,
    .example = "application/json",
    .check = {.one_of = "application/vnd.kubernetes.protobuf application/json"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-controller-manager", .flag = "kube-api-content-type"})

SLIPWAY_SETTING(std::optional<bool>, kControllerManagerDynamicProvisioning,
    .path = "controllerManager.dynamicProvisioning",
    .doc = "Whether it makes volumes for claims. CSI drivers make theirs regardless.",
    .when_unset = kOwnDefault,
    .example = "false",
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-controller-manager", .flag = "enable-dynamic-provisioning"})

SLIPWAY_SETTING(std::string, kControllerManagerRunAs,
    .path = "controllerManager.runAs",
    .doc = kRunAsDoc,
    .default_value = "unit",
    .example = "pod",
    .check = {.one_of = "unit pod"},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(ExtraArgs, kControllerManagerExtraArgs,
    .path = "controllerManager.extraArgs",
    .doc = kExtraArgsDoc,
    .example = "{terminated-pod-gc-threshold: 1000}",
    .check = kFlagsCheck,
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-controller-manager"})

SLIPWAY_SECTION(.path = "scheduler", .doc = "kube-scheduler.")

SLIPWAY_SETTING(std::optional<int>, kSchedulerQps,
    .path = "scheduler.qps",
    .doc = "How many requests a second the scheduler may make to the API.",
    .when_unset = kOwnDefault,
    .example = "200",
    .check = {.min = "1"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-scheduler", .field = "clientConnection.qps"})

SLIPWAY_SETTING(std::optional<int>, kSchedulerBurst,
    .path = "scheduler.burst",
    .doc = "How many it may make at once.",
    .when_unset = kOwnDefault,
    .example = "400",
    .check = {.min = "1"},
    .impact = Impact::kRestart,
    .feeds = {.component = "kube-scheduler", .field = "clientConnection.burst"})

SLIPWAY_SETTING(std::string, kSchedulerRunAs,
    .path = "scheduler.runAs",
    .doc = kRunAsDoc,
    .default_value = "unit",
    .example = "pod",
    .check = {.one_of = "unit pod"},
    .impact = Impact::kRestart)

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
