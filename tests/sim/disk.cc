#include "sim/disk.h"

#include "base/files.h"

namespace slipway::sim {

using Kind = node::FileInfo::Kind;

const Disk::Entry* Disk::Find(std::string_view path) const {
  const auto found = entries_.find(path);
  return found == entries_.end() ? nullptr : &found->second;
}

const std::string& Disk::Text(std::string_view path) const {
  static const std::string nothing;
  const Entry* entry = Find(path);
  if (entry == nullptr) return nothing;
  return entry->info.kind == Kind::kLink ? Text(entry->info.link_target) : entry->content;
}

std::vector<std::string> Disk::List(const std::string& folder) const {
  std::vector<std::string> names;
  for (auto at = entries_.lower_bound(folder + "/"); at != entries_.end() && IsWithin(at->first, folder);
       ++at) {
    if (at->first.rfind('/') == folder.size()) names.push_back(at->first.substr(folder.size() + 1));
  }
  return names;
}

void Disk::Put(const std::string& path, Entry entry) {
  if (const std::string parent = ParentOf(path); parent.size() > 1 && !Has(parent)) MakeFolder(parent);
  entry.info.version = std::to_string(++writes_);
  entries_[path] = std::move(entry);
}

void Disk::Write(const std::string& path, std::string_view content, int mode) {
  Put(path, {{Kind::kFile, mode}, std::string(content)});
}

void Disk::Link(const std::string& path, const std::string& target) {
  Put(path, {{Kind::kLink, 0777, target}});
}

void Disk::MakeFolder(const std::string& path, int mode) {
  if (!Has(path) || Find(path)->info.mode != mode) Put(path, {{Kind::kFolder, mode}});
}

void Disk::Rename(const std::string& from, const std::string& to) {
  for (const auto& [path, entry] : decltype(entries_)(entries_)) {
    if (IsWithin(path, from)) Put(to + path.substr(from.size()), entry);
  }
  Remove(from);
}

void Disk::Remove(const std::string& path) {
  std::erase_if(entries_, [&](const auto& entry) { return IsWithin(entry.first, path); });
}

}  // namespace slipway::sim
