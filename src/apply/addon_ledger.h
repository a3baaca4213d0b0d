// An add-on's note while a step works on it. Whatever is made is noted first, so that no kill leaves an
// object that a later apply does not know of.
#pragma once

#include <set>
#include <string>

#include "apply/addon_objects.h"
#include "apply/release.h"
#include "apply/run.h"

namespace slipway::apply {

// On an object that did not exist before an add-on's manifest gave it.
inline constexpr std::string_view kMadeAnnotation = "slipway.dev/made-by-addon";

class AddonLedger {
 public:
  AddonLedger(Run& run, const model::Step& step, const Context& context)
      : run_(run), step_(step), context_(context), paths_(run.api()) {}

  // Takes the cluster's lock and looks again, since the plan may have been made while the API was down.
  Status Open();
  const model::AddonsView& view() const { return view_; }
  model::AddonNote& note() { return note_; }
  Status Save();
  Status SaveDigests(const std::map<std::string, std::string>& digests);
  Status Discard();

  Status Retry(const std::function<Status()>& attempt) const;
  Result<std::string> PathOf(const doc::Value& object, const std::string& space);
  Release release() const { return {run_, step_, note_.space, note_.release, context_}; }

  // Null if it does not exist.
  Result<doc::Value> MetadataAt(const std::string& path);
  // Takes the object out of the note. It is deleted unless it lasts, someone else has come to want it, or it
  // was there before the add-on.
  Status Drop(const std::string& title);
  // Deletes the object unless someone else wants it.
  Status Delete(const std::string& title, const std::string& path);
  // So that no new version or values make Helm delete them.
  Status ProtectCrdsAndVolumes();
  // What the release leaves behind goes to the note's `lasting`.
  Status UninstallChart();

 private:
  bool IsInNote(const std::string& path) const;
  Result<bool> IsWantedElsewhere(const std::string& title, const std::string& path);
  Status TakeFieldsOff(const std::string& path);
  // Gives the paths of those that are in its manifest.
  Result<std::vector<std::string>> NoteWhatOutlastsChart();
  Status Put(std::string_view kind, const doc::Value& data);
  std::string PathOfNote(std::string_view kind) const;

  Run& run_;
  const model::Step& step_;
  const Context& context_;
  ObjectPaths paths_;
  model::AddonsView view_;
  model::AddonNote note_;
  std::map<std::string, std::string> digests_;
};

}  // namespace slipway::apply
