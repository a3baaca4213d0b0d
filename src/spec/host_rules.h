// The conditions on what the file puts on hosts: files, units, disks, packages and kernel settings.
#pragma once

#include "spec/setting.h"

namespace slipway::spec {

extern const Rule kUsersPath;
extern const Rule kDataFolder;
extern const Rule kLogFile;
extern const Rule kDevice;
extern const Rule kFileMode;
extern const Rule kUnitName;
extern const Rule kUnitFile;
extern const Rule kSysctlName;
extern const Rule kSysctlValue;
extern const Rule kModuleName;
extern const Rule kPackageName;
extern const Rule kVariableName;

// The words that a unit file gives for a key of a section. An empty value clears those before it.
std::vector<std::string> UnitValues(std::string_view unit, std::string_view section, std::string_view key);

}  // namespace slipway::spec
