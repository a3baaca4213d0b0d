// The only file that includes Beast.
#include "net/response_parser.h"

#include <boost/beast/http/basic_parser.hpp>
#include <limits>

namespace slipway::net {
namespace {

namespace http = boost::beast::http;
using Code = boost::beast::error_code;
using Text = boost::beast::string_view;

constexpr std::uint32_t kMaxHead = 256 << 10;

}  // namespace

class ResponseParser::Message final : public http::basic_parser<false> {
 public:
  Message(bool answers_head_request, const BodySink* sink) : sink_(sink) {
    header_limit(kMaxHead);
    body_limit(std::numeric_limits<std::uint64_t>::max());
    eager(true);
    skip(answers_head_request);
  }

  HttpResponse response;
  Status sink_status;

 private:
  size_t OnBody(Text piece, Code& code) {
    if (sink_ != nullptr && response.successful()) {
      if (!piece.empty()) sink_status = (*sink_)({piece.data(), piece.size()});
      if (!sink_status.ok()) code = http::error::body_limit;
    } else if (response.body.size() + piece.size() > kMaxHttpBody) {
      code = http::error::body_limit;
    } else {
      response.body.append(piece.data(), piece.size());
    }
    return piece.size();
  }

  void on_response_impl(int status, Text, int, Code&) override { response.status = status; }
  void on_field_impl(http::field, Text name, Text value, Code&) override {
    response.headers.emplace_back(name, value);
  }
  size_t on_body_impl(Text piece, Code& code) override { return OnBody(piece, code); }
  size_t on_chunk_body_impl(std::uint64_t, Text piece, Code& code) override { return OnBody(piece, code); }
  void on_request_impl(http::verb, Text, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  const BodySink* sink_;
};

ResponseParser::ResponseParser(bool answers_head_request, const BodySink* sink)
    : answers_head_request_(answers_head_request),
      sink_(sink),
      message_(std::make_unique<Message>(answers_head_request, sink)) {}

ResponseParser::~ResponseParser() = default;

Status ResponseParser::Feed(std::string_view bytes) {
  unparsed_ += bytes;
  while (!unparsed_.empty() && !done()) {
    Code code;
    unparsed_.erase(0, message_->put(boost::asio::const_buffer(unparsed_.data(), unparsed_.size()), code));
    TRY(message_->sink_status);
    // Beast limits the head, but not a chunk's header or the trailer.
    if (code == http::error::need_more && unparsed_.size() <= kMaxHead) break;
    if (code) return Unavailable("the response is not valid HTTP, or is too large: {}", code.message());
    if (done() && message_->response.status < 200)
      message_ = std::make_unique<Message>(answers_head_request_, sink_);
  }
  return {};
}

Status ResponseParser::FeedEnd() {
  Code code;
  if (message_->is_header_done()) message_->put_eof(code);
  return done() && !code ? Status() : Unavailable("the response was cut short");
}

bool ResponseParser::done() const { return message_->is_done(); }
bool ResponseParser::sink_failed() const { return !message_->sink_status.ok(); }
bool ResponseParser::reusable() const { return message_->keep_alive() && unparsed_.empty(); }
HttpResponse ResponseParser::Take() { return std::move(message_->response); }

}  // namespace slipway::net
