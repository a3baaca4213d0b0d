// Steps that work through the Kubernetes API.
#include "apply/effects.h"
#include "apply/retries.h"
#include "base/text.h"
#include "model/traits.h"
#include "plan/nodes.h"
#include "plan/skew.h"

namespace slipway::apply {
namespace {

// Long enough for a first image pull.
constexpr Duration kReadyTimeout = 5min;

Status WithKubeletLog(Run& run, const model::Step& step, Status status, const Context& context) {
  if (!status.Is(ErrorKind::kUnavailable)) return status;
  return WithLastLogLines(run, *step.host, model::kKubelet, status.error(), context);
}

// Until its kubelet reports, a Node says what it did before a reboot or an upgrade.
Status CheckReported(Run& run, const model::Step& step, const doc::Value& said, const Context& context) {
  bool stale = false;
  if (step.target == "system") {
    const auto report = run.fleet.Call(*step.host, model::Inspect(), context, 30s);
    if (!report.ok()) return Unavailable("it does not answer yet");
    stale = said["bootID"].is_text() && said["bootID"].text() != report->facts.boot_id;
  } else if (const auto before = plan::RunningVersion(run.observed.hosts.at(*step.host), model::kKubelet)) {
    const std::string& text = said["kubeletVersion"].text();
    stale = step.wave && before != VersionOf(*run.HostOf(step).Find(model::kKubelet)) &&
            text.substr(0, text.find_first_of("-+")) == "v" + before->ToString();
  }
  return stale ? Unavailable("its kubelet has not reported yet") : Status();
}

// What holds CoreDNS's pods back, in Kubernetes' words.
std::string WhyNoDns(Run& run, const Context& context) {
  const auto pods =
      run.api().Get("/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app%3Dkube-dns", context);
  if (!pods.ok()) return pods.error().message;
  for (const doc::Value& pod : (*pods)["items"].list()) {
    const std::string& name = pod["metadata"]["name"].text();
    for (const doc::Value& container : pod["status"]["containerStatuses"].list()) {
      const doc::Value& waiting = container["state"]["waiting"];
      if (!waiting.is_null())
        return fmt::format("{}: {} {}", name, waiting["reason"].text(), waiting["message"].text());
    }
    for (const doc::Value& condition : pod["status"]["conditions"].list()) {
      if (condition["message"].is_text()) return name + ": " + condition["message"].text();
    }
  }
  return "it has no pod";
}

}  // namespace

Status ApplyObject(Run& run, const model::Step& step, const Context& context) {
  const model::Object& object = *std::ranges::find(run.desired.objects, *step.target, &model::Object::path);
  return run.Retry(step, kApiTimeout, context,
                   [&] { return run.api().Apply(object.path, object.body, context); });
}

Status DeleteObject(Run& run, const model::Step& step, const Context& context) {
  return run.Retry(step, kApiTimeout, context, [&] { return run.api().Delete(*step.target, context); });
}

Status ConfigureNode(Run& run, const model::Step& step, const Context& context) {
  const std::string path = clients::NodePath(*step.host);
  const bool lifted_later = std::ranges::any_of(run.plan.steps, [&](const model::Step& other) {
    return other.action == model::Action::kUncordon && other.host == step.host;
  });
  model::DesiredHost host = run.HostOf(step);
  if (run.desired.cloud && !run.desired.cloud->controller)
    host.provider_id = ProviderId(run.world.provider.cloud()->Known().servers.at(*step.host));
  const auto configure = [&]() -> Status {
    TRY_ASSIGN(const doc::Value node, run.api().Get(path, context));
    if (node.is_null()) return Unavailable("the kubelet has not registered");
    const doc::Value patch = plan::NodePatch(host, node, lifted_later);
    return patch.is_null() ? Status() : run.api().MergePatch(path, patch, context);
  };
  return WithKubeletLog(run, step, run.Retry(step, kReadyTimeout, context, configure), context);
}

Status AwaitNode(Run& run, const model::Step& step, const Context& context) {
  const auto ready = [&]() -> Status {
    TRY_ASSIGN(const doc::Value node, run.api().Get(clients::NodePath(*step.host), context));
    const std::string problem = plan::NodeProblem(node);
    return problem.empty() ? CheckReported(run, step, node["status"]["nodeInfo"], context)
                           : Unavailable("{}", problem);
  };
  return WithKubeletLog(run, step, run.Retry(step, kReadyTimeout, context, ready), context);
}

Status AwaitDns(Run& run, const model::Step& step, const Context& context) {
  Status status = run.Retry(step, kReadyTimeout, context, [&]() -> Status {
    TRY_ASSIGN(const doc::Value deployment, run.api().Get(std::string(model::kDnsDeploymentPath), context));
    return plan::IsAvailable(deployment) ? Status() : Unavailable("no CoreDNS pod is ready");
  });
  if (!status.Is(ErrorKind::kUnavailable)) return status;
  return Unavailable("{}: {}", status.error().message, WhyNoDns(run, context));
}

}  // namespace slipway::apply
