// A Hetzner project whose servers are hosts of simulated worlds, one world for each cluster in it. The API is
// the stand-in of tests/hetzner, and the provider that talks to it is the real one.
#pragma once

#include "hetzner/hetzner.h"
#include "machines/hetzner/provider.h"
#include "sim/world.h"
#include "support/testing.h"

namespace slipway::sim {

// Those worlds must outlive it. It has the SSH key "mykey".
class Cloud final : fake::Hardware, Clock {
 public:
  explicit Cloud(const std::vector<World*>& worlds,
                 const std::string& openapi_path = fake::Hetzner::FindOpenApi());
  fake::Hetzner& api() { return api_; }

  // What an operator of that world does. A server becomes a host of the world whose operator first starts it.
  net::HttpResponse Send(World& world, net::HttpRequest request);
  Result<std::string> RunScript(const clients::SshTarget& target, std::string_view script);
  // Fails as ssh would with these options.
  Status LogIn(const clients::SshTarget& target) const;
  std::string cache() const { return *cache_ / "slipway"; }
  // As if the operators had new computers.
  void UseCacheIn(const testing::TempDir& folder) { cache_ = &folder; }
  // From now on, any change to what the project has at present is a breach.
  void DeclareAllForeign() { foreign_ = api_.State(); }

  // Whether that server still answers to the host key in its user data.
  bool HasFirstKey(std::int64_t server) const { return !machines_.at(server).first_key.empty(); }
  // As if someone else now answered at its address.
  void ChangeHostKey(std::int64_t server);

  std::string token{fake::Hetzner::kToken};
  IpAddress operators_address = *IpAddress::Parse("203.0.113.7");

 private:
  struct Machine {
    World* world = nullptr;
    std::string host, login;
    std::string public_address, private_address;
    std::string first_key, lasting_key;
  };

  void PowerOn(const doc::Value& boot) override;
  void PowerOff(const doc::Value& server, bool orderly) override;
  void Delete(const doc::Value& server) override;
  void Changed(const doc::Value& state) override;
  Duration Monotonic() const override;
  Duration Wall() const override { return Monotonic(); }
  void Sleep(Duration duration) override { worlds_.at(0)->Advance(duration); }

  Result<std::int64_t> Reach(const clients::SshTarget& target) const;
  bool LetsOperatorIn(const doc::Value& firewall) const;

  std::vector<World*> worlds_;
  World* acting_ = nullptr;
  std::map<std::int64_t, Machine> machines_;
  doc::Value firewalls_;
  doc::Value foreign_;
  testing::TempDir first_cache_;
  const testing::TempDir* cache_ = &first_cache_;
  fake::Hetzner api_;
};

}  // namespace slipway::sim
