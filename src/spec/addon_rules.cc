#include "spec/addon_rules.h"

#include "base/units.h"
#include "spec/rule_parts.h"
#include "spec/rules.h"

namespace slipway::spec {
namespace {

// With a hyphen for each capital it must still be a release's name, which has at most 53 characters.
constexpr size_t kMaxReleaseLength = 53;

Verdict CheckAddonName(std::string_view text) {
  const bool fits = text.size() + std::ranges::count_if(text, IsUpper) <= kMaxReleaseLength;
  return Require(IsToken(text, "-") && text.front() >= 'a' && text.back() != '-' && fits, text,
                 "is not the name of an add-on",
                 "use up to 53 letters, digits and hyphens, and start with a small letter");
}

Verdict CheckChart(std::string_view text) {
  if (text.find("://") != std::string_view::npos)
    return Wrong(text, "is a URL", "give the chart's name here, and where it is as `repository`");
  if (text.starts_with('.') || text.starts_with('/') || text.starts_with("~/")) {
    if (IsChartPath(text)) return kLocalPath.apply(text);
  } else if (IsToken(text, "._-") && !text.ends_with(".tgz")) {
    return std::nullopt;
  }
  return Wrong(text, "is not a chart's name or path",
               "give the name alone, with `repository`, or a path that starts with ./");
}

Verdict CheckRepository(std::string_view text) {
  const std::string url =
      text.starts_with("oci://") ? "https" + std::string(text.substr(3)) : std::string(text);
  return Require(PlainUrl::Parse(url).has_value(), text, "is not a repository's URL",
                 "start it with https:// or oci://, and leave out any login");
}

Verdict CheckVersion(std::string_view text) {
  return Require(IsToken(text, ".+-") && Version::Parse(text.substr(0, text.find_first_of("+-"))).ok(), text,
                 "is not an exact version", "write all three numbers, as in 1.2.3");
}

Verdict CheckValuePath(std::string_view text) {
  return Require(
      !Contains(ValuePath(text), "") && !HasAnyOf(text, "[]<>") && std::ranges::none_of(text, IsControl),
      text, "is not a place among the values", "write names with dots between, as in auth.password");
}

}  // namespace

const Rule kAddonName{"the name of an add-on", CheckAddonName};
const Rule kChartNameOrPath{"a chart's name, or a path", CheckChart};
const Rule kChartRepository{"an http, https or oci URL", CheckRepository};
const Rule kChartVersion{"an exact version", CheckVersion};
const Rule kValuePath{"names with dots between", CheckValuePath};

std::vector<std::string> ValuePath(std::string_view path) {
  std::vector<std::string> names(1);
  for (size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '.') {
      names.emplace_back();
    } else {
      names.back() += path[path.substr(i).starts_with("\\.") ? ++i : i];
    }
  }
  return names;
}

}  // namespace slipway::spec
