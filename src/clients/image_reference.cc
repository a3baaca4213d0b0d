#include "clients/image_reference.h"

#include <cctype>

#include "base/text.h"
#include "crypto/digest.h"
#include "net/url.h"

namespace slipway::clients {
namespace {

constexpr std::string_view kSha256Prefix = "sha256:";
constexpr size_t kLongestTag = 128;

bool IsAlphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool IsMadeOf(std::string_view text, std::string_view punctuation) {
  return !text.empty() &&
         std::ranges::all_of(text, [&](char c) { return IsAlphanumeric(c) || Contains(punctuation, c); });
}

bool IsRepositoryPart(const std::string& part) {
  return IsMadeOf(part, "._-") && part == Lower(part) && IsAlphanumeric(part.front()) &&
         IsAlphanumeric(part.back());
}

bool NamesARegistry(std::string_view first) {
  return first.find_first_of(".:") != std::string_view::npos || first == "localhost" || first != Lower(first);
}

Result<ImageReference> Dissect(std::string_view text) {
  ImageReference image{.registry = std::string(kDockerHub), .tag = "latest"};
  if (text.find("://") != std::string_view::npos) return Refused("leave out the scheme");
  if (const size_t at = text.find('@'); at != std::string_view::npos) {
    TRY_ASSIGN(image.sha256, ParseImageDigest(text.substr(at + 1)));
    text = text.substr(0, at);
  }
  if (const size_t slash = text.find('/');
      slash != std::string_view::npos && NamesARegistry(text.substr(0, slash))) {
    image.registry = text.substr(0, slash);
    text.remove_prefix(slash + 1);
  }
  if (!IsMadeOf(image.registry, ".-:[]") || !net::Url::Parse("https://" + image.registry).ok())
    return Refused("its registry is not HOST or HOST:PORT");
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    image.tag = text.substr(colon + 1);
    text = text.substr(0, colon);
  }
  if (!IsMadeOf(image.tag, "._-") || image.tag.size() > kLongestTag || image.tag[0] == '.' ||
      image.tag[0] == '-')
    return Refused(
        "a tag has up to {} letters, digits, '_', '.' and '-', and starts with neither of the last two",
        kLongestTag);
  if (!std::ranges::all_of(Split(text, '/'), IsRepositoryPart))
    return Refused("its path must be lower-case letters and digits, with '/', '.', '_' or '-' between them");
  if (image.registry == "index.docker.io") image.registry = kDockerHub;
  const bool official = image.registry == kDockerHub && !Contains(text, '/');
  image.repository = (official ? "library/" : "") + std::string(text);
  if (!image.sha256.empty()) image.tag.clear();
  return image;
}

}  // namespace

Result<ImageReference> ImageReference::Parse(std::string_view text) {
  return Dissect(text).Within(fmt::format("'{}' is not an image", Printable(text)));
}

std::string ImageReference::ToString() const {
  return registry + "/" + repository + (sha256.empty() ? ":" + tag : "@sha256:" + sha256);
}

bool SameImage(std::string_view one, std::string_view other) {
  const Result<ImageReference> first = ImageReference::Parse(one);
  const Result<ImageReference> second = ImageReference::Parse(other);
  return first.ok() && second.ok() ? first->ToString() == second->ToString() : one == other;
}

Result<std::string> ParseImageDigest(std::string_view digest) {
  if (!digest.starts_with(kSha256Prefix) || !crypto::IsSha256(digest.substr(kSha256Prefix.size())))
    return Refused("a digest must be sha256: and 64 lower-case hex digits");
  return std::string(digest.substr(kSha256Prefix.size()));
}

}  // namespace slipway::clients
