// What the steps of one apply share.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "apply/apply.h"
#include "clients/kubernetes.h"
#include "rollout/shared_permit.h"
#include "rollout/writer.h"

namespace slipway::apply {

// Thread-safe, in that the record, the values and the writer are set only by steps that all their readers
// depend on, or under the mutex.
class Run {
 public:
  Run(const Prepared& prepared, const observe::World& outside, std::string who, rollout::Progress& listener,
      const Context& context);

  const Prepared& basis;
  const model::Observed& observed;
  const model::Desired& desired;
  const model::Plan& plan;
  const observe::World& world;
  clients::Fleet& fleet;
  rollout::Progress& progress;

  const model::DesiredHost& HostOf(const model::Step& step) const { return desired.hosts.at(*step.host); }
  // Those with the role that were not found unreachable.
  std::vector<std::string> Answering(model::Role role) const;
  // The same, followed by those that have left the file, answer, and were not yet retired when it was
  // planned.
  std::vector<std::string> AnsweringOrLeaving(model::Role role) const;
  // The same for the holders of the record.
  std::vector<std::string> AnsweringHolders() const;
  // Of the file, or else of the record.
  const model::Host& HostNamed(const std::string& name) const;
  clients::Kubernetes& api() { return api_; }

  // Takes the cluster's lock if this run does not have it yet.
  Result<rollout::Writer*> Lock(const model::Step& step, const Context& context);
  // Fails if this run has had the lock, and another has changed the cluster since.
  Status CheckNotOvertaken(const Context& context) const;
  model::Record record() const;
  model::Stamp stamp() const;
  // Without copying the record, which every host of a large cluster would do.
  std::pair<std::vector<model::Peer>, std::string> PeersAndPinOf(const std::string& host) const;
  // Writes the record to its holders, and stamps later requests with it.
  Status Commit(model::Record record, const model::Step& step, const Context& context);
  // Commits an edit as a new generation. Steps that run side by side take turns.
  Status Amend(const model::Step& step, const Context& context,
               const std::function<void(model::Record&)>& edit);

  // The cluster's keys. They pass through this computer's memory and are never stored on it.
  model::Values values;
  rollout::SharedPermit permit;

  // Waits for `attempt` to succeed, and shows why it has not yet. It must be safe to repeat.
  Status Retry(const model::Step& step, Duration timeout, const Context& context,
               const std::function<Status()>& attempt) const;

  // Shows how long is left.
  Status Wait(const model::Step& step, Duration length, const Context& context) const;
  void AddResult(std::string text);
  std::vector<std::string> results() const;

  // For disruptions that the plan has not put in order: one at a time, and none after one has failed.
  Status InTurn(const std::function<Status()>& disrupt);

 private:
  std::string who_;
  Context context_;
  clients::Kubernetes api_;
  std::mutex amending_;
  mutable std::mutex locking_;
  std::mutex taking_turns_;
  bool turn_failed_ = false;
  std::unique_ptr<rollout::Writer> writer_;
  mutable std::mutex mutex_;
  model::Record record_;
  std::vector<std::string> committed_keys_;
  std::vector<std::string> results_;
};

}  // namespace slipway::apply
