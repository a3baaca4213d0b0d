// Turns the bytes of one HTTP/1.1 response into an HttpResponse.
#pragma once

#include <memory>
#include <string_view>

#include "net/http.h"

namespace slipway::net {

// Passes over interim (1xx) responses.
class ResponseParser {
 public:
  // With a `sink`, which must outlive this, the body of a 2xx response goes there.
  ResponseParser(bool answers_head_request, const BodySink* sink);
  ~ResponseParser();

  Status Feed(std::string_view bytes);
  // The peer has closed: that ends a body of no stated length, and cuts any other short.
  Status FeedEnd();

  bool done() const;
  // Whether the last failure was the sink's own.
  bool sink_failed() const;
  // Once done: whether another request may follow on the same connection.
  bool reusable() const;
  HttpResponse Take();

 private:
  class Message;
  const bool answers_head_request_;
  const BodySink* sink_;
  std::unique_ptr<Message> message_;
  std::string unparsed_;
};

}  // namespace slipway::net
