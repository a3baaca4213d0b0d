# Edited by hand since the last run of the installer.
apiVersion: v1
kind: MasterConfig
masterPublicURL: https://console.example.com:8443
admissionConfig:
  pluginConfig:
    AlwaysPullImages:
      configuration: {apiVersion: v1, kind: DefaultAdmissionConfig, disable: false}
    BuildDefaults:
      configuration:
        kind: BuildDefaultsConfig
        gitHTTPProxy: http://builds:hunter2@proxy.example.com:3128
    ClusterResourceOverride:
      configuration: {cpuRequestToLimitPercent: 25}
aggregatorConfig:
  proxyClientInfo: {certFile: aggregator-front-proxy.crt, keyFile: aggregator-front-proxy.key}
auditConfig:
  enabled: yes
  auditFilePath: /var/log/origin/audit.log
  maximumFileRetentionDays: 14
  maximumFileSizeMegabytes: 500
  policyConfiguration:
    apiVersion: audit.k8s.io/v1beta1
    kind: Policy
    rules:
    - {level: None, users: [watcher]}
    - level: Metadata
authConfig:
  requestHeader:
    clientCA: front-proxy-ca.crt
    clientCommonNames: [aggregator-front-proxy]
    usernameHeaders: [X-Remote-User, X-Forwarded-User]
controllers: '*'
corsAllowedOrigins:
  - (?i)//console\.example\.com(:|\z)
  - (?i)//127\.0\.0\.1(:|\z)
dnsConfig: {bindAddress: "0.0.0.0:8053", bindNetwork: tcp4}
etcdClientInfo:
  ca: master.etcd-ca.crt
  urls:
    - https://192.0.2.11:2379
    - https://192.0.2.12:2379
    - https://192.0.2.13:2379
etcdStorageConfig:
  kubernetesStoragePrefix: kubernetes.io
  openShiftStoragePrefix: openshift.io
imageConfig:
  format: registry.example.com/origin-${component}:${version}
  latest: False
kubeletClientInfo: {port: 10250, ca: ca-bundle.crt}
kubernetesMasterConfig:
  apiServerArguments:

    event-ttl:
    - 2h
    storage-backend:
    - etcd3
    feature-gates:
    - PersistentLocalVolumes=true
    - VolumeScheduling=true
  controllerArguments:
    terminated-pod-gc-threshold: ['1000']
    pv-recycler-pod-template-filepath-nfs: [/etc/origin/master/recycler_pod.yaml]
  masterCount: 3
  masterIP: 192.0.2.11
  podEvictionTimeout: 2m
  schedulerArguments: null
  schedulerConfigFile: /etc/origin/master/scheduler.json
  servicesNodePortRange: ""
  servicesSubnet: 172.30.0.0/16
  staticNodeNames: []
masterClients:
  externalKubernetesClientConnectionOverrides: {qps: 200, burst: 400}
  openshiftLoopbackKubeConfig: openshift-master.kubeconfig
networkConfig:
  clusterNetworks:
  - cidr: 10.128.0.0/14
    hostSubnetLength: 9
  - cidr: 10.132.0.0/14
    hostSubnetLength: 9
  networkPluginName: redhat/openshift-ovs-subnet
  serviceNetworkCIDR: 172.30.0.0/16
  externalIPNetworkCIDRs: []
oauthConfig:
  grantConfig: {method: prompt}
  identityProviders:
  - name: Corp_LDAP
    challenge: true
    login: true
    mappingMethod: claim
    provider:
      apiVersion: v1
      kind: LDAPPasswordIdentityProvider
      url: "ldaps://ldap.example.com/ou=Our%20People,dc=example,dc=com?sAMAccountName?sub?(objectClass=person)"
      bindDN: cn=search,dc=example,dc=com
      bindPassword: hunter2
      insecure: false
      attributes: {id: [dn], email: [mail]}
  - name: github
    provider:
      kind: GitHubIdentityProvider
      clientID: 0123456789
      clientSecret: {value: hunter2}
      teams: [example/platform]
  - name: local
    provider: {kind: HTPasswdPasswordIdentityProvider, file: /etc/origin/master/htpasswd}
  - name: anyone
    provider: {kind: AllowAllPasswordIdentityProvider}
  sessionConfig: {sessionName: ssn, sessionSecretsFile: /etc/origin/master/session-secrets.yaml}
  tokenConfig: {accessTokenMaxAgeSeconds: 86400, authorizeTokenMaxAgeSeconds: 500}
policyConfig:
  openshiftInfrastructureNamespace: openshift-infra
  openshiftSharedResourcesNamespace: openshift
projectConfig:
  defaultNodeSelector: "region=apps,zone=b"
  projectRequestMessage: "Ask the platform team, room #4: they answer within a day."
  projectRequestTemplate: ""
  securityAllocator:
    mcsAllocatorRange: "s0:/2"
    mcsLabelsPerProject: 5
    uidAllocatorRange: "1000000000-1999999999/10000"
routingConfig:
  subdomain:  "apps.example.com"
serviceAccountConfig:
  limitSecretReferences: false
  managedNames: [default, builder, deployer]
  privateKeyFile: serviceaccounts.private.key
servingInfo:
  bindAddress: 0.0.0.0:8443
  certFile: master.server.crt
  maxRequestsInFlight: 500
  requestTimeoutSeconds: 3600
  minTLSVersion: VersionTLS12
  namedCertificates:
  - certFile: /etc/origin/master/named/www.crt
    keyFile: /etc/origin/master/named/www.key
    names: ["www.example.com"]
volumeConfig:
  dynamicProvisioningEnabled: True
