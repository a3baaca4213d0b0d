// Puts Slipway's components in the place of kubeadm's on this host, or kubeadm's back. No pod is touched.
#pragma once

#include "model/adoption.h"
#include "node/system.h"

namespace slipway::node {

// What is set aside is stored first, so each can be stopped anywhere and asked again.
Status TakeOver(const System& system, const model::TakeOver& request, const Context& context);
Status GiveBack(const System& system, const model::GiveBack& request, const Context& context);
Status ConvergeUnderDetour(const System& system, const model::ConvergeUnderDetour& request,
                           const Context& context);

bool TakeoverHasBegun(Files& files);

}  // namespace slipway::node
