#include "controllers/inputs.h"

#include "base/files.h"
#include "base/text.h"
#include "controllers/api.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::controllers {
namespace {

Result<std::string> ReadIfNamed(const std::string& path) {
  return path.empty() ? std::string() : ReadFile(path);
}

Result<ServiceCa> ParseSigner(const std::string& pem, std::string bundle) {
  ServiceCa ca{.bundle = std::move(bundle)};
  TRY_ASSIGN(ca.authority.key, crypto::PrivateKey::FromPem(pem));
  TRY_ASSIGN(const auto certificates, crypto::Certificate::AllFromPem(pem));
  ca.authority.certificate = certificates.front();
  for (size_t i = 1; i < certificates.size(); ++i) ca.chain += certificates[i].ToPem();
  return ca;
}

}  // namespace

bool Inputs::IsTenant(const doc::Value& space) const {
  return !Contains(config.system_namespaces, NameOf(space)) &&
         space["metadata"]["labels"][model::kExemptLabel].text() != "true";
}

Result<std::shared_ptr<const Inputs>> ReadInputs(const std::string& config_file,
                                                 const std::shared_ptr<const Inputs>& last) {
  auto inputs = std::make_shared<Inputs>();
  model::ProjectsConfig& config = inputs->config;
  net::TlsOptions& client = inputs->client;
  TRY_ASSIGN(const std::string text, ReadFile(config_file));
  TRY_ASSIGN(config, doc::DecodeJson<model::ProjectsConfig>(text).Within(config_file));
  if (config.format != model::ProjectsConfig().format)
    return Refused("{} has the unknown format {}", config_file, config.format);
  TRY_ASSIGN(const std::string lists, ReadFile(config.template_file));
  TRY_ASSIGN(const std::string signer, ReadIfNamed(config.signer_file));
  TRY_ASSIGN(const std::string bundle, ReadIfNamed(config.bundle_file));
  TRY_ASSIGN(client.ca_pem, ReadFile(config.trust_file));
  TRY_ASSIGN(client.certificate_pem, ReadFile(config.certificate_file));
  TRY_ASSIGN(client.key_pem, ReadFile(config.key_file));
  inputs->digest = crypto::Sha256(text + lists + signer + bundle + client.ca_pem + client.certificate_pem +
                                  client.key_pem);
  if (last && last->digest == inputs->digest) return last;

  TRY_ASSIGN(const doc::Value parsed, doc::ParseJson(lists).Within(config.template_file));
  for (const doc::Value& list : parsed.list())
    std::ranges::copy(list["items"].list(), std::back_inserter(inputs->template_objects));
  if (!config.signer_file.empty()) {
    TRY_ASSIGN(inputs->service_ca, ParseSigner(signer, bundle).Within(config.signer_file));
  }
  // This also finds a pair that was read in the middle of its renewal.
  TRY_ASSIGN(inputs->server,
             net::TlsServer::Create({.certificate_pem = client.certificate_pem, .key_pem = client.key_pem})
                 .Within(config.certificate_file));
  return std::shared_ptr<const Inputs>(std::move(inputs));
}

}  // namespace slipway::controllers
