// [GROUP], [GROUP:vars] and [GROUP:children].
#include <utility>

#include "base/text.h"
#include "import/ansible/hosts_file.h"
#include "import/ansible/python_literal.h"

namespace slipway::imports::ansible {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Quotes and backslashes work as in a shell. A '#' starts a comment even within a word.
Result<std::vector<std::string>> ShellWords(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < line.size() && (quote != 0 || line[at] != '#'); ++at) {
    const char character = line[at];
    if (quote == 0 && (character == ' ' || character == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (character == '\\' && quote != '\'') {
      if (++at == line.size()) return Refused("a backslash ends the line, which cannot be continued");
      if (quote != 0 && line[at] != quote && line[at] != '\\') words.back() += '\\';
      words.back() += line[at];
    } else if (quote == 0 ? character == '"' || character == '\'' : character == quote) {
      quote = quote == 0 ? character : '\0';
    } else {
      words.back() += character;
    }
  }
  if (quote != 0) return Refused("a quote is never closed");
  return words;
}

// To Python a no-break space is white space too.
std::string_view Strip(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  for (text = Trim(text); text.starts_with(kNoBreakSpace);) text = Trim(text.substr(kNoBreakSpace.size()));
  while (text.ends_with(kNoBreakSpace)) text = Trim(text.substr(0, text.size() - kNoBreakSpace.size()));
  return text;
}

bool IsGroupName(std::string_view text) { return !text.empty() && text.find_first_of(":] \t") == kNowhere; }
bool IsBlankOrComment(std::string_view text) { return Trim(text).empty() || Trim(text).starts_with('#'); }

class IniReader {
 public:
  IniReader(const std::string& file_name, Inventory& inventory) : place_{file_name}, inventory_(inventory) {}

  Status Read(std::string_view text) {
    for (const std::string& line : Lines(text)) {
      ++place_.line;
      TRY(ReadLine(Strip(line)));
    }
    TRY(EndSection());
    if (undeclared_.empty()) return {};
    const Group& group = inventory_.groups[*undeclared_.begin()];
    return Refused("{}: the group {} has no section of hosts or children; add one, which may be empty",
                   group.place.ToString(), Quoted(group.name));
  }

 private:
  enum class Section { kHosts, kVariables, kChildren };

  Error Mistake(std::string_view message) const { return Refused("{}: {}", place_.ToString(), message); }

  Status ReadLine(std::string_view line) {
    if (line.empty() || line[0] == '#' || line[0] == ';') return {};
    if (line[0] == '[') {
      const size_t close = line.find(']');
      const std::vector<std::string> title = Split(line.substr(1, close - 1), ':');
      if (close != kNowhere && IsBlankOrComment(line.substr(close + 1)) && IsGroupName(title[0]))
        return StartSection(title);
      if (line.ends_with(']')) return Mistake("a section's title may have no spaces");
    }
    if (section_ == Section::kHosts) return ReadHosts(line);
    if (section_ == Section::kChildren) return ReadChild(line);
    const size_t equals = line.find('=');
    if (equals == kNowhere) return Mistake("expected NAME=VALUE in a section of variables");
    variables_.push_back(Variable(Strip(line.substr(0, equals)), Strip(line.substr(equals + 1))));
    return {};
  }

  Input Variable(std::string_view name, std::string_view text) const {
    Input variable = ReadPythonLiteral(text, place_);
    variable.name = name;
    return variable;
  }

  // A group may be named before its own section, which must then follow in this file.
  Result<size_t> Mention(std::string_view name) {
    const bool known = inventory_.FindGroup(name).has_value();
    TRY_ASSIGN(const size_t group, inventory_.AddGroup(name, place_));
    if (!known) undeclared_.insert(group);
    return group;
  }

  Status StartSection(const std::vector<std::string>& title) {
    TRY(EndSection());
    const std::string kind = title.size() == 1 ? "hosts" : title[1];
    if (title.size() > 2 || (kind != "hosts" && kind != "vars" && kind != "children"))
      return Mistake("a section is [GROUP], [GROUP:vars] or [GROUP:children]");
    section_ = kind == "hosts" ? Section::kHosts : kind == "vars" ? Section::kVariables : Section::kChildren;
    TRY_ASSIGN(group_, Mention(title[0]));
    if (section_ != Section::kVariables) undeclared_.erase(group_);
    return {};
  }

  Status EndSection() {
    return variables_.empty() ? Status()
                              : inventory_.AddGroupVariables(group_, std::exchange(variables_, {}));
  }

  Status ReadChild(std::string_view line) {
    const size_t end = std::min(line.find_first_of(" \t"), line.size());
    if (!IsGroupName(line.substr(0, end)) || !IsBlankOrComment(line.substr(end)))
      return Mistake("expected the name of one group in a section of children");
    TRY_ASSIGN(const size_t child, Mention(line.substr(0, end)));
    inventory_.groups[child].parents.emplace(group_, place_);
    return {};
  }

  Status ReadHosts(std::string_view line) {
    TRY_ASSIGN(const auto words, ShellWords(line).Within(place_.ToString()));
    if (words[0].ends_with(':') || words[0] == "---")
      return Mistake("this looks like YAML, which needs a file name that ends in .yml, .yaml or nothing");
    std::vector<Input> variables;
    for (size_t at = 1; at < words.size(); ++at) {
      const std::string_view word = words[at];
      const size_t equals = word.find('=');
      if (equals == kNowhere) {
        return Mistake(fmt::format(
            "word {} is not NAME=VALUE; quote a value that has spaces, and start a comment with '#'",
            at + 1));
      }
      variables.push_back(Variable(word.substr(0, equals), word.substr(equals + 1)));
    }
    return inventory_.AddHosts(words[0], group_, std::move(variables), place_);
  }

  Place place_;
  Inventory& inventory_;
  Section section_ = Section::kHosts;
  size_t group_ = Inventory::kUngrouped;
  std::vector<Input> variables_;  // Of this section so far.
  std::set<size_t> undeclared_;
};

}  // namespace

Status ReadIniHosts(std::string_view text, const std::string& file_name, Inventory& inventory) {
  return IniReader(file_name, inventory).Read(text);
}

}  // namespace slipway::imports::ansible
