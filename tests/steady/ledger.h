// Getting outcomes out of the cluster. A client sends JSON lines over TCP; the ledger appends each to its
// file and answers with one byte. What was not answered is sent again, so the file may hold a line twice.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "base/address.h"
#include "net/stream.h"
#include "steady/entry.h"

namespace slipway::steady {

// Serves until `context` ends, which is success.
Status ServeLedger(const Fd& listener, const std::string& path, const Context& context);

class LedgerSender {
 public:
  explicit LedgerSender(HostPort ledger);
  ~LedgerSender();

  // Never waits for the network.
  void Add(const Entry& entry);
  // Waits until the ledger has everything.
  Status Flush(const Context& context);

 private:
  void Run();
  Status SendUntilStopped();
  // Waits until there are some. Empty once stopped.
  std::string UnansweredLines();

  const HostPort ledger_;
  const Context running_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> unanswered_;
  std::string trouble_;
  std::thread thread_;
};

}  // namespace slipway::steady
