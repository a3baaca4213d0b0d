#include "render/builder.h"

#include "base/path.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "model/daemon_config.h"
#include "model/traits.h"
#include "render/certificates.h"

namespace slipway::render {
namespace {

static_assert(spec::kLocalProxyPort == model::kApiProxyPort);

std::string ShortDigest(std::string_view text) { return crypto::Sha256(text).substr(0, 12); }

// Whether `text` has the path, and not merely as a part of a longer one.
bool Names(std::string_view text, std::string_view path) {
  const auto continues = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || Contains(std::string_view("/._-"), c);
  };
  for (size_t at = text.find(path); at != std::string_view::npos; at = text.find(path, at + 1)) {
    const size_t end = at + path.size();
    // systemd marks an optional file with a minus.
    const bool starts = at == 0 || text[at - 1] == '-' || !continues(text[at - 1]);
    if (starts && (end == text.size() || !continues(text[end]))) return true;
  }
  return false;
}

}  // namespace

std::string QuotedText(std::string_view text) { return doc::ToJson(text); }

std::string CommaList(std::string first, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (!Contains(Split(first, ','), item)) first += (first.empty() ? "" : ",") + item;
  }
  return first;
}

std::map<std::string, std::string> SettingDigests(const spec::Reader& reader) {
  std::map<std::string, std::string> digests;
  for (const auto& [key, value] : reader.reads()) digests[key] = ShortDigest(value);
  return digests;
}

std::string ConfigPath(std::string_view name) { return model::In(model::kConfigFolder, name); }

model::Probe LocalProbe(int port, std::string path, std::optional<model::Ca> trust) {
  return {.path = std::move(path), .endpoint = model::Endpoint{{"127.0.0.1", port}, trust}};
}

Builder::Builder(HostDraft& draft, std::string_view name)
    : draft_(draft),
      cluster_(draft.cluster),
      reader_(cluster_.spec, kind().pool),
      component_{.name = std::string(name)} {}

std::any Builder::Reuse(std::string_view part, const std::function<std::any()>& describe) {
  struct Done {
    std::set<std::string> taken_before, taken_after;
    spec::Reader reader;
    model::Component component;
    std::map<std::string, std::string> notes;
    std::vector<model::Piece> embedded;
    std::any made;
  };
  std::any& kept = draft_.like.Part(model::In(component_.name, part));
  std::set<std::string>& taken = draft_.items.taken_files;
  if (const auto* done = std::any_cast<Done>(&kept); done != nullptr && done->taken_before == taken) {
    std::tie(taken, reader_, component_, notes_, embedded_) =
        std::tie(done->taken_after, done->reader, done->component, done->notes, done->embedded);
    return done->made;
  }
  const std::set<std::string> taken_before = taken;
  std::any made = describe();
  if (!personal_) kept = Done{taken_before, taken, reader_, component_, notes_, embedded_, made};
  return made;
}

void Builder::Note(const std::string& key, std::string_view part) { notes_[key] += ShortDigest(part); }

model::Piece Builder::Give(const std::string& key, std::string_view which, const spec::Declaration& setting,
                           const spec::Content& content, Encoder encode) {
  // One that is absent can be compared only by where it would come from. No live plan is made with it.
  std::string text = cluster_.spec.Read(setting, content).value_or(content.Origin());
  if (encode != nullptr) text = encode(text);
  if (content.is_inline()) return {.text = std::move(text)};
  return GiveText(key, which, std::move(text));
}

model::Piece Builder::GiveText(const std::string& key, std::string_view which, std::string text) {
  std::string name = fmt::format("{}{}{}{}", model::kGivenPrefix, key,
                                 which.empty() || which.starts_with('/') ? "" : "/", which);
  const std::string& digest = component_.given[name] = crypto::Sha256(text);
  Note(key, digest);
  draft_.given.emplace(digest, std::move(text));
  return {.reference = std::move(name)};
}

// No text of the file can be mistaken for this, since it would have to hold the file's own digest.
std::string Builder::Mark(size_t index) const {
  return fmt::format("given{}x{}x", crypto::Sha256(cluster_.spec.text()), index);
}

doc::Value Builder::Embed(const std::string& key, std::string_view which, const spec::Declaration& setting,
                          const spec::Content& content) {
  embedded_.push_back(Give(key, which, setting, content, QuotedText));
  return Mark(embedded_.size() - 1);
}

std::string Builder::AddYaml(std::string path, const doc::Value& tree) {
  const std::string text = doc::ToYaml(tree);
  std::map<size_t, size_t> marks;
  for (size_t i = 0; i < embedded_.size(); ++i) marks.emplace(text.find(Mark(i)), i);
  marks.erase(std::string::npos);
  model::File file{.path = std::move(path), .mode = marks.empty() ? 0644 : 0600};
  size_t done = 0;
  for (const auto& [at, index] : marks) {
    file.Append({{.text = text.substr(done, at - done)}, embedded_[index]});
    done = at + Mark(index).size();
  }
  file.Append({{.text = text.substr(done)}});
  return AddFile(std::move(file));
}

std::string Builder::AddContent(std::string path, const spec::Declaration& setting,
                                const spec::Content& content) {
  return AddFile({.path = std::move(path),
                  .content = {Give(reader_.KeyOf(setting), "", setting, content)},
                  .mode = 0600});
}

void Builder::AddUsersFile(const std::string& path, Reading reading) {
  const HostItem& item = items().files.at(path);
  Note(item.key, doc::ToJson(item.record));
  model::File file{.path = path, .mode = ModeOf(item), .restarts = reading == kAtStart, .foreign = true};
  if (const auto content = spec::MemberOf(item.record, spec::kOsFilesContent)) {
    file.content = {Give(item.key, path, spec::kOsFilesContent, *content)};
  }
  AddFile(std::move(file));
}

void Builder::TakeUsersFiles() {
  for (const auto& [path, item] : items().files) {
    if (items().taken_files.contains(path)) {
      Note(item.key, path);
      component_.traits[std::string(model::kKeepsTrait) + path] = "true";
    } else {
      AddUsersFile(path, kWhileRunning);
    }
  }
}

void Builder::TakeUsersFiles(std::string_view text) {
  if (items().files.empty()) return;
  std::string all(text);
  for (const model::File& file : component_.files) {
    if (file.restarts) all += "\n" + file.Display();
  }
  const std::string drop_ins = model::In(model::kUnitFolder, component_.unit() + ".d");
  std::vector<std::string> taken;
  for (const auto& entry : items().files) {
    if (std::ranges::count(component_.files, entry.first, &model::File::path) > 0) continue;
    if (IsWithin(entry.first, drop_ins) || Names(all, entry.first)) taken.push_back(entry.first);
  }
  for (const std::string& path : taken) AddUsersFile(path, kAtStart);
  draft_.items.taken_files.insert(taken.begin(), taken.end());
  // What one of these names in turn.
  if (!taken.empty()) TakeUsersFiles("");
}

std::string Builder::OwnPath(std::string_view name) const {
  return ConfigPath(model::In(component_.name, name));
}

std::vector<HostPort> Builder::AddressesOf(const std::vector<const model::Host*>& hosts, int port) {
  std::vector<HostPort> addresses;
  std::string& digest = component_.settings.Edit()["pools"];
  for (const model::Host* other : hosts) {
    addresses.push_back(other->At(port));
    digest += addresses.back().host + " ";
  }
  digest = ShortDigest(digest);
  return addresses;
}

std::string Builder::NoteVersion(std::string_view release) {
  std::string version = cluster_.VersionOf(std::string(release)).ToString();
  if (const std::string key = cluster_.VersionKeyFor(release, kind().pool); !key.empty())
    component_.settings.Edit()[key] = ShortDigest(version);
  return version;
}

void Builder::FollowAgent() {
  const model::Artifact* agent = cluster_.layout.catalog.Find("slipway", kind().arch, "slipway");
  AddFile("agent-version", (agent != nullptr ? agent->version : "") + "\n");
}

std::string Builder::AddProgram(std::string_view release, std::string_view name, Reading reading,
                                std::string_view folder) {
  const model::Catalog& catalog = cluster_.layout.catalog;
  model::Artifact artifact{.component = std::string(release), .arch = kind().arch, .name = std::string(name)};
  if (catalog.versions.contains(artifact.component)) artifact.version = NoteVersion(release);
  if (const model::Artifact* known = catalog.Find(release, kind().arch, name, artifact.version))
    artifact = *known;
  component_.binaries.Edit().push_back({model::In(folder, name), artifact, reading == kAtStart});
  return component_.binaries->back().path;
}

std::string Builder::AddFile(model::File file) {
  if (!file.path.starts_with('/')) file.path = OwnPath(file.path);
  // A copy, which has no spare capacity: there may be a hundred thousand of these.
  if (std::ranges::count(component_.files, file.path, &model::File::path) == 0)
    component_.files.push_back(file);
  return file.path;
}

std::string Builder::AddFile(std::string path, std::string text, Reading reading) {
  return AddFile(
      {.path = std::move(path), .content = {{.text = std::move(text)}}, .restarts = reading == kAtStart});
}

std::string Builder::AddValue(std::string_view name, std::string_view value, int mode) {
  return AddFile({.path = std::string(name), .content = {{.reference = std::string(value)}}, .mode = mode});
}

std::string Builder::AddTrust(model::Ca ca) {
  return AddValue(fmt::format("{}-ca.crt", doc::NameOf(ca)), TrustValue(ca), 0644);
}

std::string Builder::AddKubeconfig(const std::string& leaf) {
  // Paths and not embedded data, so that a renewed certificate is picked up.
  const doc::Value cluster = doc::Object({{"server", HostPort{"127.0.0.1", model::kApiProxyPort}.Url()},
                                          {"certificate-authority", AddTrust(model::Ca::kKubernetes)}});
  const doc::Value user = doc::Object(
      {{"client-certificate", model::CertificatePath(leaf)}, {"client-key", model::KeyPath(leaf)}});
  return AddFile("kubeconfig", doc::ToYaml(Kubeconfig("local", leaf, cluster, user, "local")));
}

doc::Value Builder::Configured(doc::Value ours, const spec::Setting<spec::Config>& config) {
  for (const doc::Value& overlay : {reader_.ConfigFields(component_.name), Get(config)}) {
    if (overlay.is_map()) doc::Merge(ours, overlay);
  }
  return ours;
}

std::string Builder::AddLeaf(std::string_view name) {
  component_.leaves.push_back(DescribeLeaf(name, *this));
  return std::string(name);
}

std::vector<std::string> Builder::Command(std::string program, const Flags& ours,
                                          const spec::ExtraArgs& extra, const spec::ExtraArgs& lists) {
  spec::ExtraArgs flags = extra;
  for (const auto& [name, values] : lists)
    flags[name].insert(flags[name].end(), values.begin(), values.end());
  for (const Flags& layer : {reader_.Flags(component_.name), ours}) {
    for (const auto& [name, value] : layer) flags.emplace(name, std::vector{value});
  }
  std::vector<std::string> command{std::move(program)};
  for (const auto& [name, values] : flags) {
    for (const std::string& value : values) command.push_back(fmt::format("--{}={}", name, value));
  }
  return command;
}

spec::FeatureGates Builder::FeatureGates() {
  Get(spec::kKubernetesFeatureGates);
  return cluster_.gates.at(component_.name);
}

void Builder::AddFeatureGates(Flags& flags) {
  std::vector<std::string> gates;
  for (const auto& [name, on] : FeatureGates()) gates.push_back(fmt::format("{}={}", name, on));
  if (!gates.empty()) flags["feature-gates"] = Join(gates, ",");
}

void Builder::AddService(Unit unit, model::Probe health, std::vector<int> ports) {
  TakeUsersFiles(Join(unit.command, " "));
  for (const auto& [folder, disk] : items().disks) {
    const auto holds = [&, &folder = folder](const std::string& data) {
      return IsWithin(data, folder) || IsWithin(folder, data);
    };
    if (std::ranges::none_of(unit.data_folders, holds)) continue;
    Note(disk.key, folder);
    component_.traits[std::string(model::kDisksTrait)] += folder + " ";
    unit.after.push_back(model::UnitOf(model::DiskComponent(folder)));
    unit.service_lines.push_back("ExecStartPre=mountpoint -q " + folder);
  }
  AddFile(model::In(model::kUnitFolder, component_.unit()), UnitText(unit));
  component_.service = {std::move(health), std::move(ports)};
}

template <class Container>
void Builder::ShareWithLikeHosts(std::string_view part, Shared<Container>& items) {
  std::any& kept = draft_.like.Part((component_.name + " shares ").append(part));
  const auto* last = std::any_cast<Shared<Container>>(&kept);
  if (last != nullptr && *last == items) {
    items = *last;
  } else {
    kept = items;
  }
}

model::Component Builder::Finish() {
  component_.files.shrink_to_fit();
  std::map<std::string, std::string>& settings = component_.settings.Edit();
  settings.merge(SettingDigests(reader_));
  for (const auto& [key, notes] : notes_) settings[key] = ShortDigest(settings[key] + notes);
  ShareWithLikeHosts("settings", component_.settings);
  ShareWithLikeHosts("binaries", component_.binaries);
  for (model::File& file : component_.files) ShareWithLikeHosts(file.path, file.content);
  const std::int64_t epoch = cluster().layout.epoch;
  const bool followed =
      model::IsControlPlane(component_.name) ||
      Contains(std::array{model::kKubelet, model::kKubeProxy, model::kContainerd}, component_.name);
  if (followed && epoch > 1) component_.traits.emplace(model::kEpochTrait, std::to_string(epoch));
  return std::move(component_);
}

}  // namespace slipway::render
