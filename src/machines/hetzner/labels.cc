#include "machines/hetzner/labels.h"

#include "base/text.h"
#include "machines/hetzner/first_boot.h"

namespace slipway::machines::hetzner {
namespace {

constexpr size_t kPieceLength = 60;

std::string PieceLabel(size_t index) { return fmt::format("slipway.dev/host-key-{}", index + 1); }

}  // namespace

doc::Value OwnLabels(const model::Cloud& cloud) {
  doc::Value labels = doc::Object(
      {{kFormatLabel, std::to_string(kLabelFormat)}, {kClusterLabel, cloud.name}, {kIdLabel, cloud.id}});
  if (cloud.by_name) labels.Set(kByNameLabel, "true");
  return labels;
}

std::string TargetSelector(const std::string& cluster_id, bool for_api) {
  return fmt::format("{}={},{}=true", kIdLabel, cluster_id, for_api ? kControlPlaneLabel : kWorkerLabel);
}

void SetHostKey(doc::Value& labels, const std::string& key) {
  for (size_t i = 0; !labels[PieceLabel(i)].is_null(); ++i) labels.Erase(PieceLabel(i));
  const std::string hex = Hex(DecodeBase64(Words(key).at(1)).value_or(""));
  for (size_t i = 0; i * kPieceLength < hex.size(); ++i)
    labels.Set(PieceLabel(i), hex.substr(i * kPieceLength, kPieceLength));
}

std::string HostKeyOf(const doc::Value& labels) {
  std::string hex;
  for (size_t i = 0; !labels[PieceLabel(i)].is_null(); ++i) hex += labels[PieceLabel(i)].text();
  const std::string blob = DecodeHex(hex).value_or("");
  for (const std::string_view type : {kFirstKeyType, kLastingKeyType}) {
    if (blob.starts_with(SshString(type))) return fmt::format("{} {}", type, Base64(blob));
  }
  return "";
}

}  // namespace slipway::machines::hetzner
