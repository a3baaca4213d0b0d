// A host's files, in memory. Every change is atomic and durable, as node::Files promises.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "node/system.h"

namespace slipway::sim {

class Disk {
 public:
  struct Entry {
    node::FileInfo info;
    std::string content;
  };

  // nullptr if it is absent. Does not follow a link.
  const Entry* Find(std::string_view path) const;
  bool Has(std::string_view path) const { return Find(path) != nullptr; }
  // Follows a link. Empty if there is no such file.
  const std::string& Text(std::string_view path) const;
  std::vector<std::string> List(const std::string& folder) const;
  const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }

  // These make missing folders.
  void Write(const std::string& path, std::string_view content, int mode = 0644);
  void Link(const std::string& path, const std::string& target);
  void MakeFolder(const std::string& path, int mode = 0755);
  void Rename(const std::string& from, const std::string& to);
  void Remove(const std::string& path);

 private:
  void Put(const std::string& path, Entry entry);

  std::map<std::string, Entry, std::less<>> entries_;
  int writes_ = 0;
};

}  // namespace slipway::sim
