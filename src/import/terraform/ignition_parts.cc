#include "import/terraform/ignition_parts.h"

#include <algorithm>

#include "base/text.h"
#include "doc/json.h"
#include "import/secrecy.h"

namespace slipway::imports::terraform {
namespace {

// A command line can give one in more ways than an assignment.
bool MayHoldSecret(std::string_view unit) {
  const std::string lower = Lower(unit);
  return HoldsSecret(unit) ||
         std::ranges::any_of(Words("passw token secret credential"),
                             [&](const std::string& word) { return lower.find(word) != std::string::npos; });
}

}  // namespace

void MapIgnitionUnits(const Argument& list, std::string_view pool) {
  for (const Argument& item : list.Members(Type::kUrl)) {
    const doc::Value unit = doc::ParseJson(item.text()).ValueOr({});
    const std::string& text = unit["contents"].text();
    if (!unit["name"].is_text()) {
      item.Unsupported("it is not a unit in Ignition's JSON");
    } else if (text.empty() || unit["mask"].flag() || !unit["dropins"].list().empty()) {
      item.Unsupported("only a whole unit is carried over; give a drop-in as a file");
    } else if (MayHoldSecret(text)) {
      item.Unsupported(fmt::format("its text may hold a secret; copy it to pools.{}.units yourself", pool));
    } else if (unit["enabled"] == false && text.find("WantedBy") != std::string::npos) {
      item.Unsupported("it is not enabled, and Slipway starts every unit that has WantedBy");
    } else {
      item.ToItem(fmt::format("pools.{}.units", pool),
                  doc::Object({{"name", unit["name"]}, {"content", text}}));
    }
  }
}

void MapIgnitionFiles(const Argument& list, std::string_view pool) {
  for (const Argument& item : list.Members(Type::kUrl)) {
    const doc::Value file = doc::ParseJson(item.text()).ValueOr({});
    if (!file["path"].is_text()) {
      item.Unsupported("it is not a file in Ignition's JSON");
      continue;
    }
    const std::string variable = VariableFor(fmt::format("{}{}", pool, file["path"].text()));
    doc::Value ours = doc::Object({{"path", file["path"]}, {"content", SecretFrom(variable)}});
    if (file["mode"].is_integer()) ours.Set("mode", fmt::format("{:04o}", file["mode"].integer()));
    item.ToItem(
        fmt::format("pools.{}.files", pool), std::move(ours),
        fmt::format("set {} to the file's content, or write {{file: PATH}}; root will own it", variable));
  }
}

}  // namespace slipway::imports::terraform
