// The API server's flags and files, by subject.
#pragma once

#include "render/builder.h"

namespace slipway::render {

struct ApiServerFlags {
  Flags flags;
  spec::ExtraArgs lists;  // Flags that repeat, and that `extraArgs` adds to.
};

// api_server_identity.cc: who a client is.
void AddAuthentication(Builder& builder, ApiServerFlags& api);
void AddServiceAccounts(Builder& builder, ApiServerFlags& api);
void AddAggregation(Builder& builder, ApiServerFlags& api);

// api_server_policy.cc: what becomes of a request.
void AddAudit(Builder& builder, ApiServerFlags& api);
void AddAdmission(Builder& builder, ApiServerFlags& api);
void AddCors(Builder& builder, ApiServerFlags& api);

}  // namespace slipway::render
