// A stateful stand-in for the Hetzner Cloud API: one project, in memory, on a clock of the test's choosing.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"
#include "doc/value.h"
#include "hetzner/hardware.h"
#include "net/http.h"

namespace slipway::fake {

struct Options {
  std::string openapi_path;  // Empty: nothing is checked against the OpenAPI document.
  Duration action_time = 1s;
  Hardware* hardware = nullptr;
  int rate_budget = 3600;
  // A request that departs from the document is still recorded, but is carried out: for older clients.
  bool lenient = false;
  // As since October 2026. Otherwise the reply is 204, as the document has it.
  bool balancer_delete_has_action = true;
  std::int64_t first_id = 1001;  // Real ones may need 53 bits.
};

struct Call {
  std::string method, target;
  doc::Value body;
  int status = 0;
};

// Thread-safe. It has no thread: actions finish when Handle, Tick or State finds that their time has come.
class Hetzner {
 public:
  static constexpr std::string_view kToken =
      "StandInReadWriteToken0000000000000000000000000000000000000000000";
  static constexpr std::string_view kReadOnlyToken =
      "StandInReadOnlyToken00000000000000000000000000000000000000000000";

  // The document's path, or empty.
  static std::string FindOpenApi();

  // Throws if the document cannot be read.
  Hetzner(Clock& clock, Options options);
  ~Hetzner();

  // The target starts with /v1/.
  net::HttpResponse Handle(const net::HttpRequest& request);
  // Finishes what is due.
  void Tick();
  // As someone in the console: not logged, not throttled, and actions finish at once. Throws on an error
  // reply, `locked` included. The path has no /v1.
  doc::Value Console(const std::string& method, const std::string& path, const doc::Value& body = {});

  // {"servers", "networks", "firewalls", "placement_groups", "load_balancers", "volumes"}: lists of objects
  // as the API shows them, in the order of their IDs.
  doc::Value State();
  // Empty if there is no such server.
  std::string UserData(std::int64_t server);
  std::int64_t AddSnapshot(const std::string& architecture, const std::map<std::string, std::string>& labels);

  // The next action with this `command`, such as "create_server", "start_server" or "attach_to_network", ends
  // in an error and has no effect. What a failed action was to create vanishes.
  void FailNextAction(const std::string& command);
  // The next requests are not carried out. An empty code gives a body that is not JSON.
  void RefuseNext(int count, int status, const std::string& code);
  void SetRateBudget(int remaining);
  // Servers then keep running after `shutdown`, as one does whose system hangs.
  void IgnoreShutdowns(bool ignore);
  void RecordViolation(std::string violation);

  std::vector<Call> calls() const;
  std::vector<std::string> violations() const;

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace slipway::fake
