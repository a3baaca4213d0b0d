// Reading files out of a tar archive, plain or gzipped.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"

namespace slipway::clients {

inline constexpr size_t kMaxArchiveMember = size_t{1} << 30;

using MemberSink = std::function<Status(const std::string& member, std::string_view content)>;

// Hands over each regular file whose path, without a leading "./", is among `wanted`. One that the archive
// lacks is not an error. Nothing is written to disk, so no path in the archive can do harm.
Status ReadArchiveMembers(const std::string& path, const std::vector<std::string>& wanted,
                          const MemberSink& sink, const Context& context);

}  // namespace slipway::clients
