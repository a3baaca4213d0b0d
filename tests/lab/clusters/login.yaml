# One host that takes the tokens of Dex, with a provider of nearly every type, and those of one more issuer.
apiVersion: slipway/v1
name: login
kubernetes:
  version: @version kubelet@
machines:
  provider: local
apiServer:
  oidc: [{issuer: "https://192.168.77.1:9445", audiences: kubectl, usernamePrefix: "own:", ca: {file: ca.crt}}]
  serviceAccount: {acceptedKeys: [{file: former.pub}]}
addons:
  dex: {chart: ./chart}
auth:
  issuer: https://login.lab.test:9446
  ca: {file: ca.crt}
  ingress: {className: lab, certificate: {file: servers.crt}, key: {file: servers.key}}
  providers:
    - {name: staff, type: htpasswd, users: {file: staff.htpasswd}}
    - name: corp
      type: ldap
      label: Company account
      url: ldaps://ldap.lab.test
      ca: {file: ca.crt}
      bindUser: cn=search,dc=lab,dc=test
      bindPassword: {file: bind-password}
      userBase: ou=people,dc=lab,dc=test
      userFilter: (objectClass=person)
      userAttribute: cn
      groupBase: ou=groups,dc=lab,dc=test
      groupMemberAttribute: memberUid
      config: {usernamePrompt: Badge}
    - name: cloud
      type: keystone
      url: https://keystone.lab.test:5000
      domain: staff
      bindUser: admin
      bindPassword: {file: bind-password}
    - name: partner
      type: openId
      url: https://partner.lab.test
      clientId: lab
      clientSecret: {file: client-secret}
      scopes: [email, roles]
      usernameClaim: email
      groupsClaim: roles
    - {name: google, type: google, clientId: lab, clientSecret: {file: client-secret}, allowedDomains: lab.test}
    - {name: hub, type: github, clientId: lab, clientSecret: {file: client-secret}, allowedGroups: "lab:builders"}
    - {name: lab, type: gitlab, clientId: lab, clientSecret: {file: client-secret}, allowedGroups: lab}
  roles:
    - {role: view, groups: ["corp:developers", "oidc:pilots"]}
    - {role: edit, users: "staff:ann"}
  tokenLifetime: 30m
  sessionLifetime: 12h
  loginTimeout: 5m
  alwaysShowChooser: true
  consent: prompt
  pages:
    title: The lab
    chooser: <p>{{ len .Connectors }} ways in</p>
    password: <p>{{ .UsernamePrompt }}</p>
    consent: <p>{{ .Client }}</p>
    error: <p>{{ .ErrMsg }}</p>
  clients:
    - {id: console, secret: {file: client-secret}, redirectUrls: "https://console.lab.test/back", actsForUsers: true}
pools:
  all:
    roles: [control-plane, etcd, worker]
    hosts: [{name: all-1, address: 192.168.77.11}]
