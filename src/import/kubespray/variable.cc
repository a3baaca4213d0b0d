#include "import/kubespray/variable.h"

#include "base/text.h"
#include "import/ansible/scalars.h"

namespace slipway::imports::kubespray {
namespace {

bool IsKnown(const Input& value) {
  return value.kind != Input::Kind::kOpaque && std::ranges::all_of(value.children, IsKnown);
}

}  // namespace

bool Variable::known() const { return IsKnown(value); }
bool Variable::empty() const { return known() && value.children.empty() && text().empty(); }
bool Variable::on() const { return ansible::IsTrue(value.scalar); }
std::string Variable::text() const { return ansible::Rendered(value.scalar); }
doc::Value Variable::plain() const { return value.ToValue().ValueOr({}); }

std::vector<std::string> Variable::words() const {
  std::string joined = text();
  for (const Input& item : value.children) joined += "," + ansible::Rendered(item.scalar);
  std::vector<std::string> found;
  for (const std::string& word : Split(joined, ',')) {
    if (!Trim(word).empty()) found.emplace_back(Trim(word));
  }
  return found;
}

Variable Variable::operator[](std::string_view member) const {
  const std::string path = fmt::format("{}.{}", key, member);
  const Input* found = value.Find(member);
  return found != nullptr ? Variable{path, *found, entries} : Variable{path};
}

std::vector<Variable> Variable::parts() const {
  std::vector<Variable> found;
  for (const Input& child : value.children) {
    const bool item = value.kind == Input::Kind::kList;
    found.push_back(
        {item ? fmt::format("{}[{}]", key, found.size()) : key + "." + child.name, child, entries});
  }
  return found;
}

std::string Fingerprint(const Input& value) {
  if (value.kind == Input::Kind::kOpaque) return "?";
  std::vector<std::string> parts;
  parts.reserve(value.children.size());
  for (const Input& child : value.children)
    parts.push_back(fmt::format("{}:{}{}", child.name.size(), child.name, Fingerprint(child)));
  if (value.kind == Input::Kind::kMap) std::ranges::sort(parts);
  const std::string text = ansible::Rendered(value.scalar);
  return fmt::format("({}:{}{})", text.size(), text, Join(parts, ""));
}

}  // namespace slipway::imports::kubespray
