#include "sim/cloud.h"

#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "machines/hetzner/first_boot.h"
#include "sim/invariants.h"

namespace slipway::sim {
namespace {

namespace hetzner = machines::hetzner;

std::string NewLastingKey() {
  return "ssh-ed25519 " +
         Base64(hetzner::SshString("ssh-ed25519") + hetzner::SshString(crypto::RandomBytes(32)));
}

// The public half, as the system that boots would find it.
std::string FirstKeyIn(const std::string& user_data) {
  if (user_data.starts_with("#cloud-config\n"))
    return testing::Must(doc::ParseYaml(user_data))["ssh_keys"]["ecdsa_public"].text();
  const doc::Value config = testing::Must(doc::ParseJson(user_data));
  for (const doc::Value& file : config["storage"]["files"].list()) {
    const std::string& source = file["contents"]["source"].text();
    if (file["path"].text() == "/etc/ssh/ssh_host_ecdsa_key.pub")
      return std::string(Trim(*DecodeBase64(source.substr(source.find(',') + 1))));
  }
  return "";
}

// ssh takes the first value that it is given.
std::string OptionOf(const clients::SshTarget& target, const std::string& name) {
  for (size_t i = 1; i < target.command.size(); ++i) {
    if (target.command[i - 1] == name) return target.command[i];
    if (target.command[i].starts_with(name + "=")) return target.command[i].substr(name.size() + 1);
  }
  return "";
}

}  // namespace

Cloud::Cloud(const std::vector<World*>& worlds, const std::string& openapi_path)
    : worlds_(worlds), api_(*this, {.openapi_path = openapi_path, .hardware = this}) {
  wants_changes = true;
  for (World* world : worlds) world->cloud = this;
  api_.Console("POST", "/ssh_keys", doc::Object({{"name", "mykey"}, {"public_key", NewLastingKey()}}));
}

Duration Cloud::Monotonic() const {
  const Duration start = World().now;
  Duration now = start;
  for (const World* world : worlds_) now += world->now - start;
  return now;
}

net::HttpResponse Cloud::Send(World& world, net::HttpRequest request) {
  acting_ = &world;
  request.target.insert(0, "/v1");
  request.headers.emplace_back("Authorization", "Bearer " + token);
  return api_.Handle(request);
}

void Cloud::PowerOn(const doc::Value& boot) {
  const doc::Value& server = boot["server"];
  const std::string& name = server["labels"]["slipway.dev/name"].text();
  if (name.empty()) return;
  const auto [entry, fresh] = machines_.try_emplace(server["id"].integer());
  Machine& machine = entry->second;
  if (!fresh) return machine.world->PowerOn((*machine.world)[machine.host]);
  const std::string& user_data = boot["user_data"].text();
  machine = {acting_,
             name,
             user_data.starts_with('#') ? "root" : "core",
             server["public_net"]["ipv4"]["ip"].text(),
             server["private_net"].list().at(0)["ip"].text(),
             FirstKeyIn(user_data)};
  Host& host = acting_->AddHost(name, *IpAddress::Parse(machine.private_address));
  host.facts.addresses.at(0).prefix = 32;
  if (server["server_type"]["architecture"].text() == "arm") host.facts.arch = "arm64";
}

void Cloud::PowerOff(const doc::Value& server, bool orderly) {
  const auto found = machines_.find(server["id"].integer());
  if (found == machines_.end()) return;
  World& world = *found->second.world;
  if (orderly) BeforeReboot(world, world[found->second.host]);
  world.PowerOff(world[found->second.host]);
}

void Cloud::Delete(const doc::Value& server) {
  const auto machine = machines_.extract(server["id"].integer());
  if (!machine) return;
  World& world = *machine.mapped().world;
  world.Delete(world[machine.mapped().host]);
}

void Cloud::Changed(const doc::Value& state) {
  firewalls_ = state["firewalls"];
  for (const auto& [kind, items] : foreign_.map()) {
    for (const doc::Value& item : items.list()) {
      if (!Contains(state[kind].list(), item))
        acting_->history.violations.push_back(item["name"].text() + ": it is not ours, and was changed");
    }
  }
  for (const doc::Value& volume : state["volumes"].list()) {
    const auto holder = machines_.find(volume["server"].integer());
    if (holder == machines_.end()) continue;
    Disk& disk = (*holder->second.world)[holder->second.host].disk;
    if (!disk.Has(volume["linux_device"].text())) disk.Write(volume["linux_device"].text(), "");
  }
  for (World* world : worlds_) world->api_balancers.clear();
  for (const doc::Value& balancer : state["load_balancers"].list()) {
    if (balancer["labels"]["slipway.dev/balances"].text() != "api" || balancer["services"].list().empty())
      continue;
    for (const doc::Value& selector : balancer["targets"].list()) {
      for (const doc::Value& target : selector["targets"].list()) {
        const auto machine = machines_.find(target["server"]["id"].integer());
        if (machine != machines_.end())
          machine->second.world->api_balancers.insert(balancer["private_net"].list().at(0)["ip"].text());
      }
    }
  }
}

bool Cloud::LetsOperatorIn(const doc::Value& firewall) const {
  return std::ranges::any_of(firewall["rules"].list(), [&](const doc::Value& rule) {
    const auto has_operator = [&](const doc::Value& range) {
      return IpRange::Parse(range.text())->Contains(operators_address);
    };
    return rule["port"].text() == "22" && std::ranges::any_of(rule["source_ips"].list(), has_operator);
  });
}

Result<std::int64_t> Cloud::Reach(const clients::SshTarget& target) const {
  const bool inside = !OptionOf(target, "-J").empty();
  const auto found = std::ranges::find_if(machines_, [&](const auto& entry) {
    return entry.second.public_address == target.destination ||
           (inside && entry.second.private_address == target.destination);
  });
  if (found == machines_.end() || !found->second.world->hosts.at(found->second.host).on)
    return Unavailable("ssh: No route to host");
  const auto& [id, machine] = *found;
  for (const doc::Value& firewall : firewalls_.list()) {
    const auto is_this = [server = id](const doc::Value& use) {
      return use["server"]["id"].integer() == server;
    };
    if (target.destination == machine.public_address &&
        std::ranges::any_of(firewall["applied_to"].list(), is_this) && !LetsOperatorIn(firewall))
      return Unavailable("ssh: Connection timed out");
  }
  std::string file = OptionOf(target, "UserKnownHostsFile");
  std::erase(file, '"');
  const std::string known(Trim(ReadFile(file).ValueOr("")));
  const auto vouches = [&](const std::string& key) {
    return !key.empty() && known == OptionOf(target, "HostKeyAlias") + " " + key;
  };
  if (OptionOf(target, "StrictHostKeyChecking") != "yes")
    machine.world->history.violations.emplace_back("a host key was not checked");
  if (!vouches(machine.first_key) && !vouches(machine.lasting_key))
    return Refused("Host key verification failed");
  if (OptionOf(target, "-l") != machine.login) return Refused("Permission denied (publickey)");
  return id;
}

Status Cloud::LogIn(const clients::SshTarget& target) const {
  TRY_ASSIGN(const std::int64_t id, Reach(target));
  const Machine& machine = machines_.at(id);
  if (OptionOf(target, "HostKeyAlgorithms") != "ssh-ed25519")
    machine.world->history.violations.push_back(machine.host +
                                                ": an agent was started under the key from its user data");
  return {};
}

Result<std::string> Cloud::RunScript(const clients::SshTarget& target, std::string_view script) {
  api_.Tick();
  const Result<std::int64_t> id = Reach(target);
  if (!id.ok()) return Unavailable("{}", id.error().message);
  Machine& machine = machines_.at(*id);
  if (!(*machine.world)[machine.host].reachable) return Unavailable("ssh: No route to host");
  if (script == hetzner::kDropFirstKey) machine.first_key.clear();
  if (script != hetzner::kMakeLastingKey) return "";
  if (machine.lasting_key.empty()) machine.lasting_key = NewLastingKey();
  return "Welcome\n" + machine.lasting_key + " root@" + machine.host + "\n";
}

void Cloud::ChangeHostKey(std::int64_t server) { machines_.at(server).lasting_key = NewLastingKey(); }

}  // namespace slipway::sim
