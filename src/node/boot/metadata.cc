#include "node/boot/metadata.h"

#include "base/text.h"
#include "net/http.h"
#include "net/url.h"

namespace slipway::node {
namespace {

constexpr Duration kTimeout = 10s;

class Service {
 public:
  Service(const net::Url& url, const Context& context)
      : client_(url.origin, std::nullopt),
        base_(url.target.substr(0, url.target.find_last_not_of('/') + 1)),
        context_(context.WithTimeout(kTimeout)) {}

  // The first word of the answer.
  Result<std::string> Ask(const std::string& method, const std::string& path,
                          const net::HttpHeaders& headers) const {
    const auto response = client_.Send({method, base_ + path, headers}, context_);
    if (!response.ok()) return Unavailable("the metadata service: {}", response.error().message);
    const std::vector<std::string> words = Words(response->body);
    if (response->status != 200 || words.empty())
      return Unavailable("the metadata service answered {} for {}", response->status, path);
    return words[0];
  }

 private:
  net::HttpClient client_;
  std::string base_;
  Context context_;
};

// The second version of its protocol, which works whether or not an instance requires it.
Result<model::Instance> AskAws(const Service& service) {
  TRY_ASSIGN(const std::string token,
             service.Ask("PUT", "/latest/api/token", {{"X-aws-ec2-metadata-token-ttl-seconds", "60"}}));
  const auto ask = [&](const std::string& item) {
    return service.Ask("GET", "/latest/meta-data/" + item, {{"X-aws-ec2-metadata-token", token}});
  };
  TRY_ASSIGN(const std::string name, ask("local-hostname"));
  TRY_ASSIGN(const std::string id, ask("instance-id"));
  TRY_ASSIGN(const std::string zone, ask("placement/availability-zone"));
  return model::Instance{Lower(name), fmt::format("aws:///{}/{}", zone, id), zone};
}

Result<model::Instance> AskGce(const Service& service) {
  const auto ask = [&](const std::string& item) {
    return service.Ask("GET", "/computeMetadata/v1/" + item, {{"Metadata-Flavor", "Google"}});
  };
  TRY_ASSIGN(const std::string name, ask("instance/name"));
  TRY_ASSIGN(const std::string project, ask("project/project-id"));
  TRY_ASSIGN(const std::string path, ask("instance/zone"));  // projects/NUMBER/zones/ZONE
  const std::string zone = Split(path, '/').back();
  return model::Instance{name, fmt::format("gce://{}/{}/{}", project, zone, name), zone};
}

}  // namespace

Result<model::Instance> AskMetadata(const std::string& cloud, const std::string& url,
                                    const Context& context) {
  TRY_ASSIGN(const net::Url parsed, net::Url::Parse(url));
  const Service service(parsed, context);
  return cloud == "aws" ? AskAws(service) : AskGce(service);
}

}  // namespace slipway::node
