#include "import/env_file.h"

#include <algorithm>

#include "base/text.h"
#include "import/input_keys.h"

namespace slipway::imports {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kNameCharacters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
constexpr size_t kMostVariables = 1000;

class EnvReader {
 public:
  EnvReader(std::string_view text, const std::string& file_name) : rest_(text), place_{file_name, 1} {}

  Result<std::vector<Input>> Read() {
    std::vector<Input> variables;
    for (SkipAll(" \t\n"); !rest_.empty(); SkipAll(" \t\n")) {
      if (rest_.front() == '#' || rest_.front() == ';') {
        SkipLine();
        continue;
      }
      if (variables.size() == kMostVariables)
        return Refused("{}: there are more than {} variables", place_.ToString(), kMostVariables);
      TRY_ASSIGN(Input variable, Assignment());
      variables.push_back(std::move(variable));
    }
    return variables;
  }

 private:
  std::string_view Take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    place_.line += static_cast<size_t>(std::ranges::count(taken, '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view SkipAll(std::string_view characters) { return Take(rest_.find_first_not_of(characters)); }
  void SkipLine() { Take(rest_.find('\n')); }

  Result<Input> Assignment() {
    Input variable{.place = place_};
    if (rest_.starts_with("{%") || rest_.starts_with("{{"))
      return Refused("{}: this is a template\nhint: give the file that was rendered from it",
                     place_.ToString());
    variable.name = SkipAll(kNameCharacters);
    SkipAll(kBlanks);
    if (variable.name == "export" && !rest_.starts_with('=')) {
      variable.name = SkipAll(kNameCharacters);
      SkipAll(kBlanks);
    }
    if (variable.name.empty() || !rest_.starts_with('='))
      return Refused("{}: this is not NAME=VALUE, nor a comment", place_.ToString());
    Take(1);
    expands_ = false;
    TRY_ASSIGN(variable.scalar, Value());
    MarkTemplates(variable);
    if (expands_) {
      variable = {.kind = Input::Kind::kOpaque,
                  .name = variable.name,
                  .place = variable.place,
                  .why_opaque = "an expansion of the shell"};
    }
    return variable;
  }

  Result<std::string> Value() {
    std::string value;
    while (true) {
      const std::string_view blanks = SkipAll(kBlanks);
      if (!blanks.empty() && rest_.starts_with('#')) SkipLine();
      if (rest_.empty() || rest_.front() == '\n') return value;
      if (!value.empty()) value += blanks;
      if (rest_.front() == '\'' || rest_.front() == '"') {
        TRY(AddQuoted(value));
      } else {
        AddCharacter(value, /*quoted=*/false);
      }
    }
  }

  Status AddQuoted(std::string& value) {
    const Place start = place_;
    const char quote = Take(1).front();
    while (!rest_.empty() && rest_.front() != quote) {
      if (quote == '"') {
        AddCharacter(value, /*quoted=*/true);
      } else {
        value += Take(1);
      }
    }
    if (Take(1).empty()) return Refused("{}: this quote is never closed", start.ToString());
    return {};
  }

  void AddCharacter(std::string& value, bool quoted) {
    const char c = Take(1).front();
    if (c == '$' || c == '`') expands_ = true;
    if (c != '\\' || rest_.empty() || (quoted && !Contains(std::string_view("\"\\$`\n"), rest_.front()))) {
      value += c;
    } else if (const char escaped = Take(1).front(); escaped != '\n') {
      value += escaped;
    }
  }

  std::string_view rest_;
  Place place_;
  bool expands_ = false;
};

}  // namespace

Result<std::vector<Input>> ReadEnvFile(std::string_view text, const std::string& file_name) {
  return EnvReader(text, file_name).Read();
}

}  // namespace slipway::imports
