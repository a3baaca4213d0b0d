#include "import/input.h"

#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"
#include "doc/json.h"
#include "doc/yaml_1_1.h"
#include "doc/yaml_events.h"

namespace slipway::imports {
namespace {

using doc::YamlNode;

// `above` is how many lines of the file precede the node's document.
Input Convert(const YamlNode& node, const Diagnostics& file, size_t above) {
  Input input{.place = {file.file_name(), above + file.LineOf(node.where)}};
  if (node.kind == YamlNode::Kind::kInvalid || (node.lost_entries && node.entries.empty())) {
    input.kind = Input::Kind::kOpaque;
    input.why_opaque = node.is_map() ? "a template" : "a value with a YAML tag, such as one from a vault";
  } else if (node.is_scalar()) {
    input.scalar = doc::ScalarOfYaml11(node);
    if (!input.scalar.is_text() && !input.scalar.is_null()) input.written = node.text;
  } else {
    input.kind = node.is_list() ? Input::Kind::kList : Input::Kind::kMap;
  }
  for (const YamlNode* item : node.items) input.children.push_back(Convert(*item, file, above));
  for (const auto& [key, value] : node.entries) {
    Input& member = input.children.emplace_back(Convert(*value, file, above));
    member.name = key->text;
    member.place.line = above + file.LineOf(key->where);
  }
  return input;
}

// These leave an opaque node behind, and the rest of the file as good as it was.
bool LeavesOpaque(const Diagnostic& mistake, std::string_view text) {
  if (mistake.message.starts_with("the tag ")) return true;
  return mistake.message.starts_with("a key must be text") && mistake.where->begin > 0 &&
         text.substr(mistake.where->begin - 1).starts_with("{{");
}

Status AddDocument(std::string_view text, const std::string& file_name, size_t above,
                   std::vector<Input>& documents) {
  const doc::YamlFile file = doc::ReadYaml(text, file_name);
  for (const LocatedDiagnostic& mistake : file.diagnostics.Sorted()) {
    if (LeavesOpaque(mistake, file.diagnostics.text())) continue;
    if (!mistake.where) return Refused("{}: {}", file_name, mistake.message);
    // An unquoted password that starts with '*' reads as an alias, which the message would name.
    const bool quotes_value = mistake.message.starts_with("no anchor");
    // A hint counts lines from the start of the document.
    const bool hint_holds = above == 0 || !mistake.hint.starts_with("the first is on line");
    return Refused("{}:{}:{}: {}{}", file_name, above + mistake.line, mistake.column,
                   quotes_value ? "no anchor comes before this alias" : mistake.message,
                   hint_holds && !mistake.hint.empty() ? "\nhint: " + mistake.hint : "");
  }
  if (file.root == nullptr || file.diagnostics.omitted() > 0)
    return Refused("{}: it has too many tags and templates to be read", file_name);
  if (!file.root->is_null()) documents.push_back(Convert(*file.root, file.diagnostics, above));
  return {};
}

size_t CountNodes(const Input& input) {
  size_t count = 1;
  for (const Input& child : input.children) count += CountNodes(child);
  return count;
}

}  // namespace

std::string Place::ToString() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }

std::string TextOf(const doc::Value& scalar) {
  return scalar.is_bool() || scalar.is_integer() || scalar.is_real() ? doc::ToJson(scalar) : scalar.text();
}

std::string Input::Text() const { return written.empty() ? TextOf(scalar) : written; }

const Input* Input::Find(std::string_view member) const {
  if (kind != Kind::kMap) return nullptr;
  const auto found = std::ranges::find(children, member, &Input::name);
  return found == children.end() ? nullptr : &*found;
}

Result<doc::Value> Input::ToValue() const {
  if (kind == Kind::kOpaque) return Refused("{}", why_opaque);
  if (kind == Kind::kScalar) return scalar;
  doc::Value value = kind == Kind::kList ? doc::Array() : doc::Object();
  for (const Input& child : children) {
    TRY_ASSIGN(doc::Value part, child.ToValue());
    if (kind == Kind::kList) {
      value.Append(std::move(part));
    } else {
      value.Set(child.name, std::move(part));
    }
  }
  return value;
}

Result<std::string> ReadText(const std::string& path) {
  TRY_ASSIGN(const std::string bytes, ReadFile(path, kMaxInputBytes));
  std::string text = doc::DecodeYamlText(bytes);
  size_t line = 1;
  for (std::string_view rest = text; !rest.empty();) {
    const char32_t character = TakeUtf8(rest).value_or(0);
    if (character == 0) return Refused("{}:{}: this is not UTF-8 text", path, line);
    if (character == '\n') ++line;
  }
  return text;
}

Input FromValue(const doc::Value& value, const Place& place) {
  if (!value.is_list() && !value.is_map()) return {.place = place, .scalar = value};
  Input input{.kind = value.is_list() ? Input::Kind::kList : Input::Kind::kMap, .place = place};
  for (const doc::Value& item : value.list()) input.children.push_back(FromValue(item, place));
  for (const auto& [name, member] : value.map())
    input.children.emplace_back(FromValue(member, place)).name = name;
  return input;
}

Result<std::vector<Input>> ReadYamlDocuments(std::string_view text, const std::string& file_name) {
  constexpr size_t kMostDocuments = 1000;
  const std::string decoded = doc::DecodeYamlText(text);
  std::vector<Input> documents;
  size_t nodes = 0;
  size_t pieces = 0;
  for (doc::YamlDocument rest{decoded}; !rest.text.empty(); ++pieces) {
    if (pieces == kMostDocuments) return Refused("{}: it has more than {} documents", file_name, pieces);
    const doc::YamlDocument document = doc::TakeYamlDocument(rest);
    const size_t before = documents.size();
    TRY(AddDocument(document.text, file_name, document.lines_above, documents));
    if (documents.size() > before) nodes += CountNodes(documents.back());
    if (nodes > kMaxConfigNodes)
      return Refused("{}: it holds more than {} keys and values", file_name, kMaxConfigNodes);
  }
  return documents;
}

}  // namespace slipway::imports
