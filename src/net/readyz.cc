#include <map>
#include <mutex>

#include "net/balancer.h"
#include "net/http.h"

namespace slipway::net {
namespace {

// One client for each backend, all made anew when the CA or the name changes.
class Clients {
 public:
  Clients(std::function<std::string()> ca_pem, std::function<std::string()> name)
      : current_ca_(std::move(ca_pem)), current_name_(std::move(name)) {}

  std::shared_ptr<HttpClient> For(const HostPort& backend) {
    const std::lock_guard lock(mutex_);
    std::string name = current_name_ ? current_name_() : "";
    if (name.empty()) name = "kubernetes";
    if (std::string ca = current_ca_(); ca != ca_ || name != name_) {
      ca_ = std::move(ca);
      name_ = std::move(name);
      clients_.clear();
    }
    const Duration now = Clock::Real().Monotonic();
    std::erase_if(clients_, [now](const auto& entry) { return now - entry.second.last_used > kForgetAfter; });
    Entry& entry = clients_[backend];
    entry.last_used = now;
    if (!entry.client) {
      entry.client = std::make_shared<HttpClient>(
          backend, TlsOptions{.ca_pem = ca_, .server_name = name_, .skip_verification = ca_.empty()});
    }
    return entry.client;
  }

 private:
  struct Entry {
    std::shared_ptr<HttpClient> client;
    Duration last_used{};
  };
  static constexpr Duration kForgetAfter = 5min;

  const std::function<std::string()> current_ca_;
  const std::function<std::string()> current_name_;
  std::mutex mutex_;
  std::string ca_;
  std::string name_;
  std::map<HostPort, Entry> clients_;
};

}  // namespace

BackendCheck ReadyzCheck(std::function<std::string()> ca_pem, std::function<std::string()> name) {
  return [clients = std::make_shared<Clients>(std::move(ca_pem), std::move(name))](
             const HostPort& backend, const Context& context) -> Status {
    const std::shared_ptr<HttpClient> client = clients->For(backend);
    const HttpRequest request{.target = "/readyz"};
    Result<HttpResponse> response = client->Send(request, context);
    if (!response.ok() && ClosedBeforeResponse(response.error())) response = client->Send(request, context);
    TRY(response);
    return response->status == 200 ? Status() : Unavailable("/readyz answered {}", response->status);
  };
}

}  // namespace slipway::net
