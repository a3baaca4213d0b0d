#include "controllers/daemon.h"

#include <list>
#include <thread>

#include "controllers/controllers.h"
#include "controllers/lease.h"
#include "controllers/webhook.h"
#include "net/socket.h"

namespace slipway::controllers {
namespace {

// Renewals and retries come due with no event.
constexpr Duration kPassInterval = 2s;
constexpr Duration kReloadInterval = 1s;
constexpr Duration kReleaseTimeout = 3s;

// Threads that end together.
class Crew {
 public:
  explicit Crew(const Context& parent) : context_(parent.Child()) {}
  ~Crew() { context_.Cancel(); }

  void Start(std::function<void(const Context&)> work) {
    threads_.emplace_back([work = std::move(work), context = context_] { work(context); });
  }

 private:
  Context context_;
  std::vector<std::jthread> threads_;
};

// Logs a problem once for as long as it lasts.
void Report(const Status& status, std::string& last, const Log& log) {
  const std::string problem = status.ok() || status.Is(ErrorKind::kCancelled) ? "" : status.error().message;
  if (std::exchange(last, problem) != problem && !problem.empty()) log(problem);
}

class Daemon {
 public:
  Daemon(std::string config_file, std::shared_ptr<const Inputs> first, const Log& log)
      : config_file_(std::move(config_file)), log_(log), inputs_(std::move(first)) {}

  void Run(const Fd& listener, const Context& context) {
    Crew crew(context);
    crew.Start([this](const Context& running) { FollowFiles(running); });
    for (Mirror* mirror : {&namespaces_, &configurations_})
      crew.Start([this, mirror](const Context& running) { mirror->Run(log_, running); });
    crew.Start([this, &listener](const Context& running) {
      std::ignore =
          ServeWebhook(listener, {[this] { return inputs(); }, namespaces_, configurations_}, running);
    });
    Lease lease(api_, inputs()->config.host);
    Campaign(lease, context);
    std::ignore = lease.Release(context.Detached().WithTimeout(kReleaseTimeout));
  }

 private:
  // All that runs while this host leads. The crew goes first, since it uses the mirrors.
  struct Term {
    explicit Term(const Context& context) : crew(context) {}
    std::list<Mirror> mirrors;
    Crew crew;
  };

  std::shared_ptr<const Inputs> inputs() const {
    const std::scoped_lock held(mutex_);
    return inputs_;
  }

  void FollowFiles(const Context& context) {
    std::string problem;
    while (context.Sleep(kReloadInterval).ok()) {
      const auto read = ReadInputs(config_file_, inputs());
      Report(read.ok() ? Status() : read.error().Within("keeping the last configuration"), problem, log_);
      const std::scoped_lock held(mutex_);
      if (read.ok()) inputs_ = *read;
    }
  }

  void Campaign(Lease& lease, const Context& context) {
    std::optional<Term> term;
    std::string problem;
    Duration deadline{};
    do {
      const Duration began = context.clock().Monotonic();
      const Result<bool> leads = lease.Claim(context.WithTimeout(term ? deadline - began : kRenewDeadline));
      Report(leads.ok() ? Status() : leads.error().Within("the Lease"), problem, log_);
      if (leads.ok() && *leads) {
        deadline = began + kRenewDeadline;
        if (!term) Lead(term.emplace(context));
      } else if (term && (leads.ok() || context.clock().Monotonic() + kLeaseInterval >= deadline)) {
        term.reset();
        log_("no longer leading");
      }
    } while (context.Sleep(kLeaseInterval).ok());
  }

  void Lead(Term& term) {
    log_("leading");
    const auto follow = [&](Collection collection) -> const Mirror& {
      Mirror& mirror = term.mirrors.emplace_back(api_, std::move(collection));
      term.crew.Start([this, &mirror](const Context& leading) { mirror.Run(log_, leading); });
      return mirror;
    };
    const auto start = [&](const auto& make, const auto&... mirrors) {
      term.crew.Start([this, controller = make(mirrors...), read = std::vector<const Mirror*>{&mirrors...}](
                          const Context& leading) { Drive(controller, read, leading); });
    };
    const Mirror& services = follow({.path = "/api/v1/services"});
    start(WebhookKeeper, configurations_);
    start(Allocator, namespaces_);
    start(Provisioner, namespaces_);
    start(AccountKeeper, namespaces_, follow({.path = "/api/v1/serviceaccounts", .only_metadata = true}));
    start(NamespaceKeeper, namespaces_,
          follow({.path = "/apis/rbac.authorization.k8s.io/v1/rolebindings", .selector = kManagedSelector}));
    start(CertificateIssuer, services, follow({.path = "/api/v1/secrets", .selector = kManagedSelector}));
    start(BundleInjector,
          follow({.path = "/api/v1/configmaps", .only_metadata = true, .matters = AsksForBundle}));
    start(AddressAssigner, services);
  }

  // Runs a pass whenever one of its mirrors has changed, but none before all have been listed.
  void Drive(const Controller& controller, const std::vector<const Mirror*>& mirrors,
             const Context& context) {
    Tasks tasks(api_, log_);
    std::uint64_t handled = 0;
    Duration due{};
    while (context.Sleep(Context::kCheckInterval).ok()) {
      if (std::ranges::count(mirrors, 0U, &Mirror::changes) > 0) continue;
      std::uint64_t changes = 0;
      for (const Mirror* mirror : mirrors) changes += mirror->changes();
      if (std::exchange(handled, changes) == changes && context.clock().Monotonic() < due) continue;
      const std::shared_ptr<const Inputs> current = inputs();
      controller({api_, *current, tasks, context});
      tasks.EndPass();
      due = context.clock().Monotonic() + kPassInterval;
    }
  }

  const std::string config_file_;
  const Log& log_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Inputs> inputs_;
  Api api_{inputs_->config.api, [this] { return std::optional(inputs()->client); }};
  Mirror namespaces_{api_, {.path = "/api/v1/namespaces", .only_metadata = true}};
  Mirror configurations_{api_,
                         {.path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations",
                          .selector = fmt::format("fieldSelector=metadata.name%3D{}", model::kProjectsName)}};
};

}  // namespace

Status RunProjects(const std::string& config_file, const Log& log, const Context& context) {
  TRY_ASSIGN(const std::shared_ptr<const Inputs> inputs, ReadInputs(config_file, nullptr));
  // The port also keeps a second process off this host, whose name is what holds the Lease.
  TRY_ASSIGN(const Fd listener, net::Listen(inputs->config.listen));
  Daemon(config_file, inputs, log).Run(listener, context);
  return {};
}

}  // namespace slipway::controllers
