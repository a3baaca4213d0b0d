#include "import/ansible/files.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "import/ansible/hosts_file.h"
#include "import/ansible/yaml_document.h"

namespace slipway::imports::ansible {
namespace {

constexpr size_t kMaxEntries = 50000;
constexpr size_t kMaxFolderDepth = 16;
constexpr size_t kMaxHostsFiles = 256;
constexpr size_t kMaxTotalBytes = size_t{16} << 20;
constexpr size_t kMaxTotalNodes = 1000000;

constexpr std::string_view kSaveIt =
    "save what `ansible-inventory --list --yaml --export` prints as a .yml file beside it, and import that";
constexpr std::string_view kEncrypted =
    "it is encrypted with ansible-vault, and is never decrypted; import a decrypted copy if it holds more "
    "than "
    "secrets";

bool HasType(const std::string& path, mode_t type) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}
bool IsFolder(const std::string& path) { return HasType(path, S_IFDIR); }

std::string_view NameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }
// With its dot, or empty.
std::string ExtensionOf(std::string_view path) {
  const std::string_view name = NameOf(path);
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? "" : std::string(name.substr(dot));
}
// In the order in which Ansible looks for a file of variables.
std::vector<std::string> YamlExtensions() { return {"", ".yml", ".yaml", ".json"}; }
bool MayBeYaml(std::string_view path) { return Contains(YamlExtensions(), ExtensionOf(path)); }

bool LooksLikeYaml(std::string_view text) {
  for (const std::string& line : Lines(text)) {
    const std::string_view content = Trim(std::string_view(line).substr(0, line.find('#')));
    if (!content.empty()) return content == "---" || content.ends_with(':') || content.starts_with('{');
  }
  return false;
}

// What both kinds of file need, under limits for all of them together.
class Folder {
 public:
  explicit Folder(Inventory& inventory) : inventory_(inventory) {}

  // The paths of what is not hidden.
  Result<std::vector<std::string>> List(const std::string& path, size_t depth) {
    if (depth > kMaxFolderDepth)
      return Refused("{}: folders are nested more than {} deep", path, kMaxFolderDepth);
    TRY_ASSIGN(const auto names, ListDirectory(path));
    entries_ += names.size();
    if (entries_ > kMaxEntries) return Refused("{}: the inventory has more than {} files", path, kMaxEntries);
    std::vector<std::string> paths;
    for (const std::string& name : names) {
      if (!name.starts_with('.')) paths.push_back(path == "." ? name : path + "/" + name);
    }
    return paths;
  }

  Result<std::string> Text(const std::string& path) {
    TRY_ASSIGN(std::string text, ReadText(path));
    bytes_ += text.size();
    if (bytes_ > kMaxTotalBytes)
      return Refused("{}: the files add up to more than {} MiB", path, kMaxTotalBytes >> 20);
    return text;
  }

  Result<YamlDocument> Yaml(std::string text, const std::string& path) {
    if (nodes_ > kMaxTotalNodes)
      return Refused("{}: the files add up to more than {} keys and values", path, kMaxTotalNodes);
    TRY_ASSIGN(YamlDocument document, ReadYamlDocument(std::move(text), path));
    nodes_ += document.nodes;
    return document;
  }

  void PassOver(Source source, KeyStatus status, std::string_view reason) {
    inventory_.passed_over.push_back(
        {.source = std::move(source), .status = status, .reason = std::string(reason)});
  }
  void PassOver(const std::string& path, KeyStatus status, std::string_view reason) {
    PassOver({std::string(NameOf(path)), {path}}, status, reason);
  }
  void PassOver(const YamlDocument& document) {
    std::ranges::copy(document.replaced, std::back_inserter(inventory_.passed_over));
  }

 private:
  Inventory& inventory_;
  size_t entries_ = 0, bytes_ = 0, nodes_ = 0;
};

class HostsReader {
 public:
  HostsReader(Inventory& inventory, const std::vector<std::string>& ignored)
      : inventory_(inventory), ignored_(ignored), folder_(inventory) {}

  Status ReadFolder(const std::string& path, size_t depth) {
    TRY_ASSIGN(const auto entries, folder_.List(path, depth));
    for (const std::string& entry : entries) {
      if (IsIgnored(NameOf(entry))) continue;
      if (IsFolder(entry)) TRY(ReadFolder(entry, depth + 1));
      if (HasType(entry, S_IFREG)) TRY(ReadEntry(entry));
    }
    return {};
  }

  // kUnavailable for a file that only Ansible could turn into hosts.
  Status ReadFile(const std::string& path) {
    TRY_ASSIGN(const std::string text, folder_.Text(path));
    if (text.starts_with("#!")) return Unavailable("it is a script, which is never run; {}", kSaveIt);
    if (text.starts_with("$ANSIBLE_VAULT")) return Unavailable("{}", kEncrypted);
    if (ExtensionOf(path) == ".toml") return Unavailable("TOML is not read; {}", kSaveIt);
    if (!MayBeYaml(path)) return ReadIniHosts(text, path, inventory_);

    const Result<YamlDocument> document = folder_.Yaml(text, path);
    if (document.ok() && document->root.kind == Input::Kind::kMap) {
      const Input* plugin = document->root.Find("plugin");
      if (plugin != nullptr && plugin->scalar.is_text())
        return Unavailable("it sets up an inventory plugin, which is never run; {}", kSaveIt);
      folder_.PassOver(*document);
      return ReadYamlHosts(document->root, inventory_);
    }
    // Ansible tries INI next, whatever the file is called.
    if (!LooksLikeYaml(text)) {
      Status ini = ReadIniHosts(text, path, inventory_);
      if (ini.ok() || ExtensionOf(path).empty()) return ini;
    }
    TRY(document);
    if (document->root.kind == Input::Kind::kScalar && document->root.scalar.is_null()) return {};
    return Refused("{}: a YAML inventory must be a map of groups", path);
  }

 private:
  bool IsIgnored(std::string_view name) const {
    return Contains(Words("group_vars host_vars vars_plugins"), name) || name.ends_with('~') ||
           Contains(Words(".bak .cfg .md .orig .pyc .pyo .retry .rpm .rst .swp .txt"), ExtensionOf(name)) ||
           std::ranges::any_of(ignored_,
                               [&](const std::string& part) { return name.find(part) != name.npos; });
  }

  // Ansible goes on after any file that it cannot read. That would lose hosts, so it is done here only for a
  // file whose name does not say that it holds some.
  Status ReadEntry(const std::string& path) {
    if (++files_ > kMaxHostsFiles) return Refused("{}: more than {} files of hosts", path, kMaxHostsFiles);
    const bool meant = Contains(Words(".ini .yml .yaml"), ExtensionOf(path)) ||
                       Contains(Words("hosts inventory"), NameOf(path));
    std::optional<Inventory> before;
    if (!meant) before = inventory_;
    Status read = ReadFile(path);
    if (read.Is(ErrorKind::kUnavailable)) {
      folder_.PassOver(path, KeyStatus::kUnsupported, read.error().message);
    } else if (!read.ok()) {
      if (meant) return read;
      inventory_ = std::move(*before);
      folder_.PassOver(path, KeyStatus::kUnsupported, "it is no file of hosts: " + read.error().message);
    }
    return {};
  }

  Inventory& inventory_;
  const std::vector<std::string>& ignored_;
  Folder folder_;
  size_t files_ = 0;
};

class VariablesReader {
 public:
  explicit VariablesReader(Inventory& inventory) : inventory_(inventory), folder_(inventory) {}

  template <class Members>
  Status Read(std::string_view name, Members& members) {
    const std::string path = (inventory_.folder == "." ? "" : inventory_.folder + "/") + std::string(name);
    if (!IsFolder(path)) return {};
    of_groups_ = name == "group_vars";
    TRY_ASSIGN(const auto entries, folder_.List(path, 0));
    // Why each entry is not read.
    std::map<std::string, std::string> unread;
    for (const std::string& entry : entries)
      unread[entry] =
          fmt::format("the inventory has no {} of that file's name", of_groups_ ? "group" : "host");
    for (Member& member : members) {
      std::string first;
      for (const std::string& extension : YamlExtensions()) {
        const auto entry = unread.find(path + "/" + member.name + extension);
        if (entry == unread.end()) continue;
        if (first.empty()) {
          first = entry->first;
          unread.erase(entry);
        } else {
          entry->second = fmt::format("it finds {} first", first);
        }
      }
      if (!first.empty()) TRY(Walk(first, 0, [&](const std::string& file) { return Load(file, member); }));
    }
    for (const auto& entry : unread) {
      TRY(Walk(entry.first, 0, [&](const std::string& file) { return ListUnread(file, entry.second); }));
    }
    return {};
  }

 private:
  Status Walk(const std::string& path, size_t depth, const std::function<Status(const std::string&)>& visit) {
    const bool folder = IsFolder(path);
    if (depth > 0 && (path.ends_with('~') || !(folder ? ExtensionOf(path).empty() : MayBeYaml(path)))) {
      folder_.PassOver(path, KeyStatus::kObsolete,
                       "Ansible does not read it, for the way that its name ends");
      return {};
    }
    if (!folder) {
      if (HasType(path, S_IFREG)) return visit(path);
      folder_.PassOver(path, KeyStatus::kUnsupported, "it is no file, or a link to nothing");
      return {};
    }
    TRY_ASSIGN(const auto entries, folder_.List(path, depth));
    for (const std::string& entry : entries) TRY(Walk(entry, depth + 1, visit));
    return {};
  }

  Status Load(const std::string& path, Member& member) {
    TRY_ASSIGN(std::string text, folder_.Text(path));
    if (text.starts_with("$ANSIBLE_VAULT")) {
      folder_.PassOver(path, KeyStatus::kUnsupported, kEncrypted);
      return {};
    }
    TRY_ASSIGN(YamlDocument document, folder_.Yaml(std::move(text), path));
    Input& root = document.root;
    if (root.kind != Input::Kind::kMap && (!root.scalar.is_null() || !root.children.empty()))
      return Refused("{}: a file of variables must be a YAML map, with lines of 'NAME: VALUE'",
                     root.place.ToString());
    folder_.PassOver(document);
    TRY_ASSIGN(const size_t layer, inventory_.AddLayer(std::move(root.children), of_groups_));
    member.file_layers.push_back(layer);
    return {};
  }

  // A mistake in such a file harms nobody, so the file is then listed in place of its keys.
  Status ListUnread(const std::string& path, const std::string& why) {
    const std::string reason = "Ansible does not read it: " + why;
    const YamlDocument document = folder_.Yaml(folder_.Text(path).ValueOr(""), path).ValueOr({});
    if (document.root.kind != Input::Kind::kMap) {
      folder_.PassOver(path, KeyStatus::kObsolete, reason);
      return {};
    }
    for (const Input& key : document.root.children)
      folder_.PassOver({key.name, key.place}, KeyStatus::kObsolete, reason);
    folder_.PassOver(document);
    return {};
  }

  Inventory& inventory_;
  Folder folder_;
  bool of_groups_ = false;
};

}  // namespace

Result<Inventory> ReadHosts(const std::string& path, const std::vector<std::string>& ignored) {
  Inventory inventory;
  HostsReader reader(inventory, ignored);
  if (IsFolder(path)) {
    const std::string folder = path.substr(0, std::max<size_t>(path.find_last_not_of('/') + 1, 1));
    inventory.folder = folder;
    TRY(reader.ReadFolder(folder, 0));
  } else {
    inventory.folder = ParentOf(path);
    const Status read = reader.ReadFile(path);
    if (read.Is(ErrorKind::kUnavailable)) return Refused("{}: {}", path, read.error().message);
    TRY(read);
  }
  TRY(inventory.Link());
  return inventory;
}

Status ReadVariableFiles(Inventory& inventory) {
  VariablesReader reader(inventory);
  TRY(reader.Read("group_vars", inventory.groups));
  TRY(reader.Read("host_vars", inventory.hosts));
  return inventory.Link();
}

}  // namespace slipway::imports::ansible
