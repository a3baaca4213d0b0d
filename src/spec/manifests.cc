#include "spec/manifests.h"

#include <array>
#include <cmath>

#include "doc/yaml_events.h"
#include "doc/yaml_tree.h"
#include "spec/rule_parts.h"

namespace slipway::spec {
namespace {

using doc::YamlNode;

// Kubernetes reads YAML 1.1, in which 0644 is octal and `yes` is true.
doc::Value Typed(const YamlNode& node) {
  if (!node.is_scalar()) {
    doc::Value container = node.is_list() ? doc::Array() : doc::Object();
    for (const YamlNode* item : node.items) container.Append(Typed(*item));
    for (const auto& [key, value] : node.entries) container.Set(key->text, Typed(*value));
    return container;
  }
  const std::string& text = node.text;
  if (node.plain) {
    if (Contains(std::array{"y", "Y", "yes", "Yes", "YES", "on", "On", "ON"}, text)) return true;
    if (Contains(std::array{"n", "N", "no", "No", "NO", "off", "Off", "OFF"}, text)) return false;
    if (text.starts_with('0') && text.size() < 20 && text.find_first_not_of("01234567") == std::string::npos)
      return std::stoll(text, nullptr, 8);
  }
  doc::Value value = doc::ToValue(node);
  return std::isfinite(value.real()) ? value : text;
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

Status AddDocument(const std::string& text, size_t first_line, std::vector<doc::Value>& objects) {
  const doc::YamlFile file = doc::ReadYaml(text, "");
  if (file.diagnostics.has_errors()) {
    const LocatedDiagnostic mistake = file.diagnostics.Sorted().at(0);
    return Refused("line {}: {}", first_line + (mistake.where ? mistake.line - 1 : 0), mistake.message);
  }
  if (file.root->is_null()) return {};
  return AddObjects(Typed(*file.root), objects)
      .Within(
          fmt::format("the document at line {}", first_line + file.diagnostics.LineOf(file.root->where) - 1));
}

}  // namespace

Result<std::vector<doc::Value>> ReadManifests(std::string_view bytes) {
  std::vector<doc::Value> objects;
  std::string document;
  size_t first_line = 1;
  size_t number = 0;
  for (const std::string& line : Lines(doc::DecodeYamlText(bytes))) {
    ++number;
    // YAML allows this at the start of a line nowhere else, not even inside a text.
    if (line == "---" || line.starts_with("--- ") || line.starts_with("---\t")) {
      if (!document.starts_with('%')) TRY(AddDocument(document, first_line, objects));
      document.clear();
      first_line = number;
    }
    document += line + "\n";
  }
  TRY(AddDocument(document, first_line, objects));
  return objects;
}

}  // namespace slipway::spec
