#include "import/kubespray/mapper.h"

#include "base/text.h"
#include "import/ansible/scalars.h"
#include "import/components.h"

namespace slipway::imports::kubespray {
namespace {

constexpr const char* kDefault = "Kubespray's default";

// Kubespray's templates write a value into YAML with no quotes, so its text decides its type.
doc::Value AsRendered(const Variable& variable) {
  const doc::Value value = variable.plain();
  return value.is_text() ? ansible::YamlScalar(value.text()) : value;
}

}  // namespace

std::string Mapper::Key(std::string_view key) const {
  return pool_.empty() ? std::string(key) : fmt::format("pools.{}.{}", pool_, key);
}

void Mapper::Set(const Variable& from, std::string_view key, doc::Value value,
                 const std::string& note) const {
  if (!from.given()) return Fill(key, std::move(value), kDefault);
  for (const Source& source : ledger_.Take(from)) conversion_.Map(source, Key(key), value, note);
}

void Mapper::Append(const Variable& from, std::string_view key, const doc::Value& item,
                    const std::string& note) const {
  const std::vector<Source> sources = ledger_.Take(from);
  if (sources.empty()) return Fill(key, doc::Array({item}), kDefault);
  conversion_.MapItem(sources[0], Key(key), item, note);
  for (size_t at = 1; at < sources.size(); ++at) conversion_.Used(sources[at], Key(key), note);
}

void Mapper::Pin(const Variable& from, std::string_view key, std::string_view what) const {
  if (from.known() && !from.empty()) return Set(from, key, from.plain());
  Fill(key, Gap(what));
}

void Mapper::Fill(std::string_view key, doc::Value value, std::string comment) const {
  conversion_.Fill(Key(key), std::move(value), std::move(comment));
}

void Mapper::Used(const Variable& from, std::string_view key, const std::string& note) const {
  for (const Source& source : ledger_.Take(from)) conversion_.Used(source, Key(key), note);
}

void Mapper::Obsolete(const Variable& from, const std::string& reason) const {
  for (const Source& source : ledger_.Take(from)) conversion_.Obsolete(source, reason);
}

void Mapper::Unsupported(const Variable& from, const std::string& reason) const {
  for (const Source& source : ledger_.Take(from)) conversion_.Unsupported(source, reason);
}

void Mapper::Copy(const Variable& from, std::string_view key) const {
  if (from.usable()) Set(from, key, from.plain());
}

void Mapper::FlagText(const Variable& from, std::string_view component, std::string_view flag,
                      std::string_view value) const {
  for (const Source& source : ledger_.Take(from)) MapFlag(conversion_, source, component, flag, value, pool_);
}

void Mapper::Flag(const Variable& from, std::string_view component, std::string_view flag) const {
  if (!from.usable() || from.value.kind == Input::Kind::kMap) return;
  const std::string text = from.value.kind == Input::Kind::kList ? Join(from.words(), ",") : from.text();
  FlagText(from, component, flag, text == "True" || text == "False" ? Lower(text) : text);
}

void Mapper::Field(const Variable& from, std::string_view config_key, std::string_view path) const {
  if (!from.usable()) return;
  const std::vector<std::string> names = Split(path, '.');
  const std::string key = fmt::format("{}.{}", config_key, names[0]);
  doc::Value field = Current(key);
  doc::Value* inner = &field;
  for (size_t at = 1; at < names.size(); ++at) inner = &inner->Member(names[at]);
  *inner = AsRendered(from);
  Set(from, key, std::move(field));
}

void Mapper::Flags(const Variable& from, std::string_view component) const {
  if (from.value.kind != Input::Kind::kMap) return;
  for (const Variable& flag : from.parts()) Flag(flag, component, flag.value.name);
}

void Mapper::Config(const Variable& from, std::string_view component) const {
  if (from.value.kind != Input::Kind::kMap) return;
  for (const Variable& field : from.parts()) {
    if (!field.known()) continue;
    for (const Source& source : ledger_.Take(field)) {
      const bool first = source.place.ToString() == field.value.place.ToString();
      Input config{.kind = Input::Kind::kMap, .place = source.place};
      config.children.push_back(first ? field.value : FromValue(field.plain(), source.place));
      config.children[0].name = field.value.name;
      MapConfig(conversion_, config, from.key + ".", component, pool_);
    }
  }
}

Variable Mapper::Unusual(const PlainRow& row) const {
  Variable variable = Get(row.variable);
  if (!variable.usable() || row.usual.empty() || Lower(variable.text()) != Lower(row.usual)) return variable;
  Obsolete(variable, "it is the same here");
  return {};
}

void Mapper::CopyRows(std::span<const PlainRow> rows) const {
  for (const PlainRow& row : rows) Copy(Unusual(row), row.target);
}

void Mapper::FlagRows(std::span<const PlainRow> rows, std::string_view component) const {
  for (const PlainRow& row : rows) Flag(Unusual(row), component, row.target);
}

void Mapper::FieldRows(std::span<const PlainRow> rows, std::string_view config_key) const {
  for (const PlainRow& row : rows) Field(Unusual(row), config_key, row.target);
}

}  // namespace slipway::imports::kubespray
