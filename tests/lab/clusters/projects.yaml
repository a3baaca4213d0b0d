# Two control-plane hosts, so that one can take the lead from the other, with every rule of projects on.
apiVersion: slipway/v1
name: teams
machines: {provider: local}
pools:
  apps: {roles: [control-plane, worker], count: 1, labels: {tier: apps}}
  infra: {roles: [control-plane, etcd, worker], count: 1}
network:
  dnsReplicas: 1
  externalIps: [198.51.100.0/24, "!198.51.100.0/28", 203.0.113.0/24]
projects:
  enabled: true
  systemNamespaces: [monitoring]
  sharedNamespaces: [shared]
  bootstrapRoles:
    - |
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: node-reader}
      rules: [{apiGroups: [""], resources: [nodes], verbs: [list], resourceNames: []}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: node-readers}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-reader}
      subjects: [{kind: Group, name: developers}]
  requests:
    groups: [developers]
    users: [robin]
    message: Ask the platform team for a project, and say "please".
    template:
      - |
        apiVersion: v1
        kind: Namespace
        metadata: {name: "${PROJECT_NAME}", labels: {billing: teams}}
        ---
        apiVersion: v1
        kind: ResourceQuota
        metadata: {name: "${PROJECT_NAME}-quota"}
        spec: {hard: {pods: 20}}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: about}
        data: {text: "${PROJECT_DISPLAYNAME} belongs to ${PROJECT_ADMIN_USER}"}
  uidRange: 1500000000-1599999999/1000
  mcsRange: s0:/2,512
  mcsLabelsPerProject: 3
  nodeSelector: {tier: apps}
  serviceAccounts: [builder, deployer]
  limitSecretReferences: true
  allowedRegistries: [slipway.test, docker.io/library]
  loadBalancerRange: 203.0.113.0/30
  routingSubdomain: apps.lab.test
  serviceCertificates: {lifetime: 720h}
