#include "spec/spec.h"

#include "base/files.h"
#include "base/text.h"
#include "doc/json.h"
#include "spec/catalog.h"
#include "spec/parse_setting.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

const doc::Value& At(const doc::Value& top, std::string_view key) {
  const size_t dot = key.find('.');
  return dot == std::string_view::npos ? top[key] : At(top[key.substr(0, dot)], key.substr(dot + 1));
}

// Unlike doc::Merge this keeps nulls, which have yet to remove their fields from the component's own config.
void Overlay(doc::Value& base, const doc::Value& top) {
  if (!base.is_map() || !top.is_map()) {
    base = top;
    return;
  }
  for (const auto& [key, value] : top.map()) Overlay(base.Member(key), value);
}

std::string FlagText(const Declaration& setting, const doc::Value& value) {
  if (setting.feeds.in_milliseconds) return std::to_string(ParseDuration(value.text())->count());
  if (!value.is_list()) return value.is_text() ? value.text() : doc::ToJson(value);
  std::vector<std::string> items;
  for (const doc::Value& item : value.list()) items.push_back(FlagText(setting, item));
  return Join(items, ",");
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
  if (const doc::Value& own = GivenByPool(setting, pool); !own.is_null()) Overlay(value, own);
  return value;
}

const doc::Value& Spec::GivenByPool(const Declaration& setting, std::string_view pool) const {
  static const doc::Value nothing;
  return pool.empty() || setting.scope == Scope::kCluster ? nothing
                                                          : At(contents_->given, PoolKey(setting, pool));
}

std::string Spec::ResolvePath(std::string_view path) const {
  if (path.starts_with("~/")) {
    const std::optional<std::string> home = EnvironmentVariable("HOME");
    return home ? *home + std::string(path.substr(1)) : std::string(path);
  }
  if (path.starts_with('/')) return std::string(path);
  const std::string folder = ParentOf(file_name());
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

Reader::Reader(Spec spec, std::optional<std::string> pool)
    : spec_(std::move(spec)), pool_(std::move(pool).value_or("")) {}

doc::Value Reader::Read(const Declaration& setting) {
  doc::Value value = spec_.Effective(setting, pool_);
  const doc::Value& own = spec_.GivenByPool(setting, pool_);
  if (setting.scope == Scope::kPool) {
    reads_[PoolKey(setting, pool_)] = doc::ToJson(value);
    return value;
  }
  if (!own.is_null()) reads_[PoolKey(setting, pool_)] = doc::ToJson(own);
  if (own.is_null() || own.is_map())
    reads_[std::string(setting.path)] = doc::ToJson(spec_.Effective(setting));
  return value;
}

std::map<std::string, std::string> Reader::Flags(std::string_view component) {
  std::map<std::string, std::string> flags;
  for (const Declaration* setting : AllSettings()) {
    if (setting->feeds.component != component || setting->feeds.flag.empty()) continue;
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
    if (setting->scope != Scope::kPool) fixed.emplace(setting->path, doc::ToJson(spec.Effective(*setting)));
    if (setting->scope == Scope::kCluster) continue;
    for (const Pool& pool : spec.pools()) {
      fixed.emplace(PoolKey(*setting, pool.name), doc::ToJson(spec.Effective(*setting, pool.name)));
    }
  }
  // Writing down the address that was in use anyway is no change.
  Reader reader(spec);
  fixed[std::string(kNetworkDnsAddress.path)] = doc::ToJson(DnsAddress(reader).ToString());
  return fixed;
}

}  // namespace slipway::spec
