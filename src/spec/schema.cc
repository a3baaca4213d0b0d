#include "spec/schema.h"

#include "base/text.h"
#include "doc/yaml.h"
#include "spec/catalog.h"
#include "spec/items.h"

namespace slipway::spec {
namespace {

using doc::Array;
using doc::Object;
using doc::Value;
using Item = Type::Item;
using Shape = Type::Shape;

Value Typed(std::string_view type) { return Object({{"type", type}}); }
Value Matching(std::string_view pattern) { return Object({{"type", "string"}, {"pattern", pattern}}); }
Value AnyOf(std::initializer_list<Value> choices) { return Object({{"anyOf", Array(choices)}}); }
// An editor types `007` or `no` as YAML does, but Slipway takes the text as written.
Value AnyScalar() { return Object({{"type", Array({"string", "number", "boolean"})}}); }
Value ListOf(const Value& item) { return Object({{"type", "array"}, {"items", item}}); }
Value MapOf(const Value& item) { return Object({{"type", "object"}, {"additionalProperties", item}}); }

Value IntegerSchema(const Check& check) {
  Value number = Typed("integer");
  if (!check.min.empty()) number.Set("minimum", *ParseInteger(check.min));
  if (!check.max.empty()) number.Set("maximum", *ParseInteger(check.max));
  return AnyOf({number, Matching("^[-+]?(0|[1-9][0-9]*)$")});
}

Value TaintSchema() {
  const Value effect = Object({{"enum", Words(kTaintEffects)}});
  return AnyOf({Matching(fmt::format(":({})$", Join(Words(kTaintEffects), "|"))),
                Object({{"type", "object"},
                        {"properties", Object({{"key", AnyScalar()},
                                               {"value", AnyOf({AnyScalar(), Typed("null")})},
                                               {"effect", effect}})},
                        {"required", Array({"key", "effect"})},
                        {"additionalProperties", false}})});
}

Value Naming(std::string_view key) {
  Value schema = MapOf(false);
  schema.Set("properties", Object({{key, AnyScalar()}}));
  schema.Set("required", Array({key}));
  return schema;
}

// An editor reads 1.3 as a number.
Value Choices(std::string_view words) {
  Value choices = Words(words);
  for (const std::string& word : Words(words)) {
    if (const Value typed = doc::ParseYaml(word).ValueOr({}); typed.is_real()) choices.Append(typed);
  }
  return choices;
}

Value ItemSchema(const Declaration& setting) {
  if (!setting.check.one_of.empty()) return Object({{"enum", Choices(setting.check.one_of)}});
  switch (setting.type.item) {
    case Item::kBool:
      return AnyOf({Typed("boolean"), Matching("^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO)$")});
    case Item::kInteger:
      return IntegerSchema(setting.check);
    case Item::kBytes:
      return AnyOf({Typed("integer"), Matching("^[0-9.]+([KMGT]i|[kMGT])?$")});
    case Item::kDuration:
      return AnyOf({Matching("^(0|([0-9.]+(ms|s|m|h))+)$"), Object({{"const", 0}})});
    case Item::kVersion:
      return Matching(R"(^v?[0-9]+\.[0-9]+\.[0-9]+$)");
    case Item::kAddress:
      return Matching("^[0-9A-Fa-f.:]+$");
    case Item::kRange:
      return Matching("^[0-9A-Fa-f.:]+/[0-9]+$");
    case Item::kTaint:
      return TaintSchema();
    case Item::kContent:
      return AnyOf({AnyScalar(), Naming("file"), Naming("env")});
    case Item::kSecret:
      return AnyOf({Naming("file"), Naming("env")});
    case Item::kAny:
      return true;
    default:
      return AnyScalar();
  }
}

Value PlaceSchema(const Place& place);

Value SectionSchema(const Place& place) {
  if (place.children.front().name == kAnyName) return MapOf(PlaceSchema(place.children.front()));
  Value schema = MapOf(false);
  for (const Place& child : place.children) {
    schema.Member("properties").Set(child.name, PlaceSchema(child));
    if (child.required()) schema.Member("required").Append(child.name);
  }
  return schema;
}

Value ValueSchema(const Place& place) {
  if (place.setting == nullptr) return SectionSchema(place);
  if (place.setting->type.item == Item::kRecord) return ListOf(SectionSchema(place));
  Value item = ItemSchema(*place.setting);
  switch (place.setting->type.shape) {
    case Shape::kList:
      return AnyOf({ListOf(item), item});
    case Shape::kMap:
      return MapOf(place.setting->type.item == Item::kText ? AnyOf({item, Typed("null")}) : item);
    case Shape::kMapOfLists:
      return MapOf(AnyOf({item, ListOf(item)}));
    default:
      return item;
  }
}

// Widens the schema in place where it can, since editors explain a failed `anyOf` badly.
void AllowNull(Value& schema) {
  if (!schema["anyOf"].is_null()) {
    schema.Member("anyOf").Append(Typed("null"));
  } else if (!schema["enum"].is_null()) {
    schema.Member("enum").Append({});
  } else {
    if (schema["type"].is_text()) schema.Set("type", Array({schema["type"]}));
    schema.Member("type").Append("null");
  }
}

Value PlaceSchema(const Place& place) {
  Value schema = ValueSchema(place);
  if (place.setting == nullptr && place.section->is_switch) schema.Set("type", Array({"object", "boolean"}));
  if (!place.required() && !place.path.empty() && place.name != kAnyName) AllowNull(schema);
  schema.Set("description", place.doc());
  if (place.setting != nullptr) {
    schema.Set("examples", Array({*doc::ParseYaml(place.setting->example)}));
    if (!place.setting->default_value.empty() && !place.is_override()) {
      schema.Set("default", *doc::ParseYaml(place.setting->default_value));
    }
  }
  return schema;
}

}  // namespace

Value JsonSchema() {
  Value schema = PlaceSchema(TopOfFile());
  schema.Set("$schema", "http://json-schema.org/draft-07/schema#");
  schema.Set("title", "Slipway cluster file");
  return schema;
}

}  // namespace slipway::spec
