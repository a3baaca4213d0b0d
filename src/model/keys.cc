#include "model/keys.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::model {
namespace {

// The key that is not in use yet, or any longer.
constexpr std::string_view kSpareEncryptionKey = "encryption/spare-key";
constexpr std::array<std::string_view, 4> kCaParts{"certificate", "key", "chain", "published"};

// Where a value waits for its turn: "ca/etcd/next-key".
std::string Next(std::string_view name) { return std::string(name).insert(name.rfind('/') + 1, "next-"); }

std::string BridgeValue(Ca ca) { return CaValue(ca, "bridge"); }

void Move(Values& values, const std::string& from, std::string_view to) {
  if (auto entry = values.extract(from)) values[std::string(to)] = std::move(entry.mapped());
}

// The first is the one that writes.
void ListEncryptionKeys(Values& values) {
  const bool adopted = values.contains(std::string(kEncryptionProvidersValue));
  std::vector<std::string> entries;
  for (const std::string_view name : {kEncryptionKeyValue, kSpareEncryptionKey}) {
    const auto key = values.find(std::string(name));
    if (key == values.end()) continue;
    const doc::Value inherited = InheritedProviders(key->second);
    for (const doc::Value& provider : inherited.list()) entries.push_back(doc::ToJson(provider));
    if (!inherited.is_null()) continue;
    const std::string ours =
        fmt::format(R"({{name: {}, secret: "{}"}})", EncryptionKeyName(key->second), key->second);
    entries.push_back(adopted ? "{secretbox: {keys: [" + ours + "]}}" : ours);
  }
  values[std::string(adopted ? kEncryptionProvidersValue : kEncryptionKeysValue)] =
      "[" + Join(entries, ", ") + "]";
}

Status AddCa(const std::string& cluster_name, const PkiPolicy& policy, Ca ca, const Values& supplied,
             std::int64_t now, Values& values) {
  if (ca == Ca::kKubernetes && !policy.own_ca.empty()) {
    if (!supplied.contains(policy.cfssl ? CaCertificateValue(ca) : CaKeyValue(ca)))
      return NotFound("what pki.ca.{} names is needed, and is not here",
                      supplied.empty() ? "certificate" : "key");
    for (const std::string_view part : kCaParts) {
      if (supplied.contains(CaValue(ca, part))) values.insert(*supplied.find(CaValue(ca, part)));
    }
    return {};
  }
  // Cut so that the name stays within X.509's 64 characters.
  const std::string name = ca == Ca::kKubernetes && !policy.ca_name.empty()
                               ? policy.ca_name
                               : fmt::format("{:.40} {} CA", cluster_name, doc::NameOf(ca));
  TRY_ASSIGN(
      const auto authority,
      crypto::MakeAuthority(name, {now - kBackdateSeconds, now + policy.ca_lifetime}, policy.algorithm));
  values[CaCertificateValue(ca)] = values[PublishedValue(ca)] = authority.certificate.ToPem();
  values[CaKeyValue(ca)] = authority.key.ToPem();
  values[ChainValue(ca)] = "";
  return {};
}

Result<Values> MakeKeys(const std::string& cluster_name, const PkiPolicy& policy, const Rotation& which,
                        const Values& supplied, std::int64_t now) {
  Values values;
  for (const Ca ca : which.cas) TRY(AddCa(cluster_name, policy, ca, supplied, now, values));
  if (which.service_account) {
    TRY_ASSIGN(const auto key, crypto::PrivateKey::Generate(policy.algorithm));
    values.emplace(kServiceAccountKeyValue, key.ToPem());
    values.emplace(kServiceAccountPublicValue, key.public_key().ToPem());
  }
  if (which.encryption) values.emplace(kEncryptionKeyValue, Base64(crypto::RandomBytes(32)));
  return values;
}

bool IsBridged(const Rotation& rotation, Ca ca) { return ca != Ca::kKubernetes || rotation.bridged; }

void AdvanceCa(const Rotation& rotation, Ca ca, const Values& fresh, Values& values) {
  const std::string certificate = CaCertificateValue(ca);
  if (rotation.stage == Stage::kTrust) {
    for (const std::string_view part : kCaParts) {
      if (fresh.contains(CaValue(ca, part))) values[Next(CaValue(ca, part))] = fresh.at(CaValue(ca, part));
    }
    values[TrustValue(ca)] += fresh.at(certificate);
    values[PublishedValue(ca)] += fresh.at(PublishedValue(ca));
  } else if (rotation.stage == Stage::kSwitch) {
    Move(values, Next(certificate), certificate);
    Move(values, Next(CaKeyValue(ca)), CaKeyValue(ca));
    values[ChainValue(ca)] =
        values[Next(ChainValue(ca))] + (IsBridged(rotation, ca) ? fresh.at(BridgeValue(ca)) : "");
  } else if (rotation.stage == Stage::kDrop) {
    values[TrustValue(ca)] = values[certificate];
    Move(values, Next(PublishedValue(ca)), PublishedValue(ca));
    Move(values, Next(ChainValue(ca)), ChainValue(ca));
  }
}

void AdvanceServiceAccounts(Stage stage, const Values& fresh, Values& values) {
  const std::string key(kServiceAccountKeyValue);
  const std::string accepted(kServiceAccountPublicValue);
  if (stage == Stage::kTrust) {
    values[Next(key)] = fresh.at(key);
    values[accepted] += values[Next(accepted)] = fresh.at(accepted);
  } else if (stage == Stage::kSwitch) {
    Move(values, Next(key), key);
  } else if (stage == Stage::kRefresh) {
    values[std::string(kTokenSeriesValue)] = crypto::Sha256(values[Next(accepted)]);
  } else if (stage == Stage::kDrop) {
    Move(values, Next(accepted), accepted);
  }
}

void AdvanceEncryption(Stage stage, const Values& fresh, Values& values) {
  const std::string key(kEncryptionKeyValue);
  const std::string spare(kSpareEncryptionKey);
  if (stage == Stage::kRefresh || stage == Stage::kFinish) return;
  if (stage == Stage::kTrust) values[spare] = fresh.at(key);
  if (stage == Stage::kSwitch) std::swap(values[key], values[spare]);
  if (stage == Stage::kDrop) values.erase(spare);
  ListEncryptionKeys(values);
}

}  // namespace

Result<Values> MakeClusterValues(const std::string& cluster_name, const PkiPolicy& policy,
                                 const Values& supplied, std::int64_t now) {
  const Rotation all{.cas = {kAllCas.begin(), kAllCas.end()}, .service_account = true, .encryption = true};
  TRY_ASSIGN(Values values, MakeKeys(cluster_name, policy, all, supplied, now));
  for (const Ca ca : kAllCas) values[TrustValue(ca)] = values[CaCertificateValue(ca)];
  values.emplace(kTokenSeriesValue, crypto::Sha256(values.at(std::string(kServiceAccountPublicValue))));
  ListEncryptionKeys(values);
  return values;
}

Result<Values> ValuesOfOwnCa(std::string_view certificates, std::string_view key) {
  constexpr Ca kCa = Ca::kKubernetes;
  Values values;
  crypto::PrivateKey parsed;
  if (!key.empty()) {
    TRY_ASSIGN(parsed, crypto::PrivateKey::FromPem(key));
    values[CaKeyValue(kCa)] = parsed.ToPem();
  }
  TRY_ASSIGN(const crypto::Lineage lineage,
             crypto::FindLineage(certificates, key.empty() ? nullptr : &parsed));
  values[CaCertificateValue(kCa)] = values[TrustValue(kCa)] = lineage.ca.ToPem();
  values[ChainValue(kCa)] = lineage.chain;
  values[PublishedValue(kCa)] = lineage.whole;
  return values;
}

Values InheritEncryption(const doc::Value& config) {
  doc::Value providers;
  std::string others;
  for (doc::Value entry : config["resources"].list()) {
    std::vector<std::string> resources = entry["resources"].texts();
    const bool named = std::erase(resources, "secrets") + std::erase(resources, "secrets.") > 0;
    // The API server joins all entries that name a resource, and takes a wildcard only where none does.
    if (named || (providers.is_null() && (Contains(resources, "*.") || Contains(resources, "*.*")))) {
      for (const doc::Value& provider : entry["providers"].list()) providers.Append(provider);
    }
    entry.Set("resources", resources);
    if (!resources.empty()) others += "  - " + doc::ToJson(entry) + "\n";
  }
  if (providers.is_null()) providers = doc::Array({doc::Object({{"identity", doc::Object()}})});
  Values values{{std::string(kEncryptionKeyValue), doc::ToJson(providers)},
                {std::string(kEncryptionProvidersValue), ""},
                {std::string(kOtherEncryptionValue), others}};
  ListEncryptionKeys(values);
  return values;
}

doc::Value InheritedProviders(std::string_view key) {
  return key.starts_with('[') ? doc::ParseJson(key).ValueOr({}) : doc::Value();
}

Result<Values> MakeFreshValues(const std::string& cluster_name, const PkiPolicy& policy,
                               const Rotation& rotation, const Values& values, const Values& supplied,
                               std::int64_t now) {
  if (rotation.stage == Stage::kTrust) return MakeKeys(cluster_name, policy, rotation, supplied, now);
  Values fresh;
  for (const Ca ca : rotation.cas) {
    if (rotation.stage != Stage::kSwitch || !IsBridged(rotation, ca)) continue;
    crypto::Authority old;
    TRY_ASSIGN(old.certificate, crypto::Certificate::FromPem(values.at(CaCertificateValue(ca))));
    TRY_ASSIGN(old.key, crypto::PrivateKey::FromPem(values.at(CaKeyValue(ca))));
    TRY_ASSIGN(const auto next, crypto::Certificate::FromPem(values.at(Next(CaCertificateValue(ca)))));
    TRY_ASSIGN(const auto bridge, crypto::Certify(old, next, next.validity()));
    fresh[BridgeValue(ca)] = bridge.ToPem();
  }
  return fresh;
}

Values StandInsForFreshValues(const Rotation& rotation, const Values& values) {
  Values fresh;
  for (const auto& entry : values) fresh[entry.first] = "new " + entry.first;
  for (const Ca ca : rotation.cas) fresh[BridgeValue(ca)] = "new bridge";
  return fresh;
}

void BeginStage(const Rotation& rotation, const Values& fresh, Pki& pki, Values& values) {
  for (const Ca ca : rotation.cas) AdvanceCa(rotation, ca, fresh, values);
  if (rotation.service_account) AdvanceServiceAccounts(rotation.stage, fresh, values);
  if (rotation.encryption) AdvanceEncryption(rotation.stage, fresh, values);
  for (const Ca ca : kAllCas) {
    const bool switches =
        rotation.stage == Stage::kSwitch && (rotation.certificates || rotation.Replaces(ca));
    // Each leaf's file holds the bridge.
    const bool loses_bridge =
        rotation.stage == Stage::kDrop && rotation.Replaces(ca) && IsBridged(rotation, ca);
    if (switches || loses_bridge) ++pki.reissues[std::string(doc::NameOf(ca))];
  }
  // New leaves take one step, which leaves any other rotation where it is.
  if (rotation.only_certificates()) return;
  ++pki.key_generation;
  pki.rotation = rotation.stage == Stage::kFinish ? std::nullopt : std::optional(rotation);
}

Status ReplaceEtcdCa(const std::string& cluster_name, std::int64_t now, Pki& pki, Values& values) {
  std::erase_if(values, [](const auto& value) { return value.first.starts_with(CaValue(Ca::kEtcd, "")); });
  TRY(AddCa(cluster_name, pki.policy, Ca::kEtcd, {}, now, values));
  values[TrustValue(Ca::kEtcd)] = values[CaCertificateValue(Ca::kEtcd)];
  // A host may have leaves of any later series than a backup knows of, so the new CA itself gives the number.
  pki.reissues[std::string(doc::NameOf(Ca::kEtcd))] =
      std::stoll(crypto::Sha256(values[TrustValue(Ca::kEtcd)]).substr(0, 12), nullptr, 16);
  ++pki.key_generation;
  if (!pki.rotation) return {};
  std::erase(pki.rotation->cas, Ca::kEtcd);
  if (pki.rotation->only_certificates()) pki.rotation.reset();
  return {};
}

std::string EncryptionKeyName(std::string_view key) { return "key-" + crypto::Sha256(key).substr(0, 12); }

}  // namespace slipway::model
