// etcd's own programs, for what its gateway cannot do: snapshots, restoring them, and a scratch etcd.
#pragma once

#include <memory>
#include <optional>

#include "base/files.h"
#include "base/process.h"
#include "doc/value.h"
#include "net/http.h"

namespace slipway::backup {

// Each is a path.
struct EtcdLogin {
  std::string etcdctl, trust, certificate, key;
};

// The size of the member's database. Fails unless it has a leader.
Result<std::int64_t> DatabaseSize(const EtcdLogin& login, const std::string& url, const Context& context);
Status SaveSnapshot(const EtcdLogin& login, const std::string& url, const std::string& path,
                    const Context& context);

// A new cluster of one member.
struct Unpacking {
  std::string etcdutl;
  std::string snapshot;
  std::string folder;  // It must not exist.
  std::string name = "scratch";
  std::string peer_url = "https://127.0.0.1:2380";
  std::string token = "scratch";
  std::int64_t revision_bump = 0;
};
Status UnpackSnapshot(const Unpacking& how, const Context& context);

// An etcd on loopback that trusts no one else, and takes itself for its cluster's only member. It is killed
// when this goes.
class ScratchEtcd {
 public:
  // Returns once it has applied all of the folder's write-ahead log that was committed.
  static Result<ScratchEtcd> Start(const std::string& etcd, const std::string& data_folder,
                                   const ScratchFolder& scratch, const Context& context);

  Result<doc::Value> Range(const doc::Value& range, const Context& context) const;
  Status Save(const std::string& etcdctl, const std::string& path, const Context& context) const;

 private:
  ScratchEtcd(Process process, net::HttpClient client, EtcdLogin login)
      : process_(std::move(process)), client_(std::move(client)), login_(std::move(login)) {}

  Process process_;
  net::HttpClient client_;
  EtcdLogin login_;
};

}  // namespace slipway::backup
