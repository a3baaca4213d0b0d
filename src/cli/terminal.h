// All printing. Text may come from a file or a host, so control characters never reach the terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"
#include "doc/value.h"

namespace slipway::cli {

enum class Colour { kPlain, kGreen, kYellow, kRed, kDim };

// Results, on standard output.
void Print(std::string_view text, Colour colour = Colour::kPlain);
void PrintJson(const doc::Value& value);
// Progress and errors, on standard error.
void Say(std::string_view text, Colour colour = Colour::kPlain);
// Says the error and gives the exit status for it.
int Fail(const Error& error);
// Whether all of standard output could be written.
bool FlushOutput();

// Whether standard error is a terminal that can move its cursor.
bool CanRedraw();
// The text, made safe, in that colour if `fd` is a terminal and NO_COLOR is not set.
std::string Paint(int fd, std::string_view text, Colour colour);

// Asks on standard error, and reads a line from standard input.
Result<std::string> Ask(std::string_view question, const Context& context);

// With escapes for all that could start a line, steer a terminal, or hide or reorder the text around it.
std::string OneLine(std::string_view text);
// Columns lined up, two spaces apart.
std::string Table(const std::vector<std::vector<std::string>>& rows);
// Every line but the first starts with `indent`.
std::string Hang(std::string_view text, std::string_view indent);

}  // namespace slipway::cli
