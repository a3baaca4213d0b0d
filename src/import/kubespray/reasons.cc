#include "import/kubespray/reasons.h"

#include <fnmatch.h>

#include <array>
#include <optional>

#include "base/text.h"

namespace slipway::imports::kubespray {
namespace {

// Variables that have no effect unless a switch is on, or has a certain value.
struct Feature {
  std::string_view patterns;
  std::string_view switch_name;
  std::string_view value;
};

// A pattern may end in "=VALUE", in "=on", or in "=off", which also stands for nothing. The first match
// counts.
struct Reason {
  std::string_view patterns;
  KeyStatus status;
  std::string_view text;
};

constexpr KeyStatus kObsolete = KeyStatus::kObsolete, kUnsupported = KeyStatus::kUnsupported;

#include "import/kubespray/reasons.inc"

bool IsOff(const Variable& variable) {
  return variable.empty() || Contains(Words("false no off 0"), Lower(variable.text()));
}

bool Matches(const std::vector<std::string>& patterns, const Variable& variable) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const size_t equals = pattern.find('=');
    if (equals == std::string::npos) return fnmatch(pattern.c_str(), variable.key.c_str(), 0) == 0;
    if (fnmatch(pattern.substr(0, equals).c_str(), variable.key.c_str(), 0) != 0) return false;
    const std::string value = pattern.substr(equals + 1);
    return value == "on"    ? variable.on()
           : value == "off" ? IsOff(variable)
                            : value == Join(variable.words(), ",");
  });
}

// The first row of the table that the variable matches, or null.
template <const auto& kTable>
const auto* FindRow(const Variable& variable) {
  static const std::vector<std::vector<std::string>> kPatterns = [] {
    std::vector<std::vector<std::string>> patterns;
    for (const auto& row : kTable) patterns.push_back(Words(row.patterns));
    return patterns;
  }();
  const auto found = std::ranges::find_if(kPatterns, [&](const auto& row) { return Matches(row, variable); });
  return found == kPatterns.end() ? nullptr : &kTable[found - kPatterns.begin()];
}

std::optional<Verdict> IfUnused(const Variable& variable,
                                const std::function<Variable(std::string_view)>& look_up) {
  const Feature* feature = FindRow<kFeatures>(variable);
  if (feature == nullptr || feature->switch_name.empty()) return std::nullopt;
  const std::string_view name = feature->switch_name;
  if (variable.key == name)
    return IsOff(variable) ? std::optional<Verdict>({kObsolete, "it is off"}) : std::nullopt;
  const Variable state = look_up(name);
  if (!state.known())
    return Verdict{kUnsupported, fmt::format("it depends on {}, which cannot be evaluated", name)};
  if (feature->value.empty() ? state.on() : state.text() == feature->value) return std::nullopt;
  return Verdict{kObsolete,
                 fmt::format("it has no effect, since {} is {}", name,
                             feature->value.empty() ? "off" : "not " + std::string(feature->value))};
}

}  // namespace

Verdict Judge(const Variable& variable, bool wanted,
              const std::function<Variable(std::string_view)>& look_up) {
  const auto is_foreign = [](unsigned char character) { return character <= ' ' || character > '~'; };
  if (!wanted && std::ranges::any_of(variable.key, is_foreign))
    return {kUnsupported,
            "its name has a space or a character that is not ASCII, so Kubespray does not know it"};
  if (std::optional<Verdict> unused = IfUnused(variable, look_up)) return *unused;
  const Reason* row = FindRow<kReasons>(variable);
  if (row != nullptr && row->status == kObsolete && !(wanted && variable.value.kind == Input::Kind::kOpaque))
    return {kObsolete, std::string(row->text)};
  if (wanted && !variable.known()) return {kUnsupported, variable.value.ToValue().error().message};
  if (variable.empty()) return {kObsolete, "it is empty"};
  if (row != nullptr) return {kUnsupported, std::string(row->text)};
  if (wanted && IsOff(variable)) return {kObsolete, "it is off"};
  if (wanted) return {kUnsupported, "Slipway has no key for it in this form"};
  return {kUnsupported, "Slipway has no key for it, and it may be a variable of your own"};
}

}  // namespace slipway::imports::kubespray
