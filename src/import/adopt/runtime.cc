#include <set>

#include "base/text.h"
#include "import/adopt/parts.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

// What stands between the two in the key, or nothing.
std::string Between(const std::string& key, std::string_view before, std::string_view after) {
  const size_t start = key.find(before);
  if (start == std::string::npos || !key.ends_with(after) ||
      start + before.size() + after.size() > key.size())
    return "";
  return key.substr(start + before.size(), key.size() - after.size() - start - before.size());
}

std::string VariableFor(std::string registry) {
  for (char& c : registry)
    c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  return "REGISTRY_PASSWORD_" + registry;
}

// Two hosts' files may differ in something else.
void MapOnce(Conversion& conversion, const Source& source, const spec::Declaration& list,
             const doc::Value& item) {
  if (!Contains(conversion.Get(list.path).list(), item)) conversion.MapItem(source, list.path, item);
}

}  // namespace

void DescribeRuntime(Conversion& conversion, const std::string& host, const model::InheritedHost& found) {
  if (const model::InheritedProgram* program = found.Find(model::kContainerd))
    DescribeProgram(conversion, host, model::kContainerd, {.variables = program->variables});
  const std::vector<std::string> same = Words(
      "version root state SystemdCgroup runtime_type bin_dir conf_dir config_path snapshotter "
      "default_runtime_name");
  const std::vector<std::string> unset{"", "0", "0s", "false"};
  std::set<std::string> others;
  for (const auto& [key, value] : found.runtime) {
    const Source source{"containerd " + key, {host}};
    const std::string runtime = Between(key, ".containerd.runtimes.", ".runtime_type");
    if (key.ends_with(".sandbox_image") || key.ends_with(".pinned_images.sandbox")) {
      conversion.Map(source, fmt::format("{}.pause", spec::kArtifactsImages.path), value);
    } else if (const std::string registry = Between(key, ".registry.mirrors.", ".endpoint");
               !registry.empty()) {
      for (const std::string& url : Split(value, ','))
        MapOnce(conversion, source, spec::kContainerdMirrors,
                doc::Object({{"registry", registry}, {"url", url}}));
    } else if (const std::string server = Between(key, ".registry.configs.", ".auth.username");
               !server.empty()) {
      MapOnce(conversion, source, spec::kContainerdCredentials,
              doc::Object(
                  {{"host", server}, {"username", value}, {"password", SecretFrom(VariableFor(server))}}));
    } else if (key.ends_with(".auth.auth") || (key.find(".registry.configs.") != std::string::npos &&
                                               key.find(".tls.") != std::string::npos)) {
      conversion.Unsupported(source, "give it under containerd.credentials or containerd.mirrors");
    } else if ((!runtime.empty() && runtime != "runc") ||
               (key.ends_with(".default_runtime_name") && value != "runc")) {
      conversion.Unsupported(
          source,
          "Slipway's containerd has only runc. Pods of this runtime go on running, and no new one starts");
    } else if (key.ends_with(".registry.config_path") && !value.empty() &&
               !value.starts_with("/etc/containerd/certs.d")) {
      conversion.Unsupported(source, "registries are looked up in /etc/containerd/certs.d");
    } else if (key == "imports" && !value.empty()) {
      conversion.Unsupported(source, "the files that it names were not read");
    } else if (const std::string name = key.substr(key.rfind('.') + 1);
               !Contains(same, name) && !Contains(unset, value)) {
      others.insert(name);
    }
  }
  // A file from `containerd config default` has dozens.
  constexpr size_t kNamesInALine = 8;
  while (!others.empty()) {
    std::vector<std::string> names;
    while (!others.empty() && names.size() < kNamesInALine)
      names.push_back(others.extract(others.begin()).value());
    conversion.Unsupported({"containerd's " + Join(names, ", "), {host}},
                           "Slipway's configuration has containerd's defaults here");
  }
}

}  // namespace slipway::imports
