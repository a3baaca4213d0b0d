#include "clients/fleet.h"

#include "base/parallel.h"

namespace slipway::clients {
namespace {

// Enough to send the agent over a slow line. ssh itself gives up on a silent host much sooner.
constexpr Duration kConnectTimeout = 3min;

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
