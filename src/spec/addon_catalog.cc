// The add-ons that one line turns on, each with the chart and the version that Slipway pins.
#include <array>

#include "spec/addons.h"

namespace slipway::spec {
namespace {

constexpr auto kCatalog = std::to_array<CatalogEntry>({
    {.name = "reloader",
     .doc = "Restarts pods when their ConfigMaps or Secrets change.",
     .repository = "https://stakater.github.io/stakater-charts",
     .chart = "reloader",
     .version = "2.2.16",
     .space = "reloader"},
});

}  // namespace

std::span<const CatalogEntry> AddonCatalog() { return kCatalog; }

std::string TurnedOnBy(std::string_view /*addon*/, const GivenAt& /*given*/) { return ""; }

}  // namespace slipway::spec
