# A provider of each type that has an Ingress, behind an outbound proxy.
apiVersion: slipway/v1
name: logins
kubernetes: {version: 1.34.3}
machines: {provider: ssh}
proxy: {https: "http://proxy.example:3128", username: cluster, password: {env: PROXY_PASSWORD}}
addons:
  traefik: true
auth:
  issuer: https://Login.example.com/dex
  ingress: {certificate: {file: login.crt}, key: {file: login.key}}
  providers:
    - {name: staff, type: htpasswd, users: {file: users}}
    - name: corp
      type: ldap
      label: "Corp: {{ everyone }}"
      url: "ldap://[2001:db8::1]"
      ca: {file: ca.crt}
      bindUser: cn=search,dc=example
      bindPassword: {env: BIND_PASSWORD}
      userBase: ou=people,dc=example
      groupBase: ou=groups,dc=example
    - {name: cloud, type: keystone, url: "https://id.example:5000/", ca: {file: ca.crt}, bindUser: admin, bindPassword: {env: BIND_PASSWORD}}
    - {name: partner, type: openId, url: "https://partner.example/", clientId: a, clientSecret: {env: SECRET}, usernameClaim: email}
    - {name: google, type: google, clientId: a, clientSecret: {env: SECRET}, allowedDomains: example.com}
    - {name: hub, type: github, clientId: a, clientSecret: {env: SECRET}, allowedGroups: [all, "all:one", "some:b", "some:a"]}
    - {name: lab, type: gitlab, url: "https://git.example", clientId: a, clientSecret: {env: SECRET}, config: {useLoginAsID: true}}
  roles:
    - {role: view, groups: "corp:it's \"ours\"", users: "staff:ann"}
  pages: {error: {file: error.html}}
  clients:
    - {id: console, secret: {env: SECRET}, redirectUrls: "https://console.example.com/back", actsForUsers: true}
    - {id: wiki, secret: {env: SECRET}, redirectUrls: "https://wiki.example.com/back"}
pools:
  control: {roles: [control-plane, etcd], hosts: [{name: a, address: 192.0.2.1}]}
  workers: {roles: worker, hosts: [{name: b, address: 192.0.2.2}, {name: c, address: 192.0.2.3}]}
