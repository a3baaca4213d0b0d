#include "import/ansible/yaml_document.h"

#include <map>

#include "base/text.h"
#include "doc/yaml_events.h"
#include "import/ansible/references.h"
#include "import/ansible/scalars.h"

namespace slipway::imports::ansible {
namespace {

using Event = doc::YamlEvent;
using Kind = Input::Kind;

constexpr std::string_view kCoreTags = "tag:yaml.org,2002:";
constexpr std::string_view kEncrypted = "a vault value, which is never decrypted";

// Text under `!unsafe` must not be taken for a template later.
void HideTemplates(Input& input) {
  if (HasTemplate(input.scalar.text())) MakeOpaque(input, "text with a template's braces under !unsafe");
  for (Input& child : input.children) HideTemplates(child);
}

class DocumentReader {
 public:
  DocumentReader(std::string text, const std::string& file_name)
      : file_(file_name, std::move(text)), events_(file_) {}

  Result<YamlDocument> Read() && {
    TRY_ASSIGN(const Event first, Next());
    if (first.kind != Event::Kind::kStreamEnd) {
      TRY_ASSIGN(document_.root, Node(first, 0));
      TRY_ASSIGN(const Event after, Next());
      if (after.kind != Event::Kind::kStreamEnd)
        return Mistake(after, "a second YAML document, which Ansible refuses too");
    }
    return std::move(document_);
  }

 private:
  Result<Event> Next() {
    if (std::optional<Event> event = events_.Next()) return std::move(*event);
    const LocatedDiagnostic mistake = file_.Sorted().at(0);
    return Refused("{}: {}{}{}", Place{file_.file_name(), mistake.line}.ToString(), mistake.message,
                   mistake.hint.empty() ? "" : "; ", mistake.hint);
  }

  Place PlaceOf(const Event& event) const { return {file_.file_name(), file_.LineOf(event.where)}; }
  Error Mistake(const Event& event, std::string_view message) const {
    return Refused("{}: {}", PlaceOf(event).ToString(), message);
  }

  // Counts the input as lying `depth` levels down.
  Status Count(const Input& input, const Event& event, size_t depth) {
    bytes_ += input.name.size() + input.scalar.text().size();
    if (depth > kMaxInputDepth)
      return Mistake(event, fmt::format("nested more than {} deep", kMaxInputDepth));
    if (++document_.nodes > doc::kMaxYamlNodes || bytes_ > doc::kMaxYamlExpandedBytes) {
      return Mistake(event,
                     fmt::format("with its aliases, the file holds more than {} keys and values or {} MiB",
                                 doc::kMaxYamlNodes, doc::kMaxYamlExpandedBytes >> 20));
    }
    for (const Input& child : input.children) TRY(Count(child, event, depth + 1));
    return {};
  }

  Result<Input> Node(const Event& event, size_t depth) {
    if (event.kind == Event::Kind::kAlias) {
      const auto anchor = anchors_.find(event.anchor);
      if (anchor == anchors_.end())
        return Mistake(event, "this alias has no anchor before it; quote a value that starts with '*'");
      TRY(Count(anchor->second, event, depth));
      return anchor->second;
    }
    Input input{.place = PlaceOf(event)};
    const bool typed =
        event.tag.empty() ? event.plain : event.tag.starts_with(kCoreTags) && !event.tag.ends_with(":str");
    if (event.kind == Event::Kind::kScalar) input.scalar = typed ? YamlScalar(event.text) : event.text;
    TRY(Count(input, event, depth));
    if (event.kind == Event::Kind::kListStart) TRY(ReadItems(input, depth + 1));
    if (event.kind == Event::Kind::kMapStart) TRY(ReadMembers(input, depth + 1));

    if (event.tag.starts_with("!vault") || input.Find("__ansible_vault") != nullptr) {
      MakeOpaque(input, kEncrypted);
    } else if (event.tag == "!unsafe") {
      HideTemplates(input);
    } else if (event.tag.ends_with(":binary") ||
               (event.tag.size() > 1 && !event.tag.starts_with(kCoreTags))) {
      MakeOpaque(input, "a value with a YAML tag that Slipway does not read");
    }
    if (!event.anchor.empty()) {
      TRY(Count(input, event, depth));
      anchors_[event.anchor] = input;
    }
    return input;
  }

  Status ReadItems(Input& list, size_t depth) {
    list.kind = Kind::kList;
    while (true) {
      TRY_ASSIGN(const Event event, Next());
      if (event.kind == Event::Kind::kEnd) return {};
      TRY_ASSIGN(Input item, Node(event, depth));
      list.children.push_back(std::move(item));
    }
  }

  Status ReadMembers(Input& map, size_t depth) {
    map.kind = Kind::kMap;
    std::map<std::string, size_t> positions;
    std::vector<Input> merged;
    while (true) {
      TRY_ASSIGN(const Event event, Next());
      if (event.kind == Event::Kind::kEnd) break;
      TRY_ASSIGN(const Input key, Node(event, depth));
      if (key.kind != Kind::kScalar)
        return Mistake(event, "a key must be text; put a value that starts with '{{' in quotes");
      TRY_ASSIGN(const Event start, Next());
      TRY_ASSIGN(Input value, Node(start, depth));
      if (event.plain && event.text == "<<") {
        for (Input& source : value.kind == Kind::kList ? std::move(value.children) : std::vector{value}) {
          if (source.kind != Kind::kMap) return Mistake(start, "only maps can be merged with '<<'");
          std::ranges::move(source.children, std::back_inserter(merged));
        }
        continue;
      }
      value.name = event.kind == Event::Kind::kScalar ? event.text : Rendered(key.scalar);
      value.place = PlaceOf(event);
      const auto [position, added] = positions.emplace(value.name, map.children.size());
      if (added) map.children.emplace_back();
      Input& member = map.children[position->second];
      if (!added) {
        document_.replaced.push_back(
            {.source = {member.name, member.place},
             .status = KeyStatus::kObsolete,
             .reason =
                 fmt::format("line {} gives it again, and Ansible takes only the last", value.place.line)});
      }
      member = std::move(value);
    }
    for (Input& member : merged) {
      if (positions.emplace(member.name, 0).second) map.children.push_back(std::move(member));
    }
    return {};
  }

  Diagnostics file_;
  doc::YamlEvents events_;
  YamlDocument document_;
  std::map<std::string, Input> anchors_;
  size_t bytes_ = 0;
};

}  // namespace

Result<YamlDocument> ReadYamlDocument(std::string text, const std::string& file_name) {
  return DocumentReader(std::move(text), file_name).Read();
}

}  // namespace slipway::imports::ansible
