#include "cli/kubeconfig_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "doc/yaml.h"

namespace slipway::cli {
namespace {

constexpr size_t kMaxKubeconfigBytes = size_t{16} << 20;

// What a person has added to an entry of ours stays. After a rotation the CA is another, and after a move the
// server.
Status CarryOver(const doc::Value& old, doc::Value& entry) {
  const auto differs = [&](const char* field) { return old["cluster"][field] != entry["cluster"][field]; };
  if (differs("server") && differs("certificate-authority-data")) {
    return Refused(
        "it has another cluster named {0}\nhint: if that is gone, run `kubectl config delete-cluster {0}`",
        old["name"].text());
  }
  for (const auto& [part, field] : {std::pair("context", "namespace"), std::pair("cluster", "proxy-url")}) {
    if (old[part][field].is_text()) entry.Member(part).Set(field, old[part][field]);
  }
  return {};
}

Status Rewrite(const doc::Value& config, const std::string& path) {
  TRY_ASSIGN(doc::Value merged, ReadKubeconfig(path));
  for (const auto& [key, ours] : config.map()) {
    if (!ours.is_list()) {
      merged.Set(key, ours);
      continue;
    }
    doc::Value::List entries = merged[key].list();
    doc::Value entry = ours.list().at(0);
    const auto same = [name = entry["name"]](const doc::Value& other) { return other["name"] == name; };
    const auto old = std::ranges::find_if(entries, same);
    if (old != entries.end()) TRY(CarryOver(*old, entry).Within(path));
    std::erase_if(entries, same);
    entries.push_back(std::move(entry));
    merged.Set(key, entries);
  }
  return WriteFileAtomically(path, doc::ToYaml(merged), 0600);
}

}  // namespace

Result<std::vector<std::string>> UsualKubeconfigs() {
  std::vector<std::string> paths = Split(EnvironmentVariable("KUBECONFIG").value_or(""), ':');
  std::erase(paths, "");
  if (!paths.empty()) return paths;
  const std::optional<std::string> home = EnvironmentVariable("HOME");
  if (!home) return Refused("neither KUBECONFIG nor HOME is set\nhint: name the kubeconfig's file");
  return std::vector{*home + "/.kube/config"};
}

Result<std::string> UsualKubeconfig() {
  TRY_ASSIGN(const std::vector<std::string> paths, UsualKubeconfigs());
  return paths.front();
}

Result<doc::Value> ReadKubeconfig(const std::string& path) {
  const Result<std::string> text = ReadFile(path, kMaxKubeconfigBytes);
  if (text.Is(ErrorKind::kNotFound)) return doc::Value();
  TRY(text);
  TRY_ASSIGN(doc::Value existing, doc::ParseYaml(*text).Within(path));
  if (existing.is_null()) return existing;
  bool fits =
      existing["kind"].text() == "Config" || (existing["kind"].is_null() && existing["clusters"].is_list());
  for (const char* list : {"clusters", "users", "contexts"})
    fits &= existing[list].is_null() || existing[list].is_list();
  if (!fits) return Refused("{} is not a kubeconfig, and is left as it is", path);
  return existing;
}

Status MergeIntoFile(const doc::Value& config, const std::string& path) {
  TRY(MakeDirectories(ParentOf(path), 0700));
  // kubectl takes the same lock.
  const std::string lock = path + ".lock";
  if (!Fd(open(lock.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0)).valid())
    return SystemError("cannot make " + lock);
  // A link stays one.
  std::error_code ignored;
  const std::string target = std::filesystem::weakly_canonical(path, ignored);
  Status status = Rewrite(config, target.empty() ? path : target);
  unlink(lock.c_str());
  return status;
}

}  // namespace slipway::cli
