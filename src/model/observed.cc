#include "model/observed.h"

#include "base/text.h"

namespace slipway::model {

EtcdMember EtcdMember::From(const doc::Value& listed) {
  return {.id = listed["ID"].text(),
          .name = listed["name"].text(),
          .peer_url = Join(listed["peerURLs"].texts(), ","),
          .learner = listed["isLearner"].flag(),
          .started = !listed["clientURLs"].list().empty()};
}

}  // namespace slipway::model
