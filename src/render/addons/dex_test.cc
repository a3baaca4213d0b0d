// What `auth` makes of Dex and of the API server. The scenario `login` has the latter run it.
#include "base/text.h"
#include "doc/json.h"
#include "support/catalog_examples.h"

namespace slipway::render {
namespace {

using ::testing::HasSubstr;
using testing::Must;
using ::testing::Not;

constexpr std::string_view kBehindProxy =
    "{network: {plugin: cilium}, auth: {ingress: null, roles: null, providers: "
    "[{name: sso, type: requestHeader, proxyNamespace: gate, userHeader: X-Who}]}}";

MATCHER_P(Says, yaml, "") {
  *result_listener << doc::ToJson(arg);
  return doc::Includes(arg, Must(doc::ParseYaml(yaml)));
}

model::Addon Dex(std::string_view edit = "{}", const std::map<std::string, std::string>& outside = {}) {
  const model::Desired desired = DesireExample("logins", edit, outside);
  EXPECT_EQ(desired.addons.back().name, "dex") << "it comes after the ingress controller";
  return desired.addons.back();
}

doc::Value ConnectorOf(const model::Addon& dex, std::string_view id) {
  for (const doc::Value& connector : dex.values["config"]["connectors"].list()) {
    if (connector["id"].text() == id) return connector;
  }
  return {};
}

std::string AuthenticationFile(std::string_view edit) {
  return RenderedFiles(DesireExample("logins", edit))
      .at("hosts/a/etc/slipway/kube-apiserver/authentication.yaml");
}

TEST(Dex, HasAConnectorForEachProvider) {
  const model::Addon dex = Dex();
  EXPECT_THAT(ConnectorOf(dex, "corp"), Says(R"({type: ldap, name: "Corp: {{ everyone }}", config: {
      host: "[2001:db8::1]:389", startTLS: true, rootCA: /etc/slipway/provider-corp.crt,
      userSearch: {username: uid, idAttr: uid, emailAttr: uid},
      groupSearch: {nameAttr: cn, userMatchers: [{userAttr: DN, groupAttr: member}]}}})"));
  EXPECT_THAT(ConnectorOf(dex, "cloud"),
              Says("config: {keystoneHost: 'https://id.example:5000', domain: default}"));
  EXPECT_THAT(ConnectorOf(dex, "partner"), Says(R"({type: oidc, config: {issuer: "https://partner.example/",
      userIDKey: email, insecureSkipEmailVerified: false, redirectURI: "https://Login.example.com/dex/callback"}})"));
  EXPECT_THAT(ConnectorOf(dex, "google"), Says("config: {hostedDomains: [example.com]}"));
  EXPECT_EQ(doc::ToJson(ConnectorOf(dex, "hub")["config"]["orgs"]),
            R"([{"name":"all"},{"name":"some","teams":["a","b"]}])");
  EXPECT_THAT(ConnectorOf(dex, "lab"), Says("config: {baseURL: 'https://git.example', useLoginAsID: true}"));
  EXPECT_THAT(dex.values["config"]["staticClients"],
              Says("[{id: slipway, public: true, trustedPeers: [console]}, {id: console}, {id: wiki}]"));
}

TEST(Dex, ShowsNoSecret) {
  const std::string hash = "$2y$12$" + std::string(53, 'h');
  const model::Addon dex = Dex("{}", {{"the file users", "ann:" + hash},
                                      {"the variable BIND_PASSWORD", "hush $1"},
                                      {"the variable PROXY_PASSWORD", "hush@2"},
                                      {"the variable SECRET", "hush3"}});
  const std::string shown = doc::ToJson(doc::Array({dex.values, dex.before, dex.after}));
  EXPECT_THAT(shown, ::testing::AllOf(Not(HasSubstr("hush")), Not(HasSubstr(hash))));
  const auto hidden = [&](const doc::Value& placeholder) { return dex.secrets.at(placeholder.text()); };
  EXPECT_THAT(hidden(dex.values["config"]["staticPasswords"]),
              Says("[{email: ann, userID: ann, hash: " + hash + "}]"));
  EXPECT_EQ(hidden(ConnectorOf(dex, "corp")["config"]["bindPW"]).text(), "hush $1");
  EXPECT_EQ(dex.secrets.at("<given/proxy.password>").text(), "http://cluster:hush%402@proxy.example:3128");
  EXPECT_THAT(dex.values["env"]["NO_PROXY"].text(), HasSubstr("10.96.0.0/16"));
}

TEST(Dex, RestartsForAChangedPageButNotForHowItWasSaved) {
  const auto pod_with = [](const std::string& page) {
    return doc::ToJson(Dex("{}", {{"the file error.html", page}}).values["podAnnotations"]);
  };
  EXPECT_EQ(pod_with("<p>\n"), pod_with("\xef\xbb\xbf<p>\r\n"));
  EXPECT_NE(pod_with("<p>\n"), pod_with("<b>\n"));
  EXPECT_THAT(Dex().values["volumeMounts"],
              Says("[{mountPath: /tmp}, {mountPath: /etc/slipway/provider-corp.crt}, "
                   "{mountPath: /etc/ssl/certs/provider-cloud.crt}, "
                   "{mountPath: /srv/dex/web/templates/error.html, subPath: error.html}]"));
}

TEST(Dex, IsReachedThroughTheIngressController) {
  EXPECT_THAT(Dex().values["ingress"],
              Says("{className: traefik, hosts: [{host: login.example.com, paths: [{path: "
                   "/dex}]}], tls: [{secretName: dex-tls}]}"));
  const model::Addon dex =
      Dex("{addons: {traefik: null, ingressNginx: true}, "
          "auth: {ingress: {certificate: null, key: null, clusterIssuer: acme}}}");
  EXPECT_THAT(dex.values["ingress"],
              Says("{className: nginx, annotations: {cert-manager.io/cluster-issuer: acme}}"));
}

TEST(Dex, BehindAProxyIsReachedByNobodyElseAndReadsOnlyItsHeader) {
  const model::Addon dex = Dex(kBehindProxy);
  EXPECT_TRUE(dex.values["ingress"].is_null());
  EXPECT_THAT(dex.before.back(), Says(R"({kind: NetworkPolicy, spec: {ingress: [
      {from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: gate}}}], ports: [{port: 5556}]},
      {ports: [{port: 5558}]}]}})"));
  EXPECT_THAT(ConnectorOf(dex, "sso"),
              Says("{type: authproxy, config: {userHeader: X-Who, userIDHeader: X-Who, "
                   "userNameHeader: X-Who, emailHeader: X-Who, groupHeader: (none)}}"));
}

TEST(Dex, OnlyWhoTheProvidersAreReachesTheApiServer) {
  const auto with = [](std::string_view providers) {
    return AuthenticationFile(fmt::format("auth: {{providers: [{}]}}", providers));
  };
  const std::string a = "{name: a, type: htpasswd, users: {file: users}}";
  const std::string b = "{name: b, type: ldap, url: 'ldaps://b.example', userBase: dc=b";
  EXPECT_EQ(with(a + ", " + b + "}"), with(b + ", label: B}, " + a));
  EXPECT_NE(with(a + ", " + b + "}"), with(a));
}

TEST(Roles, AreBindingsThatHoldNamesAsTheyAreWritten) {
  const std::vector<model::Object> objects = DesireExample("logins").objects;
  const auto binding =
      std::ranges::find(objects, "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/slipway-auth-view",
                        &model::Object::path);
  ASSERT_NE(binding, objects.end());
  EXPECT_THAT(binding->body, Says(R"({roleRef: {name: view}, subjects: [
      {kind: Group, name: "corp:it's \"ours\""}, {kind: User, name: "staff:ann"}]})"));
}

}  // namespace
}  // namespace slipway::render
