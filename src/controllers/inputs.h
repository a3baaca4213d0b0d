// What the host's files tell the controllers.
#pragma once

#include <optional>

#include "crypto/certificate.h"
#include "doc/value.h"
#include "model/projects.h"
#include "net/tls.h"

namespace slipway::controllers {

struct ServiceCa {
  crypto::Authority authority;
  std::string chain;   // What follows a leaf.
  std::string bundle;  // What clients trust.
};

struct Inputs {
  model::ProjectsConfig config;
  std::vector<doc::Value> template_objects;
  std::optional<ServiceCa> service_ca;
  net::TlsOptions client;
  std::optional<net::TlsServer> server;
  std::string digest;  // Of all the files.

  // Whether the rules bind that Namespace.
  bool IsTenant(const doc::Value& space) const;
};

// Gives `last` again if no file has changed.
Result<std::shared_ptr<const Inputs>> ReadInputs(const std::string& config_file,
                                                 const std::shared_ptr<const Inputs>& last);

}  // namespace slipway::controllers
