// The command line's declaration as plain data, for all that describes it: help, the manual and completion.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace slipway::cli {

// An option, or an argument that is known by its position.
struct Parameter {
  std::vector<std::string> flags;  // "-f", "--file". None for a position.
  std::string value;               // Such as FILE. Empty for an option that takes none.
  std::vector<std::string> choices;
  std::string summary;
  bool required = false;
  bool repeats = false;
  bool value_is_optional = false;

  // "-f, --file FILE", "-o, --output text|json" or "HOST".
  std::string Label() const;
  // The summary, and a position's choices.
  std::string Description() const;
};

struct Command {
  std::string path;  // "slipway lab wipe".
  std::string summary;
  std::vector<Parameter> options;
  std::vector<Parameter> positions;
  std::string operands;  // If set, all that the synopsis has after the path.
  std::vector<Command> commands;

  std::string name() const { return path.substr(path.rfind(' ') + 1); }
  std::string Synopsis() const;
  // Each gives nullptr if there is none.
  const Command* Find(std::string_view name) const;
  const Parameter* Option(std::string_view flag) const;
  const Parameter* Position(size_t index) const;
};

// All of it, from the declaration in cli/options.cc.
Command DescribeCommandLine();

// How far some words, which need not be a whole command line, have got.
struct Reading {
  const Command* command = nullptr;
  std::vector<std::string> positions;  // Those after the command.
  const Parameter* awaited = nullptr;  // The last word is this option, whose value may come next.
  std::string file;                    // What -f gave.
  std::string unknown_flag;            // The first, without its value.
  const Command* unknown_to = nullptr;
  size_t positions_before_unknown = 0;  // A word after it may be its value.
  bool ended = false;                   // By "--".
};

Reading Read(const Command& program, const std::vector<std::string>& words);

}  // namespace slipway::cli
