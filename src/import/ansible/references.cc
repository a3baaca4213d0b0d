#include "import/ansible/references.h"

#include "base/text.h"
#include "import/ansible/scalars.h"

namespace slipway::imports::ansible {
namespace {

using Kind = Input::Kind;

constexpr size_t kNowhere = std::string_view::npos;
// Of what the references in one value bring in. A key or a value counts as kNodeBytes and its text.
constexpr size_t kMaxExpandedBytes = size_t{1} << 20;
constexpr size_t kNodeBytes = 64;
constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
constexpr std::string_view kNotSimple = "a template that is more than a reference, which is never executed";

Input Opaque(std::string_view why) { return {.kind = Kind::kOpaque, .why_opaque = std::string(why)}; }

std::string_view TakeName(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_not_of(kNameCharacters));
  text.remove_prefix(name.size());
  return name;
}

// The variable and then the members, or nothing if the expression is anything else.
std::vector<std::string_view> PathOf(std::string_view text) {
  std::vector<std::string_view> path{TakeName(text)};
  if (path[0].empty() || (path[0][0] >= '0' && path[0][0] <= '9')) return {};
  while (!text.empty()) {
    const char mark = text[0];
    text.remove_prefix(1);
    const size_t close = text.find(']');
    if (mark == '.') {
      path.push_back(TakeName(text));
    } else if (mark == '[' && close != kNowhere) {
      const std::string_view index = text.substr(0, close);
      const bool quoted = index.size() > 1 && (index[0] == '"' || index[0] == '\'') &&
                          index.find(index[0], 1) == index.size() - 1;
      if (!quoted && !ParseInteger(index)) return {};
      path.push_back(quoted ? index.substr(1, index.size() - 2) : index);
      text.remove_prefix(close + 1);
    } else {
      return {};
    }
  }
  return path;
}

const Input* PartOf(const Input& whole, std::string_view member) {
  if (whole.kind != Kind::kList) return whole.Find(member);
  const auto index = static_cast<size_t>(ParseInteger(member).value_or(-1));
  return index < whole.children.size() ? &whole.children[index] : nullptr;
}

void MoveTo(Input& input, const Place& place) {
  input.place = place;
  for (Input& child : input.children) MoveTo(child, place);
}

class Evaluator {
 public:
  explicit Evaluator(const Scope& scope) : scope_(scope) {}

  Evaluated Whole(const Input& input) && {
    Input value = Value(input, 0);
    return {std::move(value), std::move(references_), bytes_};
  }

 private:
  Input Value(const Input& input, size_t depth) {
    if (!following_.empty()) bytes_ += kNodeBytes + input.name.size() + input.scalar.text().size();
    Input value{.kind = input.kind, .place = input.place, .why_opaque = input.why_opaque};
    if (!following_.empty() && (bytes_ > kMaxExpandedBytes || depth > kMaxInputDepth)) {
      value = Opaque(fmt::format("references that go more than {} deep or bring in more than {} MiB",
                                 kMaxInputDepth, kMaxExpandedBytes >> 20));
    } else if (HasTemplate(input.scalar.text())) {
      value = Text(input.scalar.text(), depth);
    } else {
      value.scalar = input.scalar;
      for (const Input& child : input.children) {
        const size_t above = part_.size();
        if (following_.empty())
          part_ += input.kind == Kind::kList ? fmt::format("[{}]", value.children.size()) : "." + child.name;
        value.children.push_back(Value(child, depth + 1));
        part_.resize(above);
        if (HasTemplate(child.name)) MakeOpaque(value.children.back(), "a key that is a template");
      }
    }
    if (input.children.empty() || value.children.empty()) MoveTo(value, input.place);
    value.name = input.name;
    return value;
  }

  // A reference that is the whole text keeps the type of what it names.
  Input Text(std::string_view rest, size_t depth) {
    if (rest.find("{%") != kNowhere || rest.find("{#") != kNowhere) return Opaque(kNotSimple);
    const size_t size = rest.size();
    std::string text;
    for (size_t open = rest.find("{{"); open != kNowhere; open = rest.find("{{")) {
      const size_t close = rest.find("}}", open);
      if (close == kNowhere) return Opaque("a template that is never closed");
      Input part = Follow(Trim(rest.substr(open + 2, close - open - 2)), depth + 1);
      if (close - open + 2 == size) return part;
      if (part.kind == Kind::kList || part.kind == Kind::kMap) part = Opaque("a list or a map within a text");
      if (part.kind == Kind::kOpaque && scope_.stand_in.empty()) return part;
      text += rest.substr(0, open);
      text += part.kind == Kind::kOpaque ? std::string(scope_.stand_in) : Rendered(part.scalar);
      rest.remove_prefix(close + 2);
    }
    return {.scalar = text.append(rest)};
  }

  Input Follow(std::string_view expression, size_t depth) {
    const std::vector<std::string_view> path = PathOf(expression);
    if (path.empty()) return Opaque(kNotSimple);
    const std::string& host = scope_.host.name;
    if (expression == "inventory_hostname") return {.scalar = host};
    if (expression == "inventory_hostname_short") return {.scalar = host.substr(0, host.find('.'))};
    if (expression == "inventory_dir") return {.scalar = scope_.inventory.folder};

    const Definition* definition = scope_.inventory.Find(scope_.host, path[0]);
    const Input* written = definition != nullptr ? &definition->value : scope_.defaults.Find(path[0]);
    if (written == nullptr)
      return Opaque("a reference to a fact, or to a variable that no readable file sets");
    if (definition != nullptr) references_.push_back({definition, part_});
    if (Contains(following_, written)) return Opaque("references that lead back to themselves");
    following_.push_back(written);
    const Input whole = Value(*written, depth);
    following_.pop_back();

    const Input* part = &whole;
    for (size_t at = 0; at < path.size() && part->kind != Kind::kOpaque; ++at) {
      if (at > 0) part = PartOf(*part, path[at]);
      if (part == nullptr) return Opaque("a reference to a member that is not there");
      if (scope_.is_secret != nullptr && scope_.is_secret(path[at], *part))
        return Opaque("a reference to a secret, which is never printed");
    }
    return *part;
  }

  const Scope& scope_;
  std::vector<const Input*> following_;
  std::vector<Reference> references_;
  std::string part_;
  size_t bytes_ = 0;
};

}  // namespace

bool HasTemplate(std::string_view text) {
  return text.find("{{") != kNowhere || text.find("{%") != kNowhere || text.find("{#") != kNowhere;
}

Evaluated Evaluate(const Input& value, const Scope& scope) { return Evaluator(scope).Whole(value); }

}  // namespace slipway::imports::ansible
