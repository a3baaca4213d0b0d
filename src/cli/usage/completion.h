// Completion in shells. Each shell's script only asks the executable, so none can fall behind it.
#pragma once

#include "cli/usage/syntax.h"

namespace slipway::cli {

// The first argument with which a script asks.
inline constexpr std::string_view kCompleteCommand = "__complete";

// `words` follow the program's name, and the last is the one being typed. The answer is a line that says
// `files`, `folders` or `words`, and then a line for each word: the word, a tab and what it means.
std::string Complete(const Command& program, std::vector<std::string> words);

// For bash, zsh or fish.
std::string_view CompletionScript(std::string_view shell);

}  // namespace slipway::cli
