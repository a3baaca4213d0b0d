// Written by scripts/tables/generate.sh. Each line is NAME FIRST LAST COMPONENTS [LOCKED_VALUE].
R"(
APIListChunking 1.32 1.32 kubernetes true
APIResponseCompression 1.32 1.37 kubernetes
APIServerIdentity 1.32 1.37 kubernetes
APIServerTracing 1.32 1.33 kubernetes
APIServerTracing 1.34 1.36 kubernetes true
APIServerWebhookAuthenticationToken 1.37 1.37 kubernetes
APIServingWithRoutine 1.32 1.37 kubernetes
AdmissionWebhookMatchConditions 1.32 1.32 kubernetes true
AggregatedDiscoveryEndpoint 1.32 1.32 kubernetes true
AggregatedDiscoveryRemoveBetaType 1.33 1.34 kubernetes
AggregatedDiscoveryRemoveBetaType 1.35 1.37 kubernetes true
AllAlpha 1.32 1.37 kubernetes
AllAlpha 3.6 3.7 etcd
AllBeta 1.32 1.37 kubernetes
AllBeta 3.6 3.7 etcd
AllowDNSOnlyNodeCSR 1.32 1.37 kubernetes
AllowInsecureKubeletCertificateSigningRequests 1.32 1.37 kubernetes
AllowOverwriteTerminationGracePeriodSeconds 1.32 1.34 kubernetes
AllowOverwriteTerminationGracePeriodSeconds 1.35 1.37 kubernetes false
AllowParsingUserUIDFromCertAuth 1.33 1.37 kubernetes
AllowServiceExternalIPs 1.36 1.37 kubernetes
AllowServiceLBStatusOnNonLB 1.32 1.34 kubernetes false
AllowUnsafeMalformedObjectDeletion 1.32 1.37 kubernetes
AnonymousAuthConfigurableEndpoints 1.32 1.33 kubernetes
AnonymousAuthConfigurableEndpoints 1.34 1.36 kubernetes true
AnyVolumeDataSource 1.32 1.32 kubernetes
AnyVolumeDataSource 1.33 1.36 kubernetes true
AppArmor 1.32 1.32 kubernetes true
AppArmorFields 1.32 1.32 kubernetes true
AtomicFIFO 1.36 1.37 kubernetes
AtomicWriteVolumeUserFields 1.37 1.37 kubernetes
AuthorizeNodeWithSelectors 1.32 1.33 kubernetes
AuthorizeNodeWithSelectors 1.34 1.36 kubernetes true
AuthorizePodWebsocketUpgradeCreatePermission 1.35 1.37 kubernetes
AuthorizeWithSelectors 1.32 1.33 kubernetes
AuthorizeWithSelectors 1.34 1.36 kubernetes true
BtreeWatchCache 1.32 1.32 kubernetes
BtreeWatchCache 1.33 1.36 kubernetes true
CBORServingAndStorage 1.32 1.37 kubernetes
CPUManager 1.32 1.32 kubernetes true
CPUManagerPolicyAlphaOptions 1.32 1.37 kubernetes
CPUManagerPolicyBetaOptions 1.32 1.37 kubernetes
CPUManagerPolicyOptions 1.32 1.32 kubernetes
CPUManagerPolicyOptions 1.33 1.37 kubernetes true
CRDObservedGenerationTracking 1.35 1.37 kubernetes
CRDValidationRatcheting 1.32 1.32 kubernetes
CRDValidationRatcheting 1.33 1.37 kubernetes true
CRIListStreaming 1.36 1.37 kubernetes
CSIMigrationPortworx 1.32 1.32 kubernetes
CSIMigrationPortworx 1.33 1.35 kubernetes true
CSIServiceAccountTokenSecrets 1.35 1.35 kubernetes
CSIServiceAccountTokenSecrets 1.36 1.37 kubernetes true
CSIVolumeHealth 1.32 1.37 kubernetes
ChangeContainerStatusOnKubeletRestart 1.35 1.37 kubernetes
ClearingNominatedNodeNameAfterBinding 1.34 1.37 kubernetes
ClientsAllowCARotation 1.36 1.37 kubernetes
ClientsAllowCBOR 1.32 1.37 kubernetes
ClientsAllowTLSCacheGC 1.36 1.37 kubernetes
ClientsPreferCBOR 1.32 1.37 kubernetes
CloudControllerManagerWatchBasedRoutesReconciliation 1.35 1.37 kubernetes
CloudControllerManagerWebhook 1.32 1.37 kubernetes
ClusterTrustBundle 1.32 1.37 kubernetes
ClusterTrustBundleProjection 1.32 1.37 kubernetes
CompactHashCheck 3.6 3.7 etcd
ComponentFlagz 1.32 1.37 kubernetes
ComponentSLIs 1.32 1.34 kubernetes true
ComponentStatusz 1.32 1.37 kubernetes
CompositePodGroup 1.37 1.37 kubernetes
ConcurrentWatchObjectDecode 1.32 1.37 kubernetes
ConsistentListFromCache 1.32 1.33 kubernetes
ConsistentListFromCache 1.34 1.36 kubernetes true
ConsistentListFromCacheSkipTimeoutFallback 1.37 1.37 kubernetes
ConstrainedImpersonation 1.35 1.37 kubernetes
ContainerCheckpoint 1.32 1.37 kubernetes
ContainerRestartRules 1.34 1.37 kubernetes
ContainerStopSignals 1.33 1.37 kubernetes
ContextualLogging 1.32 1.37 kubernetes
ControllerManagerReleaseLeaderElectionLockOnExit 1.36 1.37 kubernetes
CoordinatedLeaderElection 1.32 1.37 kubernetes
CronJobsScheduledAnnotation 1.32 1.34 kubernetes true
CrossNamespaceVolumeDataSource 1.32 1.37 kubernetes
CustomCPUCFSQuotaPeriod 1.32 1.37 kubernetes
CustomResourceFieldSelectors 1.32 1.37 kubernetes true
DRAAdminAccess 1.32 1.35 kubernetes
DRAAdminAccess 1.36 1.37 kubernetes true
DRAConsumableCapacity 1.34 1.37 kubernetes
DRADerivedAttributes 1.37 1.37 kubernetes
DRADeviceBindingConditions 1.34 1.37 kubernetes
DRADeviceCompatibilityGroups 1.37 1.37 kubernetes
DRADeviceTaintRules 1.35 1.37 kubernetes
DRADeviceTaints 1.33 1.37 kubernetes
DRAExtendedResource 1.34 1.36 kubernetes
DRAExtendedResource 1.37 1.37 kubernetes true
DRAFractionalCapacityRange 1.37 1.37 kubernetes
DRAListTypeAttributes 1.36 1.37 kubernetes
DRANodeAllocatableResources 1.36 1.37 kubernetes
DRAOptionalNodeOperations 1.37 1.37 kubernetes
DRAPartitionableDevices 1.33 1.37 kubernetes
DRAPartitionableDevicesType 1.37 1.37 kubernetes
DRAPrioritizedList 1.33 1.36 kubernetes
DRAPrioritizedList 1.37 1.37 kubernetes true
DRAResourceClaimDeviceStatus 1.32 1.36 kubernetes
DRAResourceClaimDeviceStatus 1.37 1.37 kubernetes true
DRAResourceClaimGranularStatusAuthorization 1.36 1.37 kubernetes
DRAResourcePoolStatus 1.36 1.37 kubernetes
DRASchedulerFilterTimeout 1.34 1.37 kubernetes
DRAWorkloadResourceClaims 1.36 1.37 kubernetes
DeclarativeValidation 1.33 1.35 kubernetes
DeclarativeValidation 1.36 1.37 kubernetes true
DeclarativeValidationBeta 1.36 1.37 kubernetes
DeclarativeValidationTakeover 1.33 1.36 kubernetes
DeclarativeValidationTakeover 1.37 1.37 kubernetes false
DefaultPodSysctls 1.37 1.37 kubernetes
DeploymentReplicaSetTerminatingReplicas 1.33 1.37 kubernetes
DetectCacheInconsistency 1.34 1.37 kubernetes
DevicePluginCDIDevices 1.32 1.33 kubernetes true
DisableAllocatorDualWrite 1.32 1.34 kubernetes
DisableAllocatorDualWrite 1.35 1.37 kubernetes true
DisableCPUQuotaWithExclusiveCPUs 1.33 1.36 kubernetes
DisableCPUQuotaWithExclusiveCPUs 1.37 1.37 kubernetes true
DisableCloudProviders 1.32 1.32 kubernetes true
DisableKubeletCloudCredentialProviders 1.32 1.32 kubernetes true
DisableNodeKubeProxyVersion 1.32 1.35 kubernetes
DisableNodeKubeProxyVersion 1.36 1.37 kubernetes true
DynamicResourceAllocation 1.32 1.34 kubernetes
DynamicResourceAllocation 1.35 1.37 kubernetes true
EfficientWatchResumption 1.32 1.32 kubernetes true
ElasticIndexedJob 1.32 1.33 kubernetes true
EmptyDirVolumeMode 1.37 1.37 kubernetes
EnvFiles 1.34 1.37 kubernetes
EtcdRangeStream 1.37 1.37 kubernetes
EventedPLEG 1.32 1.37 kubernetes
EvictionRequestAPI 1.37 1.37 kubernetes
ExcludeAdmissionWebhookVirtualResources 1.37 1.37 kubernetes
ExecProbeTimeout 1.32 1.34 kubernetes
ExecProbeTimeout 1.35 1.37 kubernetes true
ExtendWebSocketsToKubelet 1.36 1.37 kubernetes
ExternalServiceAccountTokenSigner 1.32 1.35 kubernetes
ExternalServiceAccountTokenSigner 1.36 1.37 kubernetes true
FastLeaseKeepAlive 3.7 3.7 etcd
GRPCContainerProbeTLS 1.37 1.37 kubernetes
GangScheduling 1.35 1.36 kubernetes
GenericWorkload 1.35 1.37 kubernetes
GitRepoVolumeDriver 1.33 1.35 kubernetes
GitRepoVolumeDriver 1.36 1.37 kubernetes false
GracefulNodeShutdown 1.32 1.37 kubernetes
GracefulNodeShutdownBasedOnPodPriority 1.32 1.37 kubernetes
H2CContainerProbe 1.37 1.37 kubernetes
HPAConfigurableTolerance 1.33 1.36 kubernetes
HPAConfigurableTolerance 1.37 1.37 kubernetes true
HPAGeneration 1.37 1.37 kubernetes
HPAOptimizedSelectorStore 1.37 1.37 kubernetes
HPAScaleToZero 1.32 1.37 kubernetes
HonorPVReclaimPolicy 1.32 1.32 kubernetes
HonorPVReclaimPolicy 1.33 1.35 kubernetes true
HostnameOverride 1.34 1.36 kubernetes
HostnameOverride 1.37 1.37 kubernetes true
HugepageAwareEviction 1.37 1.37 kubernetes
ImageMaximumGCAge 1.32 1.34 kubernetes
ImageMaximumGCAge 1.35 1.37 kubernetes true
ImageVolume 1.32 1.35 kubernetes
ImageVolume 1.36 1.37 kubernetes true
ImageVolumeWithDigest 1.35 1.37 kubernetes
InOrderInformers 1.33 1.35 kubernetes
InOrderInformers 1.36 1.37 kubernetes true
InOrderInformersBatchProcess 1.35 1.37 kubernetes
InPlacePodLevelResourcesVerticalScaling 1.35 1.37 kubernetes
InPlacePodVerticalScaling 1.32 1.34 kubernetes
InPlacePodVerticalScaling 1.35 1.37 kubernetes true
InPlacePodVerticalScalingAllocatedStatus 1.32 1.35 kubernetes
InPlacePodVerticalScalingExclusiveCPUs 1.32 1.37 kubernetes
InPlacePodVerticalScalingExclusiveMemory 1.34 1.37 kubernetes
InPlacePodVerticalScalingInitContainers 1.36 1.36 kubernetes
InPlacePodVerticalScalingInitContainers 1.37 1.37 kubernetes true
InPlacePodVerticalScalingMemoryBackedVolumes 1.37 1.37 kubernetes
InPlacePodVerticalScalingSchedulerPreemption 1.37 1.37 kubernetes
InTreePluginPortworxUnregister 1.32 1.35 kubernetes
InformerResourceVersion 1.32 1.37 kubernetes
InitialCorruptCheck 3.6 3.7 etcd
InterPodAffinityHostnameFastPath 1.37 1.37 kubernetes
JobBackoffLimitPerIndex 1.32 1.32 kubernetes
JobBackoffLimitPerIndex 1.33 1.36 kubernetes true
JobManagedBy 1.32 1.34 kubernetes
JobManagedBy 1.35 1.37 kubernetes true
JobPodFailurePolicy 1.32 1.32 kubernetes true
JobPodReplacementPolicy 1.32 1.33 kubernetes
JobPodReplacementPolicy 1.34 1.36 kubernetes true
JobSuccessPolicy 1.32 1.32 kubernetes
JobSuccessPolicy 1.33 1.36 kubernetes true
KMSv1 1.32 1.37 kubernetes
KubeProxyDrainingTerminatingNodes 1.32 1.32 kubernetes true
KubeProxyIPVS 1.37 1.37 kubernetes
KubeProxyNFTablesLocalhostNodePorts 1.37 1.37 kubernetes
KubeletAllocatedPodsEndpoint 1.37 1.37 kubernetes
KubeletCgroupDriverFromCRI 1.32 1.33 kubernetes
KubeletCgroupDriverFromCRI 1.34 1.37 kubernetes true
KubeletCrashLoopBackOffMax 1.32 1.37 kubernetes
KubeletEnsureSecretPulledImages 1.33 1.37 kubernetes
KubeletFineGrainedAuthz 1.32 1.35 kubernetes
KubeletFineGrainedAuthz 1.36 1.37 kubernetes true
KubeletInUserNamespace 1.32 1.37 kubernetes
KubeletPSI 1.33 1.35 kubernetes
KubeletPSI 1.36 1.37 kubernetes true
KubeletPodResourcesDynamicResources 1.32 1.35 kubernetes
KubeletPodResourcesDynamicResources 1.36 1.37 kubernetes true
KubeletPodResourcesGet 1.32 1.35 kubernetes
KubeletPodResourcesGet 1.36 1.37 kubernetes true
KubeletPodResourcesListUseActivePods 1.34 1.37 kubernetes
KubeletRegistrationGetOnExistsOnly 1.32 1.37 kubernetes
KubeletSeparateDiskGC 1.32 1.37 kubernetes
KubeletServiceAccountTokenForCredentialProviders 1.33 1.37 kubernetes
KubeletTracing 1.32 1.33 kubernetes
KubeletTracing 1.34 1.37 kubernetes true
LeaseCheckpoint 3.6 3.7 etcd
LeaseCheckpointPersist 3.6 3.7 etcd
LegacySidecarContainers 1.33 1.33 kubernetes
ListFromCacheSnapshot 1.33 1.37 kubernetes
LoadBalancerIPMode 1.32 1.34 kubernetes true
LocalStorageCapacityIsolationFSQuotaMonitoring 1.32 1.37 kubernetes
LogarithmicScaleDown 1.32 1.36 kubernetes true
LoggingAlphaOptions 1.32 1.37 kubernetes
LoggingBetaOptions 1.32 1.37 kubernetes
ManifestBasedAdmissionControlConfig 1.36 1.37 kubernetes
MatchLabelKeysInPodAffinity 1.32 1.32 kubernetes
MatchLabelKeysInPodAffinity 1.33 1.37 kubernetes true
MatchLabelKeysInPodTopologySpread 1.32 1.37 kubernetes
MatchLabelKeysInPodTopologySpreadSelectorMerge 1.34 1.37 kubernetes
MaxUnavailableStatefulSet 1.32 1.37 kubernetes
MemoryManager 1.32 1.35 kubernetes true
MemoryQoS 1.32 1.37 kubernetes
MultiCIDRServiceAllocator 1.32 1.33 kubernetes
MultiCIDRServiceAllocator 1.34 1.37 kubernetes true
MutableCSINodeAllocatableCount 1.33 1.35 kubernetes
MutableCSINodeAllocatableCount 1.36 1.37 kubernetes true
MutablePVNodeAffinity 1.35 1.37 kubernetes
MutablePodResourcesForSuspendedJobs 1.35 1.37 kubernetes
MutableSchedulingDirectivesForSuspendedJobs 1.35 1.37 kubernetes
MutatingAdmissionPolicy 1.32 1.37 kubernetes
NFTablesNetlink 1.37 1.37 kubernetes
NFTablesProxyMode 1.32 1.32 kubernetes
NFTablesProxyMode 1.33 1.37 kubernetes true
NativeHistograms 1.36 1.37 kubernetes
NodeControllerLeaseCircuitBreaker 1.37 1.37 kubernetes
NodeDeclaredFeatures 1.35 1.36 kubernetes
NodeDeclaredFeatures 1.37 1.37 kubernetes true
NodeInclusionPolicyInPodTopologySpread 1.32 1.32 kubernetes
NodeInclusionPolicyInPodTopologySpread 1.33 1.37 kubernetes true
NodeLifecycleConditions 1.37 1.37 kubernetes
NodeLogQuery 1.32 1.35 kubernetes
NodeLogQuery 1.36 1.37 kubernetes true
NodeSwap 1.32 1.33 kubernetes
NodeSwap 1.34 1.37 kubernetes true
NominatedNodeNameForExpectation 1.34 1.37 kubernetes
OpenAPIEnums 1.32 1.37 kubernetes
OpportunisticBatching 1.35 1.37 kubernetes
OrderedNamespaceDeletion 1.32 1.33 kubernetes
OrderedNamespaceDeletion 1.34 1.36 kubernetes true
PDBUnhealthyPodEvictionPolicy 1.32 1.32 kubernetes true
PLEGOnDemandRelist 1.36 1.36 kubernetes
PLEGOnDemandRelist 1.37 1.37 kubernetes true
PersistentVolumeClaimUnusedSinceTime 1.36 1.37 kubernetes
PersistentVolumeLastPhaseTransitionTime 1.32 1.32 kubernetes true
PodAndContainerStatsFromCRI 1.32 1.37 kubernetes
PodCertificateRequest 1.34 1.37 kubernetes
PodDeletionCost 1.32 1.37 kubernetes
PodDisruptionConditions 1.32 1.33 kubernetes true
PodGroupPreemptionPolicy 1.37 1.37 kubernetes
PodIndexLabel 1.32 1.34 kubernetes true
PodLevelResourceManagers 1.36 1.37 kubernetes
PodLevelResources 1.32 1.37 kubernetes
PodLevelResourcesFixDefaulting 1.37 1.37 kubernetes
PodLevelResourcesFixKubeletQOSClass 1.37 1.37 kubernetes
PodLifecycleSleepAction 1.32 1.33 kubernetes
PodLifecycleSleepAction 1.34 1.36 kubernetes true
PodLifecycleSleepActionAllowZero 1.32 1.33 kubernetes
PodLifecycleSleepActionAllowZero 1.34 1.36 kubernetes true
PodLogsQuerySplitStreams 1.32 1.37 kubernetes
PodObservedGenerationTracking 1.33 1.34 kubernetes
PodObservedGenerationTracking 1.35 1.37 kubernetes true
PodReadyToStartContainersCondition 1.32 1.36 kubernetes
PodReadyToStartContainersCondition 1.37 1.37 kubernetes true
PodSchedulingReadiness 1.32 1.37 kubernetes true
PodTopologyLabelsAdmission 1.33 1.37 kubernetes
PodsAPI 1.36 1.37 kubernetes
PortForwardWebsockets 1.32 1.37 kubernetes
PreferSameTrafficDistribution 1.33 1.34 kubernetes
PreferSameTrafficDistribution 1.35 1.37 kubernetes true
PreventStaticPodAPIReferences 1.34 1.36 kubernetes
PriorityRequest 3.7 3.7 etcd
ProbeHostPodSecurityStandards 1.34 1.34 kubernetes true
ProcMountType 1.32 1.35 kubernetes
ProcMountType 1.36 1.37 kubernetes true
QOSReserved 1.32 1.37 kubernetes
RecoverVolumeExpansionFailure 1.32 1.33 kubernetes
RecoverVolumeExpansionFailure 1.34 1.37 kubernetes true
RecursiveReadOnlyMounts 1.32 1.32 kubernetes
RecursiveReadOnlyMounts 1.33 1.37 kubernetes true
ReduceDefaultCrashLoopBackOffDecay 1.33 1.37 kubernetes
RelaxedDNSSearchValidation 1.32 1.33 kubernetes
RelaxedDNSSearchValidation 1.34 1.36 kubernetes true
RelaxedEnvironmentVariableValidation 1.32 1.33 kubernetes
RelaxedEnvironmentVariableValidation 1.34 1.37 kubernetes true
RelaxedServiceNameValidation 1.34 1.36 kubernetes
RelaxedServiceNameValidation 1.37 1.37 kubernetes true
ReloadKubeletClientCAFile 1.36 1.37 kubernetes
ReloadKubeletServerCertificateFile 1.32 1.37 kubernetes
RemainingItemCount 1.32 1.32 kubernetes true
RemoteRequestHeaderUID 1.32 1.37 kubernetes
ResilientWatchCacheInitialization 1.32 1.33 kubernetes
ResilientWatchCacheInitialization 1.34 1.36 kubernetes true
ResourceHealthStatus 1.32 1.37 kubernetes
ResourceHealthStatusMessage 1.36 1.37 kubernetes
RestartAllContainersOnContainerExits 1.35 1.37 kubernetes
RetryGenerateName 1.32 1.36 kubernetes true
RotateKubeletServerCertificate 1.32 1.37 kubernetes
RuntimeClassInImageCriApi 1.32 1.37 kubernetes
SELinuxChangePolicy 1.32 1.35 kubernetes
SELinuxChangePolicy 1.36 1.37 kubernetes true
SELinuxMount 1.32 1.37 kubernetes
SELinuxMountReadWriteOncePod 1.32 1.35 kubernetes
SELinuxMountReadWriteOncePod 1.36 1.37 kubernetes true
SchedulerAsyncAPICalls 1.34 1.37 kubernetes
SchedulerAsyncPreemption 1.32 1.37 kubernetes
SchedulerPopFromBackoffQ 1.33 1.37 kubernetes
SchedulerPreQueueingHints 1.37 1.37 kubernetes
SchedulerQueueingHints 1.32 1.33 kubernetes
SchedulerQueueingHints 1.34 1.36 kubernetes true
SeparateCacheWatchRPC 1.32 1.35 kubernetes
SeparateCacheWatchRPC 1.36 1.37 kubernetes false
SeparateTaintEvictionController 1.32 1.33 kubernetes
SeparateTaintEvictionController 1.34 1.37 kubernetes true
ServiceAccountNodeAudienceRestriction 1.32 1.37 kubernetes
ServiceAccountTokenJTI 1.32 1.37 kubernetes true
ServiceAccountTokenNodeBinding 1.32 1.32 kubernetes
ServiceAccountTokenNodeBinding 1.33 1.37 kubernetes true
ServiceAccountTokenNodeBindingValidation 1.32 1.37 kubernetes true
ServiceAccountTokenPodNodeInfo 1.32 1.37 kubernetes true
ServiceCIDRStatusFieldWiping 1.36 1.37 kubernetes
ServiceTrafficDistribution 1.32 1.32 kubernetes
ServiceTrafficDistribution 1.33 1.35 kubernetes true
SetMemberLocalAddr 3.6 3.7 etcd
ShardedListAndWatch 1.36 1.37 kubernetes
SidecarContainers 1.32 1.32 kubernetes
SidecarContainers 1.33 1.36 kubernetes true
SizeBasedListCostEstimate 1.34 1.37 kubernetes
SizeMemoryBackedVolumes 1.32 1.34 kubernetes true
StaleControllerConsistencyDaemonSet 1.36 1.37 kubernetes
StaleControllerConsistencyHPA 1.37 1.37 kubernetes
StaleControllerConsistencyJob 1.36 1.37 kubernetes
StaleControllerConsistencyReplicaSet 1.36 1.37 kubernetes
StaleControllerConsistencyStatefulSet 1.36 1.37 kubernetes
StatefulSetAutoDeletePVC 1.32 1.34 kubernetes true
StatefulSetRecreateStrategy 1.37 1.37 kubernetes
StatefulSetSemanticRevisionComparison 1.34 1.37 kubernetes
StatefulSetStartOrdinal 1.32 1.33 kubernetes true
StopGRPCServiceOnDefrag 3.6 3.7 etcd
StorageCapacityScoring 1.33 1.37 kubernetes
StorageNamespaceIndex 1.32 1.37 kubernetes
StorageVersionAPI 1.32 1.37 kubernetes
StorageVersionHash 1.32 1.37 kubernetes
StorageVersionMigrator 1.32 1.37 kubernetes
StreamingCollectionEncodingToJSON 1.33 1.33 kubernetes
StreamingCollectionEncodingToJSON 1.34 1.36 kubernetes true
StreamingCollectionEncodingToProtobuf 1.33 1.33 kubernetes
StreamingCollectionEncodingToProtobuf 1.34 1.36 kubernetes true
StrictCostEnforcementForVAP 1.32 1.34 kubernetes true
StrictCostEnforcementForWebhooks 1.32 1.34 kubernetes true
StrictIPCIDRValidation 1.33 1.37 kubernetes
StructuredAuthenticationConfiguration 1.32 1.33 kubernetes
StructuredAuthenticationConfiguration 1.34 1.36 kubernetes true
StructuredAuthenticationConfigurationEgressSelector 1.34 1.37 kubernetes
StructuredAuthenticationConfigurationJWKSMetrics 1.35 1.37 kubernetes
StructuredAuthorizationConfiguration 1.32 1.35 kubernetes true
SupplementalGroupsPolicy 1.32 1.34 kubernetes
SupplementalGroupsPolicy 1.35 1.37 kubernetes true
SystemdWatchdog 1.32 1.34 kubernetes
SystemdWatchdog 1.35 1.37 kubernetes true
TaintTolerationComparisonOperators 1.35 1.37 kubernetes
TokenRequestServiceAccountUIDValidation 1.34 1.37 kubernetes
TopologyAwareHints 1.32 1.32 kubernetes
TopologyAwareHints 1.33 1.35 kubernetes true
TopologyAwareWorkloadScheduling 1.36 1.37 kubernetes
TopologyManagerPolicyAlphaOptions 1.32 1.37 kubernetes
TopologyManagerPolicyBetaOptions 1.32 1.37 kubernetes
TopologyManagerPolicyOptions 1.32 1.36 kubernetes
TopologyManagerPolicyOptions 1.37 1.37 kubernetes true
TranslateStreamCloseWebsocketRequests 1.32 1.37 kubernetes
TxnModeWriteWithSharedBuffer 3.6 3.7 etcd
UnauthenticatedHTTP2DOSMitigation 1.32 1.37 kubernetes
UnknownVersionInteroperabilityProxy 1.32 1.37 kubernetes
UnlockWhileProcessingFIFO 1.36 1.37 kubernetes
UserNamespacesHostNetworkSupport 1.35 1.37 kubernetes
UserNamespacesPodSecurityStandards 1.32 1.34 kubernetes
UserNamespacesSupport 1.32 1.35 kubernetes
UserNamespacesSupport 1.36 1.37 kubernetes true
VolumeAttributesClass 1.32 1.35 kubernetes
VolumeAttributesClass 1.36 1.37 kubernetes true
VolumeBindMountOptions 1.37 1.37 kubernetes
VolumeCapacityPriority 1.32 1.32 kubernetes
VolumeLimitScaling 1.35 1.37 kubernetes
WatchBookmark 1.32 1.32 kubernetes true
WatchCacheInitializationPostStartHook 1.32 1.36 kubernetes
WatchCacheInitializationPostStartHook 1.37 1.37 kubernetes true
WatchFromStorageWithoutResourceVersion 1.32 1.32 kubernetes
WatchFromStorageWithoutResourceVersion 1.33 1.35 kubernetes false
WatchList 1.32 1.37 kubernetes
WatchListClient 1.32 1.37 kubernetes
WatchListCompression 1.37 1.37 kubernetes
WebhookRoundTripLoadBalancing 1.37 1.37 kubernetes
WinDSR 1.32 1.33 kubernetes
WinDSR 1.34 1.37 kubernetes true
WinOverlay 1.32 1.33 kubernetes
WinOverlay 1.34 1.37 kubernetes true
WindowsCPUAndMemoryAffinity 1.32 1.37 kubernetes
WindowsGracefulNodeShutdown 1.32 1.37 kubernetes
WindowsHostNetwork 1.32 1.37 kubernetes
WorkloadAwarePreemption 1.36 1.36 kubernetes
WorkloadWithJob 1.36 1.37 kubernetes
)"
