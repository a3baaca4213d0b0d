#include "cli/terminal.h"

#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/fd.h"
#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"
#include "doc/json.h"

namespace slipway::cli {
namespace {

bool IsCapableTerminal(int fd) {
  return isatty(fd) == 1 && EnvironmentVariable("TERM").value_or("dumb") != "dumb";
}

void Write(std::FILE* stream, const std::string& text) {
  // A failure is remembered by the stream, and reported by FlushOutput.
  std::ignore = std::fwrite(text.data(), 1, text.size(), stream);
}

// Marks of direction and of no width, and Unicode's own line breaks.
bool IsInvisible(char32_t c) {
  return c == 0x61c || (c >= 0x200b && c <= 0x200f) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2060 && c <= 0x2069) || c == 0xfeff;
}

}  // namespace

std::string Paint(int fd, std::string_view text, Colour colour) {
  constexpr std::array<std::string_view, 5> kCodes{"", "32", "33", "31", "2"};
  if (colour == Colour::kPlain || EnvironmentVariable("NO_COLOR") || !IsCapableTerminal(fd))
    return Printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(colour)), Printable(text));
}

void Print(std::string_view text, Colour colour) { Write(stdout, Paint(STDOUT_FILENO, text, colour)); }

void PrintJson(const doc::Value& value) { Write(stdout, doc::ToPrettyJson(value)); }

void Say(std::string_view text, Colour colour) {
  FlushOutput();
  Write(stderr, Paint(STDERR_FILENO, text, colour));
}

int Fail(const Error& error) {
  Say("error: ", Colour::kRed);
  Say(error.message + "\n");
  return 1;
}

bool FlushOutput() { return std::fflush(stdout) == 0 && std::ferror(stdout) == 0; }

bool CanRedraw() { return IsCapableTerminal(STDERR_FILENO); }

Result<std::string> Ask(std::string_view question, const Context& context) {
  Say(question);
  const Context patience = context.WithTimeout(1h);
  std::string answer;
  // A byte at a time, so that the answer to a later question stays unread.
  for (char c = 0; answer.size() < 1000; answer += c) {
    TRY_ASSIGN(const size_t count, ReadSome(STDIN_FILENO, {&c, 1}, patience));
    if (count == 0 && answer.empty()) {
      Say("\n");
      return Refused("there is nobody to ask, and nothing was changed\nhint: give --yes");
    }
    if (count == 0 || c == '\n') break;
  }
  return std::string(Trim(answer));
}

std::string OneLine(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text[0]);
    const std::optional<char32_t> character = TakeUtf8(text);
    if (!character || *character == '\n') {
      safe += fmt::format("\\x{:02x}", first);
    } else if (IsInvisible(*character)) {
      safe += fmt::format("\\u{:04x}", static_cast<unsigned>(*character));
    } else {
      AppendUtf8(safe, *character);
    }
  }
  return Printable(safe);
}

std::string Table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
    table += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

std::string Hang(std::string_view text, std::string_view indent) {
  return Join(Lines(text), "\n" + std::string(indent));
}

}  // namespace slipway::cli
