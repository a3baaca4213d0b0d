// A CA that nears its end is signed again, with the same name and key. The record goes on naming the first
// edition, and each host puts the newest that it has heard of in its place. An edition needs no other proof
// than its own signature.
#pragma once

#include <map>
#include <string>

#include "model/values.h"
#include "node/system.h"

namespace slipway::node {

// What a host has taken from the signers by itself.
struct Adopted {
  static constexpr int kFormat = 1;
  static constexpr std::string_view kFile = "adopted.json";

  int format = kFormat;
  std::map<std::string, std::string> editions;  // By CA name.
  bool restarts_owed = false;  // Some component may still have files made from what was before.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("editions", self.editions), field("restartsOwed", self.restarts_owed);
  }
};

model::Values WithEditions(model::Values values, const std::map<std::string, std::string>& editions);
// When each CA that the host trusts ends. Of two, during a rotation, it is the new one.
std::map<std::string, std::int64_t> CaExpiry(const model::Values& values);

enum class Restarts { kNone, kOwed };
// Takes those that prolong a CA which the host trusts, and passes over the rest.
Status AdoptEditions(Files& files, const std::map<std::string, std::string>& editions, Restarts restarts,
                     const Context& context);

}  // namespace slipway::node
