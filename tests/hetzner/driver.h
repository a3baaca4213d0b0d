// Hardware that is a program:
//   PROGRAM power-on                    reads what Hardware::PowerOn takes
//   PROGRAM power-off|shutdown|delete   reads the server
//   PROGRAM sync                        reads the latest state; changes in between are skipped
//   PROGRAM health                      prints [{"balancer": ID, "server": ID, "port": LISTEN_PORT}, ...]
// Calls for one server come in order. All others may overlap, but never two of sync or two of health.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "base/context.h"
#include "hetzner/hardware.h"

namespace slipway::fake {

class Driver final : public Hardware {
 public:
  // `limit` is for each run of the program.
  Driver(std::string program, Duration limit);
  ~Driver() override;

  // Call before the first request. `report` is told of each failure, on another thread.
  void Start(std::function<void(const std::string&)> report);
  // Kills what still runs. Nothing is reported afterwards.
  void Stop();

  void PowerOn(const doc::Value& boot) override;
  void PowerOff(const doc::Value& server, bool orderly) override;
  void Delete(const doc::Value& server) override;
  void Changed(const doc::Value& state) override;
  bool Healthy(const doc::Value& balancer, const doc::Value& server, int listen_port) override;
  bool Busy(std::int64_t server) override;

 private:
  struct Task {
    std::string verb;
    doc::Value input;
  };
  // Tasks that run one after another. The first stays in the list while it runs.
  struct Lane {
    std::deque<Task> tasks;
    std::jthread worker;
  };
  using Passing = std::set<std::tuple<std::int64_t, std::int64_t, std::int64_t>>;

  void Enqueue(std::int64_t lane_id, Task task);
  void Work(Lane& lane);
  void WatchHealth();
  Result<Passing> AskHealth() const;
  void Report(const Error& error) const;

  const std::string program_;
  const Duration limit_;
  const Context running_;
  std::function<void(const std::string&)> report_;
  std::mutex mutex_;
  std::map<std::int64_t, Lane> lanes_;  // By server.
  Passing passing_;
  std::jthread health_;
};

}  // namespace slipway::fake
