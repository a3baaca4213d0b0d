#include "node/host_store.h"

#include <algorithm>

#include "crypto/digest.h"

namespace slipway::node {
namespace {

constexpr std::string_view kComponentFolder = "components";
constexpr std::string_view kVerified = "verified.json";
// Follows the name of a value that counts only once the record has its digest.
constexpr const char* kStaged = " staged";
constexpr std::string_view kJson = ".json";

std::string ComponentFile(const std::string& name) { return model::In(kComponentFolder, name) + ".json"; }

}  // namespace

std::vector<const model::Component*> StoredComponent::States() const {
  std::vector<const model::Component*> states;
  if (good) states.push_back(&*good);
  for (const model::Component& state : abandoned) states.push_back(&state);
  if (pending) states.push_back(&*pending);
  return states;
}

Status CheckCluster(const model::Stamp& known, const std::string& cluster_id) {
  if (known.cluster_id == cluster_id) return {};
  return Refused("the host belongs to another cluster, {} ({})", known.cluster_name, known.cluster_id);
}

Status CheckStamp(const model::Stamp& known, const model::Stamp& stamp) {
  TRY(CheckCluster(known, stamp.cluster_id));
  if (!known.SameCluster(stamp))
    return Refused("the host is left over from another cluster that had the same id");
  if (stamp.OlderThan(known))
    return Refused("a later apply has changed the cluster since this one was planned");
  return {};
}

Result<std::vector<std::string>> ListOrNothing(Files& files, std::string_view folder) {
  auto names = files.List(std::string(folder));
  if (names.Is(ErrorKind::kNotFound)) return std::vector<std::string>();
  return names;
}

Result<doc::Value> HostStore::LoadValue(std::string_view name, int newest_format) {
  const auto text = files_.Read(PathOf(name));
  if (text.Is(ErrorKind::kNotFound)) return doc::Value();
  TRY(text);
  doc::Value stored = doc::ParseJson(*text).ValueOr({});
  const std::int64_t format = stored["format"].integer();
  if (format > newest_format) {
    return Refused("{} has format {}, which takes a newer Slipway than this one", PathOf(name), format);
  }
  if (format >= 1) return stored;
  damaged_.emplace_back(name);
  return doc::Value();
}

Status HostStore::Write(std::string_view name, std::string_view content) {
  TRY(files_.MakeFolder(std::string(model::kStateFolder), 0700));
  return files_.Write(PathOf(name), content, 0600);
}

Result<model::Enrolment> HostStore::Admit(const model::Stamp& stamp, const Context& context) {
  TRY_ASSIGN(const auto guard, Exclusive(context));
  TRY_ASSIGN(auto enrolment, Load<model::Enrolment>(kEnrolment));
  if (!enrolment) return Refused("the host is not enrolled in any cluster");
  TRY(CheckStamp(enrolment->stamp, stamp));
  if (enrolment->stamp.OlderThan(stamp) || enrolment->stamp.phase < stamp.phase) {
    enrolment->stamp = stamp;
    TRY(Save(kEnrolment, *enrolment));
  }
  return *enrolment;
}

Result<std::map<std::string, std::string>> HostStore::LoadMap(std::string_view name) {
  TRY_ASSIGN(auto stored, Load<StoredMap>(name));
  return std::move(stored).value_or(StoredMap()).entries;
}

Result<model::Values> HostStore::StoredValues() {
  TRY_ASSIGN(model::Values values, LoadMap(kValues));
  TRY_ASSIGN(model::Values keys, LoadMap(model::kSignerKeysFile));
  values.merge(keys);
  const auto is_staged = [](const auto& entry) { return entry.first.ends_with(kStaged); };
  if (std::ranges::none_of(values, is_staged)) return values;
  TRY_ASSIGN(const auto record, Load<model::Record>(kRecord));
  for (const auto& [name, digest] : record ? record->values : model::Values()) {
    const auto staged = values.find(name + kStaged);
    if (staged != values.end() && crypto::Sha256(staged->second) == digest) values[name] = staged->second;
  }
  std::erase_if(values, is_staged);
  return values;
}

Result<model::Values> HostStore::Values() {
  TRY_ASSIGN(model::Values values, StoredValues());
  TRY_ASSIGN(const Adopted adopted, LoadAdopted());
  return WithEditions(std::move(values), adopted.editions);
}

Result<Adopted> HostStore::LoadAdopted() {
  TRY_ASSIGN(auto adopted, Load<Adopted>(Adopted::kFile));
  return std::move(adopted).value_or(Adopted());
}

Status HostStore::AddValues(const model::Values& values) {
  TRY_ASSIGN(model::Values before, StoredValues());
  model::Values after = values;
  after.merge(before);
  return SaveValues(after);
}

Status HostStore::SaveValues(const model::Values& values) {
  StoredMap signing;
  StoredMap others;
  for (const auto& [name, value] : values) {
    const std::string_view plain = std::string_view(name).substr(0, name.find(kStaged));
    (model::IsSigningSecret(plain) ? signing : others).entries[name] = value;
  }
  const std::string keys_file(model::kSignerKeysFile);
  TRY_ASSIGN(const auto signing_before, LoadMap(keys_file));
  if (signing.entries.empty()) {
    TRY(files_.Remove(keys_file));
  } else if (signing.entries != signing_before) {
    TRY(files_.MakeFolder(std::string(model::kSignerFolder), 0700));
    TRY(Save(keys_file, signing));
  }
  TRY_ASSIGN(const auto others_before, LoadMap(kValues));
  return others.entries == others_before ? Status() : Save(kValues, others);
}

Status HostStore::SaveRecord(const model::Record& record, const model::Values& values) {
  TRY_ASSIGN(model::Values both, StoredValues());
  for (const auto& [name, value] : values) {
    if (both.emplace(name, value).first->second != value) both[name + kStaged] = value;
  }
  TRY(SaveValues(both));
  TRY(Save(kRecord, record));
  return both == values ? Status() : SaveValues(values);
}

Result<std::vector<std::string>> HostStore::ComponentNames() {
  TRY_ASSIGN(const auto entries, ListOrNothing(files_, PathOf(kComponentFolder)));
  std::vector<std::string> names;
  for (const std::string& entry : entries) {
    if (entry.ends_with(kJson)) names.push_back(entry.substr(0, entry.size() - kJson.size()));
  }
  return names;
}

Result<StoredComponent> HostStore::LoadComponent(const std::string& name) {
  const size_t damaged_before = damaged_.size();
  TRY_ASSIGN(auto stored, Load<StoredComponent>(ComponentFile(name)));
  if (stored) return std::move(*stored);
  if (damaged_.size() == damaged_before) return StoredComponent();
  // Nothing is known of what runs, so it reads as a change that was cut short.
  return StoredComponent{.pending = model::Component{.name = name}, .restart_owed = true, .damaged = true};
}

Status HostStore::SaveComponent(const std::string& name, const StoredComponent& stored) {
  return Save(ComponentFile(name), stored);
}

Status HostStore::RemoveComponent(const std::string& name) {
  return files_.Remove(PathOf(ComponentFile(name)));
}

Result<std::map<std::string, StoredComponent>> HostStore::LoadComponents() {
  TRY_ASSIGN(const auto names, ComponentNames());
  std::map<std::string, StoredComponent> components;
  for (const std::string& name : names) {
    TRY_ASSIGN(components[name], LoadComponent(name));
  }
  return components;
}

Result<std::vector<std::string>> HostStore::IntactArtifacts() {
  TRY_ASSIGN(auto verified, LoadMap(kVerified));
  TRY_ASSIGN(const auto names, ListOrNothing(files_, model::kStoreFolder));
  std::vector<std::string> intact;
  for (const std::string& name : names) {
    const std::string path = model::In(model::kStoreFolder, name);
    const auto info = files_.Stat(path);
    if (!crypto::IsSha256(name) || !info.ok() || info->mode != 0755) continue;
    if (verified[name] == info->version || files_.Sha256(path).ValueOr("") == name) intact.push_back(name);
  }
  return intact;
}

Status HostStore::NoteIntact(const std::string& sha256, const Context& context) {
  TRY_ASSIGN(const auto guard, Exclusive(context));
  TRY_ASSIGN(auto verified, LoadMap(kVerified));
  TRY_ASSIGN(const FileInfo info, files_.Stat(model::In(model::kStoreFolder, sha256)));
  verified[sha256] = info.version;
  return Save(kVerified, StoredMap{.entries = verified});
}

}  // namespace slipway::node
