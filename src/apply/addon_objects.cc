#include "apply/addon_objects.h"

#include "base/percent.h"
#include "base/text.h"

namespace slipway::apply {
namespace {

// Hiding a shorter one would garble the message, and tell what it is.
constexpr size_t kShortestHidden = 4;

void Replace(std::string& text, const std::string& old_text, std::string_view new_text) {
  for (size_t at = text.find(old_text); at != std::string::npos;
       at = text.find(old_text, at + new_text.size()))
    text.replace(at, old_text.size(), new_text);
}

void Hide(const doc::Value& secret, std::string& message) {
  for (const doc::Value& item : secret.list()) Hide(item, message);
  for (const auto& member : secret.map()) Hide(member.second, message);
  const std::string& text = secret.text();
  if (text.size() < kShortestHidden) return;
  Replace(message, Base64(text), "(hidden)");
  for (const std::string& line : Lines(text)) {
    if (Trim(line).size() >= kShortestHidden) Replace(message, std::string(Trim(line)), "(hidden)");
  }
}

}  // namespace

Result<std::optional<std::string>> ObjectPaths::Find(const doc::Value& object, const std::string& space,
                                                     const Context& context) {
  const std::string& version = object["apiVersion"].text();
  const std::string base = (Contains(version, '/') ? "/apis/" : "/api/") + version;
  if (!resources_.contains(version)) {
    TRY_ASSIGN(doc::Value found, api_.Get(base, context));
    resources_[version] = std::move(found);
  }
  for (const doc::Value& resource : resources_.at(version)["resources"].list()) {
    if (resource["kind"] != object["kind"] || Contains(resource["name"].text(), '/')) continue;
    const std::string& named = object["metadata"]["namespace"].text();
    return fmt::format("{}{}/{}/{}", base,
                       resource["namespaced"].flag() ? "/namespaces/" + (named.empty() ? space : named) : "",
                       resource["name"].text(), PercentEncode(object["metadata"]["name"].text(), ":"));
  }
  resources_.erase(version);
  return std::nullopt;
}

Result<std::string> ObjectPaths::Of(const doc::Value& object, const std::string& space,
                                    const Context& context) {
  TRY_ASSIGN(const std::optional<std::string> path, Find(object, space, context));
  if (path) return *path;
  return Unavailable("the API has no kind {} in {}. If another add-on brings it, name that in `needs`",
                     object["kind"].text(), object["apiVersion"].text());
}

std::string WithoutVersion(const std::string& path) {
  std::vector<std::string> parts = Split(path, '/');
  if (parts.size() > 3) parts[parts[1] == "api" ? 2 : 3].clear();
  return Join(parts, "/");
}

doc::Value WithSecrets(const doc::Value& value, const model::Addon& addon) {
  if (value.is_text()) {
    const std::string& text = value.text();
    if (addon.secrets.contains(text)) return addon.secrets.at(text);
    std::string bound = text;
    for (const auto& [placeholder, secret] : addon.secrets) Replace(bound, placeholder, secret.text());
    return bound;
  }
  if (!value.is_list() && !value.is_map()) return value;
  doc::Value bound = value.is_list() ? doc::Array() : doc::Object();
  for (const doc::Value& item : value.list()) bound.Append(WithSecrets(item, addon));
  for (const auto& [key, member] : value.map()) bound.Set(key, WithSecrets(member, addon));
  return bound;
}

doc::Value ToApply(const doc::Value& object, const std::string& path, const model::Addon& addon) {
  doc::Value body = WithSecrets(object, addon);
  // The path says it, if the kind has one.
  body.Member("metadata").Erase("namespace");
  if (!path.starts_with("/api/v1/") || body["kind"] != "Secret") return body;
  // The server keeps no owner for what is given as stringData, so a key that is dropped would stay.
  const doc::Value texts = body["stringData"];
  if (!std::ranges::all_of(texts.map(), [](const auto& member) { return member.second.is_text(); }))
    return body;
  for (const auto& [key, text] : texts.map()) body.Member("data").Set(key, Base64(text.text()));
  body.Erase("stringData");
  return body;
}

std::string WithoutSecrets(std::string message, const model::Addon& addon) {
  for (const auto& secret : addon.secrets) Hide(secret.second, message);
  return message;
}

std::string RolloutProblem(const doc::Value& workload) {
  const doc::Value& spec = workload["spec"];
  const auto count = [&](const char* field) { return workload["status"][field].integer(); };
  if (count("observedGeneration") < workload["metadata"]["generation"].integer())
    return "its controller has not seen the change";
  const bool daemons = workload["kind"] == "DaemonSet";
  const std::int64_t wanted = daemons ? count("desiredNumberScheduled") : spec["replicas"].integer();
  const std::int64_t updated = count(daemons ? "updatedNumberScheduled" : "updatedReplicas");
  const std::int64_t available = count(daemons ? "numberAvailable" : "availableReplicas");
  const doc::Value& strategy = spec["updateStrategy"];
  const bool rolls = strategy["type"] != "OnDelete" && !spec["paused"].flag();
  if (rolls && updated < wanted - strategy["rollingUpdate"]["partition"].integer())
    return fmt::format("{} of {} pods are up to date", updated, wanted);
  // An old pod goes only once the one that follows it is available.
  if (rolls && workload["kind"] == "Deployment" && count("replicas") > updated)
    return "its new pods are not all available";
  return available < wanted ? fmt::format("{} of {} pods are available", available, wanted) : "";
}

}  // namespace slipway::apply
