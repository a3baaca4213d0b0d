#include "node/linux/packages.h"

#include <array>
#include <cctype>
#include <set>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "model/paths.h"
#include "node/linux/paths.h"

namespace slipway::node {
namespace {

using Names = std::vector<std::string>;

constexpr Duration kLockTimeout = 5min;
constexpr Duration kLockRetryInterval = 2s;
constexpr size_t kLinesQuoted = 8;

bool Says(const Finished& finished, std::string_view text) {
  return finished.errors.find(text) != std::string::npos || finished.output.find(text) != std::string::npos;
}

bool HasApt(const std::string& root) { return !FindProgram(root, "apt-get").empty(); }

Error NoManager(const Names& names) {
  return Refused("the host has none of apt-get, dnf and zypper, so it cannot have the packages {}",
                 Join(names, ", "));
}

Status CheckNames(const Names& names) {
  for (const std::string& name : names) {
    if (name.empty() || std::isalnum(static_cast<unsigned char>(name[0])) == 0)
      return Refused("'{}' is not the name of a package", name);
  }
  return {};
}

// Lines of NAME=VALUE.
Names Environment(const std::string& root) {
  Names variables{"DEBIAN_FRONTEND=noninteractive", "NEEDRESTART_SUSPEND=1"};
  for (const std::string& line :
       Lines(ReadFile(root + std::string(model::kPackageEnvironmentFile)).ValueOr(""))) {
    const size_t equals = line.find('=');
    if (equals == std::string::npos || line.starts_with('#')) continue;
    std::string value = line.substr(equals + 1);
    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
      value = value.substr(1, value.size() - 2);
    variables.push_back(line.substr(0, equals + 1) + value);
  }
  return variables;
}

// A proxy's address may hold a password.
void HidePasswords(const Names& variables, std::string& text) {
  for (const std::string& variable : variables) {
    const size_t scheme = variable.find("://");
    const size_t start = scheme == std::string::npos ? variable.find('=') + 1 : scheme + 3;
    const size_t at = variable.rfind('@');
    if (at == std::string::npos || at <= start) continue;
    const std::string login = variable.substr(start, at + 1 - start);
    for (size_t found = text.find(login); found != std::string::npos; found = text.find(login, found))
      text.erase(found, login.size());
  }
}

// Runs `command` on `names`, again and again while someone else has the package database.
Result<Finished> Manage(const std::string& root, const Names& command, const Names& names,
                        const Context& context) {
  const std::string program = FindProgram(root, command[0]);
  if (program.empty()) return Refused("the host has no {}", command[0]);
  // The variables go through standard input, since anyone can read a command line.
  Names argv{"/bin/sh", "-c", R"(while IFS= read -r line; do export "$line"; done; exec "$@")", "sh",
             program};
  argv.insert(argv.end(), command.begin() + 1, command.end());
  argv.insert(argv.end(), names.begin(), names.end());
  const Names variables = Environment(root);
  const Context patience = context.WithTimeout(kLockTimeout);
  for (;;) {
    TRY_ASSIGN(Finished finished, Run(argv, context, Join(variables, "\n") + "\n").Within(command[0]));
    const bool locked = std::ranges::any_of(
        std::array{"Could not get lock", "locked by", "transaction lock", "management is locked"},
        [&](const char* text) { return Says(finished, text); });
    if (finished.status != 0 && locked && patience.Sleep(kLockRetryInterval).ok()) continue;
    HidePasswords(variables, finished.output);
    HidePasswords(variables, finished.errors);
    return finished;
  }
}

std::string LastWords(const Finished& finished) {
  Names lines = Lines(Trim(Trim(finished.errors).empty() ? finished.output : finished.errors));
  if (lines.size() > kLinesQuoted) lines.erase(lines.begin(), lines.end() - kLinesQuoted);
  return Join(lines, "\n");
}

// Every name that an installed package answers to.
Result<std::set<std::string>> InstalledByDpkg(const std::string& root) {
  TRY_ASSIGN(const std::string database, ReadFile(root + "/var/lib/dpkg/status"));
  std::set<std::string> installed;
  Names names;
  bool usable = false;
  for (const std::string& line : Split(database + "\n", '\n')) {
    const auto value = [&] { return std::string(Trim(line.substr(line.find(':') + 1))); };
    if (line.empty()) {
      if (usable) installed.insert(names.begin(), names.end());
      names.clear();
      usable = false;
    } else if (line.starts_with("Package:")) {
      names.push_back(value());
    } else if (line.starts_with("Status:")) {
      usable = line.ends_with(" installed") || line.find(" triggers-") != std::string::npos;
    } else if (!names.empty() && (line.starts_with("Architecture:") || line.starts_with("Version:"))) {
      names.push_back(names[0] + (line[0] == 'A' ? ":" : "=") + value());
    } else if (line.starts_with("Provides:")) {
      for (const std::string& provided : Split(value(), ',')) {
        if (const Names words = Words(provided); !words.empty()) names.push_back(words[0]);
      }
    }
  }
  return installed;
}

// After a kill or a power cut, nothing else works until this has been done.
Status FinishDpkg(const std::string& root, const Context& context) {
  if (ListDirectory(root + "/var/lib/dpkg/updates").ValueOr({}).empty()) return {};
  TRY(Manage(root, {"dpkg", "--force-confdef", "--force-confold", "--configure", "-a"}, {}, context));
  return {};
}

Result<Finished> InstallWithApt(const std::string& root, const Names& names, const Context& context) {
  TRY(FinishDpkg(root, context));
  // One broken source need not matter, so it is told only if the rest fails.
  TRY_ASSIGN(const Finished updated, Manage(root, {"apt-get", "-q", "update"}, {}, context));
  TRY_ASSIGN(Finished installed, Manage(root,
                                        {"apt-get", "-q", "-y", "--no-install-recommends", "--no-remove",
                                         "-oDPkg::Lock::Timeout=300", "-oDPkg::Options::=--force-confdef",
                                         "-oDPkg::Options::=--force-confold", "install"},
                                        names, context));
  installed.errors.insert(0, updated.errors);
  return installed;
}

Result<Finished> Install(const std::string& root, const Names& names, const Context& context) {
  if (HasApt(root)) return InstallWithApt(root, names, context);
  if (!FindProgram(root, "dnf").empty())
    return Manage(root, {"dnf", "-y", "--setopt=install_weak_deps=False", "install"}, names, context);
  if (!FindProgram(root, "zypper").empty())
    return Manage(root, {"zypper", "--non-interactive", "install", "--no-recommends"}, names, context);
  return NoManager(names);
}

Status RemoveWithDpkg(const std::string& root, const Names& names, const Context& context) {
  TRY(FinishDpkg(root, context));
  Names bare;
  for (const std::string& name : names) bare.push_back(name.substr(0, name.find('=')));
  TRY_ASSIGN(const Finished removed, Manage(root, {"dpkg", "-r"}, bare, context));
  if (removed.status == 0) return {};
  if (!Says(removed, "dependency problems"))
    return Refused("cannot remove {}: {}", Join(names, ", "), LastWords(removed));
  // dpkg has marked those that stay as unwanted, and someone's later run would act on that.
  TRY_ASSIGN(const auto installed, InstalledByDpkg(root));
  std::string selections;
  for (const std::string& name : bare) selections += installed.contains(name) ? name + " install\n" : "";
  TRY(Run({FindProgram(root, "dpkg"), "--set-selections"}, context, selections));
  return {};
}

// rpm removes all or none, and they may need each other, so they are tried until no more will go.
Status RemoveWithRpm(const std::string& root, Names names, const Context& context) {
  for (size_t before = 0; before != names.size();) {
    before = names.size();
    for (const std::string& name : Names(names)) {
      TRY_ASSIGN(const Finished removed, Manage(root, {"rpm", "-e"}, {name}, context));
      if (Says(removed, "Failed dependencies")) continue;
      if (removed.status != 0 && !Says(removed, "is not installed"))
        return Refused("cannot remove {}: {}", name, LastWords(removed));
      std::erase(names, name);
    }
  }
  return {};
}

}  // namespace

Result<Names> MissingHostPackages(const std::string& root, const Names& names, const Context& context) {
  if (names.empty()) return names;
  TRY(CheckNames(names));
  Names missing = names;
  if (HasApt(root)) {
    TRY_ASSIGN(const auto installed, InstalledByDpkg(root));
    std::erase_if(missing, [&](const std::string& name) { return installed.contains(name); });
    return missing;
  }
  if (FindProgram(root, "rpm").empty()) return NoManager(names);
  // By name, which may have a version, and then by what packages provide.
  for (const bool by_name : {true, false}) {
    if (missing.empty()) break;
    TRY_ASSIGN(
        const Finished found,
        Manage(root, by_name ? Names{"rpm", "-q"} : Names{"rpm", "-q", "--whatprovides"}, missing, context));
    const Names lines = Lines(found.output);
    std::erase_if(missing, [&](const std::string& name) {
      return !Contains(lines,
                       by_name ? "package " + name + " is not installed" : "no package provides " + name);
    });
    if (found.status != 0 && missing.empty())
      return Refused("rpm cannot list packages: {}", LastWords(found));
  }
  return missing;
}

Status InstallHostPackages(const std::string& root, const Names& names, const Context& context) {
  TRY(CheckNames(names));
  TRY_ASSIGN(const Finished finished, Install(root, names, context));
  // zypper's statuses from 100 up are news, and most of them no failure.
  const bool may_be_news = finished.status > 100 && !HasApt(root);
  if (finished.status != 0 && !may_be_news)
    return Refused("cannot install {}: {}", Join(names, ", "), LastWords(finished));
  TRY_ASSIGN(const Names missing, MissingHostPackages(root, names, context));
  if (missing.empty()) return {};
  return Refused("no package named {} was installed: {}", Join(missing, ", "), LastWords(finished));
}

Status RemoveHostPackages(const std::string& root, const Names& names, const Context& context) {
  TRY(CheckNames(names));
  return HasApt(root) ? RemoveWithDpkg(root, names, context) : RemoveWithRpm(root, names, context);
}

}  // namespace slipway::node
