// The controllers that only see to it that what the file lists is there.
#include "base/text.h"
#include "controllers/controllers.h"

namespace slipway::controllers {
namespace {

using doc::Object;

Status Outcome(const Result<doc::Value>& written) { return written.ok() ? Status() : written.error(); }

doc::Value ManagedLabels() { return Object({{kManagedLabel, "true"}}); }

// The binding belongs to the role, so that it goes when projects are turned off.
Status Share(const std::string& space, const Pass& pass) {
  const std::string_view name = model::kSharedReaderRole;
  TRY_ASSIGN(
      const doc::Value role,
      pass.api.Get(fmt::format("/apis/rbac.authorization.k8s.io/v1/clusterroles/{}", name), pass.context));
  doc::Value binding = RoleBinding(name, name, "Group", "system:authenticated");
  binding.Member("metadata").Set("labels", ManagedLabels());
  binding.Member("metadata")
      .Member("ownerReferences")
      .Append(Object({{"apiVersion", role["apiVersion"]},
                      {"kind", role["kind"]},
                      {"name", name},
                      {"uid", UidOf(role)}}));
  return Outcome(pass.api.Apply(RoleBindingPath(space, name), binding, pass.context));
}

}  // namespace

Controller AccountKeeper(const Mirror& namespaces, const Mirror& accounts) {
  return [&namespaces, &accounts](const Pass& pass) {
    const std::vector<std::string>& wanted = pass.inputs.config.service_accounts;
    const Objects existing = accounts.Snapshot();
    for (const auto& entry : namespaces.Snapshot()) {
      const doc::Value& space = *entry.second;
      if (IsBeingDeleted(space) || !pass.inputs.IsTenant(space)) continue;
      for (const std::string& name : wanted) {
        // That one is the controller manager's.
        if (name == "default" || existing.contains(NameOf(space) + "/" + name)) continue;
        const auto make = [&] {
          const doc::Value account =
              Object({{"metadata", Object({{"name", name}, {"labels", ManagedLabels()}})}});
          return Outcome(pass.api.Create(CorePath(NameOf(space), "serviceaccounts"), account, pass.context));
        };
        pass.tasks.RunFor("Namespace", space, "make the service account " + name, UidOf(space), make,
                          pass.context);
      }
    }
    for (const auto& entry : existing) {
      const doc::Value& account = *entry.second;
      if (account["metadata"]["labels"][kManagedLabel].is_null() || Contains(wanted, NameOf(account)) ||
          IsBeingDeleted(account)) {
        continue;
      }
      const std::string path = CorePath(NamespaceOf(account), "serviceaccounts", NameOf(account));
      pass.tasks.RunFor(
          "ServiceAccount", account, "delete it", UidOf(account),
          [&] { return pass.api.Delete(path, account, pass.context); }, pass.context);
    }
  };
}

Controller NamespaceKeeper(const Mirror& namespaces, const Mirror& bindings) {
  return [&namespaces, &bindings](const Pass& pass) {
    const model::ProjectsConfig& config = pass.inputs.config;
    for (const auto* names : {&config.system_namespaces, &config.shared_namespaces}) {
      for (const std::string& name : *names) {
        if (namespaces.Find(name)) continue;
        const doc::Value space = Object({{"metadata", Object({{"name", name}})}});
        pass.tasks.Run(
            "cannot make the namespace " + name, "",
            [&] { return Outcome(pass.api.Create("/api/v1/namespaces", space, pass.context)); },
            pass.context);
      }
    }
    for (const std::string& name : config.shared_namespaces) {
      const auto space = namespaces.Find(name);
      if (!space || IsBeingDeleted(*space) ||
          bindings.Find(fmt::format("{}/{}", name, model::kSharedReaderRole)))
        continue;
      pass.tasks.RunFor(
          "Namespace", *space, "share it", UidOf(*space), [&] { return Share(name, pass); }, pass.context);
    }
    for (const auto& entry : bindings.Snapshot()) {
      const doc::Value& binding = *entry.second;
      if (NameOf(binding) != model::kSharedReaderRole ||
          Contains(config.shared_namespaces, NamespaceOf(binding)))
        continue;
      const std::string path = RoleBindingPath(NamespaceOf(binding), NameOf(binding));
      pass.tasks.Run(
          "cannot stop sharing the namespace " + NamespaceOf(binding), UidOf(binding),
          [&] { return pass.api.Delete(path, binding, pass.context); }, pass.context);
    }
  };
}

Controller WebhookKeeper(const Mirror& configurations) {
  return [&configurations](const Pass& pass) {
    const auto found = configurations.Find(std::string(model::kProjectsName));
    if (!found) return;
    doc::Value webhooks = doc::Array();
    for (doc::Value webhook : (*found)["webhooks"].list()) {
      webhook.Member("clientConfig").Set("caBundle", Base64(pass.inputs.client.ca_pem));
      webhooks.Append(std::move(webhook));
    }
    if (webhooks == (*found)["webhooks"]) return;
    const auto publish = [&] {
      return Outcome(pass.api.Patch(
          "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/" + NameOf(*found), *found,
          Object({{"webhooks", webhooks}}), pass.context));
    };
    pass.tasks.Run("cannot give the webhook's CA to the API servers", VersionOf(*found), publish,
                   pass.context);
  };
}

}  // namespace slipway::controllers
