// How people log in, and what they may do.

SLIPWAY_SECTION(.path = "auth",
    .doc = "How people log in, and what they may do. With `providers`, Dex is installed as the login server "
           "and the API servers take its tokens.")

SLIPWAY_SETTING(std::optional<std::string>, kAuthIssuer,
    .path = "auth.issuer",
    .doc = "Dex's URL. Browsers and the control-plane hosts must both reach it. A change logs everyone out.",
    .when_unset = "there is no login server",
    .example = "https://login.example.com",
    .check = {.rule = &kIssuerUrl},
    .impact = Impact::kRestart,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::optional<Content>, kAuthCa,
    .path = "auth.ca",
    .doc = "The CA of the certificate at that URL, for the API servers and for `slipway login`.",
    .when_unset = kHostsCas,
    .example = "{file: login-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kRestart,
    .needs = "auth.providers")

SLIPWAY_SECTION(.path = "auth.ingress",
    .doc = "The Ingress that leads to Dex.")

SLIPWAY_SETTING(std::optional<std::string>, kAuthIngressClass,
    .path = "auth.ingress.className",
    .doc = "Its class.",
    .when_unset = "it is that of the ingress add-on, or else the cluster's default",
    .example = "internal",
    .check = {.rule = &kDnsName},
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::optional<std::string>, kAuthIngressClusterIssuer,
    .path = "auth.ingress.clusterIssuer",
    .doc = "The ClusterIssuer of cert-manager's that gives it a certificate.",
    .when_unset = "it has `certificate`, or else the ingress controller's own",
    .example = "letsencrypt",
    .check = {.rule = &kDnsName},
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::optional<Content>, kAuthIngressCertificate,
    .path = "auth.ingress.certificate",
    .doc = "A certificate of your own for it, followed by its issuers.",
    .when_unset = "it has one from `clusterIssuer`, or else the ingress controller's own",
    .example = "{file: login.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kRestart,
    .needs = "auth.ingress.key")

SLIPWAY_SETTING(std::optional<Secret>, kAuthIngressKey,
    .path = "auth.ingress.key",
    .doc = "The key of that certificate.",
    .when_unset = "there is no `certificate`",
    .example = "{file: login.key}",
    .check = {.holds = Holds::kKey},
    .impact = Impact::kRestart,
    .needs = "auth.ingress.certificate")

SLIPWAY_SETTING(Records, kAuthProviders,
    .path = "auth.providers",
    .doc = "Where people's accounts are. The API servers know each by name, so the tokens of one that is "
           "removed are refused at once.",
    .example = "[{name: staff, type: htpasswd, users: {file: users.htpasswd}}]",
    .impact = Impact::kRestart,
    .needs = "auth.issuer")

SLIPWAY_SECTION(.path = "auth.providers[]",
    .doc = "One provider. Each setting says which types take it.")

SLIPWAY_SETTING(std::string, kProviderName,
    .path = "auth.providers[].name",
    .doc = "Put before the names of its users and groups, with a colon, so that none can pass for another "
           "provider's.",
    .required = true,
    .example = "corp",
    .check = {.rule = &kLoginProviderName},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kProviderType,
    .path = "auth.providers[].type",
    .doc = "What it is.",
    .required = true,
    .example = "gitlab",
    .check = {.one_of = "htpasswd ldap keystone requestHeader openId google github gitlab",
              .rule = &kTypeThatDexHas},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::optional<std::string>, kProviderLabel,
    .path = "auth.providers[].label",
    .doc = "What the chooser calls it. For all but htpasswd, which Dex calls Email.",
    .when_unset = "it is the name",
    .example = "Company account",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<Secret>, kProviderUsers,
    .path = "auth.providers[].users",
    .doc = "Required for htpasswd: lines of NAME:HASH, as `htpasswd -B -C 12` writes them.",
    .when_unset = "the type is another",
    .example = "{file: staff.htpasswd}",
    .check = {.holds = Holds::kHtpasswd},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderUrl,
    .path = "auth.providers[].url",
    .doc = "Required for ldap (ldaps://HOST, or ldap://HOST with StartTLS), keystone (without /v3) and openId "
           "(the issuer). For github and gitlab, a server of your own.",
    .when_unset = "it is the public service",
    .example = "https://git.example.com",
    .check = {.rule = &kProviderServer},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<Content>, kProviderCa,
    .path = "auth.providers[].ca",
    .doc = "The CA of the certificate at `url`.",
    .when_unset = "the public CAs apply",
    .example = "{file: corp-ca.crt}",
    .check = {.holds = Holds::kCertificates},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderClientId,
    .path = "auth.providers[].clientId",
    .doc = "Required for openId, google, github and gitlab: the application that you register there, with the "
           "redirect URL ISSUER/callback.",
    .when_unset = "the type is another",
    .example = "cluster-logins",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<Secret>, kProviderClientSecret,
    .path = "auth.providers[].clientSecret",
    .doc = "Required with `clientId`: that application's secret.",
    .when_unset = "the type is another",
    .example = "{env: LOGIN_CLIENT_SECRET}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kProviderAllowedGroups,
    .path = "auth.providers[].allowedGroups",
    .doc = "For openId, gitlab and github (ORG or ORG:TEAM): only members may log in, and no other groups "
           "are passed on.",
    .example = "[example]",
    .check = {.rule = &kOneLine},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kProviderAllowedDomains,
    .path = "auth.providers[].allowedDomains",
    .doc = "For google: only accounts of these Workspace domains may log in.",
    .example = "[example.com]",
    .check = {.rule = &kDnsName},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kProviderScopes,
    .path = "auth.providers[].scopes",
    .doc = "For openId: what to ask for besides `openid`.",
    .default_value = "[email, profile]",
    .example = "[groups, offline_access, profile]",
    .check = {.rule = &kOneWord},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kProviderUsernameClaim,
    .path = "auth.providers[].usernameClaim",
    .doc = "For openId: the claim that names the user. Choose one that users cannot edit. An `email` must be "
           "verified.",
    .default_value = "sub",
    .example = "email",
    .check = {.rule = &kOneLine},
    .impact = Impact::kRestart)

SLIPWAY_SETTING(std::string, kProviderGroupsClaim,
    .path = "auth.providers[].groupsClaim",
    .doc = "For openId: the claim that lists the user's groups.",
    .default_value = "groups",
    .example = "roles",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderBindUser,
    .path = "auth.providers[].bindUser",
    .doc = "The account that looks users up: a DN for ldap, and an admin's name for keystone, which requires "
           "it.",
    .when_unset = "LDAP is searched anonymously",
    .example = "\"cn=search,dc=example,dc=com\"",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<Secret>, kProviderBindPassword,
    .path = "auth.providers[].bindPassword",
    .doc = "Required with `bindUser`: its password.",
    .when_unset = "there is no `bindUser`",
    .example = "{env: BIND_PASSWORD}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderUserBase,
    .path = "auth.providers[].userBase",
    .doc = "Required for ldap: the DN that the users are under.",
    .when_unset = "the type is another",
    .example = "\"ou=people,dc=example,dc=com\"",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderUserFilter,
    .path = "auth.providers[].userFilter",
    .doc = "For ldap: which of them may log in.",
    .when_unset = "all may",
    .example = "(objectClass=person)",
    .check = {.rule = &kLdapFilter},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kProviderUserAttribute,
    .path = "auth.providers[].userAttribute",
    .doc = "For ldap: the attribute that names a user, with its capitals as the server spells them.",
    .default_value = "uid",
    .example = "sAMAccountName",
    .check = {.rule = &kLdapAttribute},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderGroupBase,
    .path = "auth.providers[].groupBase",
    .doc = "For ldap: the DN that the groups are under. A group's name is its `cn`.",
    .when_unset = "users have no groups",
    .example = "\"ou=groups,dc=example,dc=com\"",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kProviderGroupMemberAttribute,
    .path = "auth.providers[].groupMemberAttribute",
    .doc = "For ldap: the attribute of a group that has its members' DNs or, if it is `memberUid`, their names.",
    .default_value = "member",
    .example = "memberUid",
    .check = {.rule = &kLdapAttribute},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kProviderDomain,
    .path = "auth.providers[].domain",
    .doc = "For keystone: the name or ID of the users' domain.",
    .default_value = "default",
    .example = "staff",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderProxyNamespace,
    .path = "auth.providers[].proxyNamespace",
    .doc = "Required for requestHeader: the namespace of your proxy, which serves `auth.issuer` in place of "
           "an Ingress. Dex believes whoever sends the header, so a NetworkPolicy lets no other pods reach it.",
    .when_unset = "the type is another",
    .example = "sso",
    .check = {.rule = &kDnsLabel},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::string, kProviderUserHeader,
    .path = "auth.providers[].userHeader",
    .doc = "For requestHeader: the header in which the proxy names the user, on ISSUER/callback/NAME.",
    .default_value = "X-Remote-User",
    .example = "X-Forwarded-User",
    .check = {.rule = &kHeaderName},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::optional<std::string>, kProviderGroupHeader,
    .path = "auth.providers[].groupHeader",
    .doc = "For requestHeader: the header in which it lists the user's groups, with commas between.",
    .when_unset = "users have no groups",
    .example = "X-Forwarded-Groups",
    .check = {.rule = &kHeaderName},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Config, kProviderConfig,
    .path = "auth.providers[].config",
    .doc = "For all but htpasswd: merged into the configuration of Dex's connector.",
    .example = "{teamNameField: name}",
    .impact = Impact::kLive)

SLIPWAY_SETTING(Records, kAuthRoles,
    .path = "auth.roles",
    .doc = "Who has which role in the whole cluster. These serve for `apiServer.oidc` and for certificates too.",
    .example = "[{role: view, groups: \"staff:developers\"}]",
    .impact = Impact::kLive)

SLIPWAY_SECTION(.path = "auth.roles[]",
    .doc = "One role, and its holders.")

SLIPWAY_SETTING(std::string, kGrantRole,
    .path = "auth.roles[].role",
    .doc = "A ClusterRole, such as view, edit or cluster-admin.",
    .required = true,
    .example = "edit",
    .check = {.rule = &kClusterRoleName},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kGrantGroups,
    .path = "auth.roles[].groups",
    .doc = "Groups, as `kubectl auth whoami` shows them.",
    .example = "[\"staff:operators\"]",
    .check = {.rule = &kOneLine},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kGrantUsers,
    .path = "auth.roles[].users",
    .doc = "Users, likewise.",
    .example = "[\"staff:alice\"]",
    .check = {.rule = &kOneLine},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(Duration, kAuthTokenLifetime,
    .path = "auth.tokenLifetime",
    .doc = "How long a token lasts. None can be revoked, so a removed user keeps their rights for this long.",
    .default_value = "1h",
    .example = "15m",
    .check = {.min = "1m", .max = "720h"},
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(Duration, kAuthSessionLifetime,
    .path = "auth.sessionLifetime",
    .doc = "How long after a login its token is still renewed with no browser.",
    .default_value = "168h",
    .example = "12h",
    .check = {.min = "1m", .max = "8760h"},
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(Duration, kAuthLoginTimeout,
    .path = "auth.loginTimeout",
    .doc = "How long a person has to finish a login that they have begun.",
    .default_value = "10m",
    .example = "5m",
    .check = {.min = "1m", .max = "24h"},
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(bool, kAuthAlwaysShowChooser,
    .path = "auth.alwaysShowChooser",
    .doc = "Show the page of providers even if there is only one.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::string, kAuthConsent,
    .path = "auth.consent",
    .doc = "With `prompt`, a person confirms at each login what the client will learn of them.",
    .default_value = "auto",
    .example = "prompt",
    .check = {.one_of = "auto prompt", .rule = &kConsentThatDexHas},
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SECTION(.path = "auth.pages",
    .doc = "What the login pages look like. Each page is a Go template, in place of one of Dex's.")

SLIPWAY_SETTING(std::optional<std::string>, kAuthPagesTitle,
    .path = "auth.pages.title",
    .doc = "What they say that one logs in to.",
    .when_unset = "it is the cluster's name",
    .example = "Example Ltd",
    .check = {.rule = &kOneLine},
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::optional<Content>, kAuthPagesChooser,
    .path = "auth.pages.chooser",
    .doc = "The list of providers.",
    .when_unset = "it is Dex's login.html",
    .example = "{file: chooser.html}",
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::optional<Content>, kAuthPagesPassword,
    .path = "auth.pages.password",
    .doc = "The form for a name and a password.",
    .when_unset = "it is Dex's password.html",
    .example = "{file: password.html}",
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::optional<Content>, kAuthPagesConsent,
    .path = "auth.pages.consent",
    .doc = "The request for consent.",
    .when_unset = "it is Dex's approval.html",
    .example = "{file: consent.html}",
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(std::optional<Content>, kAuthPagesError,
    .path = "auth.pages.error",
    .doc = "The page for an error.",
    .when_unset = "it is Dex's error.html",
    .example = "{file: error.html}",
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SETTING(Records, kAuthClients,
    .path = "auth.clients",
    .doc = "Web applications, such as a console, that log people in through Dex.",
    .example = "[{id: console, secret: {env: CONSOLE_SECRET}, redirectUrls: \"https://console.example.com/back\"}]",
    .impact = Impact::kLive,
    .needs = "auth.providers")

SLIPWAY_SECTION(.path = "auth.clients[]",
    .doc = "One application.")

SLIPWAY_SETTING(std::string, kLoginClientId,
    .path = "auth.clients[].id",
    .doc = "Its client ID.",
    .required = true,
    .example = "dashboard",
    .check = {.rule = &kDnsLabel},
    .impact = Impact::kLive)

SLIPWAY_SETTING(Secret, kLoginClientSecret,
    .path = "auth.clients[].secret",
    .doc = "Its secret.",
    .required = true,
    .example = "{file: dashboard-secret}",
    .check = {.holds = Holds::kWord},
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<std::string>, kLoginClientRedirectUrls,
    .path = "auth.clients[].redirectUrls",
    .doc = "Where Dex may send the browser back to.",
    .required = true,
    .example = "[\"https://dashboard.example.com/callback\"]",
    .check = {.rule = &kHttpsUrl},
    .unordered = true,
    .impact = Impact::kLive)

SLIPWAY_SETTING(bool, kLoginClientActsForUsers,
    .path = "auth.clients[].actsForUsers",
    .doc = "It may get tokens that the API takes, by asking for the scopes `federated:id` and "
           "`audience:server:client_id:slipway` besides the usual ones.",
    .default_value = "false",
    .example = "true",
    .impact = Impact::kLive)

SLIPWAY_SETTING(std::vector<Content>, kApiServerServiceAccountAcceptedKeys,
    .path = "apiServer.serviceAccount.acceptedKeys",
    .doc = "More public keys, RSA or ECDSA, that verify service accounts' tokens. Whoever has the private half "
           "of one can act as any service account.",
    .example = "[{file: old-service-account.pub}]",
    .impact = Impact::kRestart)
