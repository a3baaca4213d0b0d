// What a signer, a holder of the record or an etcd member answers other hosts. Any host of the cluster may
// ask a signer for news and for its own certificates, and the control plane for its turn to reboot. Those
// that run etcd or the control plane may also take turns.
#pragma once

#include <memory>
#include <mutex>

#include "net/rate_limit.h"
#include "node/agent.h"

namespace slipway::node {

// Who may ask, as a signer has heard from another whose record is newer than its own.
struct Members {
  static constexpr int kFormat = 1;
  static constexpr std::string_view kFile = "members.json";

  int format = kFormat;
  model::Stamp stamp;
  std::vector<std::string> identities;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("stamp", self.stamp), field("identities", self.identities);
  }
};

// Thread-safe.
class PeerService {
 public:
  explicit PeerService(System system) : system_(system) {}

  // `caller` is the identity key that the other host has proved.
  Result<doc::Value> Answer(const std::string& caller, std::string_view method, const doc::Value& arguments,
                            const Context& context);

  // How often one host may have certificates signed.
  static constexpr int kSigningBurst = 10;
  static constexpr Duration kSigningInterval = 30s;

 private:
  Result<std::shared_ptr<const model::Record>> CurrentRecord();
  Result<const model::RecordedHost*> Recognise(const model::Record& record, const std::string& caller);
  Result<doc::Value> AnswerAsHolder(const std::string& caller, std::string_view method,
                                    const doc::Value& arguments, const Context& context);
  Result<doc::Value> AnswerForTurns(const std::string& caller, std::string_view method,
                                    const doc::Value& arguments, const Context& context);

  System system_;
  net::RateLimit signings_{kSigningBurst, kSigningInterval};
  std::mutex mutex_;
  std::string record_version_;  // A large cluster's record is too much to read for every request.
  std::shared_ptr<const model::Record> record_;
};

}  // namespace slipway::node
