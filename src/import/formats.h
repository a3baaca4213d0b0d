// The importers. Each reads only `path`, or the files in and beside it that its tool would, and runs nothing.
#pragma once

#include <string>

#include "base/result.h"
#include "import/conversion.h"

namespace slipway::imports {

Result<Imported> ImportKubespray(const std::string& path);
Result<Imported> ImportEtcdEnv(const std::string& path);
Result<Imported> ImportOkd(const std::string& path);
Result<Imported> ImportTyphoon(const std::string& path);
Result<Imported> ImportHcloudK8s(const std::string& path);
Result<Imported> ImportTfKubeIgnition(const std::string& path);
Result<Imported> ImportKubeadm(const std::string& path);

}  // namespace slipway::imports
