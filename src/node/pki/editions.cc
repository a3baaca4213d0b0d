#include "node/pki/editions.h"

#include "node/host_store.h"

namespace slipway::node {
namespace {

std::string Replace(const std::string& bundle, const crypto::Certificate& edition) {
  const auto certificates = crypto::Certificate::AllFromPem(bundle);
  if (!certificates.ok()) return bundle;
  std::string replaced;
  for (const crypto::Certificate& held : *certificates) {
    const bool prolongs =
        edition.IsEditionOf(held) && edition.validity().not_after > held.validity().not_after;
    replaced += (prolongs ? edition : held).ToPem();
  }
  return replaced;
}

}  // namespace

model::Values WithEditions(model::Values values, const std::map<std::string, std::string>& editions) {
  for (const auto& [name, pem] : editions) {
    const auto ca = doc::EnumNamed<model::Ca>(name);
    const auto edition = crypto::Certificate::FromPem(pem);
    if (!ca || !edition.ok() || !edition->IsSignedBy(*edition)) continue;
    for (const std::string& value : {TrustValue(*ca), CaCertificateValue(*ca), PublishedValue(*ca)}) {
      if (values.contains(value)) values[value] = Replace(values[value], *edition);
    }
  }
  return values;
}

std::map<std::string, std::int64_t> CaExpiry(const model::Values& values) {
  std::map<std::string, std::int64_t> expiry;
  for (const model::Ca ca : model::kAllCas) {
    if (!values.contains(TrustValue(ca))) continue;
    // A rotation adds the new CA at the end.
    for (const auto& certificate : crypto::Certificate::AllFromPem(values.at(TrustValue(ca))).ValueOr({}))
      expiry[std::string(doc::NameOf(ca))] = certificate.validity().not_after;
  }
  return expiry;
}

Status AdoptEditions(Files& files, const std::map<std::string, std::string>& editions, Restarts restarts,
                     const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY_ASSIGN(const model::Values values, store.Values());
  TRY_ASSIGN(Adopted adopted, store.LoadAdopted());
  bool changed = false;
  for (const auto& edition : editions) {
    if (WithEditions(values, {edition}) == values) continue;
    adopted.editions.insert_or_assign(edition.first, edition.second);
    changed = true;
  }
  adopted.restarts_owed |= restarts == Restarts::kOwed;
  return changed ? store.Save(Adopted::kFile, adopted) : Status();
}

}  // namespace slipway::node
