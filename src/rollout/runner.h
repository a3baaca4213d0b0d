// Runs a plan's steps on a bounded pool of threads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/context.h"
#include "model/plan.h"

namespace slipway::rollout {

// Hears how a run goes. Must be thread-safe.
class Progress {
 public:
  virtual ~Progress() = default;
  virtual void Started(const model::Step& /*step*/) {}
  // What a step is doing or waiting for just now.
  virtual void Note(const model::Step& /*step*/, const std::string& /*text*/) {}
  virtual void Finished(const model::Step& /*step*/, const Status& /*status*/) {}
};

struct Outcome {
  struct Failure {
    model::Step step;
    Error error;
  };
  size_t done = 0;
  std::vector<Failure> failures;
  size_t not_run = 0;
  std::vector<std::string> results;  // What the steps have made that people need to know of.

  bool ok() const { return failures.empty() && not_run == 0; }
};

using Effect = std::function<Status(const model::Step&)>;

// With a width of 1 the effects run inline. A failure stops what depends on it and nothing else; once the
// context has ended, no further step starts.
Outcome RunSteps(const std::vector<model::Step>& steps, size_t width, const Effect& effect,
                 Progress& progress, const Context& context);

}  // namespace slipway::rollout
