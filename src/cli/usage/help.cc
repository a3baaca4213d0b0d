#include "cli/usage/help.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "base/wrap.h"
#include "cli/terminal.h"
#include "spec/suggest.h"

namespace slipway::cli {
namespace {

constexpr size_t kWidestLabel = 30;

struct Row {
  std::string label;
  std::string text;
};

std::string Section(std::string_view title, const std::vector<Row>& rows) {
  if (rows.empty()) return "";
  size_t width = 0;
  for (const Row& row : rows) {
    if (row.label.size() <= kWidestLabel) width = std::max(width, row.label.size());
  }
  std::string section = fmt::format("\n{}:\n", title);
  for (const Row& row : rows) {
    const bool fits = row.label.size() <= width;
    if (!fits) {
      // Hanging, so that the start of a further line is not taken for a command.
      const size_t name = std::min(row.label.find(' '), row.label.size());
      section += Wrapped(row.label.substr(name), "  " + row.label.substr(0, name + 1));
    }
    section += Wrapped(row.text, fmt::format("  {:{}}  ", fits ? row.label : "", width));
  }
  return section;
}

std::vector<Row> RowsOf(const std::vector<Parameter>& parameters) {
  std::vector<Row> rows;
  rows.reserve(parameters.size());
  for (const Parameter& parameter : parameters) rows.push_back({parameter.Label(), parameter.Description()});
  return rows;
}

// What people who know other tools will try.
struct Habit {
  std::string_view words;
  std::string_view advice;
  std::string_view needed_flag;  // The advice holds only for a command that has it.
};

constexpr auto kHabits = std::to_array<Habit>({
    {"create up install deploy", "`slipway apply` creates the cluster that the file describes"},
    {"upgrade update", "edit kubernetes.version in the file, and run `slipway apply`"},
    {"scale join add remove", "edit the pools in the file, and run `slipway apply`"},
    {"delete down reset uninstall", "`slipway destroy` removes the cluster and all its data"},
    {"-v -V --version",
     "`slipway version` prints the version, and `slipway logs HOST` what a host has logged"},
    {"--json", "give -o json", "--output"},
    {"--force --auto-approve", "--yes does not ask", "--yes"},
    {"-c --config", "name the cluster file with -f", "--file"},
    {"--dry-run", "--plan only shows what would be done", "--plan"},
    {"--dry-run diff", "`slipway plan` shows what `slipway apply` would do"},
});

std::optional<std::string> AdviceOn(const Command& command, const std::string& word) {
  for (const Habit& habit : kHabits) {
    if (Contains(Words(habit.words), word) &&
        (habit.needed_flag.empty() || command.Option(habit.needed_flag) != nullptr))
      return std::string(habit.advice);
  }
  return std::nullopt;
}

std::string UnknownCommand(const Command& parent, const std::string& word) {
  std::vector<std::string> names;
  names.reserve(parent.commands.size());
  for (const Command& command : parent.commands) names.push_back(command.name());
  const std::optional<std::string> near = spec::Closest(word, names);
  const std::string hint = near ? fmt::format("did you mean `{} {}`?", parent.path, *near)
                                : fmt::format("`{} --help` lists them", parent.path);
  return fmt::format("there is no command '{}'\nhint: {}", OneLine(word),
                     AdviceOn(parent, word).value_or(hint));
}

std::string UnknownOption(const Command& command, const std::string& flag) {
  std::vector<std::string> flags;
  flags.reserve(command.options.size());
  for (const Parameter& option : command.options) flags.push_back(option.flags.back());
  std::string hint = fmt::format("`{} --help` lists them", command.path);
  if (const std::optional<std::string> near = spec::Closest(flag, flags); near && flag.size() > 2) {
    hint = fmt::format("did you mean {}?", *near);
  } else if (std::ranges::any_of(command.commands,
                                 [&](const Command& below) { return below.Option(flag) != nullptr; })) {
    hint = "it goes after the command";
  }
  return fmt::format("`{}` has no option {}\nhint: {}", command.path, OneLine(flag),
                     AdviceOn(command, flag).value_or(hint));
}

std::string Usage(const Command& command) {
  return fmt::format("usage: {}\nhint: see `{} --help`", command.Synopsis(), command.path);
}

std::string UnexpectedWord(const Command& command, const std::string& word) {
  std::string advice = Usage(command);
  if (command.name() == "ssh") {
    advice = "hint: a command for the host goes after --";
  } else if ((word.ends_with(".yaml") || word.ends_with(".yml")) && command.Option("-f") != nullptr) {
    advice = "hint: name the cluster file with -f";
  } else if (command.name() == "init") {
    advice = "hint: name the cluster with --name";
  }
  return fmt::format("`{}` did not expect '{}'\n{}", command.path, OneLine(word), advice);
}

}  // namespace

std::string HelpText(const Command& command) {
  std::vector<Row> commands;
  commands.reserve(command.commands.size());
  // Those of the lab have no help of their own.
  for (const Command& below : command.commands) {
    const bool in_full = !command.operands.empty();
    commands.push_back(
        {in_full ? below.Synopsis().substr(command.path.size() + 1) : below.name(), below.summary});
  }
  std::vector<Row> options = RowsOf(command.options);
  options.push_back({"-h, --help", "Show this help"});
  return fmt::format("{}\nUsage: {}\n", Wrapped(command.summary), command.Synopsis()) +
         Section("Commands", commands) + Section("Arguments", RowsOf(command.positions)) +
         Section("Options", options);
}

std::string HelpText(const Command& program, const std::vector<std::string>& words) {
  const Command& command = *Read(program, words).command;
  if (&command != &program) return HelpText(command);
  return HelpText(program) + "\n" +
         Wrapped(
             "Start with `slipway init`. `slipway COMMAND --help` has a command's options, and `slipway "
             "explain` the keys of the file.");
}

std::string ExplainMistake(const Command& program, const std::vector<std::string>& words,
                           const std::string& complaint) {
  const Reading reading = Read(program, words);
  const Command& command = *reading.command;
  if (const size_t most = command.positions.size();
      reading.positions_before_unknown > most && command.Position(most) == nullptr) {
    const std::string& extra = reading.positions[most];
    return command.commands.empty() ? UnexpectedWord(command, extra) : UnknownCommand(command, extra);
  }
  if (reading.unknown_to != nullptr) return UnknownOption(*reading.unknown_to, reading.unknown_flag);
  if (reading.awaited != nullptr && !reading.awaited->value_is_optional) {
    return fmt::format("{} needs a value\nhint: {}: {}", reading.awaited->flags.back(),
                       reading.awaited->Label(), reading.awaited->Description());
  }
  // The library's own words for these two say too little.
  const Parameter* missing = command.Position(reading.positions.size());
  if (missing != nullptr && !missing->choices.empty() && complaint == missing->value + " is required")
    return fmt::format("{}: {}\n{}", complaint, spec::Alternatives(missing->choices), Usage(command));
  if (const size_t at = complaint.find(": At Most 1 required"); at != std::string::npos)
    return fmt::format("{} can be given only once\n{}", complaint.substr(0, at), Usage(command));
  return complaint + "\n" + Usage(command);
}

}  // namespace slipway::cli
