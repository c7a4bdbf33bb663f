#include "host/io/report/html.hpp"

#include <fmt/format.h>

#include "host/io/report/figure.hpp"

namespace manychain::report {
namespace {

constexpr std::string_view kStyle = R"(
body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;max-width:1000px;margin:2em auto;padding:0 1em;overflow-wrap:break-word}
h2{margin:1.4em 0 .2em;font-size:1.2em}h2+p{margin:0 0 .6em;color:#556}
.good,.bad{padding:.6em 1em;border-left:5px solid #1a7f4b;background:#edf8f1}.bad{border-color:#c0392b;background:#fdf0ee}
.scroll{max-height:28em;overflow:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}
td,th{padding:.1em .7em;text-align:right;white-space:nowrap;border-bottom:1px solid #e3e6ea}
th{position:sticky;top:0;background:#fff}td:first-child{text-align:left}
pre{background:#f5f6f8;padding:1em;overflow:auto;max-height:40em;font-size:13px;white-space:pre-wrap}
figure{display:inline-block;margin:0 12px 8px 0;vertical-align:bottom;max-width:100%}svg{max-width:100%}
figcaption{font-size:13px;font-weight:600;width:0;min-width:100%;overflow-wrap:anywhere}
text{font-size:11px;fill:#556}path{fill:none;stroke-linecap:round}.axis{stroke:#99a}
.mass{fill:#8fbbdc}.band{fill:#0072b2;opacity:.18}.warmup{fill:#e8e8e8}
.chain0{stroke:#0072b2}.chain1{stroke:#d55e00}.chain2{stroke:#009e73}[class^=chain]{stroke-width:.7}
.outer{stroke:#8fbbdc}.inner{stroke:#4a93c4;stroke-width:3}.median{stroke:#123;stroke-width:3.5}
.truth{stroke:#123}.datum{stroke:#d55e00;stroke-width:4.5}.dots{stroke:#0072b2;stroke-width:2;opacity:.5}
@media(max-width:600px){pre{white-space:pre}td:first-child,th:first-child{position:sticky;left:0;background:#fff}
td:first-child{max-width:45vw;white-space:normal;overflow-wrap:break-word}th{z-index:1}th:first-child{z-index:2}}
)";

}  // namespace

std::string tagged(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

/// The end tags of cells and rows are optional, and would double a long table.
std::string table(const std::vector<Row>& rows) {
  std::string html = R"(<div class="scroll"><table>)";
  for (const Row& row : rows) {
    html += "\n<tr>";
    for (const std::string& cell : row) html += (&row == rows.data() ? "<th>" : "<td>") + escaped(cell);
  }
  return html + "</table></div>\n";
}

std::string section(std::string_view title, std::string_view about, const std::string& body) {
  return body.empty() ? "" : tagged("h2", title) + (about.empty() ? "" : tagged("p", about)) + "\n" + body;
}

std::string items(const std::vector<std::string>& sentences) {
  std::string html;
  for (const std::string& sentence : sentences) html += tagged("li", sentence);
  return html.empty() ? "" : "<ul>" + html + "</ul>";
}

std::string page_head(std::string_view title) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" "
      "content=\"width=device-width\">"
      "<meta name=\"generator\" content=\"manychain {}\">{}<style>{}</style>\n{}",
      MANYCHAIN_VERSION, tagged("title", title), kStyle, tagged("h1", title));
}

}  // namespace manychain::report
