#include "node/boot/metadata.h"

#include <gmock/gmock.h>

#include "support/http_server.h"

namespace slipway::node {
namespace {

using testing::Must;
using testing::Patiently;
using testing::Reply;

// Answers only a request with that header, as the real services do.
testing::HttpServer::Handler Serving(const std::string& header, const std::string& value,
                                     const std::map<std::string, std::string>& items) {
  return [=](const net::HttpRequest& request) {
    if (request.method == "PUT" && request.target == "/latest/api/token") return Reply{.body = value};
    if (request.Header(header) != value) return Reply{.status = 401};
    return items.contains(request.target) ? Reply{.body = items.at(request.target)} : Reply{.status = 404};
  };
}

TEST(Metadata, AwsNamesAMachineByItsFirstHostName) {
  const testing::HttpServer aws(
      Serving("X-aws-ec2-metadata-token", "session",
              {{"/latest/meta-data/local-hostname", "ip-10-0-0-7.EC2.internal other.example"},
               {"/latest/meta-data/instance-id", "i-0abc"},
               {"/latest/meta-data/placement/availability-zone", "eu-west-1a"}}));
  EXPECT_EQ(Must(AskMetadata("aws", aws.Url(), Patiently())),
            (model::Instance{"ip-10-0-0-7.ec2.internal", "aws:///eu-west-1a/i-0abc", "eu-west-1a"}));
  EXPECT_TRUE(AskMetadata("gce", aws.Url(), Patiently()).Is(ErrorKind::kUnavailable));
}

TEST(Metadata, GceGivesItsZoneAsAPath) {
  const testing::HttpServer gce(
      Serving("Metadata-Flavor", "Google",
              {{"/computeMetadata/v1/instance/name", "worker-x1"},
               {"/computeMetadata/v1/project/project-id", "edge"},
               {"/computeMetadata/v1/instance/zone", "projects/42/zones/europe-west2-b"}}));
  EXPECT_EQ(Must(AskMetadata("gce", gce.Url("/"), Patiently())),
            (model::Instance{"worker-x1", "gce://edge/europe-west2-b/worker-x1", "europe-west2-b"}));
}

}  // namespace
}  // namespace slipway::node
