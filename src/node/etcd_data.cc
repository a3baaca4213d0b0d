#include "node/etcd_data.h"

#include "base/text.h"
#include "base/units.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

// The numbered fields of a protocol buffer message.
struct Message {
  std::map<std::uint64_t, std::uint64_t> numbers;
  std::map<std::uint64_t, std::string_view> bytes;
};

std::optional<std::uint64_t> TakeVarint(std::string_view& input) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !input.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(input[0]);
    input.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

std::optional<Message> ParseMessage(std::string_view input) {
  Message message;
  while (!input.empty()) {
    const auto tag = TakeVarint(input);
    const auto value = TakeVarint(input);
    if (!tag || !value) return std::nullopt;
    if ((*tag & 7) == 0) {
      message.numbers[*tag >> 3] = *value;
    } else if ((*tag & 7) == 2 && *value <= input.size()) {
      message.bytes[*tag >> 3] = input.substr(0, *value);
      input.remove_prefix(*value);
    } else {
      return std::nullopt;
    }
  }
  return message;
}

// A frame is 7 bytes of length, low byte first, a byte whose low 3 bits count padding, and a record.
std::optional<Message> TakeRecord(std::string_view& input) {
  if (input.size() < 8) return std::nullopt;
  std::uint64_t length = 0;
  for (int i = 6; i >= 0; --i) length = length << 8 | static_cast<unsigned char>(input[i]);
  const std::uint64_t padding = static_cast<unsigned char>(input[7]) & 7U;
  if (length + padding > input.size() - 8) return std::nullopt;
  const std::string_view record = input.substr(8, length);
  input.remove_prefix(8 + length + padding);
  return ParseMessage(record);
}

constexpr std::string_view kMember = "member";
constexpr std::string_view kAsidePrefix = "member.aside-";

}  // namespace

std::string EtcdFolderOf(const std::optional<model::Enrolment>& enrolment) {
  if (enrolment && !enrolment->etcd_folder.empty()) return enrolment->etcd_folder;
  return std::string(model::kEtcdDataFolder);
}

std::optional<model::EtcdData> ParseWalHeader(std::string_view bytes) {
  constexpr std::uint64_t kTypeField = 1;
  constexpr std::uint64_t kDataField = 3;
  constexpr std::uint64_t kMetadataType = 1;
  // Every file starts with a checksum record and then the metadata.
  if (!TakeRecord(bytes)) return std::nullopt;
  auto record = TakeRecord(bytes);
  if (!record || record->numbers[kTypeField] != kMetadataType) return std::nullopt;
  auto metadata = ParseMessage(record->bytes[kDataField]);
  if (!metadata || metadata->numbers[1] == 0) return std::nullopt;
  return model::EtcdData{std::to_string(metadata->numbers[1]), std::to_string(metadata->numbers[2])};
}

Result<std::optional<model::EtcdData>> ReadEtcdData(Files& files, const std::string& folder) {
  const std::string log = model::In(folder, kMember) + "/wal";
  TRY_ASSIGN(auto names, ListOrNothing(files, log));
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".wal"); });
  if (names.empty()) return std::nullopt;
  // The newest, since etcd may be deleting the oldest.
  TRY_ASSIGN(const std::string start, files.ReadStart(model::In(log, names.back()), 256));
  return ParseWalHeader(start).value_or(model::EtcdData());
}

Status CheckFounding(Files& files, const std::string& folder, std::string_view first_start) {
  if (!Contains(Lines(first_start), "ETCD_INITIAL_CLUSTER_STATE=new")) return {};
  const std::string member = model::In(folder, kMember);
  TRY_ASSIGN(const auto names, ListOrNothing(files, member));
  if (names.empty()) return {};
  return Refused(
      "{} holds the data of an earlier etcd, and nothing was changed; move it away to found a new cluster",
      member);
}

Result<std::string> SetEtcdDataAside(const System& system, const std::string& folder,
                                     const Context& context) {
  TRY(system.services.Stop({model::UnitOf(model::kEtcd)}, context));
  const std::string member = model::In(folder, kMember);
  const auto found = system.files.Stat(member);
  if (found.Is(ErrorKind::kNotFound)) return "";
  TRY(found);
  const std::string stem = model::In(folder, kAsidePrefix) + FormatTime(context.clock().UnixSeconds());
  std::string aside = stem;
  for (int n = 2; system.files.Stat(aside).ok(); ++n) aside = fmt::format("{}-{}", stem, n);
  TRY(system.files.Rename(member, aside));
  return aside;
}

Status RemoveEtcdData(Files& files, const std::string& folder) {
  TRY_ASSIGN(const auto names, ListOrNothing(files, folder));
  for (const std::string& name : names) {
    if (name == kMember || name.starts_with(kAsidePrefix)) TRY(files.Remove(model::In(folder, name)));
  }
  return {};
}

}  // namespace slipway::node
