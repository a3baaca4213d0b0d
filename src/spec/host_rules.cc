#include "spec/host_rules.h"

#include "base/path.h"
#include "model/boot.h"
#include "model/component.h"
#include "model/kernel_files.h"
#include "model/paths.h"
#include "spec/rule_parts.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

constexpr size_t kLongestPath = 1024;
constexpr size_t kLongestName = 200;

Verdict CleanPath(std::string_view text) {
  if (Verdict problem = kHostPath.apply(text)) return problem;
  const bool clean = std::ranges::none_of(Split(text.substr(1), '/'), [](const std::string& part) {
    return part.empty() || part == "." || part == ".." || part.size() > kLongestName;
  });
  return Require(clean && text.size() <= kLongestPath, text, "is not a plain path",
                 "leave out any '.', '..', doubled or last slash, and keep each name under 200 bytes");
}

Verdict Outside(std::string_view text, std::initializer_list<std::string_view> folders,
                std::string_view why) {
  for (const std::string_view folder : folders) {
    if (IsWithin(text, folder))
      return Wrong(text, fmt::format("is in {}, {}", folder, why), "choose another path");
  }
  return std::nullopt;
}

Verdict OutsideOurs(std::string_view text) {
  if (Verdict problem =
          Outside(text, {"/proc", "/sys", "/dev", "/run", "/var/run"}, "which no reboot keeps")) {
    return problem;
  }
  return Outside(text,
                 {model::kConfigFolder, model::kInstallFolder, model::kStateFolder, model::kSignerFolder,
                  "/etc/slipway-boot", "/opt/slipway-boot"},
                 "which is Slipway's own");
}

bool IsOurUnit(std::string_view unit) {
  return unit.starts_with("slipway-") ||
         std::ranges::any_of(
             std::array{model::kEtcd, model::kApiServer, model::kControllerManager, model::kScheduler,
                        model::kContainerd, model::kKubelet, model::kKubeProxy, model::kNodeExporter},
             [&](std::string_view component) { return unit == model::UnitOf(component); });
}

Verdict UsersPath(std::string_view text) {
  if (Verdict problem = CleanPath(text)) return problem;
  if (Verdict problem = OutsideOurs(text)) return problem;
  if (Verdict problem = Outside(text, {model::kEtcdDataFolder}, "which holds etcd's data")) return problem;
  const bool unit = IsWithin(text, model::kUnitFolder) && text.rfind('/') == model::kUnitFolder.size();
  if (unit) return Wrong(text, "is a unit", "give it under `units`; a drop-in goes in the folder UNIT.d");
  return Require(text != model::kSysctlFile && text != model::kModulesFile, text, "is Slipway's own",
                 "use os.sysctls or os.modules");
}

// The services that write there see the rest of the system read-only.
Verdict DataFolder(std::string_view text) {
  if (Verdict problem = CleanPath(text)) return problem;
  if (Verdict problem = OutsideOurs(text)) return problem;
  if (!IsToken(text, "-_./") || text.size() > 64) {
    return Wrong(text, "cannot be part of a unit's name", "use at most 64 letters, digits and -_./");
  }
  if (IsWithin(model::kStateFolder, text) || IsWithin(model::kInstallFolder, text)) {
    return Wrong(text, "holds Slipway's own files", "choose a folder below it");
  }
  return Outside(text, {"/usr", "/etc", "/boot", "/bin", "/sbin", "/lib", "/home", "/root", "/tmp"},
                 "which is not for a service's data");
}

Verdict LogFile(std::string_view text) {
  if (Verdict problem = CleanPath(text)) return problem;
  const std::string_view folder = text.substr(0, text.rfind('/'));
  if (std::ranges::count(folder, '/') < 2 && !Contains(text.substr(folder.size()), '.')) {
    return Wrong(text, "looks like a folder", "give the file's name too");
  }
  if (folder.empty()) return Wrong(text, "is not in a folder", "");
  if (Verdict problem = Outside(text, {model::kEtcdDataFolder}, "which holds etcd's data")) return problem;
  return DataFolder(folder);
}

Verdict Device(std::string_view text) {
  if (Verdict problem = CleanPath(text)) return problem;
  return Require(text.starts_with("/dev/") && IsToken(text, "-_./:+@="), text, "is not a device under /dev");
}

Verdict FileMode(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with("0o") ? 2 : 0);
  const bool octal = digits.find_first_not_of("01234567") == std::string_view::npos;
  if (!octal || (digits.size() != 3 && (digits.size() != 4 || digits[0] != '0'))) {
    return Wrong(text, "is not a mode from 0000 to 0777", "write it in octal, as in 0644");
  }
  // Ignition writes 0644 as 420, and 0755 as 493.
  return Require(text != "420", text, "could be octal or decimal", "write 0644, or 0420 if that is meant");
}

Verdict UnitName(std::string_view text) {
  const size_t dot = text.rfind('.');
  const bool typed =
      dot != std::string_view::npos && dot > 0 &&
      Contains(Words("service socket timer path mount automount swap target slice"), text.substr(dot + 1));
  if (!typed || !IsToken(text, "-_.:@") || !IsAlphanumeric(text.front()) || text.size() > kLongestName) {
    return Wrong(text, "is not the name of a unit",
                 "write it with its type, as in backup.service or backup.timer");
  }
  return Require(!IsOurUnit(text) || text == model::kBootUnit, text, "is one of Slipway's units",
                 fmt::format("to add to it, give a file in {}/{}.d", model::kUnitFolder, text));
}

Verdict UnitFile(std::string_view text) {
  const auto is_section = [](const std::string& line) { return Trim(line).starts_with('['); };
  if (std::ranges::none_of(Lines(text), is_section) || Lines(text).size() < 2) {
    return Problem{"this is not a unit file", "write it after `content: |`, so that its lines are kept"};
  }
  for (const std::string& target : UnitValues(text, "Install", "WantedBy")) {
    if (!IsToken(target, "-_.:@") || !Contains(target, '.'))
      return Wrong(target, "is not a unit that could want it", "");
  }
  for (const char* key : {"RequiredBy", "UpheldBy", "Alias", "Also"}) {
    if (UnitValues(text, "Install", key).empty()) continue;
    return Problem{fmt::format("Slipway does not act on {} in [Install]", key), "use WantedBy"};
  }
  return std::nullopt;
}

Verdict SysctlName(std::string_view text) {
  const bool valid = IsToken(text, "-_./") && IsAlphanumeric(text.front()) && IsAlphanumeric(text.back()) &&
                     Contains(text, '.') && text.find("..") == std::string_view::npos &&
                     text.find("//") == std::string_view::npos && text.find('.') < text.find('/');
  if (!valid)
    return Wrong(text, "is not the name of a kernel setting", "write it with dots, as in vm.swappiness");
  const bool ours = text == "net.ipv4.ip_forward" || text == "net.ipv4.conf.all.forwarding" ||
                    text == "net.ipv6.conf.all.forwarding" ||
                    text.starts_with("net.bridge.bridge-nf-call-ip");
  const bool kubelets =
      Contains(Words("vm.overcommit_memory vm.panic_on_oom kernel.panic kernel.panic_on_oops "
                     "kernel.keys.root_maxkeys kernel.keys.root_maxbytes"),
               text);
  constexpr std::string_view kConntrack = "net.netfilter.nf_conntrack_";
  if (text.starts_with(kConntrack) &&
      Contains(Words("max buckets tcp_timeout_established tcp_timeout_close_wait"),
               text.substr(kConntrack.size()))) {
    return Wrong(text, "is set by kube-proxy whenever it starts", "use `conntrack` in kubeProxy.config");
  }
  if (kubelets) return Wrong(text, "is set by the kubelet whenever it starts", "remove it");
  return Require(!ours, text, "is set by Slipway, for the pod network", "remove it");
}

Verdict SysctlValue(std::string_view text) {
  return Trim(text).empty() ? Problem{"a value is missing", "give one"} : kOneLine.apply(text);
}

Verdict ModuleName(std::string_view text) {
  return Require(IsToken(text, "-_") && text.front() != '-', text, "is not the name of a kernel module");
}

// A last minus would make apt remove it.
Verdict PackageName(std::string_view text) {
  return Require(IsToken(text, "-_.+") && IsAlphanumeric(text.front()) && text.back() != '-', text,
                 "is not the name of a package", "give the name alone, with no version");
}

Verdict VariableName(std::string_view text) {
  return Require(IsToken(text, "_") && !IsDigit(text.front()), text, "is not the name of a variable",
                 "use letters, digits and '_', with no '$'");
}

}  // namespace

constinit const Rule kUsersPath{"an absolute path outside Slipway's own folders", UsersPath};
constinit const Rule kDataFolder{"an absolute path outside the system's and Slipway's folders", DataFolder};
constinit const Rule kLogFile{"a file outside the system's and Slipway's folders", LogFile};
constinit const Rule kDevice{"a path under /dev", Device};
constinit const Rule kFileMode{"an octal mode", FileMode};
constinit const Rule kUnitName{"the name of a unit that is not Slipway's", UnitName};
constinit const Rule kUnitFile{"a unit file", UnitFile};
constinit const Rule kSysctlName{"the name of a kernel setting", SysctlName};
constinit const Rule kSysctlValue{"on one line", SysctlValue};
constinit const Rule kModuleName{"the name of a kernel module", ModuleName};
constinit const Rule kPackageName{"the name of a package", PackageName};
constinit const Rule kVariableName{"the name of a variable", VariableName};

std::vector<std::string> UnitValues(std::string_view unit, std::string_view section, std::string_view key) {
  std::vector<std::string> values;
  bool inside = false;
  for (const std::string& raw : Lines(unit)) {
    const std::string_view line = Trim(raw);
    if (line.starts_with('[')) inside = line == fmt::format("[{}]", section);
    const size_t equals = line.find('=');
    if (!inside || equals == std::string_view::npos || Trim(line.substr(0, equals)) != key) continue;
    const std::vector<std::string> words = Words(line.substr(equals + 1));
    if (words.empty()) values.clear();
    values.insert(values.end(), words.begin(), words.end());
  }
  return values;
}

}  // namespace slipway::spec
