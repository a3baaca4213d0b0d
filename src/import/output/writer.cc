#include "import/output/writer.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "doc/yaml.h"
#include "import/secrecy.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

using Shape = Entry::Shape;

constexpr size_t kLineWidth = 100;

// An address, a range, a version or a number with a unit, none of which YAML takes for a number.
bool IsFigure(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") == 0) return false;
  if (text.find_first_not_of("0123456789./") == std::string_view::npos)
    return std::ranges::count(text, '.') >= 2;
  return text.find_first_not_of("0123456789hmsKMGTi") == std::string_view::npos;
}

std::string Scalar(const doc::Value& value, bool in_flow) {
  if (IsFigure(value.text())) return value.text();
  std::string text = doc::ToYaml(value);
  text.pop_back();
  // Older parsers stumble over a colon between brackets.
  return in_flow && text.front() != '"' && Contains(text, ':') ? '"' + text + '"' : text;
}

// Control-plane pools first, and a pool's hosts last.
size_t Rank(const Entry& entry) {
  const spec::Place* parent = entry.parent->place;
  if (parent == nullptr || entry.place == nullptr || entry.setting == &spec::kPoolHosts) return SIZE_MAX;
  if (entry.place->path != spec::kPoolPath) return static_cast<size_t>(entry.place - parent->children.data());
  const Entry* given = entry.Child("roles");
  const std::vector<std::string> roles =
      given != nullptr ? given->ToValue().texts() : std::vector<std::string>();
  return Contains(roles, "control-plane") ? 0 : Contains(roles, "worker") ? 2 : 1;
}

std::vector<Entry*> InOrder(const Entry& entry) {
  std::vector<Entry*> children = entry.Written();
  if (entry.shape == Shape::kMap)
    std::ranges::stable_sort(children, {}, [](const Entry* child) { return Rank(*child); });
  return children;
}

// Where a list seldom has more than one item, that one stands alone.
bool StandsAlone(const Entry& list) {
  if (list.shape != Shape::kList || list.setting == nullptr || list.Written().size() != 1) return false;
  return list.setting->check.one_per_family || list.setting->type.shape == spec::Type::Shape::kMapOfLists;
}

bool HasComments(const Entry& entry) {
  return std::ranges::any_of(
      entry.Written(), [](const Entry* child) { return !child->comment.empty() || HasComments(*child); });
}

class Writer {
 public:
  std::string Write(Entry& root) && {
    Block(root, 0);
    return std::move(out_);
  }

 private:
  void Flow(Entry& entry, bool nested) {
    entry.value_begin = out_.size();
    if (entry.shape == Shape::kScalar) {
      out_ += Scalar(entry.scalar, nested);
    } else {
      const bool map = entry.shape == Shape::kMap;
      const bool alone = StandsAlone(entry);
      if (!alone) out_ += map ? '{' : '[';
      std::string_view separator;
      for (Entry* child : InOrder(entry)) {
        out_ += std::exchange(separator, ", ");
        child->begin = out_.size();
        if (map) out_ += Scalar(child->name, true) + ": ";
        Flow(*child, nested || !alone);
      }
      if (!alone) out_ += map ? '}' : ']';
    }
    entry.end = out_.size();
  }

  // Writes it on the line that has been begun, if it belongs there.
  bool TryFlow(Entry& entry, size_t line_start) {
    const std::vector<Entry*> children = entry.Written();
    const bool content = entry.setting != nullptr && entry.setting->type.is_content();
    const bool must = children.empty() || StandsAlone(entry) || (content && entry.shape == Shape::kMap) ||
                      entry.parent->setting == &spec::kPoolHosts;
    const auto is_scalar = [](const Entry* child) { return child->shape == Shape::kScalar; };
    const bool may = entry.shape == Shape::kList ? std::ranges::all_of(children, is_scalar)
                                                 : entry.parent->shape == Shape::kList;
    if (!must && (!may || HasComments(entry))) return false;
    const size_t before = out_.size();
    out_ += ' ';
    Flow(entry, false);
    if (must || out_.size() - line_start <= kLineWidth) return true;
    out_.resize(before);
    return false;
  }

  // With `continues`, the first child goes on the line that has been begun.
  void Block(Entry& entry, size_t indent, bool continues = false) {
    entry.value_begin = out_.size() + (continues ? 0 : indent);
    for (Entry* child : InOrder(entry)) {
      if (!std::exchange(continues, false)) out_.append(indent, ' ');
      child->begin = out_.size();
      out_ += entry.shape == Shape::kMap ? Scalar(child->name, false) + ":" : "-";
      const bool flowed = TryFlow(*child, child->begin - indent);
      if (!flowed && entry.shape == Shape::kList) {
        out_ += ' ';
        Block(*child, indent + 2, true);
        continue;
      }
      const std::string& comment =
          child->comment.empty() && StandsAlone(*child) ? child->Written().front()->comment : child->comment;
      out_ += comment.empty() ? "\n" : " " + Comment(comment) + "\n";
      if (!flowed) Block(*child, indent + 2);
    }
    entry.end = out_.size();
  }

  std::string out_;
};

}  // namespace

std::string WriteEntries(Entry& root) { return Writer().Write(root); }

std::string Comment(std::string_view text) {
  constexpr size_t kLongest = 500;
  const std::string hidden = WithoutLogins(text);
  std::string line = "# ";
  std::string_view rest = hidden;
  while (!rest.empty() && line.size() < kLongest) {
    const char32_t c = TakeUtf8(rest).value_or(0xfffd);
    if (c < 0x20 || (c >= 0x7f && c <= 0xa0) || c == 0x61c || (c >= 0x200b && c <= 0x200f) ||
        (c >= 0x2028 && c <= 0x202e) || (c >= 0x2060 && c <= 0x2069) || c == 0xfeff || c == 0xfffe ||
        c == 0xffff) {
      line += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      AppendUtf8(line, c);
    }
  }
  return rest.empty() ? line : line + "...";
}

}  // namespace slipway::imports
