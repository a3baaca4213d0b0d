#include "spec/known_names.h"

#include <gtest/gtest.h>

#include <string>

namespace slipway::spec {
namespace {

using enum NameKind;

// "MESSAGE | HINT", or "ok".
std::string Verdict(NameKind kind, std::string_view component, std::optional<Version> version,
                    std::string_view name, std::string_view value = {}) {
  const std::optional<Problem> problem = CheckKnownName(kind, component, version, name, value);
  return problem ? problem->message + " | " + problem->hint : "ok";
}

Version Kube(int minor) { return {1, minor, 3}; }
Version Etcd(int minor) { return {3, minor, 16}; }

TEST(KnownNames, CoversEveryComponentInEverySupportedVersion) {
  for (int minor = 32; minor <= 37; ++minor) {
    for (const char* component :
         {"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy"}) {
      SCOPED_TRACE(component + (" 1." + std::to_string(minor)));
      for (const char* flag : {"v", "vmodule", "feature-gates"}) {
        EXPECT_EQ(Verdict(kFlag, component, Kube(minor), flag), "ok");
      }
      EXPECT_EQ(Verdict(kFeatureGate, component, Kube(minor), "AllAlpha", "true"), "ok");
      EXPECT_NE(Verdict(kFlag, component, Kube(minor), "nonsense"), "ok");
      EXPECT_NE(Verdict(kFeatureGate, component, Kube(minor), "Nonsense", "true"), "ok");
    }
    EXPECT_EQ(Verdict(kAdmissionPlugin, "kube-apiserver", Kube(minor), "NodeRestriction"), "ok");
    EXPECT_EQ(Verdict(kController, "kube-controller-manager", Kube(minor), "ttl-controller"), "ok");
    EXPECT_EQ(Verdict(kConfigField, "kubelet", Kube(minor), "maxPods"), "ok");
    EXPECT_EQ(Verdict(kConfigField, "kube-proxy", Kube(minor), "nftables"), "ok");
    EXPECT_EQ(Verdict(kConfigField, "kube-scheduler", Kube(minor), "enableProfiling"), "ok");
  }
  for (int minor = 5; minor <= 7; ++minor) {
    for (const char* flag : {"quota-backend-bytes", "listen-metrics-urls", "cipher-suites", "log-outputs"}) {
      EXPECT_EQ(Verdict(kFlag, "etcd", Etcd(minor), flag), "ok");
    }
    EXPECT_NE(Verdict(kFlag, "etcd", Etcd(minor), "nonsense"), "ok");
  }
}

TEST(KnownNames, SaysWhenANameCameOrWent) {
  EXPECT_EQ(Verdict(kFlag, "kube-apiserver", Kube(32), "cloud-provider"), "ok");
  EXPECT_EQ(Verdict(kFlag, "kube-apiserver", Kube(34), "cloud-provider"),
            "kube-apiserver 1.34 has no flag 'cloud-provider' | it was removed in 1.33");
  EXPECT_EQ(Verdict(kFlag, "kube-scheduler", Kube(34), "min-compatibility-version"),
            "kube-scheduler 1.34 has no flag 'min-compatibility-version' | it comes in 1.35");
  EXPECT_EQ(Verdict(kFeatureGate, "kubelet", Kube(37), "SidecarContainers", "true"),
            "kubelet 1.37 has no feature gate 'SidecarContainers' | it was removed in 1.37");
  EXPECT_EQ(Verdict(kFeatureGate, "etcd", Etcd(5), "InitialCorruptCheck", "true"),
            "etcd 3.5 has no feature gate 'InitialCorruptCheck' | it comes in 3.6");
}

TEST(KnownNames, SuggestsANearName) {
  EXPECT_EQ(
      Verdict(kAdmissionPlugin, "kube-apiserver", Kube(34), "NodeRestrictoin"),
      "kube-apiserver 1.34 has no admission plugin 'NodeRestrictoin' | did you mean 'NodeRestriction'?");
  EXPECT_EQ(Verdict(kConfigField, "kubelet", std::nullopt, "maxpods"),
            "kubelet has no config field 'maxpods' | did you mean 'maxPods'?");
  EXPECT_EQ(Verdict(kFlag, "kube-proxy", Kube(34), "max-pods"), "kube-proxy 1.34 has no flag 'max-pods' | ");
}

TEST(KnownNames, FollowsEtcdsExperimentalFlags) {
  EXPECT_EQ(Verdict(kFlag, "etcd", Etcd(5), "corrupt-check-time"),
            "etcd 3.5 has no flag 'corrupt-check-time' | "
            "it comes in 3.6; did you mean 'experimental-corrupt-check-time'?");
  EXPECT_EQ(Verdict(kFlag, "etcd", Etcd(6), "experimental-corrupt-check-time"), "ok");
  EXPECT_EQ(Verdict(kFlag, "etcd", Etcd(7), "experimental-corrupt-check-time"),
            "etcd 3.7 has no flag 'experimental-corrupt-check-time' | "
            "it was removed in 3.7; did you mean 'corrupt-check-time'?");
  EXPECT_EQ(Verdict(kFlag, "etcd", Etcd(7), "experimental-initial-corrupt-check"),
            "etcd 3.7 has no flag 'experimental-initial-corrupt-check' | "
            "it was removed in 3.7; use the feature gate 'InitialCorruptCheck'");
}

TEST(KnownNames, RefusesTheOtherValueOfALockedGate) {
  EXPECT_EQ(Verdict(kFeatureGate, "kubelet", Kube(32), "SidecarContainers", "false"), "ok");
  EXPECT_EQ(Verdict(kFeatureGate, "kubelet", Kube(33), "SidecarContainers", "true"), "ok");
  EXPECT_EQ(Verdict(kFeatureGate, "kubelet", Kube(33), "SidecarContainers", "false"),
            "kubelet 1.33 has the feature gate 'SidecarContainers' locked to true | remove it");
}

TEST(KnownNames, AcceptsWhatTheHelpHides) {
  EXPECT_EQ(Verdict(kFlag, "kube-apiserver", Kube(34), "apiserver-count"), "ok");
  EXPECT_EQ(Verdict(kController, "kube-controller-manager", Kube(34), "bootstrapsigner"), "ok");
  EXPECT_EQ(Verdict(kFeatureGate, "kube-apiserver", Kube(34), "KMSv1", "true"), "ok");
}

TEST(KnownNames, WithoutAVersionAnyWillDo) {
  EXPECT_EQ(Verdict(kFlag, "kube-apiserver", std::nullopt, "cloud-provider"), "ok");
  EXPECT_EQ(Verdict(kFeatureGate, "kubelet", std::nullopt, "SidecarContainers", "false"), "ok");
}

TEST(KnownNames, MatchesWholeNamesOnly) {
  for (const char* name : {"", "max-pod", "max-pods 1.32", "\nmax-pods", "1.32"}) {
    EXPECT_NE(Verdict(kFlag, "kubelet", Kube(34), name), "ok") << name;
  }
}

TEST(KnownNames, DoesNotJudgeWhatNoTableCovers) {
  EXPECT_EQ(Verdict(kFlag, "kubelet", Kube(99), "nonsense"), "ok");
  EXPECT_EQ(Verdict(kFlag, "containerd", std::nullopt, "nonsense"), "ok");
  EXPECT_EQ(Verdict(kConfigField, "kube-apiserver", Kube(34), "nonsense"), "ok");
}

}  // namespace
}  // namespace slipway::spec
