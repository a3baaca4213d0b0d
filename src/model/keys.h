// The cluster's keys: making them, and what each stage of a rotation does to them.
#pragma once

#include <string>

#include "doc/value.h"
#include "model/pki.h"

namespace slipway::model {

// `supplied` is what the file gives: the values of the user's own Kubernetes CA, and cfssl's key.
Result<Values> MakeClusterValues(const std::string& cluster_name, const PkiPolicy& policy,
                                 const Values& supplied, std::int64_t now);
// The values of a CA, from its certificate, that of its issuers, and its key, which may be empty.
Result<Values> ValuesOfOwnCa(std::string_view certificates, std::string_view key);

// The values of an API server's EncryptionConfiguration, which may be null. Its providers for Secrets stand
// where a key of ours would, until a rotation replaces them.
Values InheritEncryption(const doc::Value& config);
// Those providers, or null if `key` is one of ours.
doc::Value InheritedProviders(std::string_view key);

// What the rotation's stage needs that is new, under the names that it will have in the end. `values` are the
// cluster's before that stage.
Result<Values> MakeFreshValues(const std::string& cluster_name, const PkiPolicy& policy,
                               const Rotation& rotation, const Values& values, const Values& supplied,
                               std::int64_t now);
// The same names, with no keys behind them.
Values StandInsForFreshValues(const Rotation& rotation, const Values& values);

// Begins the rotation's stage. It only moves text about, so the planner can run it on digests and stand-ins
// to learn which values will change.
void BeginStage(const Rotation& rotation, const Values& fresh, Pki& pki, Values& values);

// For a restore: a new etcd CA in place of the old and of any that a rotation was bringing in, so that no
// member or API server of an earlier epoch is trusted.
Status ReplaceEtcdCa(const std::string& cluster_name, std::int64_t now, Pki& pki, Values& values);

// The name that stands before each Secret which was written with that key.
std::string EncryptionKeyName(std::string_view key);

}  // namespace slipway::model
