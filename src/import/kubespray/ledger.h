// Gives the mappers their variables, and notes what they take, so that all the rest can be reported.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/ansible/references.h"
#include "import/conversion.h"
#include "import/kubespray/variable.h"

namespace slipway::imports::kubespray {

using Hosts = std::vector<const ansible::Host*>;

class Ledger {
 public:
  explicit Ledger(const ansible::Inventory& inventory) : inventory_(inventory) {}

  // `names` are separated by spaces, and the first that a host has counts. The value is that of the first
  // host that is given one. A definition that gives another host something else is reported.
  Variable Get(std::string_view names, std::span<const ansible::Host* const> hosts);
  // The same for one host, and with no trace in the reports.
  Variable Peek(std::string_view names, const ansible::Host& host);
  // What was written, with any template in it.
  const Input& Written(const Variable& given) const;

  // The caller reports these.
  std::vector<Source> Take(const Variable& variable);

  // Reports each definition, or part of one, that nobody took. The first of `hosts` decides which features
  // are on. Then finishes the conversion.
  Imported Finish(Conversion& conversion, const Hosts& hosts);

 private:
  // A definition that a mapper has seen. One that is opaque for only some hosts has two.
  struct Entry {
    const ansible::Definition* definition;
    Input value;
    std::map<std::string, size_t> taken;  // Keys, with the lines that they are reported on.
    std::string conflict;
    std::set<std::pair<const ansible::Definition*, std::string>> references;  // With the key that has each.
  };
  struct Found {
    const ansible::Definition* definition = nullptr;
    ansible::Evaluated evaluated;
  };

  Found Look(std::string_view names, const ansible::Host& host);
  size_t Enter(const Found& found);
  void ReportRest(Conversion& conversion, const Entry& entry, const Variable& part,
                  const ansible::Host& judge);
  void ReportUnseen(Conversion& conversion, const Hosts& hosts);
  void CreditReferences(Conversion& conversion);

  const ansible::Inventory& inventory_;
  std::vector<Entry> entries_;
  std::map<std::pair<const ansible::Definition*, bool>, size_t> index_;
  std::set<std::string, std::less<>> asked_;
  std::set<const ansible::Definition*> credited_;
  size_t expanded_bytes_ = 0;
};

}  // namespace slipway::imports::kubespray
