// The vocabulary in which each component is described.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/desired.h"
#include "model/paths.h"
#include "render/cluster.h"
#include "render/host_items.h"
#include "render/kubeconfig.h"
#include "render/like_hosts.h"
#include "render/unit.h"

namespace slipway::render {

// What the components of one host share while they are described.
struct HostDraft {
  const Cluster& cluster;
  const model::Host& host;
  HostItems items;
  LikeHosts& like;
  model::Values& given;  // As in Desired.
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
  Builder(HostDraft& draft, std::string_view name);

  const Cluster& cluster() const { return cluster_; }
  // A part that calls this is described anew for each host. Where it is enough, call kind().
  const model::Host& host() const {
    personal_ = true;
    return draft_.host;
  }
  const model::Host& kind() const { return draft_.like.kind(); }
  const HostItems& items() const { return draft_.items; }
  spec::Reader& reader() { return reader_; }
  model::Component& component() { return component_; }
  template <class T>
  T Get(const spec::Setting<T>& setting) {
    return reader_.Get(setting);
  }
  // Calls `describe`, or else takes over all that it did for a like host without calling host(). So nothing
  // may have been done with this builder yet. `part` tells nested calls apart.
  template <class Describe>
  auto ForLikeHosts(std::string_view part, const Describe& describe) {
    using Made = decltype(describe(*this));
    return std::any_cast<Made>(Reuse(part, [&] { return std::any(describe(*this)); }));
  }
  // Other hosts' addresses, noted as a read of `pools`.
  std::vector<HostPort> AddressesOf(const std::vector<const model::Host*>& hosts, int port);
  // Notes that the component was made from this part of what the key gives.
  void Note(const std::string& key, std::string_view part);

  // The version of that release, noted as a read of the key that gives it.
  std::string NoteVersion(std::string_view release);
  // For a service of the agent's own that can restart unnoticed: it does so when Slipway's version changes.
  void FollowAgent();

  using Encoder = std::string (*)(std::string_view);
  // Inline text as it is, and anything else as a reference, so that no plan shows it. `key` is that of the
  // setting or of its list, and `which` tells the references of one key apart.
  model::Piece Give(const std::string& key, std::string_view which, const spec::Declaration& setting,
                    const spec::Content& content, Encoder encode = nullptr);
  model::Piece GiveText(const std::string& key, std::string_view which, std::string text);
  // The same as a text in a tree that goes to AddYaml.
  doc::Value Embed(const std::string& key, std::string_view which, const spec::Declaration& setting,
                   const spec::Content& content);

  enum Reading { kAtStart, kWhileRunning };  // Only a change to what is read at start needs a restart.
  // Each of these returns the path on the host. A relative one is in the component's own folder.
  std::string AddProgram(std::string_view release, std::string_view name, Reading reading = kAtStart,
                         std::string_view folder = model::kBinFolder);
  std::string AddFile(std::string path, std::string text, Reading reading = kAtStart);
  std::string AddFile(model::File file);
  std::string AddYaml(std::string path, const doc::Value& tree);
  // A file of its own for a setting that is no member of a list.
  std::string AddContent(std::string path, const spec::Declaration& setting, const spec::Content& content);
  // The user's files: all that no other component has taken, or else the drop-ins of this one's unit and
  // those that `text` or one of this one's files names. A change to these then restarts it, and is undone
  // with it.
  void TakeUsersFiles();
  void TakeUsersFiles(std::string_view text);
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
  // Says where the component presents that leaf.
  void AddTlsPort(std::string leaf, HostPort address) {
    component_.tls_ports.push_back({std::move(leaf), std::move(address)});
  }

  // The program, then our flags with those of plain settings and `extra` laid over them.
  // The values of `lists` are added to those of `extra`.
  std::vector<std::string> Command(std::string program, const Flags& ours, const spec::ExtraArgs& extra,
                                   const spec::ExtraArgs& lists = {});
  spec::FeatureGates FeatureGates();
  // Adds --feature-gates if there are any.
  void AddFeatureGates(Flags& flags);
  void AddService(Unit unit, model::Probe health, std::vector<int> ports);

  model::Component Finish();

 private:
  std::any Reuse(std::string_view part, const std::function<std::any()>& describe);
  // Saves the memory of items that are the same as the last host's.
  template <class Container>
  void ShareWithLikeHosts(std::string_view part, Shared<Container>& items);
  std::string OwnPath(std::string_view name) const;

  void AddUsersFile(const std::string& path, Reading reading);
  std::string Mark(size_t index) const;

  HostDraft& draft_;
  const Cluster& cluster_;
  mutable bool personal_ = false;  // host() has been called.
  spec::Reader reader_;
  model::Component component_;
  std::map<std::string, std::string> notes_;
  std::vector<model::Piece> embedded_;
};

// A quoted string for JSON, YAML and TOML alike.
std::string QuotedText(std::string_view text);
// `first`, followed by `more`, with commas between.
std::string CommaList(std::string first, const std::vector<std::string>& more);

// A GET on this host's loopback.
model::Probe LocalProbe(int port, std::string path, std::optional<model::Ca> trust = std::nullopt);

}  // namespace slipway::render
