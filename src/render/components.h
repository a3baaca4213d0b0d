// One function, in one file, for each component.
#pragma once

#include "render/builder.h"

namespace slipway::render {

void DescribeBase(Builder& builder);
void DescribeDisk(Builder& builder, const HostItem& item);
void DescribeEtcd(Builder& builder);
void DescribeApiServer(Builder& builder);
void DescribeApiProxy(Builder& builder);
void DescribeControllerManager(Builder& builder);
void DescribeScheduler(Builder& builder);
void DescribeCni(Builder& builder);
void DescribeContainerd(Builder& builder);
void DescribePodNetwork(Builder& builder);
void DescribeKubelet(Builder& builder);
void DescribeKubeProxy(Builder& builder);
void DescribeVirtualAddress(Builder& builder);
void DescribeNodeExporter(Builder& builder);
void DescribeSigner(Builder& builder);
void DescribePeer(Builder& builder);
void DescribeRenewer(Builder& builder);
void DescribeAccess(Builder& builder);
void DescribeUsersUnit(Builder& builder, const HostItem& item);

inline constexpr std::string_view kCniProgramFolder = "/opt/slipway/cni";
inline constexpr std::string_view kCniConfigFolder = "/etc/slipway/cni";
// Where the installers of other pod networks expect them.
inline constexpr std::string_view kUsualCniProgramFolder = "/opt/cni/bin";
// Out of /usr, which some distributions keep read-only.
inline constexpr std::string_view kVolumePluginFolder = "/var/lib/kubelet/volumeplugins";

// `supplied` is as in Desired.
model::PkiPolicy DescribePki(const spec::Spec& spec, model::Values& supplied);
// The reference plugins that a pod network calls and does not bring.
std::vector<std::string> CniPluginsFor(std::string_view network);
// Empty if Slipway runs etcd.
std::vector<HostPort> ExternalEtcdMembers(spec::Reader& reader);
// The taints that the host's Node must have.
std::vector<doc::Value> NodeTaints(const Cluster& cluster, const model::Host& host);

}  // namespace slipway::render
