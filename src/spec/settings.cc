#include "spec/settings.h"

#include <array>

#include "doc/codec.h"
#include "spec/addon_options.h"
#include "spec/addon_rules.h"
#include "spec/addon_settings.h"
#include "spec/auth_rules.h"
#include "spec/auth_settings.h"
#include "spec/catalog.h"
#include "spec/component_rules.h"
#include "spec/hetzner.h"
#include "spec/host_rules.h"
#include "spec/pki_rules.h"
#include "spec/project_rules.h"
#include "spec/project_settings.h"
#include "spec/rules.h"
#include "spec/upkeep_rules.h"

namespace slipway::spec {
namespace {

using model::Impact;
using Item = Type::Item;
using Shape = Type::Shape;

// What several declarations say alike.
constexpr std::string_view kPinnedVersion =
    "the version that Slipway pins applies, or the one in an artifact folder";
constexpr std::string_view kSshConfigDecides = "your ssh config decides";
constexpr std::string_view kWindowExample = "Sat,Sun 02:00-05:00";
constexpr std::string_view kBlocksAreFixed =
    "Kubernetes never changes a node's pod block. Create a new cluster with the new size and move the "
    "workloads to it.";
constexpr std::string_view kNetworkIsFixed =
    "The hosts' addresses are in etcd's member list and in certificates. Create a new cluster on the new "
    "network and move the workloads to it.";
constexpr std::string_view kOwnDefault = "the component's own default applies";
constexpr std::string_view kHostsCas = "the CAs that the host trusts apply";
constexpr std::string_view kDisksStay =
    "Another disk would hide the data on this one. Mount it on another folder, or rebuild the host with "
    "`slipway replace`.";
constexpr std::string_view kRunAsDoc =
    "`unit` runs the program under systemd. `pod` runs upstream's image as a static pod, so the host then "
    "needs "
    "a registry, and the kubelet, to start it.";
constexpr std::string_view kCipherSuitesDoc =
    "The cipher suites of TLS 1.2, by their IANA names. HTTP/2 needs "
    "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256.";
constexpr std::string_view kExtraArgsDoc =
    "More command-line flags, named without dashes. Values are passed as written, and a list repeats the "
    "flag.";
constexpr Check kFlagsCheck{.rule = &kOneLine, .key_rule = &kFlagName};

// How the file spells each C++ type. A type that is missing here does not compile.
template <class T>
constexpr std::nullptr_t kTypeOf{};
template <>
constexpr Type kTypeOf<std::string>{Item::kText};
template <>
constexpr Type kTypeOf<bool>{Item::kBool};
template <>
constexpr Type kTypeOf<int>{Item::kInteger};
template <>
constexpr Type kTypeOf<Bytes>{Item::kBytes};
template <>
constexpr Type kTypeOf<Duration>{Item::kDuration};
template <>
constexpr Type kTypeOf<Version>{Item::kVersion};
template <>
constexpr Type kTypeOf<IpAddress>{Item::kAddress};
template <>
constexpr Type kTypeOf<IpRange>{Item::kRange};
template <>
constexpr Type kTypeOf<Taint>{Item::kTaint};
template <>
constexpr Type kTypeOf<Content>{Item::kContent};
template <>
constexpr Type kTypeOf<Secret>{Item::kSecret};
template <>
constexpr Type kTypeOf<Config>{Item::kAny, Shape::kMap};
template <>
constexpr Type kTypeOf<Records>{Item::kRecord, Shape::kList};
template <class T>
constexpr Type kTypeOf<std::optional<T>> = kTypeOf<T>;
template <class T>
constexpr Type kTypeOf<std::vector<T>>{kTypeOf<T>.item, Shape::kList};
template <class T>
constexpr Type kTypeOf<std::map<std::string, T>>{
    kTypeOf<T>.item, kTypeOf<T>.shape == Shape::kList ? Shape::kMapOfLists : Shape::kMap};

// Canonical values come only from the parser, so they always decode.
template <class T>
T Decode(const doc::Value& canonical) {
  if constexpr (kTypeOf<T>.item == Item::kDuration) {
    return canonical.is_null() ? T() : T(*ParseDuration(canonical.text()));
  } else {
    return doc::Decode<T>(canonical).ValueOr(T());
  }
}

template <class T>
consteval Setting<T> Declare(Declaration declaration) {
  declaration.type = kTypeOf<T>;
  return {declaration, &Decode<T>};
}

}  // namespace

#define SLIPWAY_SECTION(...)
#define SLIPWAY_SETTING(T, name, ...) constinit const Setting<T> name = Declare<T>({__VA_ARGS__});
#include "spec/settings/all.inc"
#undef SLIPWAY_SETTING

std::span<const Declaration* const> AllSettings() {
  static constexpr std::array kAll = std::to_array<const Declaration*>({
#define SLIPWAY_SETTING(T, name, ...) &name,
#include "spec/settings/all.inc"  // NOLINT(readability-duplicate-include): each time for another purpose
#undef SLIPWAY_SETTING
#undef SLIPWAY_SECTION
  });
  return kAll;
}

std::span<const Section> AllSections() {
  static constexpr std::array kAll = std::to_array<Section>({
#define SLIPWAY_SETTING(...)
#define SLIPWAY_SECTION(...) {__VA_ARGS__},
#include "spec/settings/all.inc"  // NOLINT(readability-duplicate-include)
#undef SLIPWAY_SETTING
#undef SLIPWAY_SECTION
  });
  return kAll;
}

}  // namespace slipway::spec
