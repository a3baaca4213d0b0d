// What the record says of certificates: their terms, and who signs them.
#include "crypto/digest.h"
#include "doc/codec.h"
#include "model/keys.h"
#include "render/components.h"
#include "spec/pki_rules.h"

namespace slipway::render {
namespace {

// One that is absent can be compared only by where it would come from, as in Builder::Give.
template <class T>
std::string TextOf(spec::Reader& reader, const spec::Setting<std::optional<T>>& setting) {
  const std::optional<T> content = reader.spec().Get(setting);
  return content ? reader.spec().Read(setting, *content).value_or(content->Origin()) : "";
}

}  // namespace

model::PkiPolicy DescribePki(const spec::Spec& spec, model::Values& supplied) {
  spec::Reader reader(spec);
  const Duration lifetime = reader.Get(spec::kPkiLeafLifetime);
  const spec::RenewalSchedule schedule =
      spec::ScheduleFor(lifetime, reader.Get(spec::kPkiRenewalInterval), reader.Get(spec::kPkiRenewalJitter));
  model::PkiPolicy policy{
      .leaf_lifetime = lifetime / 1s,
      .renewal_interval = schedule.interval / 1s,
      .renewal_jitter = schedule.jitter / 1s,
      .ca_lifetime = reader.Get(spec::kPkiCaLifetime) / 1s,
      .algorithm = *doc::EnumNamed<crypto::KeyAlgorithm>(reader.Get(spec::kPkiKeyAlgorithm)),
      .ca_name = spec.Get(spec::kPkiCaCommonName).value_or("")};
  if (spec.Get(spec::kPkiCaCertificate)) {
    const std::string certificates = TextOf(reader, spec::kPkiCaCertificate);
    const auto key = spec.Get(spec::kPkiCaKey);
    supplied = model::ValuesOfOwnCa(certificates, key ? spec.Read(spec::kPkiCaKey, *key).value_or("") : "")
                   .ValueOr({});
    // Another edition, or another chain, is the same CA.
    const auto lineage = crypto::FindLineage(certificates, nullptr);
    policy.own_ca = crypto::Sha256(lineage.ok() ? std::string(lineage->ca.subject_der()) +
                                                      lineage->ca.public_key().ToDer()
                                                : certificates);
  }
  if (const auto url = reader.Get(spec::kPkiCfsslUrl)) {
    const std::string profile = reader.Get(spec::kPkiCfsslProfile).value_or("");
    policy.cfssl = {*url, TextOf(reader, spec::kPkiCfsslServerCa),
                    reader.Get(spec::kPkiCfsslLabel).value_or(""), profile,
                    reader.Get(spec::kPkiCfsslUserProfile).value_or(profile)};
    supplied.emplace(model::kCfsslKeyValue, TextOf(reader, spec::kPkiCfsslAuthKey));
  }
  policy.settings = SettingDigests(reader);
  if (policy.cfssl && !policy.cfssl->trust.empty())
    policy.settings.emplace(spec::kPkiCfsslServerCa.path, crypto::Sha256(policy.cfssl->trust));
  return policy;
}

}  // namespace slipway::render
