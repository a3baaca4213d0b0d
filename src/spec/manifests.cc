#include "spec/manifests.h"

#include <array>

#include "doc/yaml_1_1.h"
#include "doc/yaml_events.h"
#include "doc/yaml_tree.h"
#include "spec/rule_parts.h"

namespace slipway::spec {
namespace {

using doc::YamlNode;

doc::Value Typed(const YamlNode& node) {
  if (!node.is_scalar()) {
    doc::Value container = node.is_list() ? doc::Array() : doc::Object();
    for (const YamlNode* item : node.items) container.Append(Typed(*item));
    for (const auto& [key, value] : node.entries) container.Set(key->text, Typed(*value));
    return container;
  }
  if (node.plain && Contains(std::array{"y", "Y", "n", "N"}, node.text)) return Lower(node.text) == "y";
  return doc::ScalarOfYaml11(node);
}

// It becomes a part of a URL.
bool IsName(const doc::Value& name) {
  const std::string& text = name.text();
  return !text.empty() && text != "." && text != ".." && !HasAnyOf(text, "/%") &&
         std::ranges::none_of(text, IsControl);
}

Status AddObjects(doc::Value object, std::vector<doc::Value>& objects) {
  if (!object.is_map()) return Refused("it is not a Kubernetes object");
  if (object["kind"].text().ends_with("List") && object.map().contains("items")) {
    for (const doc::Value& item : object["items"].list()) TRY(AddObjects(item, objects));
    return {};
  }
  const std::vector<std::string> api = Split(object["apiVersion"].text(), '/');
  if (api.size() > 2 ||
      !std::ranges::all_of(api, [](const auto& part) { return IsName(part) && IsToken(part, ".-"); }))
    return Refused("it needs an apiVersion, such as apps/v1");
  if (!IsToken(object["kind"].text(), "")) return Refused("it needs a kind");
  const doc::Value& space = object["metadata"]["namespace"];
  if (!IsName(object["metadata"]["name"]))
    return Refused("it needs a metadata.name, which is text with no / or %");
  if (!space.is_null() && !(space.is_text() && MadeOf(space.text(), IsLowerOrDigit, "-")))
    return Refused("its metadata.namespace is not a DNS label");
  // What `kubectl get -o yaml` adds belongs to the cluster that it came from.
  object.Erase("status");
  for (const char* field : {"creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"})
    object.Member("metadata").Erase(field);
  objects.push_back(std::move(object));
  return {};
}

Status AddDocument(const doc::YamlDocument& document, std::vector<doc::Value>& objects) {
  const doc::YamlFile file = doc::ReadYaml(document.text, "");
  if (file.diagnostics.has_errors()) {
    const LocatedDiagnostic mistake = file.diagnostics.Sorted().at(0);
    return Refused("line {}: {}", document.lines_above + (mistake.where ? mistake.line : 1), mistake.message);
  }
  if (file.root->is_null()) return {};
  return AddObjects(Typed(*file.root), objects)
      .Within(fmt::format("the document at line {}",
                          document.lines_above + file.diagnostics.LineOf(file.root->where)));
}

}  // namespace

Result<std::vector<doc::Value>> ReadManifests(std::string_view bytes) {
  std::vector<doc::Value> objects;
  std::string decoded = doc::DecodeYamlText(bytes);
  // As kubectl does, so that a block of text at the end keeps its last line ending.
  if (!decoded.ends_with('\n')) decoded += '\n';
  for (doc::YamlDocument rest{decoded}; !rest.text.empty();)
    TRY(AddDocument(doc::TakeYamlDocument(rest), objects));
  return objects;
}

}  // namespace slipway::spec
