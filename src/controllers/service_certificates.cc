// TLS Secrets for the Services that ask for one, and the CA bundle for the ConfigMaps that do.
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "controllers/controllers.h"
#include "model/pki.h"

namespace slipway::controllers {
namespace {

using doc::Object;

constexpr std::array<std::string_view, 3> kAnnotationPrefixes{"slipway.dev/", "service.beta.openshift.io/",
                                                              "service.alpha.openshift.io/"};
constexpr std::string_view kBundleKey = "service-ca.crt";
constexpr size_t kMaxCommonName = 64;

// In our spelling or in OpenShift's.
std::string Asked(const doc::Value& object, std::string_view name) {
  for (const std::string_view prefix : kAnnotationPrefixes) {
    const std::string& value = AnnotationOf(object, fmt::format("{}{}", prefix, name)).text();
    if (!value.empty()) return value;
  }
  return "";
}

std::string SecretNameOf(const doc::Value& service) { return Asked(service, "serving-cert-secret-name"); }

// The name of the Service that the Secret was issued for. Empty if it is not one of ours.
std::string OwnerOf(const doc::Value& secret) {
  for (const doc::Value& owner : secret["metadata"]["ownerReferences"].list()) {
    if (owner["kind"].text() == "Service" && owner["controller"].flag()) return owner["name"].text();
  }
  return "";
}

// Those of an ExternalName Service too are all in its own namespace, so no one gets a name that is not
// theirs.
crypto::CertificateSpec SpecFor(const doc::Value& service, const std::string& domain) {
  const std::string name = fmt::format("{}.{}.svc", NameOf(service), NamespaceOf(service));
  crypto::CertificateSpec spec{.common_name = name.substr(0, kMaxCommonName),
                               .dns_names = {name, name + "." + domain},
                               .server = true};
  // Each pod of a StatefulSet has a name under it.
  if (service["spec"]["clusterIP"].text() == "None")
    spec.dns_names.insert(spec.dns_names.end(), {"*." + name, "*." + name + "." + domain});
  return spec;
}

std::string DataOf(const doc::Value& secret, std::string_view key) {
  return DecodeBase64(secret["data"][key].text()).value_or("");
}

// When it must be issued again: 0 if it is of no use as it is.
std::int64_t RenewalTime(const doc::Value& secret, const doc::Value& service, const Inputs& inputs) {
  const auto certificate = crypto::Certificate::FromPem(DataOf(secret, "tls.crt"));
  const auto key = crypto::PrivateKey::FromPem(DataOf(secret, "tls.key"));
  const auto is_service = [&](const doc::Value& owner) { return owner["uid"].text() == UidOf(service); };
  if (!certificate.ok() || !key.ok() || !certificate->Matches(*key) ||
      key->public_key().algorithm() != inputs.config.algorithm ||
      certificate->spec() != SpecFor(service, inputs.config.dns_domain) ||
      !certificate->IsSignedBy(inputs.service_ca->authority.certificate) ||
      std::ranges::none_of(secret["metadata"]["ownerReferences"].list(), is_service)) {
    return 0;
  }
  const std::int64_t issued = certificate->validity().not_before + model::kBackdateSeconds;
  return issued +
         std::min(certificate->validity().not_after - issued, inputs.config.certificate_seconds) * 2 / 3;
}

Status Issue(const doc::Value& service, const Pass& pass) {
  const std::string name = SecretNameOf(service);
  // Its label may be all that is missing.
  Result<doc::Value> found = pass.api.Get(CorePath(NamespaceOf(service), "secrets", name), pass.context);
  const bool exists = !found.Is(ErrorKind::kNotFound);
  if (exists) TRY(found);
  if (exists && OwnerOf(*found) != NameOf(service))
    return Refused("the Secret {} exists, and was not made for this Service", name);

  const ServiceCa& ca = *pass.inputs.service_ca;
  const model::ProjectsConfig& config = pass.inputs.config;
  const std::int64_t now = pass.context.clock().UnixSeconds();
  TRY_ASSIGN(const auto key, crypto::PrivateKey::Generate(config.algorithm));
  TRY_ASSIGN(const auto certificate,
             crypto::Issue(ca.authority, SpecFor(service, config.dns_domain), key.public_key(),
                           {now - model::kBackdateSeconds, now + config.certificate_seconds}));
  doc::Value secret = std::move(found).ValueOr({});
  secret.Set("type", "kubernetes.io/tls");
  secret.Set("data",
             Object({{"tls.crt", Base64(certificate.ToPem() + ca.chain)}, {"tls.key", Base64(key.ToPem())}}));
  doc::Value& metadata = secret.Member("metadata");
  metadata.Set("name", name);
  metadata.Member("labels").Set(kManagedLabel, "true");
  metadata.Member("annotations").Set("slipway.dev/expires", FormatTime(certificate.validity().not_after));
  metadata.Set("ownerReferences", doc::Array({Object({{"apiVersion", "v1"},
                                                      {"kind", "Service"},
                                                      {"name", NameOf(service)},
                                                      {"uid", UidOf(service)},
                                                      {"controller", true}})}));
  TRY(exists ? pass.api.Replace(CorePath(NamespaceOf(service), "secrets", name), secret, pass.context)
             : pass.api.Create(CorePath(NamespaceOf(service), "secrets"), secret, pass.context));
  return {};
}

// That of a Service that has gone is the garbage collector's to delete.
void DeleteUnwanted(const Objects& services, const Objects& secrets, const Pass& pass) {
  for (const auto& entry : secrets) {
    const doc::Value& secret = *entry.second;
    const auto service = services.find(NamespaceOf(secret) + "/" + OwnerOf(secret));
    if (service == services.end() || SecretNameOf(*service->second) == NameOf(secret) ||
        IsBeingDeleted(secret))
      continue;
    const std::string path = CorePath(NamespaceOf(secret), "secrets", NameOf(secret));
    pass.tasks.RunFor(
        "Secret", secret, "delete it", UidOf(secret),
        [&] { return pass.api.Delete(path, secret, pass.context); }, pass.context);
  }
}

}  // namespace

Controller CertificateIssuer(const Mirror& services, const Mirror& secrets) {
  // By all that it depends on, since checking a signature takes a millisecond.
  return [&services, &secrets, renewals = std::map<std::string, std::int64_t>()](const Pass& pass) mutable {
    if (!pass.inputs.service_ca) return;
    const Objects issued = secrets.Snapshot();
    const Objects asking = services.Snapshot();
    auto known = std::exchange(renewals, {});
    for (const auto& entry : asking) {
      const doc::Value& service = *entry.second;
      const std::string name = SecretNameOf(service);
      if (name.empty() || IsBeingDeleted(service)) continue;
      const auto secret = issued.find(NamespaceOf(service) + "/" + name);
      const std::string state =
          fmt::format("{} {} {}", VersionOf(service),
                      secret == issued.end() ? "" : VersionOf(*secret->second), pass.inputs.digest);
      if (secret != issued.end()) {
        renewals[state] =
            known.contains(state) ? known.at(state) : RenewalTime(*secret->second, service, pass.inputs);
        if (pass.context.clock().UnixSeconds() < renewals[state]) continue;
      }
      pass.tasks.RunFor(
          "Service", service, "issue its certificate", state, [&] { return Issue(service, pass); },
          pass.context);
    }
    DeleteUnwanted(asking, issued, pass);
  };
}

bool AsksForBundle(const doc::Value& config_map) {
  return Lower(Asked(config_map, "inject-cabundle")) == "true";
}

Controller BundleInjector(const Mirror& config_maps) {
  // The mirror has no data, so each new version is patched. If it had the bundle, the API server writes
  // nothing.
  return [&config_maps, current = std::set<std::string>()](const Pass& pass) mutable {
    if (!pass.inputs.service_ca) return;
    const auto state_of = [&](const doc::Value& object) {
      return VersionOf(object) + " " + pass.inputs.digest;
    };
    const std::set<std::string> known = std::exchange(current, {});
    for (const auto& entry : config_maps.Snapshot()) {
      const doc::Value& config_map = *entry.second;
      if (known.contains(state_of(config_map))) {
        current.insert(state_of(config_map));
        continue;
      }
      const auto inject = [&]() -> Status {
        const doc::Value patch = Object({{"data", Object({{kBundleKey, pass.inputs.service_ca->bundle}})}});
        TRY_ASSIGN(const doc::Value patched,
                   pass.api.Patch(CorePath(NamespaceOf(config_map), "configmaps", NameOf(config_map)),
                                  config_map, patch, pass.context));
        current.insert(state_of(patched));
        return {};
      };
      pass.tasks.RunFor("ConfigMap", config_map, "give it the service CA", state_of(config_map), inject,
                        pass.context);
    }
  };
}

}  // namespace slipway::controllers
