// Users' secrets and files, kept on the host by digest for as long as a stored state refers to them.
#pragma once

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

// In all of these, `sent` is Converge::given. No error holds any content.

// `values`, and each of the component's given values that was sent or is kept intact.
model::Values WithGiven(Files& files, model::Values values, const model::Component& component,
                        const model::Values& sent);
// Refuses unless WithGiven would find them all.
Status CheckGiven(Files& files, const model::Component& component, const model::Values& sent);
// Call it once the component's note is stored, or they may be dropped as unused.
Status KeepGiven(Files& files, const model::Component& component, const model::Values& sent,
                 const Context& context);
Status DropUnusedGiven(Files& files, const Context& context);

}  // namespace slipway::node
