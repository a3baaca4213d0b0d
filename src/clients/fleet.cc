#include "clients/fleet.h"

#include <sys/resource.h>

#include "base/parallel.h"

namespace slipway::clients {
namespace {

// Enough to send the agent over a slow line. ssh itself gives up on a silent host much sooner.
constexpr Duration kConnectTimeout = 3min;

// The usual soft limit of 1,024 would end at 250 hosts. It is raised no further than needed, since the
// programs that we start inherit it.
void AllowOpenFilesFor(size_t hosts) {
  constexpr rlim_t kPerSession = 4;  // Three pipes to ssh, and one to wake its thread.
  constexpr rlim_t kOthers = 512;    // With those of the logins that are under way.
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  const rlim_t wanted = std::min(hosts * kPerSession + kOthers, limit.rlim_max);
  if (wanted <= limit.rlim_cur) return;
  limit.rlim_cur = wanted;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Fleet::~Fleet() {
  std::vector<Link*> links;
  links.reserve(links_.size());
  for (auto& entry : links_) links.push_back(&entry.second);
  ForEachParallel(links.size(), width_, [&](size_t i) { links[i]->session.reset(); });
}

void Fleet::Introduce(const std::string& host, const std::string& address) {
  const std::scoped_lock held(mutex_);
  links_[host].address = address;
  AllowOpenFilesFor(links_.size());
}

Result<std::shared_ptr<Session>> Fleet::Open(const std::string& host, const Context& context) {
  Link* link = nullptr;
  std::string address;
  {
    const std::scoped_lock held(mutex_);
    if (!links_.contains(host)) return NotFound("there is no host named {}", host);
    link = &links_.at(host);
    address = link->address;
  }
  std::unique_lock opening(link->opening, std::defer_lock);
  while (!opening.try_lock_for(Context::kCheckInterval)) TRY(context.Check());
  if (!link->session || link->session->Broken()) {
    link->session.reset();
    TRY_ASSIGN(link->session, connect_(address, context.WithTimeout(kConnectTimeout)));
  }
  return link->session;
}

void Fleet::Close(const std::string& host) {
  std::unique_lock held(mutex_);
  if (!links_.contains(host)) return;
  Link& link = links_.at(host);
  held.unlock();
  const std::scoped_lock opening(link.opening);
  link.session.reset();
}

}  // namespace slipway::clients
