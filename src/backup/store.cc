#include "backup/store.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

namespace slipway::backup {
namespace {

Status Copy(const std::string& from, const std::string& to, const Context& context) {
  TRY_ASSIGN(PendingFile copy, PendingFile::Create(to, 0600));
  TRY(ReadInPieces(from, [&](std::string_view piece) -> Status {
    TRY(context.Check());
    return copy.Append(piece);
  }));
  return copy.Commit();
}

class Folder : public Store {
 public:
  explicit Folder(std::string folder) : folder_(std::move(folder)) {}

  Status Put(const std::string& name, const std::string& path, const Context& context) override {
    TRY(MakeDirectories(folder_, 0700));
    // What a power cut has left. A newer one may be another host's, on a shared mount.
    for (const std::string& other : ListDirectory(folder_).ValueOr({})) {
      struct stat file{};
      if (other.starts_with(kPendingPrefix) && stat(PathOf(other).c_str(), &file) == 0 &&
          context.clock().UnixSeconds() - file.st_mtime > 24h / 1s) {
        TRY(Remove(other, context));
      }
    }
    return Copy(path, PathOf(name), context);
  }

  Status Get(const std::string& name, const std::string& path, const Context& context) override {
    return Copy(PathOf(name), path, context);
  }

  Result<std::map<std::string, std::int64_t>> List(const Context& /*context*/) override {
    std::map<std::string, std::int64_t> sizes;
    const auto names = ListDirectory(folder_);
    if (names.Is(ErrorKind::kNotFound)) return sizes;
    TRY(names);
    for (const std::string& name : *names) {
      struct stat file{};
      if (stat(PathOf(name).c_str(), &file) == 0 && S_ISREG(file.st_mode)) sizes[name] = file.st_size;
    }
    return sizes;
  }

  Status Remove(const std::string& name, const Context& /*context*/) override {
    if (unlink(PathOf(name).c_str()) == 0 || errno == ENOENT) return {};
    return SystemError("cannot remove " + PathOf(name));
  }

 private:
  std::string PathOf(const std::string& name) const { return folder_ + "/" + name; }
  std::string folder_;
};

class Bucket : public Store {
 public:
  Bucket(clients::S3 s3, std::string prefix) : s3_(std::move(s3)), prefix_(std::move(prefix)) {}

  Status Put(const std::string& name, const std::string& path, const Context& context) override {
    return s3_.Upload(prefix_ + name, path, context);
  }

  Status Get(const std::string& name, const std::string& path, const Context& context) override {
    std::optional<PendingFile> file;
    const net::OpenSink start_afresh = [&]() -> Result<net::BodySink> {
      TRY_ASSIGN(PendingFile fresh, PendingFile::Create(path, 0600));
      file.emplace(std::move(fresh));
      return [&file](std::string_view piece) { return file->Append(piece); };
    };
    TRY(s3_.Download(prefix_ + name, start_afresh, context));
    return file->Commit();
  }

  Result<std::map<std::string, std::int64_t>> List(const Context& context) override {
    TRY_ASSIGN(const auto objects, s3_.List(prefix_, context));
    std::map<std::string, std::int64_t> sizes;
    for (const auto& [key, size] : objects) sizes[key.substr(prefix_.size())] = size;
    // Consoles make an empty object that stands for the folder.
    sizes.erase("");
    return sizes;
  }

  Status Remove(const std::string& name, const Context& context) override {
    return s3_.Remove(prefix_ + name, context);
  }

 private:
  clients::S3 s3_;
  std::string prefix_;
};

}  // namespace

std::unique_ptr<Store> FolderStore(std::string folder) { return std::make_unique<Folder>(std::move(folder)); }

Result<std::unique_ptr<Store>> BucketStore(clients::S3Options options, std::string_view prefix) {
  std::string folder;
  for (const std::string& part : Split(prefix, '/')) {
    // Stores and proxies differ on whether these are steps or names.
    if (part == "." || part == "..") return Refused("a prefix cannot have the part '{}'", part);
    if (!part.empty()) folder += part + "/";
  }
  TRY_ASSIGN(clients::S3 s3, clients::S3::Open(std::move(options)));
  return std::make_unique<Bucket>(std::move(s3), std::move(folder));
}

Result<std::unique_ptr<Store>> BucketStore(const model::BucketConfig& config, net::ProxySettings proxy) {
  return BucketStore({.endpoint = config.endpoint,
                      .bucket = config.bucket,
                      .bucket_in_host = config.bucket_in_host,
                      .login = {config.region, config.access_key, config.secret_key},
                      .transport = {.proxy = std::move(proxy), .ca_pem = config.trust}},
                     config.prefix);
}

}  // namespace slipway::backup
