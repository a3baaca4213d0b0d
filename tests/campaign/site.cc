#include "campaign/site.h"

#include "base/text.h"
#include "model/paths.h"
#include "sim/cluster_file.h"
#include "sim/operator.h"

namespace slipway::campaign {
namespace {

constexpr std::array kUsersFiles{"/home/user/notes", "/etc/systemd/system/users.service",
                                 "/etc/sysctl.d/10-users.conf", "/var/lib/users/data", "/opt/users/program"};
constexpr std::array kUsersObjects{"/api/v1/namespaces/kube-system/configmaps/users",
                                   "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/users"};

void Found(sim::World& world, const std::string& file) {
  const spec::Spec spec = sim::SpecOf(file);
  if (spec.Get(spec::kMachinesProvider) == "ssh") sim::AddGivenHosts(world, spec);
  if (const sim::Report report = sim::Operator{world}.Apply(spec); !report.ok())
    throw std::runtime_error(report.errors);
  world.Settle();
}

std::string Replaced(std::string text, std::string_view old, std::string_view with) {
  const size_t at = text.find(old);
  return at == std::string::npos ? text : text.replace(at, old.size(), with);
}

}  // namespace

Site::Site(Wish first, bool founded) : wish(std::move(first)) {
  if (wish.provider == "hetzner") {
    // The stories hold requests against the OpenAPI document, which would take most of the time here.
    cloud = std::make_unique<sim::Cloud>(std::vector{&world, &neighbours}, "");
    cloud->api().Console(
        "POST", "/servers",
        doc::Object(
            {{"name", "prod-cp-1"}, {"server_type", "cpx22"}, {"image", "debian-13"}, {"location", "nbg1"}}));
  }
  Found(neighbours, Replaced(FirstWish(wish.provider, 1, 1, 0).Text(), "k3v9x2m7q4w8", "a1b2c3d4e5f6"));
  if (cloud) cloud->DeclareAllForeign();
  ProvideHosts(wish);
  if (founded) Found(world, wish.Text());
  MoveIn();
  world.Settle();
}

void Site::MoveIn() {
  for (auto& [name, host] : world.hosts) {
    for (const char* path : kUsersFiles) {
      world.history.foreign_paths.insert(path);
      if (!host.disk.Has(path)) host.disk.Write(path, "the users'");
    }
  }
  const auto serves = [&](const auto& host) { return world.Problem(host.second, model::kApiServer).empty(); };
  if (has_data || std::ranges::none_of(world.hosts, serves)) return;
  has_data = true;
  world.Etcd().objects[kLedger] = doc::Object();
  for (const char* path : kUsersObjects) {
    world.history.foreign_paths.insert(path);
    world.Etcd().objects[path] = doc::Object();
  }
}

void Site::ProvideHosts(const Wish& wanted) {
  if (wanted.provider == "ssh") sim::AddGivenHosts(world, sim::SpecOf(wanted.Text()));
}

bool Site::HasRecord(const Wish* listing) const {
  return std::ranges::any_of(world.hosts, [&](const auto& host) {
    return (listing == nullptr || Contains(listing->Hosts(), host.first)) &&
           host.second.disk.Has(model::In(model::kStateFolder, "record.json"));
  });
}

bool Site::LeadsToCluster(const Wish& wanted) const {
  return wanted.provider != "ssh" || !HasRecord() || HasRecord(&wanted);
}

std::vector<std::unique_ptr<Site>> MakeSites() {
  std::vector<std::unique_ptr<Site>> sites;
  const auto add = [&](Wish wish, bool founded) {
    sites.push_back(std::make_unique<Site>(std::move(wish), founded));
  };
  for (const char* provider : {"ssh", "local", "hetzner"}) add(FirstWish(provider, 3, 1, 0), true);
  for (const char* provider : {"ssh", "hetzner"}) add(FirstWish(provider, 3, 1, 0), false);
  add(FirstWish("ssh", 3, 2, 0), true);
  add(FirstWish("ssh", 1, 1, 0), true);
  add(FirstWish("ssh", 1, 1, 3), true);
  add(FirstWish("local", 1, 1, 0), false);
  return sites;
}

}  // namespace slipway::campaign
