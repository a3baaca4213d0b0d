#include "doc/xml.h"

#include "support/testing.h"

namespace slipway::doc {
namespace {

using testing::MessageOf;
using testing::Must;

TEST(Xml, ReadsElementsAndTheirText) {
  const std::string text = " a<b>&amp; ]]> \"é\" ";
  const XmlElement root =
      Must(ParseXml("<?xml version='1.0'?><R xmlns='x'><K>" + EscapeXml(text) + "</K><K/><N>&#34;</N></R>"));
  EXPECT_EQ(root.name, "R");
  EXPECT_EQ(root.children.size(), 3);
  EXPECT_EQ(root.TextOf("K"), text);
  EXPECT_EQ(root.TextOf("N"), "\"");
  EXPECT_EQ(root.TextOf("absent"), "");
}

TEST(Xml, RefusesWhatIsBrokenDeepOrDefinesEntities) {
  EXPECT_EQ(MessageOf(ParseXml("")), "line 1 of the XML: no element found");
  EXPECT_EQ(MessageOf(ParseXml("<a>\n<b></a>")), "line 2 of the XML: mismatched tag");
  EXPECT_EQ(MessageOf(ParseXml("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>")),
            "line 1 of the XML: it has a DOCTYPE");
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "<a>";
  EXPECT_EQ(MessageOf(ParseXml(deep)), "line 1 of the XML: it is nested too deeply");
}

}  // namespace
}  // namespace slipway::doc
