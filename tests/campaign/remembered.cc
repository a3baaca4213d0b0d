// Half of a trial went into reading the same records, keys and certificates again. The linker sends other
// files' calls of these pure functions here, where the real one is asked once for each input.
#include <unordered_map>

#include "crypto/certificate.h"
#include "doc/json.h"

// Declares RealNAME as the function with that symbol, and begins NAME, which takes its place. CMakeLists.txt
// finds the symbols here.
#define IN_PLACE_OF(symbol, Answer, Name, ...)          \
  Answer Real##Name(__VA_ARGS__) asm("__real_" symbol); \
  Answer Name(__VA_ARGS__) asm("__wrap_" symbol);       \
  Answer Name(__VA_ARGS__)

namespace slipway::campaign {
namespace {

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Each place that calls this has a memory of its own, since its lambda has a type of its own.
template <class Compute>
auto Remembered(std::string_view input, const Compute& compute) {
  static std::unordered_map<std::string, decltype(compute()), TextHash, std::equal_to<>> known;
  const auto found = known.find(input);
  return found != known.end() ? found->second : known.emplace(input, compute()).first->second;
}

}  // namespace

IN_PLACE_OF("_ZN7slipway3doc9ParseJsonESt17basic_string_viewIcSt11char_traitsIcEE", Result<doc::Value>,
            ParseJson, std::string_view text) {
  // What is stored is indented. Requests and replies are not, and seldom come twice.
  if (!text.starts_with("{\n")) return RealParseJson(text);
  return Remembered(text, [&] { return RealParseJson(text); });
}

IN_PLACE_OF("_ZN7slipway6crypto10PrivateKey7FromPemESt17basic_string_viewIcSt11char_traitsIcEE",
            Result<crypto::PrivateKey>, ReadKey, std::string_view pem) {
  return Remembered(pem, [&] { return RealReadKey(pem); });
}

IN_PLACE_OF("_ZN7slipway6crypto9PublicKey7FromDerESt17basic_string_viewIcSt11char_traitsIcEE",
            Result<crypto::PublicKey>, ReadPublicKey, std::string_view der) {
  return Remembered(der, [&] { return RealReadPublicKey(der); });
}

IN_PLACE_OF("_ZN7slipway6crypto11Certificate7FromPemESt17basic_string_viewIcSt11char_traitsIcEE",
            Result<crypto::Certificate>, ReadCertificate, std::string_view pem) {
  return Remembered(pem, [&] { return RealReadCertificate(pem); });
}

IN_PLACE_OF("_ZN7slipway6crypto11Certificate10AllFromPemESt17basic_string_viewIcSt11char_traitsIcEE",
            Result<std::vector<crypto::Certificate>>, ReadCertificates, std::string_view pem) {
  return Remembered(pem, [&] { return RealReadCertificates(pem); });
}

IN_PLACE_OF("_ZNK7slipway6crypto11Certificate10IsSignedByERKS1_", bool, IsSignedBy,
            const crypto::Certificate* self, const crypto::Certificate& issuer) {
  return Remembered(self->ToDer() + issuer.ToDer(), [&] { return RealIsSignedBy(self, issuer); });
}

}  // namespace slipway::campaign
