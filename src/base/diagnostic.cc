#include "base/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace slipway {
namespace {

// In bytes. Of a longer line, only this much is shown, starting at most kShownBeforeCaret before the caret.
constexpr size_t kShownOfLine = 140;
constexpr size_t kShownBeforeCaret = 60;
constexpr size_t kShownOfValue = 80;

// Characters that look like nothing or like a space, or that reorder a line.
bool IsInvisible(char32_t c) {
  return (c >= 0x80 && c <= 0xa0) || c == 0xad || (c >= 0x2000 && c <= 0x200f) ||
         (c >= 0x2028 && c <= 0x202f) || (c >= 0x205f && c <= 0x206f) || c == 0x3000 || c == 0xfeff;
}

// The main East Asian and emoji blocks, which take two cells of a terminal.
bool IsWide(char32_t c) {
  return (c >= 0x2e80 && c <= 0xa4cf) || (c >= 0xac00 && c <= 0xd7a3) || (c >= 0xff00 && c <= 0xff60) ||
         (c >= 0x1f300 && c <= 0x1faff);
}

std::string Visible(std::string_view text) {
  std::string visible;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::optional<char32_t> character = TakeUtf8(text);
    if (byte == '\t' || byte == '\n') {
      visible += byte == '\t' ? "\\t" : "\\n";
    } else if (!character || byte < 0x20 || byte == 0x7f) {
      visible += fmt::format("\\x{:02x}", byte);
    } else if (IsInvisible(*character)) {
      visible += fmt::format("\\u{:04x}", static_cast<unsigned>(*character));
    } else {
      AppendUtf8(visible, *character);
    }
  }
  return visible;
}

size_t Width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += IsWide(TakeUtf8(text).value_or(0)) ? 2 : 1;
  return width;
}

// The nearest place at or before `offset` where a character starts.
size_t CharacterStart(std::string_view text, size_t offset) {
  if (offset >= text.size()) return text.size();
  for (int steps = 0; steps < 3 && offset > 0 && IsUtf8Continuation(text[offset]); ++steps) --offset;
  return offset;
}

// The line and, under it, a caret for its bytes from `begin` to `end`.
std::string Excerpt(size_t number, std::string_view line, size_t begin, size_t end) {
  const bool clip_start = line.size() > kShownOfLine && begin > kShownBeforeCaret;
  const size_t from = clip_start ? CharacterStart(line, begin - kShownBeforeCaret) : 0;
  const size_t to = std::max(begin, CharacterStart(line, from + kShownOfLine));
  end = std::clamp(end, begin, to);
  const std::string before = (from > 0 ? "..." : "") + Visible(line.substr(from, begin - from));
  const std::string marked = Visible(line.substr(begin, end - begin));
  const std::string after = Visible(line.substr(end, to - end)) + (to < line.size() ? "..." : "");
  const std::string margin = fmt::format("{:>5}", number);
  return fmt::format("{} | {}{}{}\n{} | {}^{}\n", margin, before, marked, after,
                     std::string(margin.size(), ' '), std::string(Width(before), ' '),
                     std::string(std::max<size_t>(Width(marked), 1) - 1, '~'));
}

}  // namespace

struct Diagnostics::Source {
  std::string file_name;
  std::string text;
  std::vector<size_t> line_starts;

  std::string_view Line(size_t number) const {
    const size_t start = line_starts[number - 1];
    const size_t end = number < line_starts.size() ? line_starts[number] - 1 : text.size();
    return std::string_view(text).substr(start, end - start);
  }
  // How far into its line an offset is. The end of the file counts as the end of the last line.
  size_t Within(size_t number, size_t offset) const {
    return std::min(offset - line_starts[number - 1], Line(number).size());
  }
};

std::string_view Name(Severity severity) { return severity == Severity::kError ? "error" : "warning"; }

Diagnostics::Diagnostics(std::string file_name, std::string text) {
  std::vector<size_t> starts{0};
  for (size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1)) {
    starts.push_back(end + 1);
  }
  source_ = std::make_shared<const Source>(Source{std::move(file_name), std::move(text), std::move(starts)});
}

void Diagnostics::Add(Diagnostic diagnostic) {
  if (diagnostic.severity == Severity::kError) ++errors_;
  if (kept_.size() < kMaxKept) {
    kept_.push_back(std::move(diagnostic));
  } else {
    ++omitted_;
  }
}

void Diagnostics::AddError(std::optional<SourceRange> where, std::string message, std::string hint) {
  Add({.where = where, .message = std::move(message), .hint = std::move(hint)});
}

const std::string& Diagnostics::file_name() const { return source_->file_name; }
const std::string& Diagnostics::text() const { return source_->text; }

size_t Diagnostics::LineOf(const SourceRange& range) const {
  const std::vector<size_t>& starts = source_->line_starts;
  // The end of the file belongs to the last line, not to an empty one after it.
  const size_t offset = text().empty() ? 0 : std::min(range.begin, text().size() - 1);
  return static_cast<size_t>(std::upper_bound(starts.begin(), starts.end(), offset) - starts.begin());
}

std::vector<LocatedDiagnostic> Diagnostics::Sorted() const {
  std::vector<std::pair<size_t, size_t>> order;
  order.reserve(kept_.size());
  for (size_t i = 0; i < kept_.size(); ++i) {
    order.emplace_back(kept_[i].where ? kept_[i].where->begin + 1 : 0, i);
  }
  std::sort(order.begin(), order.end());

  std::vector<LocatedDiagnostic> sorted;
  sorted.reserve(order.size());
  // Columns are counted on from the previous diagnostic, since a whole file may be on one line.
  size_t line = 0;
  size_t column = 1;
  size_t counted = 0;
  for (const auto& [position, index] : order) {
    LocatedDiagnostic& located = sorted.emplace_back(LocatedDiagnostic{kept_[index]});
    if (!located.where) continue;
    located.line = LineOf(*located.where);
    if (located.line != line) {
      line = located.line;
      column = 1;
      counted = 0;
    }
    const std::string_view whole = source_->Line(line);
    for (const size_t end = source_->Within(line, located.where->begin); counted < end; ++counted) {
      if (!IsUtf8Continuation(whole[counted])) ++column;
    }
    located.column = column;
  }
  return sorted;
}

std::string Diagnostics::Format() const {
  std::string out;
  for (const LocatedDiagnostic& item : Sorted()) {
    out += Visible(file_name());
    if (item.where) out += fmt::format(":{}:{}", item.line, item.column);
    out += fmt::format(": {}: {}\n", Name(item.severity), Visible(item.message));
    if (item.where) {
      out += Excerpt(item.line, source_->Line(item.line), source_->Within(item.line, item.where->begin),
                     source_->Within(item.line, std::max(item.where->begin, item.where->end)));
    }
    if (!item.hint.empty()) out += fmt::format("hint: {}\n", Visible(item.hint));
  }
  if (omitted_ > 0)
    out += fmt::format("{}: and {}\n", Visible(file_name()), Counted(omitted_, "more problem"));
  return out;
}

std::string Quoted(std::string_view text) {
  const size_t end = CharacterStart(text, kShownOfValue);
  return fmt::format("'{}{}'", Visible(text.substr(0, end)), end < text.size() ? "..." : "");
}

}  // namespace slipway
