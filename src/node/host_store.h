// What a host keeps on its disk about itself and the cluster.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "doc/codec.h"
#include "model/paths.h"
#include "model/report.h"
#include "node/pki/editions.h"
#include "node/system.h"

namespace slipway::node {

struct StoredComponent {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::optional<model::Component> good;     // The last one that was seen healthy.
  std::optional<model::Component> pending;  // Being written, or written and not yet seen healthy.
  // Were pending once, and what they put on the host may still be there.
  std::vector<model::Component> abandoned;
  bool restart_owed = false;
  bool reload_owed = false;  // systemd has not read its files.
  bool was_running = false;  // A user's unit that ran before Slipway took it over.
  bool damaged = false;      // Not stored: the note could not be read.

  // nullptr if nothing is installed.
  const model::Component* current() const { return pending ? &*pending : good ? &*good : nullptr; }
  // All that may have left something on the host.
  std::vector<const model::Component*> States() const;
  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("good", self.good), field("pending", self.pending);
    field("abandoned", self.abandoned), field("restartOwed", self.restart_owed);
    field("reloadOwed", self.reload_owed), field("wasRunning", self.was_running);
  }
};

// A map of texts with a format version.
struct StoredMap {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::map<std::string, std::string> entries;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("entries", self.entries);
  }
};

// A damaged file reads as absent and is noted in damaged(). One from a newer Slipway is an error.
// An instance serves one request.
class HostStore {
 public:
  explicit HostStore(Files& files) : files_(files) {}

  static constexpr std::string_view kEnrolment = "enrolment.json";
  static constexpr std::string_view kRecord = "record.json";
  static constexpr std::string_view kPermit = "permit.json";
  static constexpr std::string_view kValues = "values.json";
  static std::string PathOf(std::string_view name) {
    return name.starts_with('/') ? std::string(name) : model::In(model::kStateFolder, name);
  }

  template <class T>
  Result<std::optional<T>> Load(std::string_view name) {
    TRY_ASSIGN(const doc::Value stored, LoadValue(name, T::kFormat));
    if (stored.is_null()) return std::nullopt;
    Result<T> item = doc::Decode<T>(stored);
    if (item.ok()) return std::move(*item);
    damaged_.emplace_back(name);
    return std::nullopt;
  }
  template <class T>
  Status Save(std::string_view name, const T& item) {
    return Write(name, doc::ToPrettyJson(doc::Encode(item)));
  }
  // Readable by root alone.
  Status Write(std::string_view name, std::string_view content);
  const std::vector<std::string>& damaged() const { return damaged_; }

  // Held around every read-then-write of the enrolment, the values, the record and the locks.
  Result<std::unique_ptr<Guard>> Exclusive(const Context& context) { return files_.Lock("state", context); }

  // Refuses a stamp of another cluster, or an older one than this host has seen, and remembers a newer one.
  Result<model::Enrolment> Admit(const model::Stamp& stamp, const Context& context);

  // As the record names them.
  Result<model::Values> StoredValues();
  // As components get them, with the newest edition of each CA.
  Result<model::Values> Values();
  Status AddValues(const model::Values& values);
  Status SaveValues(const model::Values& values);
  // Wherever this is cut short, the host has the values of whichever record it holds.
  Status SaveRecord(const model::Record& record, const model::Values& values);
  Result<Adopted> LoadAdopted();

  Result<std::vector<std::string>> ComponentNames();
  Result<StoredComponent> LoadComponent(const std::string& name);
  Status SaveComponent(const std::string& name, const StoredComponent& stored);
  Status RemoveComponent(const std::string& name);
  // By name.
  Result<std::map<std::string, StoredComponent>> LoadComponents();

  // The digests of the artifacts whose content is right. A file is read only if it was touched since
  // NoteIntact.
  Result<std::vector<std::string>> IntactArtifacts();
  Status NoteIntact(const std::string& sha256, const Context& context);

 private:
  Result<doc::Value> LoadValue(std::string_view name, int newest_format);
  Result<std::map<std::string, std::string>> LoadMap(std::string_view name);

  Files& files_;
  std::vector<std::string> damaged_;
};

Status CheckCluster(const model::Stamp& known, const std::string& cluster_id);
// Fails unless a host that last saw `known` may act on `stamp`.
Status CheckStamp(const model::Stamp& known, const model::Stamp& stamp);

// An absent folder has no entries.
Result<std::vector<std::string>> ListOrNothing(Files& files, std::string_view folder);

}  // namespace slipway::node
