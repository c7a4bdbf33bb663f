# Writes a page of the site for each help page of the R package.
#   Rscript r_reference.R FOLDER_OF_RD_FILES FOLDER_OF_PAGES

sections <- function(help, tag) {
  chosen <- Filter(function(part) attr(part, "Rd_tag") == tag, help)
  vapply(chosen, function(part) paste(unlist(part), collapse = ""), "")
}

# Headings and code become Markdown, so that they get the site's contents and colours. The rest stays HTML.
markdown_of <- function(help, links) {
  html <- paste(capture.output(tools::Rd2HTML(help, Links = links, Links2 = links_of_r)), collapse = "\n")
  html <- gsub('<a href="\\.\\./[^>]*>([^<]*)</a>', "\\1", html)  # R's own pages are not on the site
  body <- sub("(?s).*?</h2>(.*)</body>.*", "\\1", html, perl = TRUE)
  body <- sub("(?s)(</main>)?\\s*</div>\\s*$", "", body, perl = TRUE)
  parts <- strsplit(body, "<h3[^>]*>")[[1]][-1]
  heading <- sub("(?s)</h3>.*", "", parts, perl = TRUE)
  content <- trimws(sub("(?s).*?</h3>", "", parts, perl = TRUE))
  is_code <- heading %in% c("Usage", "Examples")
  content[is_code] <- trimws(plain_text(content[is_code]))
  sprintf("## %s\n\n```%s\n%s\n```\n", heading, ifelse(is_code, "r", "{raw} html"), content)
}

plain_text <- function(html) {
  text <- gsub("<[^>]+>", "", html)
  entities <- c("&lt;" = "<", "&gt;" = ">", "&quot;" = '"', "&amp;" = "&")
  for (entity in names(entities)) text <- gsub(entity, entities[[entity]], text, fixed = TRUE)
  text
}

options(warn = 2)
links_of_r <- tools::findHTMLlinks(level = 1)
folders <- commandArgs(TRUE)
helps <- lapply(list.files(folders[1], "\\.Rd$", full.names = TRUE), tools::parse_Rd)
topics <- vapply(helps, sections, "", "\\name")
aliases <- lapply(helps, sections, "\\alias")
links <- setNames(rep(paste0(topics, ".html"), lengths(aliases)), unlist(aliases))

dir.create(folders[2], recursive = TRUE, showWarnings = FALSE)
for (k in seq_along(helps)) {
  title <- sprintf("# `%s`: %s\n", topics[k], trimws(sections(helps[[k]], "\\title")))
  writeLines(c(title, markdown_of(helps[[k]], links)), file.path(folders[2], paste0(topics[k], ".md")))
}
