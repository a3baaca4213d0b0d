#include "spec/spec.h"

#include <set>

#include "base/files.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/overlay.h"
#include "spec/catalog.h"
#include "spec/hetzner.h"
#include "spec/items.h"
#include "spec/parse_setting.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

const doc::Value& At(const doc::Value& top, std::string_view key) {
  const size_t dot = key.find('.');
  return dot == std::string_view::npos ? top[key] : At(top[key.substr(0, dot)], key.substr(dot + 1));
}

bool FeedsNothing(const doc::Value& value) {
  return value.is_null() || value == doc::Array() || value == doc::Object();
}

}  // namespace

bool Pool::has(Role role) const { return Contains(roles, role); }

Spec::Spec(Contents contents) : contents_(std::make_shared<const Contents>(std::move(contents))) {}

doc::Value Spec::Effective(const Declaration& setting, std::string_view pool) const {
  const doc::Value& given = At(contents_->given, setting.path);
  doc::Value value = given.is_null() ? DefaultValue(setting) : given;
  const doc::Value& own = GivenByPool(setting, pool);
  if (own.is_null()) return value;
  if (setting.type.is_content()) return own;
  doc::Overlay(value, own);
  return value;
}

const doc::Value& Spec::GivenAt(std::string_view key) const { return At(contents_->given, key); }

const doc::Value& Spec::GivenByPool(const Declaration& setting, std::string_view pool) const {
  static const doc::Value nothing;
  if (pool.empty() || setting.scope == Scope::kCluster) return nothing;
  const size_t skipped = setting.scope == Scope::kPool ? kPoolPath.size() + 1 : 0;
  return At(contents_->given["pools"][pool], setting.path.substr(skipped));
}

std::optional<std::string> Spec::Read(const Declaration& setting, const Content& content) const {
  const auto& texts = contents_->outside.texts;
  const auto found = texts.find({setting.check.holds, content.Identity()});
  if (found != texts.end()) return found->second;
  // Such as a file that another setting stands for.
  return content.is_inline() ? std::optional(content.text) : std::nullopt;
}

const doc::Value& CanonicalMember(const doc::Value& record, const Declaration& member) {
  const doc::Value& given = record[member.path.substr(member.path.rfind('.') + 1)];
  return given.is_null() ? DefaultValue(member) : given;
}

Spec Spec::WithHostNames(const std::map<std::string, std::string>& names) const {
  Contents contents = *contents_;
  for (Pool& pool : contents.pools) {
    for (Host& host : pool.hosts) host.name = names.at(host.slot);
    std::ranges::sort(pool.hosts, {}, &Host::name);
  }
  return Spec(std::move(contents));
}

Host JoinedHost(const std::string& name, const std::vector<IpAddress>& addresses) {
  return {.name = name, .addresses = addresses, .ssh_address = addresses.at(0).ToString(), .slot = name};
}

Spec Spec::WithJoined(const std::map<std::string, std::vector<Host>>& hosts) const {
  if (hosts.empty()) return *this;
  Contents contents = *contents_;
  std::set<std::string> names;
  for (const Pool& pool : contents.pools) {
    for (const Host& host : pool.hosts) names.insert(host.name);
  }
  for (Pool& pool : contents.pools) {
    if (!pool.max_count || !hosts.contains(pool.name)) continue;
    std::ranges::copy_if(hosts.at(pool.name), std::back_inserter(pool.hosts),
                         [&](const Host& host) { return names.insert(host.name).second; });
    std::ranges::sort(pool.hosts, {}, &Host::name);
  }
  return Spec(std::move(contents));
}

std::map<std::string, std::string> Spec::OutsideTexts() const {
  std::map<std::string, std::string> texts;
  // Of one that is read in two ways, that as plain text comes first, and has lost nothing.
  for (const auto& [name, text] : contents_->outside.texts) {
    if (name.second.starts_with('=')) continue;
    std::string& kept = texts.emplace(name.second, text).first->second;
    // One file may have both a certificate and its key.
    if (name.first == Holds::kKey && kept.find("PRIVATE KEY-----") == std::string::npos) kept += text;
  }
  return texts;
}

std::string Spec::ResolvePath(std::string_view path) const { return PathBeside(file_name(), path); }

std::string PathBeside(const std::string& file_name, std::string_view path) {
  if (path.starts_with("~/")) {
    const std::optional<std::string> home = EnvironmentVariable("HOME");
    return home ? *home + std::string(path.substr(1)) : std::string(path);
  }
  if (path.starts_with('/')) return std::string(path);
  const std::string folder = ParentOf(file_name);
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

Reader::Reader(Spec spec, std::optional<std::string> pool)
    : spec_(std::move(spec)), pool_(std::move(pool).value_or("")) {}

void Reader::Note(const Declaration& setting, std::string key, const doc::Value& value) {
  if (value != DefaultValue(setting)) reads_[std::move(key)] = doc::ToJson(value);
}

doc::Value Reader::Read(const Declaration& setting) {
  doc::Value value = spec_.Effective(setting, pool_);
  const doc::Value& own = spec_.GivenByPool(setting, pool_);
  if (own.is_null() || setting.scope == Scope::kPool) {
    if (value != DefaultValue(setting)) reads_[KeyOf(setting)] = doc::ToJson(value);
    return value;
  }
  reads_[KeyOf(setting)] = doc::ToJson(own);
  if (own.is_map() && !setting.type.is_content())
    Note(setting, std::string(setting.path), spec_.Effective(setting));
  return value;
}

std::string Reader::KeyOf(const Declaration& setting) const {
  const bool pools = setting.scope == Scope::kPool || !spec_.GivenByPool(setting, pool_).is_null();
  return pools ? PoolKey(setting, pool_) : std::string(setting.path);
}

std::vector<std::string> Reader::Union(const Setting<std::vector<std::string>>& setting) {
  const doc::Value clusters = spec_.Effective(setting);
  Note(setting, std::string(setting.path), clusters);
  std::set<std::string> items;
  for (const doc::Value& list : {clusters, Read(setting)}) {
    for (const doc::Value& item : list.list()) items.insert(item.text());
  }
  return {items.begin(), items.end()};
}

bool Reader::HasEffect(const Declaration& setting) {
  return setting.needs.empty() || std::ranges::any_of(Words(setting.needs), [&](const std::string& path) {
           const doc::Value value = Read(*FindSetting(path));
           return !FeedsNothing(value) && value != doc::Value(false);
         });
}

std::map<std::string, std::string> Reader::Flags(std::string_view component) {
  std::map<std::string, std::string> flags;
  for (const Declaration* setting : AllSettings()) {
    if (setting->feeds.component != component || setting->feeds.flag.empty() || !HasEffect(*setting))
      continue;
    const doc::Value value = Read(*setting);
    if (!FeedsNothing(value)) flags.emplace(setting->feeds.flag, FlagText(*setting, value));
  }
  return flags;
}

doc::Value Reader::ConfigFields(std::string_view component) {
  doc::Value fields = doc::Object();
  for (const Declaration* setting : AllSettings()) {
    if (setting->feeds.component != component || setting->feeds.field.empty()) continue;
    doc::Value value = Read(*setting);
    if (FeedsNothing(value)) continue;
    doc::Value* field = &fields;
    for (const std::string& part : Split(setting->feeds.field, '.')) field = &field->Member(part);
    *field = std::move(value);
  }
  return fields;
}

IpAddress DnsAddress(Reader& reader) {
  if (const std::optional<IpAddress> given = reader.Get(kNetworkDnsAddress)) return *given;
  return *reader.Get(kNetworkServices).front().At(kDefaultDnsOffset);
}

std::optional<HostPort> ApiEndpoint(Reader& reader) {
  const std::optional<std::string> text = reader.Get(kApiServerEndpoint);
  if (!text) return std::nullopt;
  Result<HostPort> endpoint = HostPort::Parse(*text);
  if (!endpoint.ok()) endpoint = HostPort::Parse(*text, reader.Get(kApiServerPort));
  if (const auto address = IpAddress::Parse(endpoint->host); address.ok())
    endpoint->host = address->ToString();
  return *endpoint;
}

std::optional<std::string> ArtifactsLocation(const Spec& spec) {
  const std::optional<std::string> source = spec.Get(kArtifactsSource);
  if (!source) return EnvironmentVariable("SLIPWAY_ARTIFACTS");
  return IsUrl(*source) ? *source : spec.ResolvePath(*source);
}

std::map<std::string, std::string> FixedSettings(const Spec& spec) {
  std::map<std::string, std::string> fixed;
  for (const Declaration* setting : AllSettings()) {
    if (setting->impact != model::Impact::kForbidden || setting->type.item == Type::Item::kVersion) continue;
    // The ID may be added to a file later, and a list's members are judged host by host.
    // The CA is judged by what it is, and not by the name of its file.
    if (setting->path.starts_with("pki.ca.")) continue;
    if (setting == &kId || Contains(setting->path, '[')) continue;
    if (setting->scope != Scope::kPool) fixed.emplace(setting->path, doc::ToJson(spec.Effective(*setting)));
    if (setting->scope == Scope::kCluster) continue;
    for (const Pool& pool : spec.pools()) {
      fixed.emplace(PoolKey(*setting, pool.name), doc::ToJson(spec.Effective(*setting, pool.name)));
    }
  }
  // Writing down the address that was in use anyway is no change.
  Reader reader(spec);
  fixed[std::string(kNetworkDnsAddress.path)] = doc::ToJson(DnsAddress(reader).ToString());
  for (const SubnetSetting* subnet : kSubnetSettings) {
    if (spec.Get(*subnet) == DefaultSubnet(*subnet, spec.Get(kHetznerNetworkRange)) &&
        fixed.contains(std::string(subnet->path)))
      fixed[std::string(subnet->path)] = "null";
  }
  if (spec.Get(kNetworkPlugin) == "flannel") {
    for (const auto* backend : {&kNetworkRouting, &kNetworkEncryption})
      fixed.emplace(backend->path, doc::ToJson(spec.Effective(*backend)));
  }
  // The planner holds it against the network itself.
  fixed.erase(std::string(kHetznerNetworkZone.path));
  fixed.emplace(kExternalEtcdKey, doc::ToJson(!spec.Get(kEtcdExternalEndpoints).empty()));
  return fixed;
}

std::map<std::string, std::string> SettingsForNewHosts(const Spec& spec) {
  std::map<std::string, std::string> settings;
  for (const Declaration* setting : AllSettings()) {
    if (setting->impact != model::Impact::kNewHostsOnly) continue;
    settings.emplace(setting->path, doc::ToJson(spec.Effective(*setting)));
    for (const Pool& pool : spec.pools()) {
      const doc::Value& own = spec.GivenByPool(*setting, pool.name);
      if (!own.is_null()) settings.emplace(PoolKey(*setting, pool.name), doc::ToJson(own));
    }
  }
  return settings;
}

std::map<std::string, std::string> WithDefaults(std::map<std::string, std::string> recorded,
                                                const std::map<std::string, std::string>& current) {
  for (const auto& entry : current) {
    const std::string& key = entry.first;
    if (key.starts_with("pools.")) continue;
    recorded.emplace(key, key == kExternalEtcdKey ? "false" : doc::ToJson(DefaultValue(*FindSetting(key))));
  }
  return recorded;
}

}  // namespace slipway::spec
