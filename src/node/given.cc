#include "node/given.h"

#include "crypto/digest.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

constexpr const char* kGiven = "given";

std::string PathOf(const std::string& digest) { return model::In(HostStore::PathOf(kGiven), digest); }

std::optional<std::string> Find(Files& files, const std::string& digest, const model::Values& sent) {
  if (!crypto::IsSha256(digest)) return std::nullopt;
  if (sent.contains(digest) && crypto::Sha256(sent.at(digest)) == digest) return sent.at(digest);
  Result<std::string> kept = files.Read(PathOf(digest));
  if (kept.ok() && crypto::Sha256(*kept) == digest) return std::move(*kept);
  return std::nullopt;
}

}  // namespace

model::Values WithGiven(Files& files, model::Values values, const model::Component& component,
                        const model::Values& sent) {
  for (const auto& [name, digest] : component.given) {
    if (auto content = Find(files, digest, sent)) values[name] = std::move(*content);
  }
  return values;
}

Status CheckGiven(Files& files, const model::Component& component, const model::Values& sent) {
  for (const auto& [name, digest] : component.given) {
    if (Find(files, digest, sent)) continue;
    if (sent.contains(digest)) return Refused("what arrived as {} does not have the expected digest", name);
    return Refused("{} needs {}, which was not sent and which the host lacks", component.name, name);
  }
  return {};
}

Status KeepGiven(Files& files, const model::Component& component, const model::Values& sent,
                 const Context& context) {
  if (component.given.empty()) return {};
  TRY_ASSIGN(const auto guard, files.Lock(kGiven, context));
  for (const auto& [name, digest] : component.given) {
    if (Find(files, digest, {})) continue;
    const std::optional<std::string> content = Find(files, digest, sent);
    if (!content) continue;
    TRY(files.MakeFolder(HostStore::PathOf(kGiven), 0700));
    TRY(files.Write(PathOf(digest), *content, 0600));
  }
  return {};
}

Status DropUnusedGiven(Files& files, const Context& context) {
  TRY_ASSIGN(const auto guard, files.Lock(kGiven, context));
  TRY_ASSIGN(auto unused, ListOrNothing(files, HostStore::PathOf(kGiven)));
  if (unused.empty()) return {};
  TRY_ASSIGN(const auto components, HostStore(files).LoadComponents());
  for (const auto& [name, stored] : components) {
    for (const model::Component* state : stored.States()) {
      for (const auto& given : state->given) std::erase(unused, given.second);
    }
  }
  for (const std::string& digest : unused) TRY(files.Remove(PathOf(digest)));
  return {};
}

}  // namespace slipway::node
