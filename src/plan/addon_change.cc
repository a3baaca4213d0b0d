#include "plan/addon_change.h"

#include "base/text.h"
#include "doc/json.h"
#include "model/helm.h"
#include "plan/addon_notes.h"
#include "plan/difference.h"

namespace slipway::plan {
namespace {

std::string Describe(const model::Artifact& chart) {
  const std::string digest = chart.sha256.empty() ? "" : fmt::format(" ({:.12})", chart.sha256);
  if (model::IsLocalChart(chart)) return *chart.origin + digest;
  return fmt::format("{} {} from {}{}", chart.name, chart.version, chart.origin.value_or(""), digest);
}

// A plan that is made without a cluster knows no digest.
bool IsSame(model::Artifact one, const model::Artifact& other) {
  if (one.sha256.empty() || other.sha256.empty()) one.sha256 = other.sha256;
  one.size = other.size;
  return one == other;
}

bool Mentions(const doc::Value& value, const std::string& placeholder) {
  const auto mentions = [&](const doc::Value& inner) { return Mentions(inner, placeholder); };
  return value.text().find(placeholder) != std::string::npos || std::ranges::any_of(value.list(), mentions) ||
         std::ranges::any_of(value.map(), [&](const auto& member) { return mentions(member.second); });
}

class Comparison {
 public:
  Comparison(const model::Addon& addon, const model::AddonsView& view)
      : addon_(addon), view_(view), wanted_(AsInstalled(addon)) {
    const auto noted = view.installed.find(addon.name);
    change_.is_new = noted == view.installed.end() || noted->second.note.removed;
    if (!change_.is_new) found_ = noted->second;
  }

  AddonChange Make() {
    FindChangedSecrets();
    CompareChart();
    CompareObjects();
    Explain();
    CompareRelease();
    if (found_.note.unfinished) change_.reasons.emplace_back("an earlier change failed or was cut short");
    for (const std::string& finding : found_.drift) change_.drift.push_back(finding);
    // Only Helm can say which of its objects those are.
    change_.runs_helm |= addon_.chart && (change_.restarts || !change_.drift.empty());
    if (!change_.drift.empty()) change_.reasons.emplace_back("it has drifted");
    if (change_.reasons.empty() && found_.note.needs != addon_.needs) {
      change_.only_note = true;
      change_.settings = {"addons." + addon_.name + ".needs"};
      change_.reasons.emplace_back("what it needs has changed, which is noted for when it is removed");
    }
    return std::move(change_);
  }

 private:
  void FindChangedSecrets() {
    if (view_.only_notes || change_.is_new) return;
    for (const auto& [placeholder, digest] : wanted_.secrets) {
      const auto before = found_.secrets.find(placeholder);
      if (before == found_.secrets.end() || before->second != digest) changed_secrets_.push_back(placeholder);
    }
  }

  std::vector<std::string> Differences(const doc::Value& before, const doc::Value& after) {
    std::vector<std::string> lines = CompareValues(before, after);
    for (const std::string& placeholder : changed_secrets_) {
      if (!Mentions(before, placeholder) || !Mentions(after, placeholder)) continue;
      lines.push_back(fmt::format("  - {} (hidden)", placeholder));
      lines.push_back(fmt::format("  + {} (hidden)", placeholder));
      // Its digest is not among the settings', which an observer may read.
      const std::string name = placeholder.substr(1 + model::kGivenPrefix.size());
      secret_settings_.push_back(name.substr(0, name.find_first_of("/>")));
    }
    return lines;
  }

  void Show(const std::string& heading, const std::vector<std::string>& lines = {}) {
    change_.details.push_back(heading);
    change_.details.insert(change_.details.end(), lines.begin(), lines.end());
  }

  void CompareChart() {
    const std::optional<model::Artifact>& before = found_.note.chart;
    if (!addon_.chart) {
      if (before) Show("uninstall the chart " + Describe(*before));
      return;
    }
    if (!before || found_.note.revision == 0) {
      Show(fmt::format("install the chart {} as {}", Describe(*addon_.chart),
                       ReleaseKey(addon_.space, addon_.release)));
    } else if (!IsSame(*before, *addon_.chart)) {
      Show("change its chart", {"  - " + Describe(*before), "  + " + Describe(*addon_.chart)});
    }
    if (const auto lines = Differences(found_.note.values, addon_.values); !lines.empty())
      Show(before ? "change its values" : "set its values", lines);
    change_.runs_helm = !change_.details.empty();
  }

  void CompareObjects() {
    // An observer need not have the files that they are in.
    if (view_.only_notes && !change_.is_new &&
        std::ranges::any_of(addon_.secrets, [](const auto& secret) { return secret.second == "absent"; }))
      return;
    const auto& noted = found_.note.objects;
    for (const AddonObject& object : ObjectsOf(addon_)) {
      const auto before = noted.find(object.title);
      if (before == noted.end() || found_.note.space != addon_.space) {
        Show("add " + object.title);
        continue;
      }
      const bool differs = before->second.digest != wanted_.note.objects.at(object.title).digest;
      const bool known = !before->second.body.is_null();
      const auto lines = Differences(known ? before->second.body : object.body, object.body);
      if (!differs && lines.empty()) continue;
      Show("change " + object.title, lines);
      change_.restarts |= object.before_chart && object.body["kind"] == "Secret" && found_.note.revision > 0;
    }
    for (const auto& [title, kept] : noted) {
      const bool stays = wanted_.note.objects.contains(title) && found_.note.space == addon_.space;
      if (!stays && !IsOfChart(kept)) Show((Lasts(title) ? "keep " : "delete ") + title);
    }
    if (change_.restarts) Show("restart its workloads, which read that Secret as they start");
  }

  void Explain() {
    if (change_.details.empty() && !change_.is_new) return;
    std::vector<std::string>& keys = change_.settings =
        ChangedSettings(found_.note.settings, addon_.settings);
    std::erase_if(keys, [&](const std::string& key) {
      const std::string own = "addons." + addon_.name;
      return key == own + ".timeout" || key == own + ".needs";
    });
    for (const std::string& key : secret_settings_) {
      if (!Contains(keys, key)) keys.push_back(key);
    }
    if (change_.is_new) {
      change_.reasons.emplace_back("it is not installed");
    } else if (!keys.empty()) {
      change_.reasons.push_back(Join(keys, ", ") + " changed");
    } else if (!found_.note.unfinished) {
      change_.reasons.emplace_back("it differs from what the file gives");
    }
  }

  void CompareRelease() {
    if (!addon_.chart || view_.only_notes) return;
    const model::ObservedRelease* release = FindRelease(view_, addon_.space, addon_.release);
    const model::AddonNote& note = found_.note;
    if (!note.chart) {
      change_.takes_over = release != nullptr;
      if (change_.takes_over)
        change_.reasons = {"Slipway takes over its release, with only the file's values"};
      return;
    }
    if (release != nullptr && release->status == "deployed" && release->revision == note.revision) return;
    change_.runs_helm = true;
    if (release != nullptr && release->status != "deployed") {
      change_.reasons.push_back("its release is " + release->status);
    } else if (!note.unfinished) {
      change_.drift.push_back(release == nullptr
                                  ? "its release has been uninstalled"
                                  : fmt::format("its release is at revision {}, and was left at {}",
                                                release->revision, note.revision));
    }
  }

  const model::Addon& addon_;
  const model::AddonsView& view_;
  const model::ObservedAddon wanted_;
  model::ObservedAddon found_;
  std::vector<std::string> changed_secrets_, secret_settings_;
  AddonChange change_;
};

}  // namespace

AddonChange CompareAddon(const model::Addon& addon, const model::AddonsView& view) {
  return Comparison(addon, view).Make();
}

const model::ObservedRelease* FindRelease(const model::AddonsView& view, const std::string& space,
                                          const std::string& release) {
  const auto found = view.releases.find(ReleaseKey(space, release));
  return found == view.releases.end() ? nullptr : &found->second;
}

std::vector<std::string> DescribeRemoval(const model::AddonNote& note, bool purge) {
  std::vector<std::string> details;
  if (note.chart) details.push_back("uninstall the release " + ReleaseKey(note.space, note.release));
  const auto show = [&](const std::string& title) {
    const bool stays = IsNamespace(title) || (Lasts(title) && !purge);
    details.push_back((stays ? "keep " : "delete ") + title);
  };
  for (const auto& entry : note.objects) show(entry.first);
  for (const auto& entry : note.lasting) {
    if (!note.objects.contains(entry.first)) show(entry.first);
  }
  if (note.chart && purge)
    details.push_back("delete the volume claims labelled app.kubernetes.io/instance=" + note.release);
  return details;
}

}  // namespace slipway::plan
