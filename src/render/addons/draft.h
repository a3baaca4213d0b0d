// The vocabulary in which each add-on is described.
#pragma once

#include <map>
#include <string>

#include "model/addon.h"
#include "render/cluster.h"
#include "spec/addons.h"

namespace slipway::render {

// The key that turns the add-on on.
std::string CauseOf(const spec::Spec& spec, const std::string& addon);

// Collects one add-on, and the settings that were read on the way. It starts with the chart, the namespace
// and the needs of its catalogue entry, and Finish lays the user's `values` and `secretValues` over its
// values.
class AddonDraft {
 public:
  AddonDraft(const Cluster& cluster, const std::string& name);

  const Cluster& cluster() const { return cluster_; }
  spec::Reader& reader() { return reader_; }
  model::Addon& addon() { return addon_; }
  template <class T>
  T Get(const spec::Setting<T>& setting) {
    return reader_.Get(setting);
  }
  // One of addons.NAME, for this add-on.
  template <class T>
  T Own(const spec::Setting<T>& setting) {
    return setting.decode(ReadOwn(setting));
  }
  // Whether that other add-on is on, noted as a read of its key.
  bool Has(std::string_view other);

  // Sets a value of the chart's, by its dotted path.
  void Set(std::string_view path, doc::Value value);
  // Inline text as it is, and anything else as a placeholder. `key` and `which` are as in Builder::Give.
  doc::Value Give(const std::string& key, std::string_view which, const spec::Declaration& setting,
                  const spec::Content& content);
  // A placeholder for what no plan may show. It can stand anywhere in the values or the objects.
  doc::Value Hide(const std::string& key, std::string_view which, doc::Value secret);
  // Its own is there already.
  void AddNamespace(std::string_view name);
  // A Secret in the add-on's namespace, which is there before the chart is installed.
  void AddSecret(std::string_view name, doc::Value string_data);

  model::Addon Finish();

 private:
  doc::Value ReadOwn(const spec::Declaration& setting);
  void AddManifests();
  void Note(const std::string& key, const doc::Value& value);

  const Cluster& cluster_;
  spec::Reader reader_;
  model::Addon addon_;
};

}  // namespace slipway::render
