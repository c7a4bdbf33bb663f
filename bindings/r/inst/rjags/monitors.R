# What a request such as "B[1,2:3]" of a type such as "mean" stands for.

# The types that each monitor of the dic module has.
criteria_types <- list(deviance = c("trace", "mean"), pD = c("trace", "mean"), popt = "mean", WAIC = "mean")

# By column. `indices` has those along each extent.
element_names <- function(name, extents, indices = lapply(extents, seq_len)) {
  if (prod(extents) == 1) return(name)
  sprintf("%s[%s]", name, do.call(paste, c(expand.grid(indices), sep = ",")))
}

# For each extent, its indices. NULL if they are not whole numbers and ranges within the variable.
subset_indices <- function(request, extents) {
  if (!grepl("[", request, fixed = TRUE)) return(lapply(extents, seq_len))
  parts <- core$subset_parts(request)
  if (length(parts) != length(extents) || !all(grepl("^([0-9]+( *: *[0-9]+)?)?$", parts))) return(NULL)
  first <- ifelse(parts == "", 1, as.double(sub(":.*", "", parts)))
  last <- ifelse(parts == "", extents, as.double(sub(".*:", "", parts)))
  if (all(first >= 1 & first <= last & last <= extents)) Map(seq.int, as.integer(first), as.integer(last))
}

# A list that describes the monitor, or else why there is none.
find_monitor <- function(request, type, run) {
  variable <- run$variables[[trimws(sub("\\[.*", "", request))]]
  if (is.null(variable)) return(find_criterion(request, type, run))
  if (!type %in% c("trace", "mean", "variance")) return("A variable has the types trace, mean and variance")
  indices <- subset_indices(request, variable$extents)
  if (is.null(indices)) return(sprintf("`%s` has the extents %s", variable$name, toString(variable$extents)))
  extents <- lengths(indices)
  if (variable$name != request) extents <- if (all(extents == 1)) 1L else extents[extents > 1]
  defined <- do.call(`[`, c(list(array(variable$roles != roles[["undefined"]], variable$extents)), indices))
  if (!any(defined)) return("It has no value")
  list(request = request, type = type, variable = variable$name, extents = extents, watched = request,
       elements = element_names(variable$name, variable$extents, indices), defined = c(defined))
}

find_criterion <- function(request, type, run) {
  if (!type %in% criteria_types[[request]]) return(sprintf("Variable %s not found", request))
  if (length(variables_with(run, "observed")) == 0) return("There are no observed stochastic nodes")
  has_pairs <- request %in% c("pD", "popt")
  if (has_pairs && run$chains < 2) return("It needs at least two chains")
  if (request == "deviance" && type == "trace") {
    return(list(request = request, type = type, variable = request, extents = 1L, watched = request,
                elements = request, defined = TRUE))
  }
  list(request = request, type = type, of_nodes = if (has_pairs) 2 else 1)
}

# Sorted by their requests' bytes. A request that cannot be met only warns.
find_monitors <- function(run, requests, types) {
  if (!is.character(requests) || length(requests) == 0 || anyNA(requests)) {
    core$refuse("`variable.names` takes the names of variables")
  }
  if (!is.character(types) || !length(types) %in% c(1, length(requests))) {
    core$refuse("`type` takes one type, or one for each of `variable.names`")
  }
  wanted <- unique(data.frame(request = unname(requests), type = unname(types)))
  wanted <- wanted[order(wanted$request, method = "radix"), ]
  monitors <- Map(find_monitor, wanted$request, wanted$type, list(run))
  failed <- vapply(monitors, is.character, NA)
  for (i in which(failed)) {
    core$warn(sprintf("Failed to set %s monitor for %s\n%s", wanted$type[i], wanted$request[i], monitors[[i]]))
  }
  if (all(failed)) core$refuse("No valid monitors set")
  monitors[!failed]
}

field_of <- function(monitors, field) unlist(lapply(monitors, `[[`, field), use.names = FALSE)
