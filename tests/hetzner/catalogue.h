// What is on offer. The prices are made up. Of the current types, only cx33 in hel1 is sold out.
#pragma once

#include "hetzner/records.h"

namespace slipway::fake::cloud {

using Entries = std::map<Id, Entry>;

const Entries& Locations();
const Entries& ServerTypes();
const Entries& BalancerTypes();
const Entries& SystemImages();
const Value& Pricing();

Entry Snapshot(Id id, const std::string& architecture, const Value& labels, const std::string& created);

// Whether `reference`, which is an ID as a number or as a text, or else a name, means this record.
bool Refers(const Value& reference, const Record& record);
// The entry that the member `field` of the body refers to. Throws a Refusal if there is none.
const Entry& Chosen(const Entries& entries, const Value& body, std::string_view field);

}  // namespace slipway::fake::cloud
