// A cluster file in the making, with an account of every key of the input that it is made from.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "import/input.h"

namespace slipway::imports {

enum class KeyStatus { kMapped, kObsolete, kUnsupported };
constexpr auto EnumNames(KeyStatus /*unused*/) {
  return std::to_array<std::string_view>({"mapped", "obsolete", "unsupported"});
}

// A key of the input, such as "networking.podSubnet".
struct Source {
  std::string key;
  Place place;
};

struct KeyReport {
  Source source;
  KeyStatus status = KeyStatus::kMapped;
  std::vector<std::string> to;  // Keys of the cluster file.
  std::string reason;           // Never empty, unless it is mapped.
};

struct Imported {
  std::string cluster;
  std::vector<KeyReport> keys;         // By file and line.
  std::vector<std::string> gaps;       // Keys of the cluster file.
  std::vector<std::string> wanted;     // What belongs in each of the gaps.
  std::vector<std::string> errors;     // Of validation, which only the user can mend.
  std::vector<std::string> variables;  // That the file's secrets come from.
};

// A value that the user must fill in, and that `validate` names. `what` is such as "the address of cp-1".
doc::Value Gap(std::string_view what);
// {env: VARIABLE}, in a secret's place.
doc::Value SecretFrom(std::string_view variable);

// A `key` of the cluster file is a path of maps such as "pools.workers.kubelet.maxPods". What follows a
// setting that is a map is one name, with any dots in it: "kubelet.evictionHard.memory.available". An item
// of a list is named as in "apiServer.oidc[0].issuer". Of two values for one key the later wins, and the
// source of the earlier is reported as unsupported; two maps are merged.
class Conversion {
 public:
  // `origin` ends the file's first comment, as in "the Kubespray inventory hosts.ini".
  explicit Conversion(std::string origin);
  ~Conversion();

  // Sets the key, and reports the source as mapped to it. A source may go to several keys, and the reverse.
  // Null sets nothing: the source then shares the fate of all that the key holds.
  void Map(const Source& source, std::string_view key, doc::Value value, std::string note = {});
  // Adds an item to a list, likewise.
  void MapItem(const Source& source, std::string_view key, doc::Value item, std::string note = {});
  // Reports a source whose value reaches the key in some other way, such as within a host.
  void Used(const Source& source, std::string_view key, std::string note = {});
  // It is gone upstream, or has no meaning here, so nothing is lost.
  void Obsolete(const Source& source, std::string reason);
  // It has an effect there and none here, or cannot be evaluated.
  void Unsupported(const Source& source, std::string reason);

  // Sets what no one key of the input gave, unless the key has a value: a default of the tool, or a gap.
  void Fill(std::string_view key, doc::Value value, std::string comment = {});
  // Null if it has no value.
  const doc::Value& Get(std::string_view key) const;

  // It is reported under another key, as a name and a value are under the name.
  void PassOver(const Source& source);
  // Whether the source has been reported in any way, or passed over.
  bool Knows(const Source& source) const;

  // Holds the file against validation. What that refuses is taken out, or becomes a gap if it is required or
  // cannot change later, and its sources are reported with the reason. So only gaps keep the result from
  // being valid. A value that equals Slipway's default is left out, unless it cannot change later.
  // The provider is `ssh` unless one is set. A missing name, version, address or other required value becomes
  // a gap. Text that looks like a secret is taken out, or becomes {env: NAME} where the setting takes that.
  Imported Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace slipway::imports
