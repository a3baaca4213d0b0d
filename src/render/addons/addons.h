// All the add-ons of a cluster.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/desired.h"
#include "render/builder.h"

namespace slipway::render {

// Each comes after those that it needs.
std::vector<model::Addon> DescribeAddons(const Cluster& cluster);
std::vector<std::string> PurgedAddons(const spec::Spec& spec);
// Whether the file names a chart, if only to turn it off.
bool WantsHelm(const spec::Spec& spec);
void DropUnusedCharts(const std::vector<model::Addon>& addons, model::Catalog& catalog);
// Helm, its credentials and the charts.
void DescribeHelm(Builder& builder);
// What `slipway render` writes of it, by path below addons/.
std::map<std::string, std::string> FilesOf(const model::Addon& addon);

}  // namespace slipway::render
