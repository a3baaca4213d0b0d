// What the wrappers around OpenSSL share. For source files of crypto and net only.
#pragma once

#include <openssl/err.h>

#include <memory>
#include <string>
#include <string_view>

namespace slipway::crypto {

template <auto kFree>
struct Freeing {
  void operator()(auto* object) const { kFree(object); }
};
template <class T, auto kFree>
using Owned = std::unique_ptr<T, Freeing<kFree>>;

inline const unsigned char* Bytes(std::string_view data) {
  return reinterpret_cast<const unsigned char*>(data.data());
}
inline unsigned char* WritableBytes(std::string& data) {
  return reinterpret_cast<unsigned char*>(data.data());
}

// The first reason in this thread's error queue, which is emptied.
inline std::string TakeLibraryError() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "unknown failure in OpenSSL";
}

// Decodes with one of the d2i functions. Empty unless all of `der` is one object.
template <class T, auto kFree>
Owned<T, kFree> DecodeDer(T* (*decode)(T**, const unsigned char**, long), std::string_view der) {
  const unsigned char* next = Bytes(der);
  Owned<T, kFree> object(decode(nullptr, &next, static_cast<long>(der.size())));
  ERR_clear_error();
  return next == Bytes(der) + der.size() ? std::move(object) : nullptr;
}

// Encodes with one of the i2d functions. Empty on failure.
template <class T>
std::string EncodeDer(int (*encode)(const T*, unsigned char**), const T* object) {
  unsigned char* bytes = nullptr;
  const int size = encode(object, &bytes);
  if (size <= 0) return {};
  std::string der(reinterpret_cast<char*>(bytes), static_cast<size_t>(size));
  OPENSSL_clear_free(bytes, der.size());
  return der;
}

}  // namespace slipway::crypto
