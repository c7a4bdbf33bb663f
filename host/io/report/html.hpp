// What all pages share. Text is escaped here, but a `body` is HTML.
#pragma once

#include "host/io/report/run_facts.hpp"

namespace manychain::report {

/// All up to the end of the first heading.
[[nodiscard]] std::string page_head(std::string_view title);
[[nodiscard]] std::string tagged(std::string_view tag, std::string_view text);
[[nodiscard]] std::string table(const std::vector<Row>& rows);
/// Nothing if the body is empty.
[[nodiscard]] std::string section(std::string_view title, std::string_view about, const std::string& body);
[[nodiscard]] std::string items(const std::vector<std::string>& sentences);

}  // namespace manychain::report
