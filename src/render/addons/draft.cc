#include "render/addons/draft.h"

#include "base/text.h"
#include "base/utf8.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "doc/overlay.h"
#include "model/helm.h"
#include "model/projects.h"
#include "render/builder.h"
#include "spec/parse_setting.h"

namespace slipway::render {
namespace {

doc::Value& MemberAt(doc::Value& top, std::string_view path) {
  doc::Value* member = &top;
  for (const std::string& part : spec::ValuePath(path)) member = &member->Member(part);
  return *member;
}

// An editor ends a password with a line ending, and may start it with a byte-order mark.
std::string AsOneLineIfItIs(std::string_view text) {
  text = WithoutByteOrderMark(text);
  const size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return std::string(Trim(text.substr(end)).empty() ? text.substr(0, end) : text);
}

}  // namespace

std::string CauseOf(const spec::Spec& spec, const std::string& addon) {
  const std::string cause = spec::TurnedOnBy(addon, [&](std::string_view key) { return spec.GivenAt(key); });
  return cause.empty() ? "addons." + addon : cause;
}

AddonDraft::AddonDraft(const Cluster& cluster, const std::string& name)
    : cluster_(cluster), reader_(cluster.spec), addon_{.name = name, .release = spec::ReleaseName(name)} {
  const spec::CatalogEntry* listed = spec::FindInCatalog(name);
  const spec::CatalogEntry entry = listed != nullptr ? *listed : spec::CatalogEntry();
  Note(CauseOf(cluster.spec, name), true);
  addon_.values = doc::Object();
  addon_.readies_nodes = entry.readies_nodes;
  addon_.timeout = Own(spec::kAddonTimeout);
  addon_.needs = Own(spec::kAddonNeeds);
  for (const std::string& needed : Words(entry.needs)) {
    if (spec::IsEnabled(cluster.spec, needed) && !Contains(addon_.needs, needed))
      addon_.needs.push_back(needed);
  }
  const std::string chart = Own(spec::kAddonChart).value_or(std::string(entry.chart));
  ReadOwn(spec::kAddonNamespace);
  addon_.space = spec::NamespaceOf(cluster.spec, name);
  if (!Contains(std::array{"default", "kube-node-lease", "kube-public", "kube-system"}, addon_.space))
    AddNamespace(addon_.space);
  if (chart.empty()) return;

  model::Artifact wanted{.component = std::string(model::kChart), .arch = std::string(model::kAnyArch)};
  if (spec::IsChartPath(chart)) {
    wanted.name = addon_.release;
    wanted.version = model::kLocalChart;
    wanted.origin = chart;
  } else {
    wanted.name = chart;
    wanted.version = Own(spec::kAddonVersion).value_or(std::string(entry.version));
    wanted.origin = Own(spec::kAddonRepository).value_or(std::string(entry.repository));
  }
  for (const model::Artifact& known : cluster.layout.catalog.artifacts) {
    if (known.origin == wanted.origin && known.name == wanted.name && known.version == wanted.version)
      wanted = known;
  }
  addon_.chart = std::move(wanted);
}

void AddonDraft::Note(const std::string& key, const doc::Value& value) {
  addon_.settings[key] = crypto::Sha256(doc::ToJson(value)).substr(0, 12);
}

doc::Value AddonDraft::ReadOwn(const spec::Declaration& setting) {
  const doc::Value& value = spec::AddonValue(cluster_.spec, setting, addon_.name);
  if (value != spec::DefaultValue(setting)) Note(spec::AddonKey(setting, addon_.name), value);
  return value;
}

bool AddonDraft::Has(std::string_view other) {
  if (!spec::IsEnabled(cluster_.spec, other)) return false;
  Note(CauseOf(cluster_.spec, std::string(other)), true);
  return true;
}

void AddonDraft::Set(std::string_view path, doc::Value value) {
  MemberAt(addon_.values, path) = std::move(value);
}

doc::Value AddonDraft::Give(const std::string& key, std::string_view which, const spec::Declaration& setting,
                            const spec::Content& content) {
  // One that is absent can be compared only by where it would come from. No live plan is made with it.
  std::string text = cluster_.spec.Read(setting, content).value_or(content.Origin());
  return content.is_inline() ? doc::Value(std::move(text)) : Hide(key, which, std::move(text));
}

doc::Value AddonDraft::Hide(const std::string& key, std::string_view which, doc::Value secret) {
  std::string placeholder =
      fmt::format("<{}{}{}{}>", model::kGivenPrefix, key, which.empty() ? "" : "/", which);
  addon_.secrets[placeholder] = std::move(secret);
  return placeholder;
}

void AddonDraft::AddNamespace(std::string_view name) {
  doc::Value metadata = doc::Object({{"name", name}});
  if (spec::FindInCatalog(addon_.name) != nullptr) {
    metadata.Set("labels", doc::Object({{model::kExemptLabel, "true"},
                                        {"pod-security.kubernetes.io/enforce", "privileged"}}));
  }
  addon_.before.push_back(doc::Object({{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", metadata}}));
}

void AddonDraft::AddSecret(std::string_view name, doc::Value string_data) {
  addon_.before.push_back(
      doc::Object({{"apiVersion", "v1"},
                   {"kind", "Secret"},
                   {"metadata", doc::Object({{"name", name}, {"namespace", addon_.space}})},
                   {"stringData", std::move(string_data)}}));
}

void AddonDraft::AddManifests() {
  const std::string key = spec::AddonKey(spec::kAddonManifests, addon_.name);
  doc::Value all = doc::Array();
  for (const spec::Content& content : Own(spec::kAddonManifests)) {
    const std::optional<std::string> text = cluster_.spec.Read(spec::kAddonManifests, content);
    const doc::Value list = text ? *doc::ParseJson(*text) : doc::Value();
    if (!text) Hide(key, content.Origin(), "absent");
    for (doc::Value object : list["items"].list()) {
      if (object["kind"].text() == "Secret") {
        const doc::Value metadata = object["metadata"];
        // Each holds what the Secret does.
        if (!metadata["annotations"].is_null())
          object.Member("metadata")
              .Member("annotations")
              .Erase("kubectl.kubernetes.io/last-applied-configuration");
        for (const char* field : {"data", "stringData"}) {
          if (object[field].is_null()) continue;
          object.Set(field,
                     Hide(key, Join({metadata["namespace"].text(), metadata["name"].text(), field}, "/"),
                          object[field]));
        }
      }
      all.Append(object);
      addon_.after.push_back(std::move(object));
    }
  }
  // Not the digest of their text, which may hold a Secret's.
  if (addon_.settings.contains(key)) Note(key, all);
}

model::Addon AddonDraft::Finish() {
  doc::Overlay(addon_.values, Own(spec::kAddonValues));
  for (const doc::Value& secret : Own(spec::kAddonSecretValues)) {
    const std::string path = spec::MemberOf(secret, spec::kSecretValueKey);
    const spec::Secret source = spec::MemberOf(secret, spec::kSecretValueValue);
    const std::string text = cluster_.spec.Read(spec::kSecretValueValue, source).value_or(source.Origin());
    Set(path, Hide(spec::AddonKey(spec::kAddonSecretValues, addon_.name), path, AsOneLineIfItIs(text)));
  }
  AddManifests();
  // The key that turns it on may have been read too, and then its whole value counts.
  for (const auto& [key, digest] : SettingDigests(reader_)) addon_.settings[key] = digest;
  return std::move(addon_);
}

}  // namespace slipway::render
