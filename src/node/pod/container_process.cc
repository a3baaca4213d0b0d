#include "node/pod/container_process.h"

#include <csignal>

#include "base/files.h"
#include "base/text.h"

namespace slipway::node {
namespace {

// nullopt once it has ended.
std::optional<std::int64_t> StartOf(const std::string& folder) {
  // Counted from after the program's name, which may hold anything.
  constexpr size_t kStartField = 19;
  const std::string stat = ReadFile(folder + "/stat").ValueOr("");
  const std::vector<std::string> fields = Words(std::string_view(stat).substr(stat.rfind(')') + 1));
  if (fields.size() <= kStartField || fields[0] == "Z" || fields[0] == "X") return std::nullopt;
  return ParseInteger(fields[kStartField]);
}

}  // namespace

bool ContainerProcess::Alive() const { return StartOf(folder) == started; }

void ContainerProcess::Signal(int signal) const {
  if (Alive()) kill(id, signal);
}

std::map<std::string, ContainerProcess> FindContainers(const std::string& proc_folder,
                                                       const std::string& prefix) {
  std::map<std::string, ContainerProcess> found;
  for (const std::string& name : ListDirectory(proc_folder).ValueOr({})) {
    const std::int64_t id = ParseInteger(name).value_or(0);
    if (id <= 1) continue;
    const std::string folder = proc_folder + "/" + name;
    const std::string environment = '\0' + ReadFile(folder + "/environ").ValueOr("");
    const size_t at = environment.find('\0' + prefix);
    const auto started = at == std::string::npos ? std::nullopt : StartOf(folder);
    if (!started) continue;
    const ContainerProcess process{folder, static_cast<int>(id), *started};
    const std::string variable = environment.substr(at + 1, environment.find('\0', at + 1) - at - 1);
    ContainerProcess& first = found.try_emplace(variable, process).first->second;
    if (std::pair(process.started, process.id) < std::pair(first.started, first.id)) first = process;
  }
  return found;
}

}  // namespace slipway::node
