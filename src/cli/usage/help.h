// What is said to someone who asks for help, or who has made a mistake on the command line.
#pragma once

#include "cli/usage/syntax.h"

namespace slipway::cli {

std::string HelpText(const Command& command);

// Of the command that these words name.
std::string HelpText(const Command& program, const std::vector<std::string>& words);

// An error and a hint, for words that were refused with `complaint`.
std::string ExplainMistake(const Command& program, const std::vector<std::string>& words,
                           const std::string& complaint);

}  // namespace slipway::cli
