// Machine's block devices. Under a `root`, plain files stand in for them, and the programs are that root's.
#pragma once

#include "node/system.h"

namespace slipway::node {

Result<DeviceInfo> ExamineBlockDevice(const std::string& root, const std::string& device,
                                      const Context& context);
Status MakeFilesystem(const std::string& root, const model::Disk& disk, const std::string& uuid,
                      const Context& context);
Result<std::string> SourceMountedOn(const std::string& root, const std::string& folder,
                                    const std::string& device);

}  // namespace slipway::node
