// Shows a run on standard error: a live line per host on a terminal, and plain lines anywhere else.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "rollout/runner.h"

namespace slipway::cli {

class ProgressView final : public rollout::Progress {
 public:
  ProgressView(const model::Plan& plan, const Context& context);
  ~ProgressView() override;

  void Started(const model::Step& step) override;
  void Note(const model::Step& step, const std::string& text) override;
  void Finished(const model::Step& step, const Status& status) override;

 private:
  struct Running {
    std::string title;
    std::string note;
    Duration started{};
    Duration noted{};
  };
  struct Line {
    size_t total = 0;
    size_t done = 0;
    std::string failed;                      // The title of its first failed step.
    std::map<std::string, Running> running;  // By step ID.
  };

  Line& LineOf(const model::Step& step);
  void Log(const model::Step& step, const std::string& text) const;
  std::string Draw(const std::string& name, const Line& line, size_t columns) const;
  void Redraw();

  const Context ticking_;
  const Duration started_;
  const bool live_;
  std::mutex mutex_;
  std::map<std::string, Line> lines_;
  size_t name_width_ = 0;
  size_t drawn_ = 0;
  std::jthread ticker_;
};

}  // namespace slipway::cli
