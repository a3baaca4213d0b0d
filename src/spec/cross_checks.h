// The conditions between settings. Each stays silent about what an earlier error leaves in doubt.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/draft.h"
#include "spec/spec.h"

namespace slipway::spec {

struct ListedHost {
  std::string label;       // "host 'cp-1'", for messages.
  const Given* addresses;  // Never bad.
};

// The machines that the file asks for, as far as that is known.
struct Census {
  std::optional<std::string> provider;
  std::vector<ListedHost> listed;
  std::vector<const Given*> node_pools;
  // If a pool is in doubt these are too low, never too high.
  size_t hosts = 0;
  size_t nodes = 0;
};

// What a subnet of a Hetzner network must hold.
struct SubnetUse {
  size_t members = 0;
  std::vector<const Given*> addresses;  // Those that the file chooses.
};
using SubnetUses = std::map<const Declaration*, SubnetUse>;

Census CheckPools(const Draft& draft, Diagnostics& out);
void CheckNetwork(const Draft& draft, const Census& census, Diagnostics& out);
void CheckHetzner(const Draft& draft, const Census& census, Diagnostics& out);
void CheckHetznerNetwork(const Draft& draft, const SubnetUses& uses, Diagnostics& out);
void CheckBoot(const Draft& draft, const Census& census, Diagnostics& out);
void CheckComponents(const Draft& draft, Diagnostics& out);
void CheckPki(const Draft& draft, Diagnostics& out);
// Of what pki.ca.certificate and pki.ca.key hold. The key is empty if it is not here.
void CheckOwnCa(const Use& use, const std::string& certificates, const std::string& key, Diagnostics& out);
void CheckUpkeep(const Draft& draft, Diagnostics& out);
void CheckAddons(const Draft& draft, Diagnostics& out);
void CheckCatalog(const Draft& draft, const Census& census, Diagnostics& out);
void CheckAuth(const Draft& draft, Diagnostics& out);
void CheckPolicies(const Draft& draft, Diagnostics& out);
// Settings that would have no effect, for want of another or because `extraArgs` or `config` sets the same.
void CheckOverlaps(const Draft& draft, Diagnostics& out);
// Records of one list that are for the same thing.
void CheckLists(const Draft& draft, Diagnostics& out);
// Gives the names that it checked.
std::vector<NameUse> CheckNames(const Draft& draft, Diagnostics& out);
// Reads and checks the files and variables that are present, or else only those of `known`.
Outside ReadContents(const Draft& draft, const std::map<std::string, std::string>* known, Diagnostics& out);

}  // namespace slipway::spec
