#include "render/upkeep.h"

#include "base/text.h"
#include "doc/codec.h"
#include "render/outbound_proxy.h"

namespace slipway::render {
namespace {

constexpr std::string_view kToolFolder = "/opt/slipway/backup";

std::optional<model::BucketConfig> BucketWithoutKeys(spec::Reader& reader) {
  const std::optional<std::string> name = reader.Get(spec::kBackupS3Bucket);
  if (!name) return std::nullopt;
  const std::string region = reader.Get(spec::kBackupS3Region);
  return model::BucketConfig{
      .endpoint = reader.Get(spec::kBackupS3Endpoint).value_or("https://s3." + region + ".amazonaws.com"),
      .bucket = *name,
      .prefix = reader.Get(spec::kBackupS3Prefix).value_or(""),
      .region = region,
      .bucket_in_host = reader.Get(spec::kBackupS3BucketInHost)};
}

doc::Value DescribeBackups(Builder& builder) {
  model::BackupConfig config{.recipients = builder.Get(spec::kBackupRecipients)};
  if (config.recipients.empty()) return {};
  config.interval_seconds = builder.Get(spec::kBackupInterval) / 1s;
  config.keep = builder.Get(spec::kBackupKeep);
  config.folder = BackupFolder(builder.reader());
  config.bucket = BucketWithoutKeys(builder.reader());
  if (!builder.cluster().etcd_hosts.empty()) {
    config.etcdctl = builder.AddProgram("etcd", "etcdctl", Builder::kWhileRunning, kToolFolder);
    builder.AddLeaf(model::kBackupEtcdLeaf);
  }
  doc::Value tree = doc::Encode(config);
  if (!config.bucket) return tree;
  const auto embed = [&](std::string_view member, const auto& setting) {
    if (const auto content = builder.Get(setting))
      tree.Member("bucket").Set(member, builder.Embed(std::string(setting.path), "", setting, *content));
  };
  embed("accessKey", spec::kBackupS3AccessKey);
  embed("secretKey", spec::kBackupS3SecretKey);
  embed("trust", spec::kBackupS3Ca);
  if (auto proxy = ProxyEnvironment(builder, {}); !proxy.empty())
    builder.AddFile({std::string(model::kUpkeepProxyFile), std::move(proxy), 0600, false});
  return tree;
}

}  // namespace

void AddUpkeep(Builder& builder) {
  model::UpkeepConfig config;
  if (builder.kind().Has(model::Role::kEtcd) && builder.Get(spec::kEtcdDefragEnabled)) {
    config.defrag = {builder.Get(spec::kEtcdDefragWindow).value_or(""),
                     builder.Get(spec::kEtcdDefragLeastGain)};
  }
  if (builder.Get(spec::kOsUpdatesReboot)) {
    config.reboot = {builder.Get(spec::kOsUpdatesWindow).value_or(""),
                     builder.Get(spec::kNodesDrainTimeout) / 1s, builder.Get(spec::kUpgradeMaxUnavailable)};
  }
  doc::Value tree = doc::Encode(config);
  if (doc::Value backup = builder.kind().signs ? DescribeBackups(builder) : doc::Value(); !backup.is_null())
    tree.Set("backup", std::move(backup));
  builder.AddYaml(std::string(model::kUpkeepFile), tree);
  builder.component().files.back().restarts = false;
}

std::string BackupFolder(spec::Reader& reader) {
  return reader.Get(spec::kBackupFolder)
      .value_or(std::string(reader.Get(spec::kBackupS3Bucket) ? "" : model::kBackupFolder));
}

Result<std::optional<model::BucketConfig>> BackupBucket(const spec::Spec& spec) {
  spec::Reader reader(spec);
  std::optional<model::BucketConfig> bucket = BucketWithoutKeys(reader);
  if (!bucket) return bucket;
  const auto read = [&](const auto& setting, std::string& into) -> Status {
    const auto content = spec.Get(setting);
    if (!content) return {};
    const std::optional<std::string> text = spec.Read(setting, *content);
    if (!text) return NotFound("{} needs {}, which is not here", setting.path, content->Origin());
    into = *text;
    return {};
  };
  TRY(read(spec::kBackupS3AccessKey, bucket->access_key));
  TRY(read(spec::kBackupS3SecretKey, bucket->secret_key));
  TRY(read(spec::kBackupS3Ca, bucket->trust));
  return bucket;
}

std::int64_t EtcdQuota(const spec::Spec& spec) {
  constexpr std::int64_t kEtcdsOwn = std::int64_t{2} << 30;
  const std::int64_t quota = spec.Get(spec::kEtcdQuotaBackendBytes).value_or(0);
  return quota > 0 ? quota : kEtcdsOwn;
}

}  // namespace slipway::render
