// A holder's duties towards the record: its lock, its copy and the permit.
#pragma once

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

Result<model::Lock::Reply> TakeLock(Files& files, const model::Lock& request, const Context& context);
Status ReleaseLock(Files& files, const std::string& owner, const Context& context);
Status ForgetReleasedLock(Files& files, const Context& context);
// Whether someone holds the lock just now.
bool IsLocked(Files& files, const Context& context);
Status DropKeys(Files& files, const model::DropKeys& request, const Context& context);
Status StoreRecord(const System& system, const model::WriteRecord& request, const Context& context);
Status StorePermit(Files& files, const model::WritePermit& request, const Context& context);

}  // namespace slipway::node
