#include "cli/plan_markdown.h"

#include "base/text.h"
#include "cli/folding.h"
#include "cli/plan_outline.h"
#include "doc/codec.h"

namespace slipway::cli {
namespace {

// The rest is for the closing note.
constexpr size_t kRoom = kMaxCommentBytes - 500;
constexpr size_t kCellBytes = 2000;
// A diff with less room than this would say nothing.
constexpr size_t kLeastForDiff = 1000;

// Backticks would not do: renderers disagree about a pipe within them in a table, and <summary> ignores them.
std::string Code(std::string_view text) {
  constexpr std::string_view kMarkup = "&<>|`\\*_[]~@#$!";
  if (text.empty()) return "";
  const std::string shown = Shorten(text, kCellBytes);
  std::string code = "<code>";
  for (size_t i = 0; i < shown.size(); ++i) {
    const char c = shown[i];
    const bool links = (c == ':' && shown[i + 1] == '/') || (c == '.' && code.ends_with("www"));
    if (c == '\n') {
      code += "<br>";
    } else if (links || kMarkup.find(c) != std::string_view::npos) {
      code += fmt::format("&#{};", static_cast<int>(c));
    } else {
      code += c;
    }
  }
  return code + "</code>";
}

// A fence ends only at a line of nothing but backticks, and each of these starts with a sign.
std::string DiffLine(const std::string& line) {
  if (line.starts_with("  - ") || line.starts_with("  + ")) return line.substr(2) + "\n";
  return (line.starts_with("drift: ") ? "! " : "# ") + line + "\n";
}

// Longer than any run of backticks within, for renderers that are less strict.
std::string FenceFor(std::string_view text) {
  size_t longest = 2;
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  std::string fence(longest + 1, '`');
  return fence;
}

// Takes whole blocks for as long as they fit, so that no markup is ever left open.
class Comment {
 public:
  void Add(const std::string& block) {
    full_ |= text_.size() + block.size() > kRoom;
    if (!full_) text_ += block;
  }

  void AddTable(const Section& section) {
    Add(fmt::format("\n#### {}\n\n| Impact | Step | Hosts | Why |\n|---|---|---|---|\n", section.heading));
    for (const Entry& entry : section.entries) {
      Add(fmt::format("| {} | {} | {} | {} |\n", doc::NameOf(entry.impact), Code(entry.title),
                      Code(entry.hosts), Code(entry.reason)));
    }
  }

  void AddList(std::string_view heading, const std::vector<std::string>& notes) {
    if (!notes.empty()) Add(fmt::format("\n#### {}\n\n", heading));
    for (const std::string& note : notes) Add("- " + Code(note) + "\n");
  }

  // It takes no more than its share of the room, when there are `left` diffs still to come.
  void AddDiff(const std::string& heading, const Entry& entry, size_t left) {
    const std::string opening =
        fmt::format("\n<details><summary>{}: {}</summary>\n\n", heading, Code(entry.What()));
    const size_t share = std::max(kLeastForDiff, (kRoom - text_.size()) / left);
    std::string body;
    size_t count = 0;
    for (; count < entry.lines.size(); ++count) {
      const std::string line = DiffLine(Shorten(entry.lines[count], kLeastForDiff / 2));
      if (opening.size() + body.size() + line.size() + kLeastForDiff / 5 > share) break;
      cut_ |= entry.lines[count].size() > kLeastForDiff / 2;
      body += line;
    }
    if (count < entry.lines.size()) {
      cut_ = true;
      body += fmt::format("# and {}\n", Counted(entry.lines.size() - count, "more line"));
    }
    Add(fmt::format("{0}{1}diff\n{2}{1}\n\n</details>\n", opening, FenceFor(body), body));
  }

  std::string Finish(bool folded) const {
    if (!folded && !cut_ && !full_) return text_;
    return text_ + (full_ ? "\nThe rest does not fit in a comment" : "\nSome of this is folded") +
           ": `slipway plan --only HOST` shows one host's steps in full, and `-o json` all.\n";
  }

 private:
  std::string text_;
  bool cut_ = false;
  bool full_ = false;
};

}  // namespace

std::string PlanAsMarkdown(const model::Plan& plan) {
  const Outline outline = OutlinePlan(plan);
  Comment comment;
  comment.Add(plan.steps.empty()
                  ? "### Slipway plan: nothing to do\n"
                  : fmt::format("### Slipway plan: impact `{}`\n", doc::NameOf(plan.impact())));
  for (const std::string& sentence : outline.summary) {
    // Only the count of restarts has names in it, after its colon.
    const size_t colon = plan.steps.empty() ? std::string::npos : sentence.find(": ");
    comment.Add(colon == std::string::npos
                    ? "\n" + sentence + "\n"
                    : fmt::format("\n{}: {}\n", sentence.substr(0, colon), Code(sentence.substr(colon + 2))));
  }
  comment.AddList("Warnings", outline.warnings);
  comment.AddList("Unreachable, and left as they are", outline.unreachable);
  size_t diffs = 0;
  for (const Section& section : outline.sections) {
    comment.AddTable(section);
    for (const Entry& entry : section.entries) diffs += entry.lines.empty() ? 0 : 1;
  }
  // Last, so that they are what gives way.
  for (const Section& section : outline.sections) {
    for (const Entry& entry : section.entries) {
      if (!entry.lines.empty()) comment.AddDiff(section.heading, entry, diffs--);
    }
  }
  return comment.Finish(outline.folded);
}

}  // namespace slipway::cli
