#include "hetzner/driver.h"

#include <csignal>

#include "base/process.h"
#include "doc/json.h"

namespace slipway::fake {
namespace {

constexpr std::int64_t kSyncLane = 0;  // No server has this ID.

}  // namespace

Driver::Driver(std::string program, Duration limit) : program_(std::move(program)), limit_(limit) {
  wants_changes = true;
  std::signal(SIGPIPE, SIG_IGN);  // The program need not read its input.
}

Driver::~Driver() { Stop(); }

void Driver::Start(std::function<void(const std::string&)> report) {
  report_ = std::move(report);
  health_ = std::jthread([this] { WatchHealth(); });
}

void Driver::Stop() {
  running_.Cancel();
  std::vector<std::jthread> threads;  // Joined as they go, after the lock has.
  const std::lock_guard lock(mutex_);
  threads.reserve(lanes_.size() + 1);
  threads.push_back(std::move(health_));
  for (auto& [id, lane] : lanes_) threads.push_back(std::move(lane.worker));
}

void Driver::PowerOn(const doc::Value& boot) { Enqueue(boot["server"]["id"].integer(), {"power-on", boot}); }

void Driver::PowerOff(const doc::Value& server, bool orderly) {
  Enqueue(server["id"].integer(), {orderly ? "shutdown" : "power-off", server});
}

void Driver::Delete(const doc::Value& server) { Enqueue(server["id"].integer(), {"delete", server}); }

void Driver::Changed(const doc::Value& state) { Enqueue(kSyncLane, {"sync", state}); }

bool Driver::Healthy(const doc::Value& balancer, const doc::Value& server, int listen_port) {
  const std::lock_guard lock(mutex_);
  return passing_.contains({balancer["id"].integer(), server["id"].integer(), listen_port});
}

bool Driver::Busy(std::int64_t server) {
  const std::lock_guard lock(mutex_);
  const auto lane = lanes_.find(server);
  return lane != lanes_.end() && !lane->second.tasks.empty();
}

void Driver::Enqueue(std::int64_t lane_id, Task task) {
  const std::lock_guard lock(mutex_);
  if (running_.Cancelled()) return;
  Lane& lane = lanes_[lane_id];
  if (lane_id == kSyncLane && lane.tasks.size() > 1) lane.tasks.pop_back();
  lane.tasks.push_back(std::move(task));
  // A worker that found its lane empty needs the lock no more, so it can be joined here.
  if (lane.tasks.size() == 1) lane.worker = std::jthread([this, &lane] { Work(lane); });
}

void Driver::Work(Lane& lane) {
  std::unique_lock lock(mutex_);
  while (!lane.tasks.empty() && !running_.Cancelled()) {
    const Task task = std::move(lane.tasks.front());
    lock.unlock();
    const auto ran = RunChecked({program_, task.verb}, running_.WithTimeout(limit_), doc::ToJson(task.input));
    const doc::Value& server = task.verb == "power-on" ? task.input["server"] : task.input;
    if (!ran.ok()) {
      Report(ran.error().Within(task.verb == "sync" ? task.verb : task.verb + " " + server["name"].text()));
    }
    lock.lock();
    lane.tasks.pop_front();
  }
}

Result<Driver::Passing> Driver::AskHealth() const {
  TRY_ASSIGN(const std::string output, RunChecked({program_, "health"}, running_.WithTimeout(limit_)));
  TRY_ASSIGN(const doc::Value list, doc::ParseJson(output));
  if (!list.is_list()) return Refused("the output is not a list");
  Passing passing;
  for (const doc::Value& item : list.list())
    passing.emplace(item["balancer"].integer(), item["server"].integer(), item["port"].integer());
  return passing;
}

void Driver::WatchHealth() {
  bool was_failing = false;  // One report is enough for a fault that lasts.
  while (running_.Sleep(1s).ok()) {
    Result<Passing> passing = AskHealth();
    if (!passing.ok() && !was_failing) Report(passing.error().Within("health"));
    was_failing = !passing.ok();
    const std::lock_guard lock(mutex_);
    passing_ = std::move(passing).ValueOr({});
  }
}

void Driver::Report(const Error& error) const {
  if (report_ && !running_.Cancelled()) report_("driver: " + error.message);
}

}  // namespace slipway::fake
