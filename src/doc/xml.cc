#include "doc/xml.h"

#include <expat.h>

#include <algorithm>
#include <climits>
#include <memory>

namespace slipway::doc {
namespace {

struct Reading {
  XML_Parser parser;
  std::vector<XmlElement> open{1};  // The first holds the root.
  std::string problem;

  void Stop(std::string why) {
    problem = std::move(why);
    XML_StopParser(parser, XML_FALSE);
  }
};

Reading& ReadingOf(void* data) { return *static_cast<Reading*>(data); }

void Open(void* data, const XML_Char* name, const XML_Char** /*attributes*/) {
  Reading& reading = ReadingOf(data);
  if (reading.open.size() > kMaxXmlDepth) reading.Stop("it is nested too deeply");
  reading.open.push_back({.name = name});
}

void Close(void* data, const XML_Char* /*name*/) {
  std::vector<XmlElement>& open = ReadingOf(data).open;
  open[open.size() - 2].children.push_back(std::move(open.back()));
  open.pop_back();
}

void AddText(void* data, const XML_Char* text, int size) {
  ReadingOf(data).open.back().text.append(text, static_cast<size_t>(size));
}

void RefuseDefinitions(void* data, const XML_Char* /*name*/, const XML_Char* /*system*/,
                       const XML_Char* /*id*/, int /*internal*/) {
  ReadingOf(data).Stop("it has a DOCTYPE");
}

}  // namespace

std::string XmlElement::TextOf(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &XmlElement::name);
  return found == children.end() ? "" : found->text;
}

Result<XmlElement> ParseXml(std::string_view text) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> owner(XML_ParserCreate(nullptr),
                                                                      XML_ParserFree);
  Reading reading{.parser = owner.get()};
  if (reading.parser == nullptr || text.size() > INT_MAX) return Refused("there is too much XML to read");
  XML_SetUserData(reading.parser, &reading);
  XML_SetElementHandler(reading.parser, Open, Close);
  XML_SetCharacterDataHandler(reading.parser, AddText);
  XML_SetStartDoctypeDeclHandler(reading.parser, RefuseDefinitions);
  if (XML_Parse(reading.parser, text.data(), static_cast<int>(text.size()), XML_TRUE) == XML_STATUS_OK)
    return std::move(reading.open.front().children.front());
  return Refused(
      "line {} of the XML: {}", XML_GetCurrentLineNumber(reading.parser),
      reading.problem.empty() ? XML_ErrorString(XML_GetErrorCode(reading.parser)) : reading.problem);
}

std::string EscapeXml(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return escaped;
}

}  // namespace slipway::doc
