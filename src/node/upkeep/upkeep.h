// What the renewer does besides certificates. Each function makes one attempt, and only if there is need.
#pragma once

#include "model/recovery_protocol.h"
#include "node/system.h"

namespace slipway::node {

// Empty if the host has none.
Result<model::UpkeepConfig> LoadUpkeep(Files& files);

// backups.cc
Result<model::BackupNote> LoadBackupNote(Files& files);
Result<model::BackupNote> MakeBackup(const System& system, const model::MakeBackup& request,
                                     const Context& context);
// Gives the time at which to look again. `watching_since` is as in backup::Job.
Result<std::int64_t> BackUpIfDue(const System& system, std::int64_t watching_since, const Context& context);
Result<std::string> ReadBackupPiece(const model::ReadBackupPiece& request);

// defrag.cc. `width` is as in clients::Fleet.
Status DefragmentIfWorthwhile(const System& system, size_t width, const Context& context);

// reboots.cc
Status OrderReboot(const System& system, const Context& context);
// Takes a reboot that the distribution asks for a step further, and after it gives the turn back.
Status RebootIfRequired(const System& system, size_t width, const Context& context);

// reboot_turns.cc, on a control-plane host.
Result<model::RebootTurn::Reply> AnswerRebootTurn(const System& system, const model::Record& record,
                                                  const model::Host& asking, const model::RebootTurn& request,
                                                  const Context& context);

// These go on until they are cancelled.
void KeepBackingUp(const System& system, const Context& context);
void KeepMaintaining(const System& system, size_t width, const Context& context);

}  // namespace slipway::node
