#include "doc/yaml_skim.h"

#include <map>

#include "doc/json.h"
#include "doc/yaml_events.h"

namespace slipway::doc {
namespace {

using Kind = YamlEvent::Kind;

class Skimmer {
 public:
  Skimmer(std::string_view bytes, const std::function<bool(const YamlPath&)>& wanted)
      : diagnostics_("", DecodeYamlText(bytes)), events_(diagnostics_), wanted_(wanted) {}

  Result<YamlEvent> Next() {
    if (std::optional<YamlEvent> event = events_.Next()) return std::move(*event);
    const LocatedDiagnostic mistake = diagnostics_.Sorted().at(0);
    return Refused("line {}: {}", mistake.line, mistake.message);
  }

  Result<Value> Read(const YamlEvent& start, bool keep) {
    if (start.kind == Kind::kScalar && !start.anchor.empty()) anchors_[start.anchor] = start.text;
    if (start.kind == Kind::kScalar) return Value(start.text);
    if (start.kind == Kind::kAlias) return anchors_[start.anchor];
    if (start.kind == Kind::kStreamEnd) return Value();
    if (path_.size() >= kMaxJsonDepth) return Refused("it is nested more than {} deep", kMaxJsonDepth);
    const bool is_map = start.kind == Kind::kMapStart;
    Value container = is_map ? Object() : Array();
    while (true) {
      TRY_ASSIGN(YamlEvent event, Next());
      if (event.kind == Kind::kEnd || event.kind == Kind::kStreamEnd) return container;
      path_.emplace_back();
      if (is_map) {
        TRY_ASSIGN(const Value key, Read(event, false));
        path_.back() = key.text();
        TRY_ASSIGN(event, Next());
      }
      const bool kept = keep && wanted_(path_);
      TRY_ASSIGN(Value item, Read(event, kept));
      if (kept) is_map ? container.Set(path_.back(), std::move(item)) : container.Append(std::move(item));
      path_.pop_back();
    }
  }

 private:
  Diagnostics diagnostics_;
  YamlEvents events_;
  const std::function<bool(const YamlPath&)>& wanted_;
  YamlPath path_;
  std::map<std::string, Value> anchors_;
};

}  // namespace

Result<Value> SkimYaml(std::string_view bytes, const std::function<bool(const YamlPath&)>& wanted) {
  Skimmer skimmer(bytes, wanted);
  TRY_ASSIGN(const YamlEvent first, skimmer.Next());
  return skimmer.Read(first, true);
}

}  // namespace slipway::doc
