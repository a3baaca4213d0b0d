// Finding the Secrets that an old key has encrypted, in etcd itself, and writing them again.
#include "apply/effects.h"
#include "apply/retries.h"
#include "base/parallel.h"
#include "base/text.h"
#include "clients/etcd.h"
#include "model/keys.h"

namespace slipway::apply {
namespace {

// A Secret may have a mebibyte.
constexpr int kPageSize = 50;
constexpr size_t kWritesAtOnce = 4;
constexpr size_t kMostNamed = 5;

// As "NAMESPACE/NAME". No key is needed: each value starts with the name of its own.
Result<std::vector<std::string>> FindOldSecrets(Run& run, const model::Step& step, const Context& context) {
  const std::string folder = EtcdKeyFolder(run.desired.etcd_prefix) + "/secrets";
  const std::string fresh =
      fmt::format("k8s:enc:secretbox:v1:{}:",
                  model::EncryptionKeyName(run.values.at(std::string(model::kEncryptionKeyValue))));
  std::vector<std::string> old;
  const auto read = [&](const doc::Value& range) {
    return RetryForValue(run, step, kApiTimeout, context, [&] { return ReadEtcdRange(run, range, context); });
  };
  const auto take = [&](const std::string& key, const std::string& value) {
    if (!value.starts_with(fresh)) old.push_back(key);
  };
  TRY(clients::ReadEtcdFolder(folder, doc::Object({{"limit", kPageSize}}), read, take));
  return old;
}

// The API server stores an object that has not changed if it finds it under another key than the first.
Status Rewrite(Run& run, const model::Step& step, const std::string& secret, const Context& context) {
  const std::vector<std::string> parts = Split(secret, '/');
  const std::string path = fmt::format("/api/v1/namespaces/{}/secrets/{}", parts.front(), parts.back());
  Status status = PatchObject(run, step, path, doc::Object(), context);
  return status.Is(ErrorKind::kNotFound) ? Status() : std::move(status).Within("the Secret " + secret);
}

}  // namespace

Status RewriteSecrets(Run& run, const model::Step& step, const Context& context) {
  TRY_ASSIGN(const std::vector<std::string> old, FindOldSecrets(run, step, context));
  run.progress.Note(step, Counted(old.size(), "Secret") + " to write again");
  std::vector<Status> results(old.size());
  ForEachParallel(old.size(), std::min(kWritesAtOnce, run.fleet.width()),
                  [&](size_t i) { results[i] = Rewrite(run, step, old[i], context); });
  for (const Status& result : results) TRY(result);
  return {};
}

Status CheckNoSecretIsOld(Run& run, const model::Step& step, const Context& context) {
  TRY_ASSIGN(std::vector<std::string> old, FindOldSecrets(run, step, context));
  if (old.empty()) return {};
  const size_t count = old.size();
  old.resize(std::min(count, kMostNamed));
  return Refused("the old encryption key stays, since etcd still has {} under it, such as {}",
                 Counted(count, "Secret"), Join(old, ", "));
}

}  // namespace slipway::apply
