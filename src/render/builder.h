// The vocabulary in which each component is described.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/desired.h"
#include "model/paths.h"
#include "render/kubeconfig.h"
#include "render/layout.h"
#include "render/unit.h"
#include "render/versions.h"
#include "spec/spec.h"

namespace slipway::render {

// What every host's components are made from, worked out once.
struct Cluster {
  Cluster(const spec::Spec& cluster_spec, const Layout& cluster_layout);

  const spec::Spec& spec;
  const Layout& layout;
  const Release& release;
  std::vector<const model::Host*> etcd_hosts;
  std::vector<const model::Host*> control_hosts;
  bool has_workers = false;

  // The archive's reference if the source has one, or else `upstream`.
  std::string Image(std::string_view component, std::string_view upstream) const;
};

using Flags = std::map<std::string, std::string>;

// The digests that Component::settings holds.
std::map<std::string, std::string> SettingDigests(const spec::Reader& reader);
std::string ConfigPath(std::string_view name);

template <class Item>
std::vector<std::string> Spelt(const std::vector<Item>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.push_back(item.ToString());
  return texts;
}

// Collects one component of one host, and the settings that were read on the way.
class Builder {
 public:
  Builder(const Cluster& cluster, const model::Host& host, std::string_view name);

  const Cluster& cluster() const { return cluster_; }
  const model::Host& host() const { return host_; }
  spec::Reader& reader() { return reader_; }
  model::Component& component() { return component_; }
  template <class T>
  T Get(const spec::Setting<T>& setting) {
    return reader_.Get(setting);
  }
  // Other hosts' addresses, noted as a read of `pools`.
  std::vector<HostPort> AddressesOf(const std::vector<const model::Host*>& hosts, int port);

  enum Reading { kAtStart, kWhileRunning };  // Only a change to what is read at start needs a restart.
  // Each of these returns the path on the host. A relative one is in the component's own folder.
  std::string AddProgram(std::string_view release, std::string_view name, Reading reading = kAtStart,
                         std::string_view folder = model::kBinFolder);
  std::string AddFile(std::string path, std::string text, Reading reading = kAtStart);
  std::string AddFile(model::File file);
  // A file of its own for one of the cluster's values.
  std::string AddValue(std::string_view name, std::string_view value, int mode);
  // The component's own copy, so that no change to it reaches a component that has not restarted.
  std::string AddTrust(model::Ca ca);
  // Through the local proxy, as the leaf's identity.
  std::string AddKubeconfig(const std::string& leaf);
  // Lays the plain settings and then the user's `config` over ours.
  doc::Value Configured(doc::Value ours, const spec::Setting<spec::Config>& config);

  // From the table of certificates. Returns its name.
  std::string AddLeaf(std::string_view name);

  // The program, then our flags with those of plain settings and `extra` laid over them.
  std::vector<std::string> Command(std::string program, const Flags& ours, const spec::ExtraArgs& extra);
  // Adds --feature-gates if there are any.
  void AddFeatureGates(Flags& flags);
  void AddService(const Unit& unit, model::Probe health, std::vector<int> ports);

  model::Component Finish();

 private:
  std::string OwnPath(std::string_view name) const;

  const Cluster& cluster_;
  const model::Host& host_;
  spec::Reader reader_;
  model::Component component_;
};

// A GET on this host's loopback.
model::Probe LocalProbe(int port, std::string path, std::optional<model::Ca> trust = std::nullopt);

}  // namespace slipway::render
