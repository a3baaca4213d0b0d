#include "cli/progress_view.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace slipway::cli {
namespace {

// In brackets, so that it is no host's name.
constexpr const char* kClusterLine = "(cluster)";
constexpr Duration kRedrawInterval = 250ms;
constexpr Duration kQuietBetweenNotes = 15s;

double Seconds(Duration duration) { return static_cast<double>(duration.count()) / 1000; }

// On one line and in ASCII, so that its width is its length. A line that wrapped would throw the redraw out.
std::string Fit(const std::string& text, size_t columns) {
  std::string fitted = Printable(text.substr(0, text.find('\n')));
  std::ranges::replace_if(fitted, [](char c) { return c < ' ' || c > '~'; }, '?');
  return fitted.size() <= columns ? fitted : fitted.substr(0, columns - std::min<size_t>(columns, 3)) + "...";
}

}  // namespace

ProgressView::ProgressView(const model::Plan& plan, const Context& context)
    : ticking_(context.Detached()), started_(context.clock().Monotonic()), live_(CanRedraw()) {
  for (const model::Step& step : plan.steps) ++LineOf(step).total;
  for (const auto& entry : lines_) name_width_ = std::max(name_width_, entry.first.size());
  FlushOutput();
  if (!live_) return;
  ticker_ = std::jthread([this] {
    do {
      Redraw();
    } while (ticking_.Sleep(kRedrawInterval).ok());
  });
}

ProgressView::~ProgressView() {
  if (!live_) return;
  ticking_.Cancel();
  ticker_.join();
  Redraw();
}

ProgressView::Line& ProgressView::LineOf(const model::Step& step) {
  return lines_[step.host.value_or(kClusterLine)];
}

void ProgressView::Log(const model::Step& step, const std::string& text) const {
  if (live_) return;
  Say(fmt::format("{:6.1f}s  {:<{}}  {}: {}\n", Seconds(ticking_.clock().Monotonic() - started_),
                  step.host.value_or(kClusterLine), name_width_, step.Title(),
                  text.substr(0, text.find('\n'))));
}

void ProgressView::Started(const model::Step& step) {
  const std::scoped_lock held(mutex_);
  const Duration now = ticking_.clock().Monotonic();
  LineOf(step).running[step.id] = {.title = step.Title(), .started = now, .noted = now};
  Log(step, "started");
}

void ProgressView::Note(const model::Step& step, const std::string& text) {
  const std::scoped_lock held(mutex_);
  Running& running = LineOf(step).running[step.id];
  running.note = text;
  const Duration now = ticking_.clock().Monotonic();
  if (now - running.noted < kQuietBetweenNotes) return;
  running.noted = now;
  Log(step, text);
}

void ProgressView::Finished(const model::Step& step, const Status& status) {
  const std::scoped_lock held(mutex_);
  Line& line = LineOf(step);
  const Duration took = ticking_.clock().Monotonic() - line.running[step.id].started;
  line.running.erase(step.id);
  if (status.ok()) ++line.done;
  if (!status.ok() && line.failed.empty()) line.failed = step.Title();
  Log(step,
      status.ok() ? fmt::format("done in {:.1f}s", Seconds(took)) : "FAILED: " + status.error().message);
}

std::string ProgressView::Draw(const std::string& name, const Line& line, size_t columns) const {
  std::vector<std::string> doing;
  doing.reserve(line.running.size() + 1);
  for (const auto& [id, running] : line.running) {
    doing.push_back(fmt::format("{} {}s{}", running.title,
                                (ticking_.clock().Monotonic() - running.started) / 1s,
                                running.note.empty() ? "" : " (" + running.note + ")"));
  }
  if (!line.failed.empty()) doing.insert(doing.begin(), "FAILED: " + line.failed);
  const bool finished = line.done == line.total;
  const std::string state = !doing.empty() ? Join(doing, ", ") : finished ? "done" : "waiting";
  const Colour colour = !line.failed.empty() ? Colour::kRed
                        : finished           ? Colour::kGreen
                        : doing.empty()      ? Colour::kDim
                                             : Colour::kPlain;
  return Paint(
      STDERR_FILENO,
      Fit(fmt::format("{:<{}}  {:>2}/{:<2}  {}", name, name_width_, line.done, line.total, state), columns),
      colour);
}

void ProgressView::Redraw() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 4 || size.ws_col < 10)
    size = {.ws_row = 24, .ws_col = 80};
  std::string frame;
  {
    const std::scoped_lock held(mutex_);
    std::vector<const std::pair<const std::string, Line>*> shown;
    shown.reserve(lines_.size());
    for (const auto& entry : lines_) shown.push_back(&entry);
    const size_t room = size.ws_row - 2U;
    // With more hosts than rows, those that failed or are at work get the rows.
    if (shown.size() > room) {
      std::ranges::stable_sort(shown, {}, [](const auto* entry) {
        return std::pair(entry->second.failed.empty(), entry->second.running.empty());
      });
      shown.resize(room);
    }
    if (drawn_ > 0) frame = fmt::format("\x1b[{}A", drawn_);
    for (const auto* entry : shown)
      frame += "\r" + Draw(entry->first, entry->second, size.ws_col - 1U) + "\x1b[K\n";
    drawn_ = shown.size();
    if (drawn_ < lines_.size()) {
      frame += fmt::format("and {} more\x1b[K\n", lines_.size() - drawn_++);
    }
  }
  std::ignore = WriteAll(STDERR_FILENO, frame + "\x1b[J", ticking_.Detached().WithTimeout(1s));
}

}  // namespace slipway::cli
