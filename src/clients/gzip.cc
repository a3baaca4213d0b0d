#include "clients/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <limits>

namespace slipway::clients {
namespace {

// zlib's way of asking for gzip's header.
constexpr int kGzipWindow = MAX_WBITS + 16;

Result<std::string> Pump(z_stream& stream, std::string_view bytes, size_t limit, int (*step)(z_stream*, int),
                         int flush, int (*end)(z_stream*)) {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::string out;
  std::array<char, 64 << 10> buffer{};
  int status = Z_OK;
  while (status == Z_OK && out.size() <= limit) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = step(&stream, flush);
    out.append(buffer.data(), buffer.size() - stream.avail_out);
  }
  end(&stream);
  if (out.size() > limit) return Refused("it unpacks to more than {} bytes", limit);
  if (status != Z_STREAM_END) return Refused("it is not whole gzip data");
  return out;
}

}  // namespace

Result<std::string> Gzip(std::string_view bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    return Refused("out of memory");
  return Pump(stream, bytes, std::numeric_limits<size_t>::max(), deflate, Z_FINISH, deflateEnd);
}

Result<std::string> Gunzip(std::string_view bytes, size_t limit) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) return Refused("out of memory");
  return Pump(stream, bytes, limit, inflate, Z_NO_FLUSH, inflateEnd);
}

}  // namespace slipway::clients
