// The cryptography library as a whole.
#pragma once

#include <string>

namespace slipway::crypto {

// Call first in main. Keeps OpenSSL from reading the host's configuration, which may demand providers that a
// static executable cannot load.
void Initialize();
// "OpenSSL 3.0.17 1 Jul 2025".
std::string LibraryVersion();

}  // namespace slipway::crypto
