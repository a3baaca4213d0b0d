#include "cli/usage/syntax.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "spec/suggest.h"

namespace slipway::cli {
namespace {

// More would not fit beside the option's name.
constexpr size_t kLongestChoices = 20;

bool ShowsChoices(const Parameter& parameter) {
  return !parameter.flags.empty() && !parameter.choices.empty() &&
         Join(parameter.choices, "|").size() <= kLongestChoices;
}

void ReadOption(const std::string& word, Reading& reading) {
  // "--file=a" and "-fa" bring their values.
  const bool is_long = word.starts_with("--");
  const std::string flag = word.substr(0, is_long ? word.find('=') : 2);
  const Parameter* option = reading.command->Option(flag);
  if (option == nullptr) {
    if (reading.unknown_to != nullptr) return;
    reading.unknown_flag = flag;
    reading.unknown_to = reading.command;
  } else if (flag == word && !option->value.empty()) {
    reading.awaited = option;
  } else if (Contains(option->flags, "--file")) {
    reading.file = word.substr(flag.size() + (is_long ? 1 : 0));
  }
}

}  // namespace

std::string Parameter::Label() const {
  if (flags.empty()) return value;
  if (value.empty()) return Join(flags, ", ");
  const std::string shown = ShowsChoices(*this) ? Join(choices, "|") : value;
  return Join(flags, ", ") + (value_is_optional ? " [" + shown + "]" : " " + shown);
}

std::string Parameter::Description() const {
  if (choices.empty() || ShowsChoices(*this)) return summary;
  return fmt::format("{}. One of {}", summary, spec::Alternatives(choices));
}

std::string Command::Synopsis() const {
  if (!operands.empty()) return path + " " + operands;
  std::string synopsis = path;
  if (!commands.empty()) synopsis += " COMMAND";
  for (const Parameter& position : positions) {
    const std::string word = position.value + (position.repeats ? "..." : "");
    synopsis += position.required ? " " + word : " [" + word + "]";
  }
  for (const Parameter& option : options) {
    if (option.required) synopsis += fmt::format(" {} {}", option.flags.back(), option.value);
  }
  return synopsis + (std::ranges::all_of(options, &Parameter::required) ? "" : " [OPTION...]");
}

const Command* Command::Find(std::string_view name) const {
  const auto found = std::ranges::find(commands, name, &Command::name);
  return found == commands.end() ? nullptr : &*found;
}

const Parameter* Command::Option(std::string_view flag) const {
  const auto found =
      std::ranges::find_if(options, [&](const Parameter& option) { return Contains(option.flags, flag); });
  return found == options.end() ? nullptr : &*found;
}

const Parameter* Command::Position(size_t index) const {
  if (index < positions.size()) return &positions[index];
  return !positions.empty() && positions.back().repeats ? &positions.back() : nullptr;
}

Reading Read(const Command& program, const std::vector<std::string>& words) {
  Reading reading{.command = &program};
  for (const std::string& word : words) {
    const bool is_option = word.size() > 1 && word[0] == '-';
    const Parameter* awaited = std::exchange(reading.awaited, nullptr);
    if (word == "--") {
      reading.ended = true;
      break;
    }
    if (awaited != nullptr && !(is_option && awaited->value_is_optional)) {
      if (Contains(awaited->flags, "--file")) reading.file = word;
    } else if (is_option) {
      ReadOption(word, reading);
    } else if (reading.positions.empty() && reading.command->Find(word) != nullptr) {
      reading.command = reading.command->Find(word);
    } else {
      reading.positions.push_back(word);
      if (reading.unknown_to == nullptr) ++reading.positions_before_unknown;
    }
  }
  return reading;
}

}  // namespace slipway::cli
