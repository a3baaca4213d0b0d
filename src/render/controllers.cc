// The controller manager and the scheduler, which serve and connect in the same way.
#include "base/text.h"
#include "doc/yaml.h"
#include "render/certificates.h"
#include "render/components.h"
#include "render/static_pod.h"

namespace slipway::render {
namespace {

using doc::Object;
using model::Ca;

// A leader that cannot renew its lease exits. Upstream's 10 s are less than it takes an API server to give up
// on a dead etcd member, so one fault would cause another. The price is a slower takeover from a leader that
// has died.
struct Timing {
  const char* flag;
  const char* field;
  const char* value;
};
constexpr std::array kElectionTimings{Timing{"leader-elect-lease-duration", "leaseDuration", "45s"},
                                      Timing{"leader-elect-renew-deadline", "renewDeadline", "35s"},
                                      Timing{"leader-elect-retry-period", "retryPeriod", "5s"}};

// The three must fit each other, so a user who sets one gets upstream's defaults for the rest.
void AddElectionTimings(Flags& flags, const spec::ExtraArgs& extra, const doc::Value& config) {
  const auto given = [&](const Timing& timing) {
    return extra.contains(timing.flag) || !config["leaderElection"][timing.field].is_null();
  };
  if (std::ranges::any_of(kElectionTimings, given)) return;
  for (const Timing& timing : kElectionTimings) flags[timing.flag] = timing.value;
}

struct Controller {
  std::string_view description;
  std::string leaf;
  int port;
  Flags flags;
  const spec::Setting<spec::ExtraArgs>& extra;
  const spec::Setting<std::string>& run_as;
  doc::Value config;
};

void Finish(Builder& builder, Controller controller) {
  const std::string kubeconfig = builder.AddKubeconfig(builder.AddLeaf(controller.leaf));
  controller.flags.insert({
      {"bind-address", "127.0.0.1"},
      {"tls-cert-file", model::CertificatePath(controller.leaf)},
      {"tls-private-key-file", model::KeyPath(controller.leaf)},
      {"authentication-kubeconfig", kubeconfig},
      {"authorization-kubeconfig", kubeconfig},
      // The CAs are given here, so starting does not hang on reading them from the API.
      {"authentication-skip-lookup", "true"},
      {"client-ca-file", builder.AddTrust(Ca::kKubernetes)},
      {"requestheader-client-ca-file", builder.AddTrust(Ca::kFrontProxy)},
      {"requestheader-allowed-names", std::string(kFrontProxyUser)},
  });
  builder.AddTlsPort(controller.leaf, {"127.0.0.1", controller.port});
  builder.AddFeatureGates(controller.flags);
  AddElectionTimings(controller.flags, builder.Get(controller.extra), controller.config);
  AddServer(builder,
            {.release = "kubernetes",
             .run_as = controller.run_as,
             .unit = {.description = std::string(controller.description),
                      .command = builder.Command(builder.component().name, controller.flags,
                                                 builder.Get(controller.extra)),
                      .after = {"slipway-proxy.service", "kube-apiserver.service"},
                      .service_lines = {"OOMScoreAdjust=-997"}}},
            LocalProbe(controller.port, "/healthz", Ca::kKubernetes), {controller.port});
}

}  // namespace

void DescribeControllerManager(Builder& builder) {
  const std::string leaf = "controller-manager";
  // Pod ranges come from the record and not from this controller, so that a host needs no API to set up its
  // network.
  Flags flags{
      {"kubeconfig", builder.AddKubeconfig(leaf)},
      {"cluster-name", builder.Get(spec::kName)},
      {"root-ca-file", builder.AddValue("published-ca.crt", PublishedValue(Ca::kKubernetes), 0644)},
      {"service-account-private-key-file",
       builder.AddValue("service-account.key", model::kServiceAccountKeyValue, 0600)},
      {"use-service-account-credentials", "true"},
      {"flex-volume-plugin-dir", std::string(kVolumePluginFolder)},
      {"profiling", "false"},
  };
  // Where the key is kept apart, nothing signs the API's CertificateSigningRequests.
  const bool apart = !builder.host().signs || builder.host().Has(model::Role::kCa);
  if (apart) builder.Note("pools", "ca");
  if (!apart && !builder.cluster().spec.Get(spec::kPkiCfsslUrl)) {
    flags["cluster-signing-cert-file"] =
        builder.AddValue("signer.crt", CaCertificateValue(Ca::kKubernetes), 0644);
    flags["cluster-signing-key-file"] = builder.AddValue("signer.key", CaKeyValue(Ca::kKubernetes), 0600);
  }
  if (builder.Get(spec::kKubernetesCloudProvider) == "external") flags["cloud-provider"] = "external";
  Finish(builder, {"Kubernetes controller manager", leaf, 10257, flags, spec::kControllerManagerExtraArgs,
                   spec::kControllerManagerRunAs});
}

void DescribeScheduler(Builder& builder) {
  const std::string leaf = "scheduler";
  const doc::Value config = builder.Configured(
      Object({{"apiVersion", "kubescheduler.config.k8s.io/v1"},
              {"kind", "KubeSchedulerConfiguration"},
              {"enableProfiling", false},
              {"clientConnection", Object({{"kubeconfig", builder.AddKubeconfig(leaf)}})}}),
      spec::kSchedulerConfig);
  const Flags flags{{"config", builder.AddFile("config.yaml", doc::ToYaml(config))}};
  Finish(builder, {"Kubernetes scheduler", leaf, 10259, flags, spec::kSchedulerExtraArgs,
                   spec::kSchedulerRunAs, config});
}

}  // namespace slipway::render
