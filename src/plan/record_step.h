// The record that a plan leaves, and the step that writes it.
#pragma once

#include "plan/draft.h"
#include "plan/plan.h"

namespace slipway::plan {

model::Record NextRecord(const model::Desired& desired, const model::Observed& observed);
// Its reason stays empty if the record itself needs no writing.
model::Step RecordStep(const Draft& draft);
bool PeersChange(const Draft& draft, const model::Step& record_step);
// Once all other steps are known: gives that step a reason, or takes it out.
void SettleRecordStep(Draft& draft, Purpose purpose);

}  // namespace slipway::plan
