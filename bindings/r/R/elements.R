# Names such as "Y[1,2]": their parts, their labels from factors, and choosing among them.

variable_of <- function(names) sub("[[ ].*", "", names)

index_text <- function(names) sub("^[^[]*(\\[(.*)\\].*)?$", "\\2", names)

indices_of <- function(names) strsplit(index_text(names), ",", fixed = TRUE)

# Of one name such as "Y[1:2, ]". The space keeps an empty last index.
subset_parts <- function(name) trimws(indices_of(sub("] *$", " ]", name))[[1]])

# For each variable that a factor indexes, the levels along each of its extents, or NULL for one without. A position
# that stands for no level has NA.
index_levels <- function(variables) {
  along <- function(levels) if (length(levels) > 0) replace(levels, levels == "", NA)
  found <- lapply(variables, function(variable) lapply(variable$levels, along))
  names(found) <- vapply(variables, `[[`, "", "name")
  Filter(function(levels) any(lengths(levels) > 0), found)
}

# A level such as 2 must not read as an index.
as_label <- function(level) sub("^([0-9]+(:[0-9]+)?)$", '"\\1"', level)

labelled_indices <- function(indices, levels) {
  for (k in seq_len(min(length(indices), length(levels)))) {
    level <- as.character(levels[[k]])[as.integer(indices[k])]
    if (!is.na(level)) indices[k] <- as_label(level)
  }
  indices
}

labelled <- function(fit, names) {
  variables <- variable_of(names)
  has_levels <- variables %in% names(fit$levels) & endsWith(names, "]")
  indices <- Map(labelled_indices, indices_of(names[has_levels]), fit$levels[variables[has_levels]])
  names[has_levels] <- sprintf("%s[%s]", variables[has_levels], vapply(indices, paste, "", collapse = ","))
  names
}

# The places in `names` of the `variables`, in their order. NULL stands for all.
places_of <- function(fit, variables, names) {
  if (is.null(variables)) return(seq_along(names))
  if (is.numeric(variables) && all(variables %in% seq_along(names))) return(unique(variables))
  if (!is.character(variables) || length(variables) == 0 || anyNA(variables)) {
    refuse('`variables` takes names, such as c("alpha", "Y[1,]")')
  }
  exact <- match(variables, names)
  if (anyNA(exact)) exact[is.na(exact)] <- match(variables[is.na(exact)], labelled(fit, names))
  places <- as.list(exact)
  places[is.na(exact)] <- lapply(variables[is.na(exact)], places_matching, fit = fit, names = names)
  unique(unlist(places))
}

# `wanted` is a variable, or a part of one such as "Y[2,]", "v[1:3]" or "Y[north,]".
places_matching <- function(wanted, fit, names) {
  variables <- variable_of(names)
  variable <- variable_of(wanted)
  places <- which(variables == variable)
  if (wanted != variable) {
    parts <- subset_parts(wanted)
    places <- places[vapply(indices_of(names[places]), indices_match, NA, parts, fit$levels[[variable]])]
  }
  if (length(places) == 0) {
    refuse("this fit has no `", wanted, "`. It has ", backticked(utils::head(unique(variables), 20)))
  }
  places
}

indices_match <- function(indices, parts, levels) {
  if (length(indices) != length(parts)) return(FALSE)
  is_numeric <- grepl("^[0-9]+(:[0-9]+)?$", parts)
  ends <- function(pattern) as.double(sub(pattern, "", ifelse(is_numeric, parts, NA)))
  in_range <- as.double(indices) >= ends(":.*") & as.double(indices) <= ends(".*:")
  all(ifelse(is_numeric, in_range, parts == "" | parts == labelled_indices(indices, levels)))
}
