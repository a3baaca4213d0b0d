// From CLI11's declaration to ours. It is inline so that only options.cc compiles that library.
#pragma once

#include <CLI/CLI.hpp>
#include <cctype>

#include "base/text.h"
#include "cli/usage/syntax.h"

namespace slipway::cli {

// A value is named by type_name(), or by a check that is described in capitals, or else after its option.
// Any other name or description is its choices.
inline Parameter Describe(const CLI::Option& option) {
  Parameter parameter{.summary = option.get_description(),
                      .required = option.get_required(),
                      .repeats = option.get_expected_max() > 1 ||
                                 option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll};
  for (const std::string& name : option.get_snames()) parameter.flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) parameter.flags.push_back("--" + name);
  for (const CLI::Option* needed : option.get_needs()) parameter.summary += ". Needs " + needed->get_name();
  if (option.get_items_expected_max() == 0) return parameter;
  parameter.value_is_optional = option.get_expected_min() == 0;
  for (const std::string& type : Split(option.get_type_name(), ':')) {
    if (type.empty() || type == "TEXT") continue;
    if (std::islower(static_cast<unsigned char>(type[0])) != 0) {
      parameter.choices = Split(type, '|');
    } else if (parameter.value.empty()) {
      parameter.value = type == "INT" ? "N" : type;
    }
  }
  if (parameter.flags.empty()) parameter.value = option.get_name(true);
  if (!parameter.value.empty()) return parameter;
  for (const unsigned char letter : parameter.flags.back().substr(parameter.flags.back().rfind('-') + 1))
    parameter.value += static_cast<char>(std::toupper(letter));
  return parameter;
}

inline Command Describe(const CLI::App& app, const std::string& path) {
  Command command{.path = path, .summary = app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    (option->nonpositional() ? command.options : command.positions).push_back(Describe(*option));
  }
  for (const CLI::App* below : app.get_subcommands({}))
    command.commands.push_back(Describe(*below, path + " " + below->get_name()));
  return command;
}

}  // namespace slipway::cli
