// What Slipway keeps on a Node: its pod ranges, labels and taints. Those that others set are left alone.
#pragma once

#include "doc/value.h"
#include "model/desired.h"

namespace slipway::plan {

// A JSON merge patch that makes the Node right, or null if it is. It fails if the Node changes meanwhile.
// Unless `keeps_cordon`, it also lifts our cordon.
doc::Value NodePatch(const model::DesiredHost& host, const doc::Value& node, bool keeps_cordon = false);
// The keys of the file that give, or gave, the labels that the patch changes.
std::vector<std::string> LabelSettings(const model::DesiredHost& host, const doc::Value& node,
                                       const doc::Value& patch);
// As Step::details.
std::vector<std::string> DescribeNodePatch(const doc::Value& node, const doc::Value& patch);

// The patch that cordons the Node and marks that as ours, for NodePatch to lift. Null if there is no need.
doc::Value CordonPatch(const doc::Value& node, bool to_reboot);
// Null unless the cordon is ours.
doc::Value UncordonPatch(const doc::Value& node);
bool HasOurCordon(const doc::Value& node);
bool IsCordonedToReboot(const doc::Value& node);

// Whether its kubelet reports, and says that all is well.
bool IsReady(const doc::Value& node);
// Empty if the Node is Ready, or else why not.
std::string NodeProblem(const doc::Value& node);

// Whether a Deployment has a pod that serves.
bool IsAvailable(const doc::Value& deployment);

}  // namespace slipway::plan
