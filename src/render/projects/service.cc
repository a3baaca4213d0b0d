#include "doc/codec.h"
#include "model/boot.h"
#include "model/daemon_config.h"
#include "model/projects.h"
#include "render/projects/projects.h"

namespace slipway::render {
namespace {

using model::Ca;

static_assert(model::kProjectsPort != model::kDoorPort, "a host with provider boot has both");

// The service follows all of its files, so that no edit and no rotation interrupts the webhook.
std::string AddLiveFile(Builder& builder, std::string name, std::vector<model::Piece> content, int mode) {
  return builder.AddFile({std::move(name), std::move(content), mode, false});
}

std::string AddTemplate(Builder& builder) {
  const auto& setting = spec::kProjectsRequestTemplate;
  std::vector<model::Piece> pieces{{.text = "["}};
  size_t count = 0;
  for (const spec::Content& content : builder.Get(setting)) {
    if (count > 0) pieces.push_back({.text = ",\n"});
    pieces.push_back(builder.Give(std::string(setting.path), std::to_string(count++), setting, content));
  }
  pieces.push_back({.text = "]\n"});
  return AddLiveFile(builder, "template.json", std::move(pieces), 0600);
}

void AddServiceCa(Builder& builder, model::ProjectsConfig& config) {
  // One file, so that a key is never read beside another's certificate.
  config.signer_file = AddLiveFile(builder, "services-signer.pem",
                                   {{.reference = CaKeyValue(Ca::kServices)},
                                    {.reference = CaCertificateValue(Ca::kServices)},
                                    {.reference = ChainValue(Ca::kServices)}},
                                   0600);
  config.bundle_file =
      AddLiveFile(builder, "services-ca.crt", {{.reference = PublishedValue(Ca::kServices)}}, 0644);
  config.dns_domain = builder.Get(spec::kNetworkDnsDomain);
  config.certificate_seconds = builder.Get(spec::kProjectsCertificatesLifetime) / 1s;
  config.algorithm = *doc::EnumNamed<crypto::KeyAlgorithm>(builder.Get(spec::kPkiKeyAlgorithm));
}

}  // namespace

void DescribeProjects(Builder& builder) {
  builder.Get(spec::kProjectsEnabled);
  const std::string leaf = builder.AddLeaf("projects");
  model::ProjectsConfig config{.host = builder.host().name,
                               .listen = {"127.0.0.1", model::kProjectsPort},
                               .api = {"127.0.0.1", model::kApiProxyPort},
                               .trust_file = AddLiveFile(builder, "kubernetes-ca.crt",
                                                         {{.reference = TrustValue(Ca::kKubernetes)}}, 0644),
                               .certificate_file = model::CertificatePath(leaf),
                               .key_file = model::KeyPath(leaf),
                               .system_namespaces = SystemNamespaces(builder.reader()),
                               .shared_namespaces = builder.Get(spec::kProjectsSharedNamespaces),
                               .template_file = AddTemplate(builder),
                               .uids = *model::UidRange::Parse(builder.Get(spec::kProjectsUidRange)),
                               .levels = *model::McsRange::Parse(builder.Get(spec::kProjectsMcsRange)),
                               .levels_per_project = builder.Get(spec::kProjectsMcsLabelsPerProject),
                               .node_selector = builder.Get(spec::kProjectsNodeSelector),
                               .service_accounts = builder.Get(spec::kProjectsServiceAccounts),
                               .routing_subdomain = builder.Get(spec::kProjectsRoutingSubdomain).value_or(""),
                               .balancer_ranges = builder.Get(spec::kProjectsLoadBalancerRange)};
  if (builder.Get(spec::kProjectsCertificatesEnabled)) AddServiceCa(builder, config);
  const std::string file =
      builder.AddFile("config.json", doc::ToPrettyJson(doc::Encode(config)), Builder::kWhileRunning);
  builder.AddTlsPort(leaf, config.listen);
  builder.FollowAgent();
  builder.AddService({.description = "Slipway's controllers and webhook for projects",
                      .command = {model::In(model::kBinFolder, "slipway"), "node", "projects", file},
                      .after = {"slipway-proxy.service", "kube-apiserver.service"},
                      .confined = true},
                     LocalProbe(model::kProjectsPort, "/readyz", Ca::kKubernetes), {model::kProjectsPort});
}

}  // namespace slipway::render
