// A block is written to the ledger by compare-and-swap before any namespace gets it. So a leader that dies,
// or that does not know that it has been replaced, can waste a block and cannot give one out twice.
#include <span>

#include "controllers/controllers.h"
#include "controllers/ledger.h"

namespace slipway::controllers {
namespace {

using doc::Object;

// The most that a leader's death wastes.
constexpr size_t kBatchSize = 20;
constexpr std::string_view kLedgerKey = "ledger.json";

Allotment HeldBy(const doc::Value& space) {
  return {AnnotationOf(space, model::kUidsAnnotation).text(),
          AnnotationOf(space, model::kLevelAnnotation).text()};
}

// At least one, and at most `count`.
Result<std::vector<Allotment>> Reserve(size_t count, const Objects& namespaces, const Pass& pass) {
  const std::string path = CorePath("kube-system", "configmaps", model::kProjectsName);
  Result<doc::Value> found = pass.api.Get(path, pass.context);
  const bool exists = !found.Is(ErrorKind::kNotFound);
  if (exists) TRY(found);
  doc::Value stored =
      std::move(found).ValueOr(Object({{"metadata", Object({{"name", model::kProjectsName}})}}));
  TRY_ASSIGN(Ledger ledger, Ledger::Parse(stored["data"][kLedgerKey].text())
                                .Within(fmt::format("the ConfigMap kube-system/{}", model::kProjectsName)));
  for (const auto& entry : namespaces) ledger.Note(HeldBy(*entry.second), pass.inputs.config);
  std::vector<Allotment> taken;
  while (taken.size() < count) {
    Result<Allotment> next = ledger.Take(pass.inputs.config);
    if (!next.ok() && taken.empty()) return next.error();
    if (!next.ok()) break;
    taken.push_back(std::move(*next));
  }
  stored.Member("data").Set(kLedgerKey, ledger.ToString());
  TRY(exists ? pass.api.Replace(path, stored, pass.context)
             : pass.api.Create(CorePath("kube-system", "configmaps"), stored, pass.context));
  return taken;
}

Status Give(const doc::Value& space, const Allotment& allotment, const Pass& pass) {
  doc::Value patch;
  patch.Member("metadata")
      .Set("annotations",
           Object({{model::kUidsAnnotation, allotment.uids}, {model::kLevelAnnotation, allotment.level}}));
  TRY(pass.api.Patch(NamespacePath(NameOf(space)), space, patch, pass.context));
  return {};
}

class Allocation {
 public:
  explicit Allocation(const Mirror& namespaces) : namespaces_(&namespaces) {}

  void operator()(const Pass& pass) {
    const Objects namespaces = namespaces_->Snapshot();
    std::vector<const doc::Value*> lacking;
    std::map<std::string, Allotment> still_reserved;
    for (const auto& [name, space] : namespaces) {
      if (!HeldBy(*space).uids.empty() || IsBeingDeleted(*space) || !pass.inputs.IsTenant(*space)) continue;
      lacking.push_back(space.get());
      still_reserved.insert(reserved_.extract(UidOf(*space)));
    }
    reserved_ = std::move(still_reserved);
    std::optional<Error> failure;
    for (size_t i = 0; i < lacking.size(); ++i) {
      const doc::Value& space = *lacking[i];
      const auto allot = [&]() -> Status {
        if (!reserved_.contains(UidOf(space))) {
          // What kept one from its block keeps the rest of this pass too.
          if (!failure) {
            if (Status reserved = ReserveFor(std::span(lacking).subspan(i), namespaces, pass); !reserved.ok())
              failure = reserved.error();
          }
          if (failure) return *failure;
        }
        return Give(space, reserved_.at(UidOf(space)), pass);
      };
      pass.tasks.RunFor("Namespace", space, "give it user IDs", VersionOf(space) + pass.inputs.digest, allot,
                        pass.context);
    }
  }

 private:
  Status ReserveFor(std::span<const doc::Value*> spaces, const Objects& namespaces, const Pass& pass) {
    std::vector<std::string> uids;
    for (const doc::Value* space : spaces) {
      if (uids.size() < kBatchSize && !reserved_.contains(UidOf(*space))) uids.push_back(UidOf(*space));
    }
    TRY_ASSIGN(const std::vector<Allotment> taken, Reserve(uids.size(), namespaces, pass));
    for (size_t i = 0; i < taken.size(); ++i) reserved_[uids[i]] = taken[i];
    return {};
  }

  const Mirror* namespaces_;
  // By the namespace's UID, until it is seen there. A write whose outcome is unknown may have arrived, so a
  // block never moves on to another namespace.
  std::map<std::string, Allotment> reserved_;
};

}  // namespace

Controller Allocator(const Mirror& namespaces) { return Allocation(namespaces); }

}  // namespace slipway::controllers
